heddle_component(exec heddle-ir)

# Loops over lanes are unrolled only at this level.
target_compile_options(heddle-exec PRIVATE -O3)
