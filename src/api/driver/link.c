// Linking at run time. The image that a link gives is just its inputs' PTX, which is linked again when it is loaded.
#include <stdlib.h>

#include "api/loading.h"
#include "base/lock.h"
#include "ptx/fatbin.h"

typedef struct Link {
  Handled handled;
  const Context *context; // It ends with that. NULL once it has ended.
  LoadOptions options;
  DeviceCode code;
  char *image;
  size_t size;
} Link;

static HandleTable links = {.lock = PTHREAD_MUTEX_INITIALIZER, .object_bytes = sizeof(Link)};
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // Held while links begin and end.

#define LINKING(link)                                                                                                  \
  DRIVER_AFTER_INIT;                                                                                                   \
  Link *link = (Link *)handle_find(&links, (Handle)state);                                                             \
  REQUIRE(link, CUDA_ERROR_INVALID_HANDLE)

static void destroy(Link *link) {
  container_destroy(&link->code);
  free(link->image);
  link->image = NULL;
  link->context = NULL;
  handle_destroy(&links, &link->handled);
}

static void forget(Context *context) {
  LOCK_UNTIL_RETURN(&lock);
  for (uint32_t i = 0; i < links.count; i++)
    if (((Link *)links.objects[i])->context == context) destroy((Link *)links.objects[i]);
}

CUresult cuLinkCreate(unsigned count, CUjit_option *options, void **values, CUlinkState *state) {
  static ContextOwner owner = {.forget = forget};
  DRIVER_IN_CONTEXT;
  LoadOptions read;
  REQUIRE_VALID(state);
  TRY(loading_begin(count, options, values, &read));
  context_add_owner(&owner);
  LOCK_UNTIL_RETURN(&lock);
  Link *link = (Link *)handle_create(&links);
  REQUIRE(link, CUDA_ERROR_OUT_OF_MEMORY);
  link->context = context_current();
  link->options = read;
  link->code = module_new_code();
  *state = (CUlinkState)link->handled.handle;
  return CUDA_SUCCESS;
}

static bool is_for_whole_link(CUjit_option option) {
  return option == CU_JIT_WALL_TIME || option == CU_JIT_INFO_LOG_BUFFER || option == CU_JIT_ERROR_LOG_BUFFER ||
         option == CU_JIT_TARGET_FROM_CUCONTEXT || option == CU_JIT_TARGET;
}

// A mistake in a text's syntax is its input's. Names can be judged only when the link is complete.
static unsigned check_last_text(Link *link) {
  Error error;
  Status status = module_check_text(VEC_LAST(&link->code.texts), &error);
  if (status) link->code.texts.count--;
  return loading_end(&link->options, api_error(status), status ? &error : NULL);
}

// An input is known by its contents, not by its type, because a "cubin" that came from NVRTC is PTX here.
static unsigned add(Link *link, CUjitInputType type, const void *bytes, size_t size, const char *name, unsigned count,
                    const CUjit_option *options, void **values) {
  REQUIRE_VALID(type < CU_JIT_NUM_INPUT_TYPES && name && !link->image && (options || !count));
  for (unsigned i = 0; i < count; i++) REQUIRE_VALID(!is_for_whole_link(options[i]));
  TRY(loading_begin(count, options, values, &(LoadOptions){0}));
  if (type == CU_JIT_INPUT_NVVM) return api_refuse("linking LTO-IR in the driver, rather than with nvJitLink,");
  DeviceCode *code = &link->code;
  Error error;
  uint32_t before = code->texts.count;
  code->lacking = 0;
  code->has_bare_text = false;
  if (!(bytes ? container_add(code, bytes, size, name, &error) : container_add_file(code, name, &error)))
    return loading_end(&link->options, loading_input_code(&error), &error);
  if (code->has_bare_text && code->texts.count > before) return check_last_text(link);
  if (code->texts.count > before || !code->lacking) return loading_end(&link->options, CUDA_SUCCESS, NULL);
  fatbin_lacks_ptx(&error, code->lacking);
  return loading_end(&link->options, CUDA_ERROR_NO_BINARY_FOR_GPU, &error);
}

CUresult cuLinkAddData(CUlinkState state, CUjitInputType type, void *bytes, size_t size, const char *name,
                       unsigned count, CUjit_option *options, void **values) {
  LINKING(link);
  REQUIRE_VALID(bytes && size);
  return add(link, type, bytes, size, name ? name : "the input", count, options, values);
}

CUresult cuLinkAddFile(CUlinkState state, CUjitInputType type, const char *path, unsigned count, CUjit_option *options,
                       void **values) {
  LINKING(link);
  return add(link, type, NULL, 0, path, count, options, values);
}

CUresult cuLinkComplete(CUlinkState state, void **image, size_t *size) {
  LINKING(link);
  REQUIRE_VALID(image && link->code.texts.count);
  if (!link->image) {
    Error error;
    Status status = module_check(&link->code, &error);
    if (status) return loading_end(&link->options, api_error(status), &error);
    link->size = container_pack(&link->code, NULL);
    link->image = malloc(link->size);
    REQUIRE(link->image, CUDA_ERROR_OUT_OF_MEMORY);
    container_pack(&link->code, link->image);
  }
  *image = link->image;
  if (size) *size = link->size;
  return loading_end(&link->options, CUDA_SUCCESS, NULL);
}

CUresult cuLinkDestroy(CUlinkState state) {
  LINKING(link);
  LOCK_UNTIL_RETURN(&lock);
  destroy(link);
  return CUDA_SUCCESS;
}

// The first versions differ only in their names.
#undef cuLinkCreate
#undef cuLinkAddData
#undef cuLinkAddFile
DRIVER_ALIAS(cuLinkCreate, cuLinkCreate_v2);
DRIVER_ALIAS(cuLinkAddData, cuLinkAddData_v2);
DRIVER_ALIAS(cuLinkAddFile, cuLinkAddFile_v2);
