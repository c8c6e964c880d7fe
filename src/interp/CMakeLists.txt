heddle_component(interp heddle-builtins heddle-exec heddle-ir)

# Loops over lanes are unrolled only at this level.
target_compile_options(heddle-interp PRIVATE -O3)
