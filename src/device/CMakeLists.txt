find_package(Threads REQUIRED)
pkg_check_modules(XXHASH REQUIRED libxxhash)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
heddle_component(device heddle-ptx heddle-interp heddle-native heddle-ir
                 heddle-base Threads::Threads PkgConfig::JANSSON m ${CMAKE_DL_LIBS})
target_include_directories(heddle-device SYSTEM PRIVATE ${XXHASH_INCLUDE_DIRS})

file(GLOB models CONFIGURE_DEPENDS ${CMAKE_SOURCE_DIR}/data/devices/*.json)
foreach(model ${models})
  cmake_path(GET model FILENAME name)
  configure_file(${model} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/devices/${name} COPYONLY)
endforeach()
