heddle_component(builtins heddle-exec)
