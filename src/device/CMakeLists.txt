find_package(Threads REQUIRED)
heddle_component(device $<TARGET_NAME_IF_EXISTS:heddle-ptx> heddle-interp $<TARGET_NAME_IF_EXISTS:heddle-native> heddle-ir
                 heddle-base Threads::Threads m ${CMAKE_DL_LIBS})
