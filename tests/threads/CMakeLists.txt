# threads/libheddle.so: the runtime again, with ThreadSanitizer in the code that threads share. That includes the
# interpreter's loads and stores, so a kernel that runs before what it should wait for shows as a race. The compilers
# and the arithmetic, which are slow to build and share nothing, come from the ordinary build.
set(src ${CMAKE_SOURCE_DIR}/src)
file(GLOB_RECURSE shared CONFIGURE_DEPENDS ${src}/base/*.c ${src}/exec/*.c ${src}/device/*.c)
get_target_property(entry_points heddle-runtime SOURCES)
add_library(heddle-threads SHARED EXCLUDE_FROM_ALL ${shared} ${entry_points} ${src}/interp/transfer.c)
foreach(property INCLUDE_DIRECTORIES COMPILE_OPTIONS LINK_OPTIONS LINK_LIBRARIES)
  get_target_property(value heddle-runtime ${property})
  set_property(TARGET heddle-threads PROPERTY ${property} ${value})
endforeach()
target_compile_options(heddle-threads PRIVATE -fsanitize=thread -O1 -g1 $<$<C_COMPILER_ID:GNU>:-Wno-tsan>)
target_link_options(heddle-threads PRIVATE -fsanitize=thread)
set_target_properties(heddle-threads PROPERTIES OUTPUT_NAME heddle LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/threads)
set_target_properties(heddle-threads PROPERTIES EXPORT_COMPILE_COMMANDS OFF) # clang-tidy is to read each file once.
add_dependencies(heddle-threads heddle-jit)
add_custom_command(TARGET heddle-threads POST_BUILD
                   COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE:heddle-jit>
                           $<TARGET_FILE_DIR:heddle-threads>/$<TARGET_FILE_NAME:heddle-jit>)
