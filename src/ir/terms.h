// Symbolic values, for proving that two pieces of code compute the same. Terms are shared, so equal ones are one
// pointer. Every term is a polynomial, modulo a power of two, over operations that the algebra cannot see into.
#pragma once
#include "ir/ir.h"

typedef struct Term Term;

// Owns terms. A zeroed one with an arena is empty.
typedef struct Algebra {
  Arena *arena;
  Map terms;
} Algebra;

const Term *term_number(Algebra *algebra, unsigned bits, uint64_t value);

// The result of something opaque. Two are equal if their tags and operands are.
const Term *term_opaque(Algebra *algebra, unsigned bits, uint64_t tag, uint32_t count, const Term *const *operands);

// These have the width of `a`.
const Term *term_add(Algebra *algebra, const Term *a, const Term *b);
const Term *term_subtract(Algebra *algebra, const Term *a, const Term *b);
const Term *term_multiply(Algebra *algebra, const Term *a, const Term *b);
const Term *term_offset(Algebra *algebra, const Term *a, int64_t amount);
const Term *term_scale(Algebra *algebra, const Term *a, int64_t factor);

// The same polynomial modulo another power of two.
const Term *term_resize(Algebra *algebra, const Term *a, unsigned bits);

// What multiplies the opaque term `unknown` in `a`.
const Term *term_coefficient(Algebra *algebra, const Term *a, const Term *unknown);

// Whether the opaque term `unknown` may occur anywhere in `a`.
bool term_mentions(const Term *a, const Term *unknown);

bool term_is_number(const Term *a, uint64_t *value);

// A total order, for the operands of what commutes.
bool term_precedes(const Term *a, const Term *b);
