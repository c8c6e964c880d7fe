heddle_component(native heddle-exec heddle-builtins m)
