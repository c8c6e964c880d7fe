# libsupc++ has the demangler, and spares every process the whole C++ library.
heddle_component(base -l:libsupc++.a)
