// Runs blocks on terms in place of numbers.
#pragma once
#include "ir/terms.h"

// A compiler that knows an index not to wrap widens it wherever it likes. So addresses are compared by `low`.
typedef struct Symbolic {
  const Term *exact;
  const Term *low; // The value modulo 2^32, in which widening changes nothing.
} Symbolic;

// One execution of some code. A value that it has not been told, and cannot work out from its operands, is unknown,
// and is the same unknown in every trace.
typedef struct Trace {
  Algebra *algebra;
  Map values;
  const Term *memory; // All the effects so far.
} Trace;

// `salt` tells apart unknowns that stand for one operation.
Symbolic symbolic_unknown(Algebra *algebra, const IrInst *inst, unsigned salt);

void trace_bind(Trace *trace, const IrInst *inst, Symbolic value);
Symbolic trace_value(Trace *trace, const IrInst *inst);

// Runs all between the block's phis and its terminator. False if it does more than compute and access memory.
bool trace_run(Trace *trace, const IrBlock *block);

// The result of a binary operation, in the form that a trace gives it.
const Term *symbolic_binary(Algebra *algebra, IrOp op, IrType type, const Term *a, const Term *b);
