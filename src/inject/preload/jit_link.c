#include "inject/preload/jit_link.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "ptx/container.h"

// nvJitLink's own values.
enum { LINK_SUCCESS, LINK_INVALID_INPUT = 3, LINK_INTERNAL = 6 };
enum { INPUT_PTX = 2, INPUT_LTOIR = 3 };

typedef struct Link {
  void *handle;
  const Linker *linker;
  struct Link *next;
  DeviceCode code;
  bool optimises;   // It has the option -lto, and so -ptx. Then nvJitLink takes nothing but LTO-IR.
  bool has_lto;     // Some has been given to it.
  bool has_no_text; // An input was machine code alone, so the result is a real cubin.
  bool complete;
} Link;

static int create(void **handle, uint32_t count, const char *const *options, const Linker *linker);
static int destroy(void **handle);
static int add_data(void *handle, int type, const void *bytes, size_t size, const char *name);
static int add_file(void *handle, int type, const char *path);
static int complete(void *handle);
static int get_size(void *handle, size_t *size);
static int get_image(void *handle, void *image);

const LinkerHook linker_hooks[LINKER_CALLS] = {
    [LINKER_CREATE] = {"Create", create},           [LINKER_DESTROY] = {"Destroy", destroy},
    [LINKER_ADD_DATA] = {"AddData", add_data},      [LINKER_ADD_FILE] = {"AddFile", add_file},
    [LINKER_COMPLETE] = {"Complete", complete},     [LINKER_CUBIN_SIZE] = {"GetLinkedCubinSize", get_size},
    [LINKER_CUBIN] = {"GetLinkedCubin", get_image}, [LINKER_PTX_SIZE] = {"GetLinkedPtxSize", NULL},
    [LINKER_PTX] = {"GetLinkedPtx", NULL},
};

// The library's own function for a call, which has the type of `hook`.
#define ORIGINAL(link, call, hook) ((__typeof__(hook) *)(link)->linker->original[call])

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Link *links;

static Link *find(const void *handle, bool removes) {
  pthread_mutex_lock(&lock);
  Link **place = &links;
  while (*place && (*place)->handle != handle) place = &(*place)->next;
  Link *link = *place;
  if (link && removes) *place = link->next;
  pthread_mutex_unlock(&lock);
  return link;
}

static int create(void **handle, uint32_t count, const char *const *options, const Linker *linker) {
  if (!handle || (count && !options)) return LINK_INVALID_INPUT;
  Link *link = calloc(1, sizeof *link);
  if (!link) return LINK_INTERNAL;
  const char *extended[count + 1];
  bool gives_ptx = false;
  for (uint32_t i = 0; i < count; i++) {
    const char *option = extended[i] = options[i], *number = option ? strchr(option, '_') : NULL;
    if (number && strncmp(option, "-arch=", strlen("-arch=")) == 0)
      link->code.capability = strtoul(number + 1, NULL, 10);
    link->optimises |= option && strcmp(option, "-lto") == 0;
    gives_ptx |= option && strcmp(option, "-ptx") == 0;
  }
  if (link->optimises && !gives_ptx) extended[count++] = "-ptx";
  link->linker = linker;
  *handle = NULL;
  int result = ORIGINAL(link, LINKER_CREATE, create)(handle, count, extended, NULL);
  // After a failure there may still be a handle, through which to read the log.
  if (!(link->handle = *handle)) {
    free(link);
    return result;
  }
  pthread_mutex_lock(&lock);
  link->next = links;
  links = link;
  pthread_mutex_unlock(&lock);
  return result;
}

static int destroy(void **handle) {
  Link *link = handle ? find(*handle, true) : NULL;
  if (!link) return LINK_INVALID_INPUT;
  int result = ORIGINAL(link, LINKER_DESTROY, destroy)(handle);
  container_destroy(&link->code);
  free(link);
  return result;
}

// `bytes` is NULL for a file. nvJitLink gets text as text, since a "cubin" that came from NVRTC is PTX here.
static int add(Link *link, int type, const void *bytes, size_t size, const char *name) {
  DeviceCode *code = &link->code;
  const char *origin = name ? name : "the input";
  uint32_t before = code->texts.count;
  Error unread;
  code->lacking = code->lto_entries = 0;
  bool read = type != INPUT_LTOIR &&
              (bytes ? container_add(code, bytes, size, origin, &unread) : container_add_file(code, name, &unread));
  bool is_lto = link->optimises && (!read || code->lto_entries);
  if (is_lto) code->texts.count = before;
  int result = LINK_SUCCESS;
  if (code->texts.count > before) {
    for (uint32_t i = before; i < code->texts.count && !link->optimises && !result; i++) {
      PtxText text = code->texts.at[i];
      result = ORIGINAL(link, LINKER_ADD_DATA, add_data)(link->handle, INPUT_PTX, text.at, text.size + 1, text.origin);
    }
  } else if (!link->optimises || is_lto || code->lacking) {
    result = bytes ? ORIGINAL(link, LINKER_ADD_DATA, add_data)(link->handle, type, bytes, size, name)
                   : ORIGINAL(link, LINKER_ADD_FILE, add_file)(link->handle, type, name);
    link->has_lto |= !result && is_lto;
    link->has_no_text |= !result && !is_lto && (!read || code->lacking);
  }
  if (result) code->texts.count = before;
  return result;
}

static int add_data(void *handle, int type, const void *bytes, size_t size, const char *name) {
  Link *link = find(handle, false);
  return link && bytes ? add(link, type, bytes, size, name) : LINK_INVALID_INPUT;
}

static int add_file(void *handle, int type, const char *path) {
  Link *link = find(handle, false);
  return link && path ? add(link, type, NULL, 0, path) : LINK_INVALID_INPUT;
}

static int add_optimised(Link *link) {
  size_t size = 0;
  int result = ORIGINAL(link, LINKER_PTX_SIZE, get_size)(link->handle, &size);
  char *text = result ? NULL : malloc(size + 1);
  if (!text) return result ? result : LINK_INTERNAL;
  Error unread;
  result = ORIGINAL(link, LINKER_PTX, get_image)(link->handle, text);
  if (!result && !container_add(&link->code, text, size, "the optimised code", &unread)) result = LINK_INTERNAL;
  free(text);
  return result;
}

static int complete(void *handle) {
  Link *link = find(handle, false);
  if (!link) return LINK_INVALID_INPUT;
  bool has_work = !link->optimises || link->has_lto || link->has_no_text || !link->code.texts.count;
  int result = has_work ? ORIGINAL(link, LINKER_COMPLETE, complete)(handle) : LINK_SUCCESS;
  if (!result && link->has_lto && !link->complete) result = add_optimised(link);
  link->complete = !result && !link->has_no_text && link->code.texts.count;
  return result;
}

static int get_size(void *handle, size_t *size) {
  const Link *link = find(handle, false);
  if (!link) return LINK_INVALID_INPUT;
  if (!link->complete || !size) return ORIGINAL(link, LINKER_CUBIN_SIZE, get_size)(handle, size);
  *size = container_pack(&link->code, NULL);
  return LINK_SUCCESS;
}

static int get_image(void *handle, void *image) {
  const Link *link = find(handle, false);
  if (!link) return LINK_INVALID_INPUT;
  if (!link->complete || !image) return ORIGINAL(link, LINKER_CUBIN, get_image)(handle, image);
  container_pack(&link->code, image);
  return LINK_SUCCESS;
}
