// Gathers findings, and reports each once. Any thread may call.
#pragma once
#include "tools/check/order/order.h"

// X(NAME, "name")
#define FINDING_KINDS(X)                                                                                               \
  X(OUT_OF_BOUNDS, "out-of-bounds")                                                                                    \
  X(USE_AFTER_FREE, "use-after-free")                                                                                  \
  X(MISALIGNED, "misaligned")                                                                                          \
  X(WRONG_SIDE, "wrong-side")                                                                                          \
  X(UNINITIALIZED, "uninitialized")                                                                                    \
  X(RACE, "race")                                                                                                      \
  X(BARRIER_DIVERGENCE, "barrier-divergence")                                                                          \
  X(LEAK, "leak")                                                                                                      \
  X(UNCHECKED_ERROR, "unchecked-error")

typedef enum FindingKind {
#define X(NAME, name) FINDING_##NAME,
  FINDING_KINDS(X)
#undef X
      FINDING_KIND_COUNT
} FindingKind;

// Who did something, and where: a kernel's thread, or with no `place` the host's call in `trace`. It holds no pointer
// that can go stale.
typedef struct Witness {
  const IrPlace *place;
  const IrPlace *callers[6];     // The calls that were not inlined, innermost first, as far as they are known.
  const char *kernel;            // Mangled.
  const struct HostTrace *trace; // For a kernel, its launch.
  const char *deed;              // For the host's call, such as "copy" or "cublasSgemm". May be NULL.
  const char *operand;           // For a routine, the one that it used. Otherwise NULL.
  uint32_t block[3], thread[3];
  uint32_t stream;
  uint64_t serial; // Of its block. Of several who make one mistake, the report names the first by serial and thread.
} Witness;

// A deed's own witness has its first serial, thread 0 and no place.
Witness witness_of(const Deed *deed, uint64_t serial, uint32_t thread, const IrPlace *place);
Witness witness_of_caller(void); // The program's code that has called us, on the host.

typedef struct Finding Finding;
struct json_t;

// Counts `count` more instances of a mistake, which its kind, its kernel and the lines of its one or two witnesses
// identify. That is quick. Returns NULL unless the caller is to describe this instance, and then close it. `other`, the
// earlier party, may be NULL.
Finding *finding_open(FindingKind kind, const Witness *at, const Witness *other, uint64_t count);

// Texts start in lower case and have no full stop. A finding has one message, any notes, and at most one remedy.
void finding_say(Finding *finding, const char *format, ...) PRINTF_LIKE(2);
void finding_note(Finding *finding, const Witness *where, const char *format, ...) PRINTF_LIKE(3); // Or NULL.
void finding_help(Finding *finding, const char *format, ...) PRINTF_LIKE(2);
void finding_close(Finding *finding);

// Adds a key to the finding's JSON, and takes the reference.
void finding_attach(Finding *finding, const char *key, struct json_t *value);

// Reads the options. It comes before all else here.
void findings_start(void);

// From now on each new finding is shown at once, and `react` is then called on the thread that made it.
void findings_react_with(void (*react)(FindingKind kind, const Witness *at));

// Shows what is left, for the process's end. Returns whether the process should exit with 1, as no parent will.
bool findings_finish(void);

// Shows what is left, and treats the same mistakes as new from now on. Returns whether there were any. No kernel runs.
bool findings_forget(void);

// The program cannot go on after a finding.
_Noreturn void findings_end_program(const char *why);

// Shows the findings that have not been yet. It is called when an operation ends, so that they come with their counts.
void findings_show(void);

bool check_is_strict(void);

// Says that the check is not whole, and why, so that the run cannot pass for a clean one.
void findings_note_incomplete(const char *why);

// The checker's own allocations cannot fail. If memory runs out, it says so and ends the program as unchecked.
_Noreturn void check_out_of_memory(void);
void *check_allocate(size_t size) __attribute__((returns_nonnull)); // Zeroed, for `free`.
void *check_reserve(size_t size) __attribute__((returns_nonnull));  // Zeroed pages, which cost nothing until touched.
