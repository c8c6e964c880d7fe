// What cuBLASLt's descriptors hold. Each fits in the opaque structure that a program may provide for it,
// and starts with a seal that tells it from other memory.
#pragma once
#include "cublasLt.h"
#include "libs/blas/call.h"
#include "libs/common/handles.h"

typedef struct __attribute__((may_alias)) Layout {
  uint32_t seal;
  uint32_t type, order;
  int32_t batch, batch_mode;
  int64_t rows, columns, step, stride, plane_offset;
} Layout;

typedef struct __attribute__((may_alias)) Product {
  uint32_t seal;
  int32_t compute_type, scale_type, pointer_mode, transa, transb, transc, fill_mode, epilogue;
  int32_t multiprocessors, bias_type, aux_type;
  int8_t fast_accumulation;
  const void *bias, *aux;
  int64_t bias_stride, aux_step, aux_stride, alpha_stride;
  const void *scales[7]; // And the places for largest values. They are for 8-bit floats.
} Product;

typedef struct __attribute__((may_alias)) Transform {
  uint32_t seal;
  int32_t scale_type, pointer_mode, transa, transb;
} Transform;

bool is_live(cublasLtHandle_t handle);
// Whether Create or Init has made a descriptor of that kind there, and it has not been destroyed.
bool is_descriptor(HandleKind kind, const void *address);

// The operand that `layout` describes, stored by columns. Refuses the call if it is tiled, or of another batch.
Operand describe_matrix(Call *call, const char *name, const void *start, const Layout *layout);
// What to do to the stored operand to get `trans` of the matrix that the caller means, or of its transpose if `flip`.
cublasOperation_t stored_operation(Call *call, const Operand *matrix, cublasOperation_t trans, bool flip);
// Refuses the call unless the matrix is `rows` by `columns` after `trans`.
void require_size(Call *call, const char *name, const Layout *layout, cublasOperation_t trans, int64_t rows,
                  int64_t columns);
void take_pointer_mode(Call *call, int mode);
cublasStatus_t refuse_missing(Call *call);
