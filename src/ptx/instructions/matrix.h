// What the matrix instructions share. ir/matrix_form.h has the layouts, which `wmma` takes from `mma`, as on Ampere.
#pragma once
#include "ir/matrix_form.h"
#include "ptx/lower/lowering.h"

enum { MAX_FRAGMENT_REGISTERS = 8 };

IrInst *ptx_from_lane(IrBuilder *b, IrInst *value, IrInst *source);

// Sets m, n and k.
MatrixForm ptx_need_shape(Lowering *l);
MatrixElement ptx_need_element(Lowering *l); // The leftmost not yet taken.

// Whether `wmma`, or else `mma`, has this shape for multiplicands of this type.
bool ptx_shape_exists(MatrixForm form, MatrixElement element, bool is_wmma);

// The type of a register that holds such elements.
static inline PtxType ptx_fragment_type(MatrixElement element) { return element == MATRIX_F64 ? PTX_B64 : PTX_B32; }

// matrix_memory.c
void ptx_move_fragment(Lowering *l, bool stores);
void ptx_move_rows(Lowering *l); // Its variant says whether it stores.
