# Installs whatever the build left in bin/ and lib/heddle/, where every path is already relative.
cmake_policy(VERSION 3.22)

file(REAL_PATH "${CMAKE_INSTALL_PREFIX}" prefix)
file(REAL_PATH "${build}" real_build)
if("$ENV{DESTDIR}${prefix}" STREQUAL real_build)
  message(FATAL_ERROR "${prefix} is the build folder. Choose another PREFIX")
endif()

file(GLOB_RECURSE files RELATIVE "${build}" "${build}/bin/*" "${build}/lib/heddle/*")
# This one is a link to the source's headers, which are copied.
list(REMOVE_ITEM files lib/heddle/include)
# Python leaves these when a program runs under the build. They name the build folder.
list(FILTER files EXCLUDE REGEX "/__pycache__/")
foreach(file IN LISTS files)
  cmake_path(GET file PARENT_PATH folder)
  set(magic "")
  if(NOT IS_SYMLINK "${build}/${file}")
    file(READ "${build}/${file}" magic LIMIT 4 HEX)
  endif()
  if(magic STREQUAL "7f454c46")
    file(INSTALL "${build}/${file}" DESTINATION "${CMAKE_INSTALL_PREFIX}/${folder}" TYPE PROGRAM MESSAGE_NEVER)
    # Debugging information would send gdb and the checker to the source tree. gdb's plugin needs the symbols.
    execute_process(COMMAND "${strip}" --strip-debug "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/${file}"
                    COMMAND_ERROR_IS_FATAL ANY)
  elseif(file MATCHES "/bin/nvcc$")
    file(REMOVE "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/${file}") # An earlier release has a link to bin/heddle there.
    file(INSTALL "${build}/${file}" DESTINATION "${CMAKE_INSTALL_PREFIX}/${folder}" TYPE PROGRAM MESSAGE_NEVER)
  else()
    file(INSTALL "${build}/${file}" DESTINATION "${CMAKE_INSTALL_PREFIX}/${folder}" TYPE FILE MESSAGE_NEVER)
  endif()
endforeach()
