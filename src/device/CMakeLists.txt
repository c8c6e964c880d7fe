find_package(Threads REQUIRED)
pkg_check_modules(XXHASH REQUIRED libxxhash)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
# libsupc++ has the demangler, and spares every process the whole C++ library.
heddle_component(device heddle-ptx heddle-interp heddle-native heddle-ir
                 heddle-base Threads::Threads PkgConfig::JANSSON -l:libsupc++.a m ${CMAKE_DL_LIBS})
target_include_directories(heddle-device SYSTEM PRIVATE ${XXHASH_INCLUDE_DIRS})

file(GLOB models CONFIGURE_DEPENDS ${CMAKE_SOURCE_DIR}/data/devices/*.json)
foreach(model ${models})
  cmake_path(GET model FILENAME name)
  configure_file(${model} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/devices/${name} COPYONLY)
endforeach()
