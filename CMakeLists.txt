cmake_minimum_required(VERSION 3.22)
project(heddle VERSION 0.1.0 LANGUAGES C DESCRIPTION "Run, check, debug and profile CUDA programs on a CPU")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib/heddle)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()

# The engines agree bit for bit, so the compiler must not fuse a multiply and an add.
add_compile_options(-Wall -Wextra -Werror -ffp-contract=off)
add_compile_definitions(_GNU_SOURCE)
# What is installed does not say where it was built. A debugger finds the sources if it starts in the checkout.
add_compile_options("-ffile-prefix-map=${CMAKE_SOURCE_DIR}=." "-ffile-prefix-map=${CMAKE_BINARY_DIR}=.")
# The cache of compiled kernels tells one build of Heddle from another by these.
add_link_options(LINKER:--build-id)
include_directories(src)
find_package(PkgConfig REQUIRED)

option(HEDDLE_SANITISE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
if(HEDDLE_SANITISE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so
                  OUTPUT_VARIABLE HEDDLE_SANITISER_LIBRARY OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()

# Makes the static library heddle-NAME from the C files in and below the current folder.
function(heddle_component name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
  add_library(heddle-${name} STATIC ${sources})
  target_link_libraries(heddle-${name} PUBLIC ${ARGN})
  set_property(GLOBAL APPEND PROPERTY HEDDLE_COMPONENTS heddle-${name})
endfunction()

foreach(folder base ir ptx debuginfo exec builtins interp native jit device tools api libs inject cc repl lab report cli)
  add_subdirectory(src/${folder})
endforeach()

option(HEDDLE_COVERAGE "Count which lines of the compiler run, for scripts/coverage" OFF)
if(HEDDLE_COVERAGE)
  foreach(part ptx ir interp jit)
    # Workers run these lines at once, and a lost count could make a line that never ran look as if it had.
    target_compile_options(heddle-${part} PRIVATE --coverage -fprofile-update=atomic -Og)
    target_link_options(heddle-${part} PUBLIC --coverage)
  endforeach()
endif()

add_subdirectory(packaging)
add_subdirectory(tests)
