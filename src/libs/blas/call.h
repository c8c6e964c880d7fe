// One call of a BLAS routine, as cuBLAS and cuBLASLt share it.
//
// A routine is two functions. Its plan runs in the caller's thread: it checks the arguments and gives each operand a
// shape. Its computation runs in stream order, once for each item of a batch, on operands that are ready: reached,
// shown to the checker, and widened to float or double. So no routine knows of streams, pointer modes, batches or
// halves.
#pragma once
#include "heddle/cublas/types.h"
#include "heddle/library_work.h"
#include <stdbool.h>

typedef enum Storage { STORED_FULL, STORED_BAND, STORED_PACKED, STORED_VECTOR, STORED_SCALARS } Storage;

enum { HELD_BYTES = 5 * sizeof(double) }; // The most that a routine takes from the host: rotm's parameters.

// No memory is so large, and no arithmetic on a smaller size overflows.
#define MOST_BYTES 0x1p60

typedef struct Operand {
  const char *name;
  const void *start;
  cudaDataType type;
  bool indirect;        // `start` is an array on the device, with a pointer for each item of the batch.
  bool by_rows;         // It holds the transpose of the matrix that the caller means. Only cuBLASLt has these.
  int64_t step, stride; // In elements: the leading dimension or increment, and from one item to the next.

  // The plan sets these. An operand with no use is not touched.
  heddleOperandUse use;
  Storage storage;
  int64_t rows, columns;
  int64_t below, above; // How many diagonals are used on each side of the main one. -1 leaves that out too.
  bool exact;           // It keeps its type.
  bool on_host;         // `held` has its value.
  _Alignas(double) char held[HELD_BYTES];

  void *at; // Where the computation finds it, with `type` and `step` changed to suit. NULL if it is not used.
} Operand;

// clang-format off
#define EACH_OPERAND(X) \
  X(alpha) X(beta) X(A) X(B) X(C) X(D) X(AP) X(x) X(y) X(result) X(a) X(b) X(c) X(s) X(d1) X(d2) X(x1) X(y1) X(param) \
  X(pivots) X(info) X(tau) X(bias) X(aux)
// clang-format on
#define OPERAND_NUMBER(name) OPERAND_##name,
#define OPERAND_FIELD(name) Operand name;
enum { EACH_OPERAND(OPERAND_NUMBER) OPERAND_COUNT };

// What a call returns to the host. The caller and the work both own it, since a wait that fails does not wait.
typedef struct Results {
  _Atomic int owners;
  char held[OPERAND_COUNT][HELD_BYTES];
} Results;

typedef struct Call Call;
typedef struct Routine {
  const char *stem; // OpenBLAS's name for it, less the type's letter.
  void (*plan)(Call *call);
  void (*compute)(Call *call);
  bool hermitian;           // Its output is Hermitian.
  void (*trim)(Call *call); // If not NULL, it takes away the use of operands that alpha and beta make needless.
} Routine;

enum { UNSTATED = -1 }; // For a type that the entry point has no parameter for.

struct Call {
  const char *name;
  const Routine *routine;
  cublasOperation_t trans, transb;
  cublasFillMode_t uplo;
  cublasDiagType_t diag;
  cublasSideMode_t side;
  int64_t m, n, k, kl, ku, nrhs, batch;
  int execution_type, compute_type, algorithm, epilogue;
  int *host_info;
  bool scalars_on_device;
  union {
    struct {
      EACH_OPERAND(OPERAND_FIELD)
    };
    Operand operands[OPERAND_COUNT];
  };

  cublasStatus_t status;
  cudaDataType type;   // What it computes in: float or double, real or complex.
  bool idle;           // There is nothing to do.
  int output;          // The number of the operand that was given to `accumulate`, or -1.
  Results *results;    // NULL unless some are for the host.
  cudaError_t failure; // The computation's.
};

// Checks the call, and does no more.
cublasStatus_t blas_plan(Call *call);
// Plans the call and queues it. Waits for it if it has results for the host.
cublasStatus_t blas_submit(Call *call, cudaStream_t stream);
// The work that blas_submit queues.
cudaError_t blas_run(heddleWorkRun *run, const void *planned);

// For plans. The first refusal is explained and becomes the call's status. Both return `condition`.
__attribute__((format(printf, 3, 4))) bool require(Call *call, bool condition, const char *format, ...);
__attribute__((format(printf, 3, 4))) bool support(Call *call, bool condition, const char *format, ...);

// A matrix that is `rows` by `columns` after `trans`.
void plan_matrix(Call *call, Operand *matrix, cublasOperation_t trans, int64_t rows, int64_t columns,
                 heddleOperandUse use);
void plan_band(Call *call, Operand *matrix, int64_t rows, int64_t columns, int64_t below, int64_t above);
// The half of a square that the call's `uplo` and `diag` name. A band has the call's `k` diagonals.
void plan_triangle(Call *call, Operand *matrix, Storage storage, int64_t order, heddleOperandUse use);
void plan_vector(Operand *vector, int64_t length, heddleOperandUse use);
// Numbers that are on the host or the device, as the pointer mode says.
void plan_scalars(Call *call, Operand *scalars, int count, heddleOperandUse use);
// Says that the routine sets `output` to alpha times something, plus beta times `output` if there is a beta. As BLAS
// promises, a beta of zero then leaves `output` unread, and an alpha of zero the other operands.
void accumulate(Call *call, Operand *output);

static inline bool is_host_result(const Operand *operand) { return operand->on_host && operand->use & heddleWrites; }

static inline int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t larger(int64_t a, int64_t b) { return a > b ? a : b; }

// The rows of a column that the operand uses are from `first_row` up to, but without, `end_row`.
static inline int64_t first_row(const Operand *operand, int64_t column) { return larger(0, column - operand->above); }
static inline int64_t end_row(const Operand *operand, int64_t column) {
  return smaller(operand->rows, column + operand->below + 1);
}

// How many elements from the operand's start one of them lies. A vector is one column.
static inline int64_t position(const Operand *operand, int64_t row, int64_t column) {
  switch (operand->storage) {
  case STORED_FULL: return row + column * operand->step;
  case STORED_BAND: return larger(operand->above, 0) + row - column + column * operand->step;
  case STORED_PACKED: return row + column * (operand->above > 0 ? column + 1 : 2 * operand->rows - column - 1) / 2;
  case STORED_VECTOR: return (operand->step < 0 ? row + 1 - operand->rows : row) * operand->step;
  default: return row;
  }
}

#define EACH_ELEMENT(operand, row, column)                                                                             \
  for (int64_t column = 0; column < (operand)->columns; column++)                                                      \
    for (int64_t row = first_row(operand, column), end_ = end_row(operand, column); row < end_; row++)
