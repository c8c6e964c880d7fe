// Operations that both engines hand to plain C in src/builtins. Define BUILTIN(NAME, name) and include this file.
// Operands and results have 32 or 64 bits. Pointers are generic.

BUILTIN(PRINTF, printf)           // (format, packed arguments) gives an i32.
BUILTIN(ASSERT, assert)           // (expression, file, i32 line, function). An exit follows it.
BUILTIN(MALLOC, malloc)           // (size) gives a pointer.
BUILTIN(FREE, free)               // (pointer)
BUILTIN(DEVICE_CALL, device_call) // A call of the device-side runtime. See ir/device_calls.h.
BUILTIN(TEXTURE, texture)         // A read, write or query of a texture or a surface. See ir/texture_form.h.
BUILTIN(MATRIX, matrix)           // A whole warp's operation on matrices. See ir/matrix_form.h.
