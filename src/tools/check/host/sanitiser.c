// AddressSanitizer knows the host's buffers, and Heddle does the talking. The code that `heddle check` compiles calls
// here directly about a bad access. What the sanitiser finds for itself, as in memcpy or free, arrives as its report.
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/log.h"
#include "tools/check/findings/describe.h"
#include "tools/check/findings/places.h"
#include "tools/check/host/parts.h"
#include "tools/trace.h"

#define OPTIONAL __attribute__((weak, visibility("default")))
OPTIONAL void __asan_init(void);
OPTIONAL void __asan_set_error_report_callback(void (*callback)(const char *));
OPTIONAL void __sanitizer_set_death_callback(void (*callback)(void));
OPTIONAL void __sanitizer_set_report_fd(void *file);
OPTIONAL void *__asan_region_is_poisoned(void *start, size_t size);
OPTIONAL const char *__asan_get_report_description(void);
OPTIONAL void *__asan_get_report_address(void);
OPTIONAL int __asan_get_report_access_type(void);
OPTIONAL size_t __asan_get_report_access_size(void);
OPTIONAL const char *__asan_locate_address(void *address, char *name, size_t room, void **start, size_t *size);
OPTIONAL size_t __asan_get_alloc_stack(void *address, void **trace, size_t room, int *thread);
OPTIONAL size_t __asan_get_free_stack(void *address, void **trace, size_t room, int *thread);

// A write that strays further than this may reach another object, or the sanitiser's own records.
enum { HARMLESS_BYTES = 32, MOST_ADDRESSES = 32 };

typedef struct HostObject {
  uint64_t start, size;
  const char *storage; // "heap", "stack", "global", or another if there is no object.
  char name[128];
  Witness allocation, release;
} HostObject;

static bool is_adopted;
static int own_words = -1; // What the sanitiser prints.

static const HostTrace *recorded_trace(size_t (*get)(void *, void **, size_t, int *), uint64_t address) {
  void *addresses[MOST_ADDRESSES];
  int thread;
  size_t count = get((void *)address, addresses, MOST_ADDRESSES, &thread);
  for (size_t i = 0; i < count; i++) addresses[i] = (char *)addresses[i] + 1; // It has stepped back into each call.
  return count ? trace_of((const void *const *)addresses, count) : NULL;
}

static HostObject object_near(uint64_t address) {
  HostObject object = {0};
  void *start = NULL;
  object.storage = __asan_locate_address((void *)address, object.name, sizeof object.name, &start, &object.size);
  object.start = (uintptr_t)start;
  if (strcmp(object.storage, "heap") != 0) return object;
  object.allocation.trace = recorded_trace(__asan_get_alloc_stack, address);
  object.release.trace = recorded_trace(__asan_get_free_stack, address);
  return object;
}

static Phrase describe_object(const HostObject *object) {
  if (!object->start) return phrase("the host's memory");
  if (*object->name) return phrase("the host's %" PRIu64 "-byte variable `%s`", object->size, object->name);
  return phrase("the host's %" PRIu64 "-byte buffer%s", object->size,
                describe_site(" allocated", &object->allocation).text);
}

static void close_with(Finding *finding, const HostObject *object, uint64_t address) {
  if (object->start)
    finding_attach(finding, "object",
                   json_pack("{ss sI sI}", "space", "host", "size", (json_int_t)object->size, "offset",
                             (json_int_t)(address - object->start)));
  if (object->release.trace) finding_note(finding, &object->release, "it was freed here");
  if (object->allocation.trace) finding_note(finding, &object->allocation, "it was allocated here");
  finding_close(finding);
  findings_show();
}

static void say_bounds(Finding *finding, const HostObject *object, const char *verb, uint64_t address, uint64_t size,
                       bool is_bulk) {
  Phrase whole = describe_object(object);
  int64_t offset = (int64_t)(address - object->start), width = (int64_t)size;
  if (!object->start) {
    finding_say(finding, "%" PRIu64 "-byte %s address %#" PRIx64 ", outside any of the host's objects", size, verb,
                address);
  } else if (is_bulk && offset >= 0) {
    finding_say(finding, "%" PRIu64 "-byte %s %s runs %s past its end", size, verb, whole.text,
                describe_amount(offset + size - object->size, "byte").text);
  } else if (!is_bulk && offset % width == 0 && object->size % size == 0) {
    finding_say(finding, "%s element %" PRId64 " of %s, which holds %s of %s", verb, offset / width, whole.text,
                describe_amount(object->size / size, "element").text, describe_amount(size, "byte").text);
  } else {
    finding_say(finding, "%" PRIu64 "-byte %s byte %" PRId64 " of %s", size, verb, offset, whole.text);
  }
  bool seems_counted = is_bulk ? size == 4 * object->size || size == 8 * object->size
                               : object->size % size || (size > 1 && describe_lacks_sizeof(&object->allocation));
  if (object->allocation.trace && offset >= 0 && seems_counted)
    finding_help(finding, "an allocation's size is in bytes, so does this one lack a `* sizeof`?");
  else if (!is_bulk && object->size > size)
    finding_help(finding, "the index must be from 0 to %" PRIu64, object->size / size - 1);
}

// Returns whether a write would do harm to other objects.
static bool report_access(const char *verb, uint64_t address, uint64_t size, bool is_bulk) {
  uint64_t bad = (uintptr_t)__asan_region_is_poisoned((void *)address, size);
  // Between two objects the sanitiser picks the nearer, so a range is judged by its last good byte.
  HostObject object = object_near(bad > address ? bad - 1 : address);
  Witness at = witness_of_caller();
  bool is_within = address - object.start < object.size && size <= object.start + object.size - address;
  bool has_ended = is_within && !strcmp(object.storage, "stack"), is_stale = object.release.trace || has_ended;
  Finding *finding = finding_open(is_stale ? FINDING_USE_AFTER_FREE : FINDING_OUT_OF_BOUNDS, &at, NULL, 1);
  if (finding) {
    if (!is_stale) say_bounds(finding, &object, verb, address, size, is_bulk);
    else
      finding_say(finding, "%s %s, after %s", verb, describe_object(&object).text,
                  has_ended ? "its scope ended" : "it was freed");
    close_with(finding, &object, address);
  }
  return !object.start || address + HARMLESS_BYTES < object.start ||
         address + size > object.start + object.size + HARMLESS_BYTES;
}

static void check_access(uint64_t address, uint64_t size, bool writes, bool is_bulk) {
  if (!report_access(writes ? "write to" : "read of", address, size, is_bulk) || !writes) return;
  findings_end_program("its next write would damage other memory");
}

bool host_check_range(const void *address, uint64_t size, bool writes) {
  if (!is_adopted || !size || !__asan_region_is_poisoned((void *)address, size)) return true;
  report_access(writes ? "copy to" : "copy from", (uintptr_t)address, size, true);
  return false;
}

// The link wraps these names of the sanitiser's, which would stop after a few errors, or be slow at each repeat.
#define EXPORTED __attribute__((visibility("default")))
#define DEFINE_SIZE(access, writes, size)                                                                              \
  EXPORTED void __wrap___asan_report_##access##size##_noabort(uint64_t address) {                                      \
    check_access(address, size, writes, false);                                                                        \
  }
#define DEFINE_ACCESS(access, writes)                                                                                  \
  DEFINE_SIZE(access, writes, 1)                                                                                       \
  DEFINE_SIZE(access, writes, 2)                                                                                       \
  DEFINE_SIZE(access, writes, 4)                                                                                       \
  DEFINE_SIZE(access, writes, 8)                                                                                       \
  DEFINE_SIZE(access, writes, 16)                                                                                      \
  EXPORTED void __wrap___asan_report_##access##_n_noabort(uint64_t address, uint64_t size) {                           \
    check_access(address, size, writes, false);                                                                        \
  }
DEFINE_ACCESS(load, false)
DEFINE_ACCESS(store, true)

static void report_free(uint64_t address, bool is_second) {
  Witness at = witness_of_caller();
  if (host_explain_touch(at.trace, address, FAULTED_WRITE)) return findings_show();
  Finding *finding = finding_open(is_second ? FINDING_USE_AFTER_FREE : FINDING_OUT_OF_BOUNDS, &at, NULL, 1);
  if (!finding) return;
  HostObject object = object_near(address);
  if (is_second) finding_say(finding, "second free of %s", describe_object(&object).text);
  else finding_say(finding, "free of an address in %s that no allocation returned", describe_object(&object).text);
  close_with(finding, &object, address);
}

static void forget_words(void) {
  if (!ftruncate(own_words, 0)) lseek(own_words, 0, SEEK_SET);
}

static void take_report(const char *text) {
  const char *description = __asan_get_report_description();
  uint64_t address = (uintptr_t)__asan_get_report_address(), size = __asan_get_report_access_size();
  forget_words();
  if (!strcmp(description, "double-free") || !strcmp(description, "bad-free")) {
    // The sanitiser gives no address for the second of these, except in its text.
    const char *number = strstr(text, "malloc()-ed: ");
    report_free(number ? strtoull(strchr(number, ' '), NULL, 16) : address, *description == 'd');
  } else if (size) {
    // It gives the first bad byte of a range, which is taken to start where the object does.
    HostObject object = object_near(address - 1);
    bool overruns = address == object.start + object.size && size > object.size;
    check_access(overruns ? object.start : address, size, __asan_get_report_access_type(), true);
  } else {
    Witness at = witness_of_caller();
    Finding *finding = finding_open(FINDING_OUT_OF_BOUNDS, &at, NULL, 1);
    if (!finding) return;
    if (strstr(description, "-param-overlap"))
      finding_say(finding, "the source and the destination of %.*s overlap", (int)strcspn(description, "-"),
                  description);
    else finding_say(finding, "the host misuses memory in a way that AddressSanitizer calls %s", description);
    close_with(finding, &(HostObject){0}, address);
  }
}

static void show_last_words(void) {
  char text[4096];
  ssize_t size = pread(own_words, text, sizeof text, 0);
  findings_finish();
  log_message("AddressSanitizer has ended the program%s%.*s", size > 0 ? ":\n" : "", size > 0 ? (int)size : 0, text);
}

static void divert_words(void) {
  if (own_words >= 0) close(own_words);
  own_words = memfd_create("sanitiser", MFD_CLOEXEC);
  if (own_words >= 0) __sanitizer_set_report_fd((void *)(intptr_t)own_words);
}

void host_adopt_sanitiser(void) {
#ifdef __SANITIZE_ADDRESS__
  const bool watches_heddle = true;
#else
  const bool watches_heddle = false;
#endif
  if (watches_heddle || !__asan_set_error_report_callback) return;
  is_adopted = true;
  __asan_init();
  divert_words();
  pthread_atfork(NULL, NULL, divert_words);
  __asan_set_error_report_callback(take_report);
  __sanitizer_set_death_callback(show_last_words);
}
