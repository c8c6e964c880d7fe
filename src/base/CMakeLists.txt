heddle_component(base)
