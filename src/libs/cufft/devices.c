// Plans for several GPUs. Their data is gathered to the host, transformed and dealt out again before a call returns.
#include "libs/common/handles.h"
#include "plan.h"
#include <stdlib.h>

// How an array is divided: it is `outer` runs of `count` slabs, and each GPU has some neighbouring slabs of every run.
typedef struct Division {
  size_t outer, count, slab_bytes;
} Division;

// A batch is divided by members. One transform is divided along its first axis, or its second when it is shuffled.
// With only one axis, shuffling leaves the order as it is: cuFFT's is known only through cufftXtQueryPlan.
static Division division_of(const Problem *problem, int format) {
  bool in_place = format >= CUFFT_XT_FORMAT_INPLACE;
  Side side = format == CUFFT_XT_FORMAT_OUTPUT || (in_place && problem->sides[INPUT].real) ? OUTPUT : INPUT;
  Layout layout = layout_of(problem, side, in_place);
  int axis = 0;
  while (axis < LAST_AXIS && layout.counts[axis] == 1) axis++;
  if (format == CUFFT_XT_FORMAT_INPLACE_SHUFFLED && axis > 0 && axis < LAST_AXIS)
    return (Division){layout.counts[axis], layout.counts[axis + 1], layout.pitches[axis + 1]};
  return (Division){1, layout.counts[axis], layout.pitches[axis]};
}

static size_t run_bytes(Division division, int index, int gpus) {
  return (division.count / (size_t)gpus + ((size_t)index < division.count % (size_t)gpus)) * division.slab_bytes;
}

static size_t whole_bytes(const Plan *plan, const cudaLibXtDesc *array) {
  Division division = division_of(transform_problem(plan->transform), array->subFormat);
  return division.outer * division.count * division.slab_bytes;
}

static bool is_format(int format) { return format >= 0 && format <= CUFFT_XT_FORMAT_1D_INPUT_SHUFFLED; }

// A program may fill in a descriptor of its own. One that has been freed is all zeros.
ASSERT_FITS_OBJECT(cudaLibXtDesc);
static bool suits(const Plan *plan, const cudaLibXtDesc *array) {
  cudaLibXtDesc whole;
  cudaXtDesc parts;
  return object_read(array, &whole, sizeof whole) && object_read(whole.descriptor, &parts, sizeof parts) &&
         parts.nGPUs == plan->gpu_count && is_format(whole.subFormat);
}

static const Plan *find_divided(cufftHandle handle) {
  const Plan *plan = plan_find(handle);
  return plan && plan->transform && plan->gpu_count ? plan : NULL;
}

// Each GPU's copy follows the work of the plan's stream and of that GPU's default one.
static cufftResult exchange(const Plan *plan, const cudaLibXtDesc *array, char *host, enum cudaMemcpyKind kind) {
  Division division = division_of(transform_problem(plan->transform), array->subFormat);
  size_t pitch = division.count * division.slab_bytes;
  int current;
  if (cudaGetDevice(&current) || cudaStreamSynchronize(plan->stream)) return CUFFT_EXEC_FAILED;
  cudaError_t error = cudaSuccess;
  for (int i = 0; !error && i < plan->gpu_count; i++) {
    size_t bytes = run_bytes(division, i, plan->gpu_count);
    void *part = array->descriptor->data[i];
    error = cudaSetDevice(array->descriptor->GPUs[i]);
    if (error || bytes == 0) continue;
    error = kind == cudaMemcpyDeviceToHost ? cudaMemcpy2D(host, pitch, part, bytes, bytes, division.outer, kind)
                                           : cudaMemcpy2D(part, bytes, host, pitch, bytes, division.outer, kind);
    if (!error) error = cudaStreamSynchronize(NULL);
    host += bytes;
  }
  return cudaSetDevice(current) || error ? CUFFT_EXEC_FAILED : CUFFT_SUCCESS;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is cuFFT's.
cufftResult cufftXtSetGPUs(cufftHandle plan, int count, int *gpus) {
  Plan *found = plan_find(plan);
  int present;
  if (!found || found->transform) return CUFFT_INVALID_PLAN;
  if (!gpus || count < 2 || count > MOST_GPUS) return CUFFT_INVALID_VALUE;
  if (cudaGetDeviceCount(&present)) return CUFFT_SETUP_FAILED;
  for (int i = 0; i < count; i++) {
    if (gpus[i] >= 0 && gpus[i] < present) continue;
    heddleExplain("cufftXtSetGPUs: there is no device %d. Ask for more with --devices", gpus[i]);
    return CUFFT_INVALID_DEVICE;
  }
  for (found->gpu_count = 0; found->gpu_count < count; gpus++) found->gpus[found->gpu_count++] = *gpus;
  return CUFFT_SUCCESS;
}

cufftResult cufftXtMalloc(cufftHandle plan, cudaLibXtDesc **result, cufftXtSubFormat format) {
  const Plan *found = find_divided(plan);
  int current;
  if (!found) return CUFFT_INVALID_PLAN;
  if (!result || !is_format((int)format)) return CUFFT_INVALID_VALUE;
  if (cudaGetDevice(&current)) return CUFFT_SETUP_FAILED;
  cudaXtDesc *parts = calloc(1, sizeof *parts);
  cudaLibXtDesc *array = parts ? object_create(HANDLE_DIVIDED_ARRAY) : NULL;
  if (!array) return free(parts), CUFFT_ALLOC_FAILED;
  array->descriptor = parts;
  array->version = parts->version = CUDA_XT_DESCRIPTOR_VERSION, array->subFormat = (int)format;

  // What is transformed in place goes from one division to the other.
  const Problem *problem = transform_problem(found->transform);
  bool in_place = format >= CUFFT_XT_FORMAT_INPLACE;
  Division before = division_of(problem, in_place ? CUFFT_XT_FORMAT_INPLACE : (int)format);
  Division after = in_place ? division_of(problem, CUFFT_XT_FORMAT_INPLACE_SHUFFLED) : before;
  cudaError_t error = cudaSuccess;
  for (int i = 0; !error && i < found->gpu_count; i++, parts->nGPUs++) {
    size_t first = run_bytes(before, i, found->gpu_count), second = after.outer * run_bytes(after, i, found->gpu_count);
    parts->GPUs[i] = found->gpus[i], parts->size[i] = first > second ? first : second;
    error = cudaSetDevice(parts->GPUs[i]);
    if (!error) error = cudaMalloc(&parts->data[i], parts->size[i]);
  }
  if (cudaSetDevice(current) || error) return cufftXtFree(array), CUFFT_ALLOC_FAILED;
  *result = array;
  return CUFFT_SUCCESS;
}

cufftResult cufftXtFree(cudaLibXtDesc *array) {
  cudaXtDesc *parts = object_is_ours(array) ? array->descriptor : NULL;
  if (!parts || !object_destroy(HANDLE_DIVIDED_ARRAY, array)) return CUFFT_INVALID_VALUE;
  cufftResult result = CUFFT_SUCCESS;
  for (int i = 0; i < parts->nGPUs; i++)
    if (cudaFree(parts->data[i])) result = CUFFT_INTERNAL_ERROR;
  free(parts);
  return result;
}

cufftResult cufftXtMemcpy(cufftHandle plan, void *destination, void *source, cufftXtCopyType type) {
  const Plan *found = find_divided(plan);
  if (!found) return CUFFT_INVALID_PLAN;
  if (!destination || !source || type >= CUFFT_COPY_UNDEFINED) return CUFFT_INVALID_VALUE;
  if (type != CUFFT_COPY_DEVICE_TO_HOST && !suits(found, destination)) return CUFFT_INVALID_VALUE;
  if (type != CUFFT_COPY_HOST_TO_DEVICE && !suits(found, source)) return CUFFT_INVALID_VALUE;
  if (type == CUFFT_COPY_HOST_TO_DEVICE) return exchange(found, destination, source, cudaMemcpyHostToDevice);
  if (type == CUFFT_COPY_DEVICE_TO_HOST) return exchange(found, source, destination, cudaMemcpyDeviceToHost);

  if (whole_bytes(found, source) != whole_bytes(found, destination)) return CUFFT_INVALID_VALUE;
  char *whole = malloc(whole_bytes(found, source));
  cufftResult result = whole ? exchange(found, source, whole, cudaMemcpyDeviceToHost) : CUFFT_ALLOC_FAILED;
  if (!result) result = exchange(found, destination, whole, cudaMemcpyHostToDevice);
  free(whole);
  return result;
}

static cufftResult execute(const char *call, cufftHandle handle, cufftType type, cudaLibXtDesc *input,
                           cudaLibXtDesc *output, int direction) {
  const Plan *plan = find_divided(handle);
  cufftResult result = plan_check_call(plan, call, type, &direction);
  if (result) return result;
  if (!suits(plan, input) || !suits(plan, output)) return CUFFT_INVALID_VALUE;
  bool in_place = input->subFormat >= CUFFT_XT_FORMAT_INPLACE;
  if (in_place ? output->subFormat < CUFFT_XT_FORMAT_INPLACE
               : input->subFormat != CUFFT_XT_FORMAT_INPUT || output->subFormat != CUFFT_XT_FORMAT_OUTPUT)
    return CUFFT_INVALID_VALUE;

  const Problem *problem = transform_problem(plan->transform);
  Layout layouts[] = {layout_of(problem, INPUT, in_place), layout_of(problem, OUTPUT, in_place)};
  size_t apart = in_place ? 0 : whole_bytes(plan, input);
  char *whole = calloc(1, apart + whole_bytes(plan, output));
  result = whole ? exchange(plan, input, whole, cudaMemcpyDeviceToHost) : CUFFT_ALLOC_FAILED;
  if (!result && !transform_run(plan->transform, layouts, whole, whole + apart, direction == CUFFT_INVERSE))
    result = CUFFT_ALLOC_FAILED;
  if (!result && in_place && problem->lengths[0] == 1)
    output->subFormat =
        input->subFormat == CUFFT_XT_FORMAT_INPLACE ? CUFFT_XT_FORMAT_INPLACE_SHUFFLED : CUFFT_XT_FORMAT_INPLACE;
  if (!result) result = exchange(plan, output, whole + apart, cudaMemcpyHostToDevice);
  free(whole);
  return result;
}

#define DIRECTED(suffix, type)                                                                                         \
  cufftResult cufftXtExecDescriptor##suffix(cufftHandle plan, cudaLibXtDesc *input, cudaLibXtDesc *output,             \
                                            int direction) {                                                           \
    return execute(__func__, plan, type, input, output, direction);                                                    \
  }
#define ONE_WAY(suffix)                                                                                                \
  cufftResult cufftXtExecDescriptor##suffix(cufftHandle plan, cudaLibXtDesc *input, cudaLibXtDesc *output) {           \
    return execute(__func__, plan, CUFFT_##suffix, input, output, 0);                                                  \
  }

DIRECTED(, 0)
DIRECTED(C2C, CUFFT_C2C)
DIRECTED(Z2Z, CUFFT_Z2Z)
ONE_WAY(R2C)
ONE_WAY(C2R)
ONE_WAY(D2Z)
ONE_WAY(Z2D)
