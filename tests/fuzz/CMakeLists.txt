# Each NAME_fuzzer.c is one program, tests/NAME_fuzzer, with the libraries that its `// LINKS:` line names. In run.py's
# build it is a fuzzer. In any other it replays files, and is part of the target `unit-tests`.
option(HEDDLE_FUZZ "Link the programs of tests/fuzz with libFuzzer" OFF)

file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.c)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  file(STRINGS ${source} libraries REGEX "^// LINKS: ")
  string(REPLACE "// LINKS: " "" libraries "${libraries}")
  separate_arguments(libraries)
  add_executable(${name} EXCLUDE_FROM_ALL ${source} guard.c)
  target_include_directories(${name} PRIVATE ${CMAKE_SOURCE_DIR}/include)
  target_link_libraries(${name} PRIVATE ${libraries})
  target_link_options(${name} PRIVATE LINKER:--wrap=LLVMFuzzerTestOneInput)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests)
  if(HEDDLE_FUZZ)
    # clang leaves 16-byte atomics to the library.
    target_link_options(${name} PRIVATE -fsanitize=fuzzer LINKER:--no-as-needed -latomic)
  else()
    target_sources(${name} PRIVATE replay.c)
    add_dependencies(unit-tests ${name})
  endif()
endforeach()
