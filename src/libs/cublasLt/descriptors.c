#include "libs/cublasLt/descriptors.h"
#include "libs/blas/numbers.h"
#include <inttypes.h>
#include <stddef.h>
#include <string.h>

// There is one algorithm, so preferences are only remembered.
typedef struct Preference {
  uint32_t seal, search, reductions, alignments[4];
  uint64_t workspace, implementations;
  float waves;
} Preference;

typedef struct Field {
  size_t offset, size;
} Field;
#define FIELD(Type, member) {offsetof(Type, member), sizeof((Type *)0)->member}

#define AT(attribute, member) [CUBLASLT_MATRIX_LAYOUT_##attribute] = FIELD(Layout, member)
static const Field fields_of_Layout[] = {
    AT(TYPE, type),
    AT(ORDER, order),
    AT(ROWS, rows),
    AT(COLS, columns),
    AT(LD, step),
    AT(BATCH_COUNT, batch),
    AT(STRIDED_BATCH_OFFSET, stride),
    AT(PLANE_OFFSET, plane_offset),
    AT(BATCH_MODE, batch_mode),
};
#undef AT
#define AT(attribute, member) [CUBLASLT_MATMUL_DESC_##attribute] = FIELD(Product, member)
static const Field fields_of_Product[] = {
    AT(COMPUTE_TYPE, compute_type),
    AT(SCALE_TYPE, scale_type),
    AT(POINTER_MODE, pointer_mode),
    AT(TRANSA, transa),
    AT(TRANSB, transb),
    AT(TRANSC, transc),
    AT(FILL_MODE, fill_mode),
    AT(EPILOGUE, epilogue),
    AT(BIAS_POINTER, bias),
    AT(BIAS_BATCH_STRIDE, bias_stride),
    AT(BIAS_DATA_TYPE, bias_type),
    AT(EPILOGUE_AUX_POINTER, aux),
    AT(EPILOGUE_AUX_LD, aux_step),
    AT(EPILOGUE_AUX_BATCH_STRIDE, aux_stride),
    AT(EPILOGUE_AUX_DATA_TYPE, aux_type),
    AT(ALPHA_VECTOR_BATCH_STRIDE, alpha_stride),
    AT(SM_COUNT_TARGET, multiprocessors),
    AT(FAST_ACCUM, fast_accumulation),
    AT(A_SCALE_POINTER, scales[0]),
    AT(B_SCALE_POINTER, scales[1]),
    AT(C_SCALE_POINTER, scales[2]),
    AT(D_SCALE_POINTER, scales[3]),
    AT(AMAX_D_POINTER, scales[4]),
    AT(EPILOGUE_AUX_SCALE_POINTER, scales[5]),
    AT(EPILOGUE_AUX_AMAX_POINTER, scales[6]),
};
#undef AT
#define AT(attribute, member) [CUBLASLT_MATRIX_TRANSFORM_DESC_##attribute] = FIELD(Transform, member)
static const Field fields_of_Transform[] = {AT(SCALE_TYPE, scale_type), AT(POINTER_MODE, pointer_mode),
                                            AT(TRANSA, transa), AT(TRANSB, transb)};
#undef AT
#define AT(attribute, member) [CUBLASLT_MATMUL_PREF_##attribute] = FIELD(Preference, member)
static const Field fields_of_Preference[] = {
    AT(SEARCH_MODE, search),
    AT(MAX_WORKSPACE_BYTES, workspace),
    AT(REDUCTION_SCHEME_MASK, reductions),
    AT(MIN_ALIGNMENT_A_BYTES, alignments[0]),
    AT(MIN_ALIGNMENT_B_BYTES, alignments[1]),
    AT(MIN_ALIGNMENT_C_BYTES, alignments[2]),
    AT(MIN_ALIGNMENT_D_BYTES, alignments[3]),
    AT(MAX_WAVES_COUNT, waves),
    AT(IMPL_MASK, implementations),
};
#undef AT

static uint32_t seal_of(HandleKind kind) { return UINT32_C(0x4ed1e500) | kind; }

bool is_descriptor(HandleKind kind, const void *address) {
  uint32_t seal;
  return object_read(address, &seal, sizeof seal) && seal == seal_of(kind);
}

static cublasStatus_t destroy(const char *name, HandleKind kind, void *descriptor) {
  Call call = {.name = name};
  require(&call, !descriptor || object_destroy(kind, descriptor),
          "the descriptor is not from Create, or has been destroyed already");
  return call.status;
}

// Copies an attribute in or out. With `written` and no bytes, it only gives the size.
static cublasStatus_t move(const char *name, HandleKind kind, char *descriptor, const Field *fields, size_t count,
                           unsigned attribute, const void *in, void *out, size_t bytes, size_t *written) {
  Call call = {.name = name};
  if (!require(&call, is_descriptor(kind, descriptor), "the descriptor is NULL, destroyed, or was never made") ||
      !support(&call, attribute < count && fields[attribute].size, "attribute %u is not supported", attribute))
    return call.status;
  Field field = fields[attribute];
  if (written) *written = field.size;
  if (written && !bytes) return CUBLAS_STATUS_SUCCESS;
  if (in && bytes == field.size) memcpy(descriptor + field.offset, in, bytes);
  else if (out && bytes == field.size) memcpy(out, descriptor + field.offset, bytes);
  else require(&call, false, "attribute %u needs a buffer of %zu bytes", attribute, field.size);
  return call.status;
}

static cublasStatus_t fill(void *place, size_t room, const void *initial, size_t size) {
  if (!place) return CUBLAS_STATUS_INVALID_VALUE;
  if (room < size) return CUBLAS_STATUS_ALLOC_FAILED;
  memcpy(place, initial, size);
  return CUBLAS_STATUS_SUCCESS;
}

#define SPREAD(...) __VA_ARGS__
#define FIELDS(Type) fields_of_##Type, sizeof fields_of_##Type / sizeof(Field)
// `parameters` and `initial` are in brackets, and `parameters` start with a comma.
#define DESCRIPTOR(Name, Type, kind, Attribute, parameters, initial)                                                   \
  _Static_assert(sizeof(Type) <= sizeof(Name##Opaque_t), "it must fit");                                               \
  ASSERT_FITS_OBJECT(Name##Opaque_t);                                                                                  \
  cublasStatus_t Name##Init_internal(Name##_t place, size_t size SPREAD parameters) {                                  \
    return fill(place, size, &(Type){.seal = seal_of(kind), SPREAD initial}, sizeof(Type));                            \
  }                                                                                                                    \
  cublasStatus_t Name##Create(Name##_t *made SPREAD parameters) {                                                      \
    if (!made) return CUBLAS_STATUS_INVALID_VALUE;                                                                     \
    *made = object_create(kind);                                                                                       \
    return *made ? fill(*made, sizeof **made, &(Type){.seal = seal_of(kind), SPREAD initial}, sizeof(Type))            \
                 : CUBLAS_STATUS_ALLOC_FAILED;                                                                         \
  }                                                                                                                    \
  cublasStatus_t Name##Destroy(Name##_t descriptor) { return destroy(__func__, kind, descriptor); }                    \
  cublasStatus_t Name##SetAttribute(Name##_t descriptor, Attribute attribute, const void *value, size_t bytes) {       \
    return move(__func__, kind, (char *)descriptor, FIELDS(Type), attribute, value, NULL, bytes, NULL);                \
  }                                                                                                                    \
  cublasStatus_t Name##GetAttribute(Name##_t descriptor, Attribute attribute, void *value, size_t bytes,               \
                                    size_t *written) {                                                                 \
    return move(__func__, kind, (char *)descriptor, FIELDS(Type), attribute, NULL, value, bytes, written);             \
  }
// clang-format off
DESCRIPTOR(cublasLtMatrixLayout, Layout, HANDLE_LAYOUT, cublasLtMatrixLayoutAttribute_t,
           (, cudaDataType type, uint64_t rows, uint64_t cols, int64_t ld),
           (.type = type, .rows = rows, .columns = cols, .step = ld, .batch = 1))
DESCRIPTOR(cublasLtMatmulDesc, Product, HANDLE_PRODUCT, cublasLtMatmulDescAttributes_t,
           (, cublasComputeType_t computeType, cudaDataType scaleType),
           (.compute_type = computeType, .scale_type = scaleType, .fill_mode = CUBLAS_FILL_MODE_FULL,
            .epilogue = CUBLASLT_EPILOGUE_DEFAULT, .bias_type = UNSTATED, .aux_type = UNSTATED))
DESCRIPTOR(cublasLtMatrixTransformDesc, Transform, HANDLE_TRANSFORM, cublasLtMatrixTransformDescAttributes_t,
           (, cudaDataType scaleType), (.scale_type = scaleType))
DESCRIPTOR(cublasLtMatmulPreference, Preference, HANDLE_PREFERENCE, cublasLtMatmulPreferenceAttributes_t, (),
           (.implementations = UINT64_MAX, .reductions = CUBLASLT_REDUCTION_SCHEME_MASK,
            .alignments = {256, 256, 256, 256}))
// clang-format on

Operand describe_matrix(Call *call, const char *name, const void *start, const Layout *layout) {
  support(call, layout->order <= CUBLASLT_ORDER_ROW && !layout->plane_offset,
          "%s is stored in tiles or planes: store it by rows or by columns", name);
  require(call, layout->batch == call->batch, "the batch of %s has %d matrices, but the result's has %" PRId64, name,
          layout->batch, call->batch);
  bool indirect = layout->batch_mode == CUBLASLT_BATCH_MODE_POINTER_ARRAY;
  return (Operand){.name = name,
                   .start = start,
                   .type = layout->type,
                   .indirect = indirect,
                   .by_rows = layout->order == CUBLASLT_ORDER_ROW,
                   .step = layout->step,
                   .stride = layout->stride};
}

cublasOperation_t stored_operation(Call *call, const Operand *matrix, cublasOperation_t trans, bool flip) {
  if (matrix->by_rows == flip || trans > CUBLAS_OP_C) return trans;
  support(call, trans != CUBLAS_OP_C || !number_type(matrix->type)->is_complex,
          "%s cannot be conjugated in this order of storage", matrix->name);
  return trans == CUBLAS_OP_N ? CUBLAS_OP_T : CUBLAS_OP_N;
}

void require_size(Call *call, const char *name, const Layout *layout, cublasOperation_t trans, int64_t rows,
                  int64_t columns) {
  int64_t height = trans == CUBLAS_OP_N ? rows : columns, width = trans == CUBLAS_OP_N ? columns : rows;
  require(call, layout->rows == height && layout->columns == width,
          "%s is %" PRId64 " by %" PRId64 ", but must be %" PRId64 " by %" PRId64, name, layout->rows, layout->columns,
          height, width);
}

void take_pointer_mode(Call *call, int mode) {
  call->scalars_on_device = mode == CUBLASLT_POINTER_MODE_DEVICE;
  support(call, call->scalars_on_device || mode == CUBLASLT_POINTER_MODE_HOST,
          "alpha and beta must be single numbers, not vectors");
}

cublasStatus_t refuse_missing(Call *call) {
  require(call, false, "a descriptor is NULL, destroyed or was never made, or the place for a result is NULL");
  return call->status;
}
