find_library(SLEEF_LIBRARY sleef REQUIRED)
heddle_component(builtins heddle-exec ${SLEEF_LIBRARY} m)
set_source_files_properties(maths/scalar.c PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_SOURCE_DIR}/include)

# Every function that takes a vector is inlined, so no calling convention is involved.
set_source_files_properties(sampler/sampler.c sampler/texel_address.c PROPERTIES COMPILE_OPTIONS -Wno-psabi)

# Each of these is a few huge functions once it is instrumented, and takes five times as long to compile without this.
if(HEDDLE_SANITISE)
  set_property(SOURCE matrix.c sampler/sampler.c APPEND PROPERTY COMPILE_OPTIONS
               -O1 $<$<C_COMPILER_ID:GNU>:-fno-var-tracking>)
endif()
