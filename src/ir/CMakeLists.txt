heddle_component(ir heddle-base m)

# Nothing reads errno or the exception flags after an evaluator. Saying so lets the loops vectorise.
set_source_files_properties(evaluate.c PROPERTIES COMPILE_OPTIONS "-O3;-fno-math-errno;-fno-trapping-math")
