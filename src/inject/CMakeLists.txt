pkg_check_modules(LIBELF REQUIRED IMPORTED_TARGET libelf)

set(names_file ${CMAKE_SOURCE_DIR}/src/api/shim/runtime_names.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${names_file})
file(STRINGS ${names_file} lines REGEX "^[_a-z]")
string(REPLACE " " ";" names "${lines}")
list(SORT names)
list(JOIN names "\",\n\"" names)
file(CONFIGURE OUTPUT known_entries.inc CONTENT "\"${names}\"")

# What `heddle run` and the preloaded library share.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(heddle-inspect STATIC ${sources})
target_link_libraries(heddle-inspect PUBLIC heddle-base PkgConfig::LIBELF)
target_include_directories(heddle-inspect PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(heddle-inspect PRIVATE SANITISER_LIBRARY="${HEDDLE_SANITISER_LIBRARY}")
set_property(GLOBAL APPEND PROPERTY HEDDLE_COMPONENTS heddle-inspect)

file(GLOB sources CONFIGURE_DEPENDS preload/*.c)
add_library(heddle-inject SHARED ${sources})
target_link_libraries(heddle-inject PRIVATE heddle-inspect heddle-ptx heddle-runtime)
target_link_options(heddle-inject PRIVATE LINKER:-z,now LINKER:-z,defs)
