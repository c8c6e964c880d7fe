heddle_component(ir heddle-base m)
