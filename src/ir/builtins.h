// Operations that both engines hand to plain C in src/builtins.
// Define BUILTIN(NAME, name, result type, operand count) and include this file. Pointers are generic.

BUILTIN(PRINTF, printf, IR_I32, 2)  // (format, packed arguments)
BUILTIN(ASSERT, assert, IR_VOID, 4) // (expression, file, i32 line, function). An exit follows it.
BUILTIN(MALLOC, malloc, IR_I64, 1)  // (size)
BUILTIN(FREE, free, IR_VOID, 1)     // (pointer)
