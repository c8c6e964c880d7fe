add_custom_command(OUTPUT heddle.1 COMMAND heddle --manual > heddle.1 DEPENDS heddle)
add_custom_target(manual ALL DEPENDS heddle.1)
configure_file(heddle.pc.in heddle.pc @ONLY)

set(CMAKE_INSTALL_MESSAGE NEVER)
install(CODE "set(build [[${CMAKE_BINARY_DIR}]])
              set(strip [[${CMAKE_STRIP}]])")
install(SCRIPT install_programs.cmake)
# The headers have NVIDIA's names, so they stay off the system's include path.
install(DIRECTORY ../include DESTINATION lib/heddle)
install(DIRECTORY ../docs ../examples DESTINATION share/doc/heddle)
install(FILES ../README.md ../CONTRIBUTING.md ../LICENSE DESTINATION share/doc/heddle)
# KISS FFT is compiled into cuFFT, and its licence asks that its notice go with it.
install(FILES /usr/share/doc/libkissfft-dev/copyright DESTINATION share/doc/heddle RENAME LICENSE.kissfft OPTIONAL)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/heddle.1 DESTINATION share/man/man1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/heddle.pc DESTINATION lib/pkgconfig)
install(FILES completion/heddle DESTINATION share/bash-completion/completions)
install(FILES completion/heddle.fish DESTINATION share/fish/vendor_completions.d)
# Debian's zsh looks in another folder under /usr than under any other prefix.
install(CODE "set(zsh site-functions)
              if(CMAKE_INSTALL_PREFIX MATCHES \"(^|/_CPack_Packages/.*)/usr$\")
                set(zsh vendor-completions)
              endif()
              file(INSTALL [[${CMAKE_CURRENT_SOURCE_DIR}/completion/_heddle]]
                   DESTINATION \"\${CMAKE_INSTALL_PREFIX}/share/zsh/\${zsh}\" MESSAGE_NEVER)")
install(CODE [[message(STATUS "Installed $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/bin/heddle")]])

set(packages ${CMAKE_SOURCE_DIR}/scripts/install-packages)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${packages})
execute_process(COMMAND ${packages} --list run OUTPUT_VARIABLE needed OUTPUT_STRIP_TRAILING_WHITESPACE
                COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE " " ", " CPACK_DEBIAN_PACKAGE_DEPENDS "${needed}")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gdb (>= 13)")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libomp-dev")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Heddle maintainers")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Heddle takes the place of the CUDA runtime and compiles each kernel to vector\ncode. It needs no GPU and no NVIDIA software.")
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
