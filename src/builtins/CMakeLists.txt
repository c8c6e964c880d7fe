heddle_component(builtins heddle-exec)

# Every function that takes a vector is inlined, so no calling convention is involved.
set_source_files_properties(sampler/sampler.c PROPERTIES COMPILE_OPTIONS -Wno-psabi)
