#include "tools/check/findings/finding.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/lock.h"
#include "base/log.h"
#include "device/host.h"
#include "tools/check/findings/log.h"
#include "tools/check/findings/options.h"
#include "tools/check/findings/places.h"
#include "tools/check/findings/text.h"

enum { ALIAS_BITS = 12, STATUS_BAD_OPTION = 2, TEXT_BYTES = 1536 };

// All the instances of one mistake.
typedef struct Mistake {
  _Atomic uint64_t count;
  char padding[CACHE_LINE_BYTES];
  _Atomic uint64_t rank; // Only an instance of lower rank is described. It is 0 once the description is final.
  struct Mistake *next;
  char *identity;
  json_t *finding;
  uint64_t described_rank, logged_count;
  bool shown;
} Mistake;

// The start of a Witness, which decides its identity.
typedef struct Whereabouts {
  const void *pointers[offsetof(Witness, deed) / sizeof(void *)];
} Whereabouts;

// One of the ways to make a mistake. Workers find these with no lock, and never write to them.
typedef struct Alias {
  const struct Alias *next;
  Whereabouts at, other;
  unsigned variety;
  Mistake *mistake;
} Alias;

struct Finding {
  Mistake *mistake;
  uint64_t rank;
  json_t *object;
  FindingKind kind;
  Witness at;
};

static CheckOptions options;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic(const Alias *) aliases[1 << ALIAS_BITS];
static Mistake *mistakes, **end_of_mistakes = &mistakes;
static atomic_bool has_findings;
static bool parent_lacks_some;
static uint64_t process;
static void (*reaction)(FindingKind kind, const Witness *at);

// A child answers only for its own mistakes.
static void begin_process(void) {
  static Mistake *inherited;
  lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  process = (uint64_t)getpid() << 40 ^ host_nanoseconds();
  *end_of_mistakes = inherited;
  inherited = mistakes;
  for (Mistake *mistake = inherited; mistake; mistake = mistake->next) mistake->rank = 0;
  mistakes = NULL;
  end_of_mistakes = &mistakes;
  has_findings = parent_lacks_some = false;
}

void findings_start(void) {
  Error error;
  if (!check_options_read(&options, &error)) {
    log_message("%s", error.message);
    _exit(STATUS_BAD_OPTION);
  }
  begin_process();
  pthread_atfork(NULL, NULL, begin_process);
}

void findings_react_with(void (*react)(FindingKind kind, const Witness *at)) {
  options.reaction = REACT_BY_TRAPPING;
  reaction = react;
}

bool check_is_strict(void) { return options.strict; }

void findings_note_incomplete(const char *why) {
  log_message("%s", why);
  log_mark_incomplete(options.log);
}

static void tell_parent(Mistake *mistake, json_t *finding) {
  mistake->logged_count = mistake->count;
  LogEntry entry = {process, mistake->identity, mistake->logged_count, finding, mistake->shown, false};
  parent_lacks_some |= !log_append(options.log, entry);
}

static bool is_suppressed(FindingKind kind, const Witness *witness) {
  return witness && options.suppressions.count &&
         check_options_suppress(&options, kind, witness->kernel ? witness->kernel : witness_spot(witness).function);
}

static char *identity_of(FindingKind kind, bool is_hidden, const Witness *at, const Witness *other) {
  char *first = witness_identity(at), *second = other ? witness_identity(other) : check_allocate(1);
  bool swapped = strcmp(first, second) > 0;
  size_t size = strlen(first) + strlen(second) + 16;
  char *identity = check_allocate(size);
  snprintf(identity, size, "%d%s\n%s\n%s", kind, is_hidden ? "?" : "", swapped ? second : first,
           swapped ? first : second);
  free(first);
  free(second);
  return identity;
}

static Mistake *mistake_for(FindingKind kind, const Witness *at, const Witness *other) {
  bool is_hidden = kind == FINDING_RACE && other && !options.strict && witnesses_share_algorithm(at, other);
  bool suppressed = !is_hidden && (is_suppressed(kind, at) || is_suppressed(kind, other));
  char *identity = identity_of(kind, is_hidden, at, other);
  LOCK_UNTIL_RETURN(&lock);
  for (Mistake *mistake = mistakes; mistake; mistake = mistake->next) {
    if (strcmp(mistake->identity, identity) != 0) continue;
    free(identity);
    return mistake;
  }
  Mistake *mistake = *end_of_mistakes = check_allocate(sizeof *mistake);
  end_of_mistakes = &mistake->next;
  mistake->identity = identity;
  mistake->rank = is_hidden || suppressed ? 0 : UINT64_MAX;
  if (suppressed) log_append(options.log, (LogEntry){process, identity, .suppressed = true});
  return mistake;
}

static Mistake *find_mistake(FindingKind kind, const Witness *at, const Witness *other) {
  static const Witness nobody;
  const Witness *second = other ? other : &nobody;
  unsigned variety = 2 * kind + (at->stream == second->stream);
  uint64_t hash = (uintptr_t)at->place + 3 * (uintptr_t)second->place + 5 * (uintptr_t)at->callers[0] +
                  7 * (uintptr_t)at->trace + 11 * (uintptr_t)second->trace;
  _Atomic(const Alias *) *bucket = &aliases[hash * UINT64_C(0x9e3779b97f4a7c15) >> (64 - ALIAS_BITS)];
  const Alias *head = atomic_load_explicit(bucket, memory_order_acquire);
  for (const Alias *alias = head; alias; alias = alias->next)
    if (alias->variety == variety && !memcmp(&alias->at, at, sizeof alias->at) &&
        !memcmp(&alias->other, second, sizeof alias->other))
      return alias->mistake;

  Alias *alias = check_allocate(sizeof *alias);
  *alias = (Alias){head, .variety = variety, .mistake = mistake_for(kind, at, other)};
  memcpy(&alias->at, at, sizeof alias->at);
  memcpy(&alias->other, second, sizeof alias->other);
  while (!atomic_compare_exchange_weak(bucket, &alias->next, alias)) continue;
  return alias->mistake;
}

static uint64_t rank_of(const Witness *at) {
  return 1 + (at->serial << 26 | (uint64_t)at->thread[2] << 20 | at->thread[1] << 10 | at->thread[0]);
}

Finding *finding_open(FindingKind kind, const Witness *at, const Witness *other, uint64_t count) {
  Mistake *mistake = find_mistake(kind, at, other);
  atomic_fetch_add_explicit(&mistake->count, count, memory_order_relaxed);
  uint64_t rank = rank_of(at), best = atomic_load_explicit(&mistake->rank, memory_order_relaxed);
  do
    if (rank >= best) return NULL;
  while (!atomic_compare_exchange_weak(&mistake->rank, &best, rank));

  Finding *finding = check_allocate(sizeof *finding);
  *finding = (Finding){mistake, rank, json_pack("{ss ss}", "kind", finding_kind_names[kind], "message", ""), kind, *at};
  witness_to_json(at, finding->object);
  if (other) {
    json_t *object = json_object();
    witness_to_json(other, object);
    finding_attach(finding, "other", object);
  }
  finding_attach(finding, "notes", json_array());
  return finding;
}

void finding_attach(Finding *finding, const char *key, json_t *value) {
  json_object_set_new(finding->object, key, value);
}

static void set_formatted(json_t *object, const char *key, const char *format, va_list values) {
  char text[TEXT_BYTES];
  vsnprintf(text, sizeof text, format, values);
  json_object_set_new(object, key, json_of_text(text, strlen(text)));
}

#define SET_FORMATTED(object, key, format)                                                                             \
  do {                                                                                                                 \
    va_list values;                                                                                                    \
    va_start(values, format);                                                                                          \
    set_formatted(object, key, format, values);                                                                        \
    va_end(values);                                                                                                    \
  } while (0)

void finding_say(Finding *finding, const char *format, ...) { SET_FORMATTED(finding->object, "message", format); }
void finding_help(Finding *finding, const char *format, ...) { SET_FORMATTED(finding->object, "help", format); }

void finding_note(Finding *finding, const Witness *where, const char *format, ...) {
  json_t *note = json_object();
  SET_FORMATTED(note, "message", format);
  if (where) witness_to_json(where, note);
  json_array_append_new(json_object_get(finding->object, "notes"), note);
}

// A count that keeps growing is logged each time that it doubles, and at the end.
static void show_with_lock(bool is_last) {
  for (Mistake *mistake = mistakes; mistake; mistake = mistake->next) {
    if (!mistake->finding) continue;
    uint64_t count = mistake->count;
    if (!mistake->shown) {
      mistake->rank = 0;
      mistake->shown = true;
      json_object_set_new(mistake->finding, "count", json_integer((json_int_t)count));
      finding_print(mistake->finding);
    } else if (count == mistake->logged_count || (!is_last && count < 2 * mistake->logged_count)) {
      continue;
    }
    tell_parent(mistake, NULL);
  }
}

void findings_show(void) {
  if (!has_findings) return;
  LOCK_UNTIL_RETURN(&lock);
  show_with_lock(false);
}

bool findings_finish(void) {
  LOCK_UNTIL_RETURN(&lock);
  show_with_lock(true);
  return parent_lacks_some;
}

bool findings_forget(void) {
  LOCK_UNTIL_RETURN(&lock);
  if (!has_findings) return false;
  show_with_lock(true);
  for (Mistake *mistake = mistakes; mistake; mistake = mistake->next) {
    if (!mistake->finding) continue;
    json_decref(mistake->finding);
    *mistake = (Mistake){.rank = UINT64_MAX, .next = mistake->next, .identity = mistake->identity};
  }
  has_findings = false;
  return true;
}

_Noreturn static void end_with_lock(const char *why) {
  if (!ftrylockfile(stdout)) fflush(stdout);
  show_with_lock(true);
  dprintf(STDERR_FILENO, "heddle: the program ends here, as %s\n", why);
  _exit(EXIT_FAILURE);
}

void findings_end_program(const char *why) {
  pthread_mutex_lock(&lock);
  end_with_lock(why);
}

void finding_close(Finding *finding) {
  if (!finding->object) check_out_of_memory();
  Mistake *mistake = finding->mistake;
  pthread_mutex_lock(&lock);
  bool is_kept = !mistake->finding || (!mistake->shown && finding->rank < mistake->described_rank);
  json_decref(is_kept ? mistake->finding : finding->object);
  if (is_kept) {
    mistake->finding = finding->object;
    mistake->described_rank = finding->rank;
    has_findings = true;
    tell_parent(mistake, mistake->finding);
  }
  Finding closed = *finding;
  free(finding);
  if (options.reaction == REACT_BY_STOPPING) end_with_lock("it is to stop at its first finding");
  if (options.reaction == REACT_BY_TRAPPING) show_with_lock(false);
  pthread_mutex_unlock(&lock);
  if (!is_kept || options.reaction != REACT_BY_TRAPPING) return;
  if (reaction) reaction(closed.kind, &closed.at);
  else raise(SIGTRAP);
}
