heddle_component(interp heddle-builtins heddle-exec heddle-ir)

# Loops over lanes are unrolled only at -O3. Those that copy must not become memcpy, whose narrow stores would
# stall the wide loads that follow.
target_compile_options(heddle-interp PRIVATE -O3 -fno-builtin)
