heddle_component(cc heddle-inspect heddle-device heddle-ptx heddle-base)

# Users' headers, and a folder in the shape of NVIDIA's toolkit for `heddle exec`. Its links survive a move.
file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
file(CREATE_LINK ${CMAKE_SOURCE_DIR}/include ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/include SYMBOLIC)
set(toolkit ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/toolkit)
file(MAKE_DIRECTORY ${toolkit}/bin ${toolkit}/lib64)
if(IS_SYMLINK ${toolkit}/bin/nvcc) # An older build's, which must not be written through.
  file(REMOVE ${toolkit}/bin/nvcc)
endif()
configure_file(${CMAKE_SOURCE_DIR}/data/nvcc ${toolkit}/bin/nvcc COPYONLY)
file(CREATE_LINK ../include ${toolkit}/include SYMBOLIC)
file(CREATE_LINK lib64 ${toolkit}/lib SYMBOLIC)
# The linker looks for libheddle.so beside the links to the libraries that need it.
foreach(library libcudart.so libcuda.so libheddle.so)
  file(CREATE_LINK ../../${library} ${toolkit}/lib64/${library} SYMBOLIC)
endforeach()
# These are linker scripts, which any linker takes in place of an archive.
foreach(library libcudart_static.a libcudadevrt.a libculibos.a)
  file(CONFIGURE OUTPUT ${toolkit}/lib64/${library} CONTENT "INPUT(-lcudart)\n")
endforeach()
