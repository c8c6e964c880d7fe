find_package(Threads REQUIRED)
pkg_check_modules(XXHASH REQUIRED libxxhash)
# libsupc++ has the demangler, and spares every process the whole C++ library.
heddle_component(device heddle-ptx heddle-interp heddle-native heddle-ir
                 heddle-base Threads::Threads -l:libsupc++.a m ${CMAKE_DL_LIBS})
target_include_directories(heddle-device SYSTEM PRIVATE ${XXHASH_INCLUDE_DIRS})
