find_package(Threads REQUIRED)
heddle_component(device heddle-ir heddle-base Threads::Threads m ${CMAKE_DL_LIBS})
