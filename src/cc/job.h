// What the driver's parts share. All of them run within `job_attempt`, allocate in the job's arena, and may `fail`.
#pragma once
#include <stddef.h>
#include <stdio.h>
#include <sys/types.h>
#include <time.h>

#include "base/affixes.h"
#include "base/files.h"
#include "base/vec.h"
#include "device/cache.h"

typedef VEC(const char *) Words;

typedef struct Text {
  char *at; // A NUL follows it.
  size_t size;
} Text;

// Of several goals, the last in this list wins.
typedef enum Goal {
  GOAL_LINK,
  GOAL_ARCHIVE,
  GOAL_DEVICE_LINK,
  GOAL_OBJECT,
  GOAL_FATBIN,
  GOAL_PTX,
  GOAL_PREPROCESS,
  GOAL_DEPENDENCIES,
  GOAL_VERSION,
  GOAL_LIST_ARCHITECTURES,
  GOAL_LIST_CODES,
} Goal;

typedef enum Language { LANGUAGE_NONE, LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_CUDA } Language;

// A file, or a flag for the linker whose place among the files matters.
typedef struct Input {
  const char *word;
  bool is_file;
} Input;

typedef struct Job {
  Arena arena;
  const char *folder, *headers;
  const char *scratch; // Made on demand, and removed with the job.
  unsigned scratch_files;

  Goal goal;
  const char *image_extension; // If a fatbin is wanted. With no machine code to put in a cubin, that is one too.
  bool links_device_code;
  Language language; // From -x.
  const char *output, *output_folder, *standard, *host_compiler;
  const char *dependency_flag, *dependency_file, *dependency_target;
  unsigned default_architecture, architecture; // The second is 0 until a flag names one.
  bool architecture_specific;                  // As in sm_90a.
  bool relocatable, device_debug, line_info, phony_targets, openmp, verbose, dry_run, checks_host;
  bool flush_to_zero, fast_division, fast_root, separate_multiply_add, fast_maths, forwards_unknown;
  VEC(Input) inputs;
  Words common, cuda, host, forwarded, library_folders; // `forwarded` also reach the link.

  const Cache *cache; // NULL if none is used.
  Words reads;        // The files that the result depends on, if there is a cache.
  char *entry;        // The last that was read from it, from malloc.
} Job;

// job.c

// Runs `work`, removes the job's files, and releases its arena. An interrupt takes effect after that.
bool job_attempt(Job *job, void (*work)(void *), void *argument, Error *error);
void job_release(Job *job);
const char *job_scratch_file(Job *job, const char *suffix);

#define WORDS_ADD(job, words, ...) words_add(job, words, (const char *const[]){__VA_ARGS__, NULL})
void words_add(Job *job, Words *words, const char *const *more);
void words_append(Job *job, Words *words, const Words *more);

// Splits at any of `separators`, except within quotes or after a backslash.
Words words_split(Job *job, const char *text, const char *separators);

// What `write` prints, in the job's arena.
Text text_printed(Job *job, void (*write)(FILE *out, void *argument), void *argument);

const char *next_line(const char *line); // Or the text's end.
const char *base_name(const char *path);
const char *with_extension(Job *job, const char *path, const char *extension);

Text file_try_read(Job *job, const char *path); // `at` is NULL if it cannot be read. It may be a pipe.
Text file_read(Job *job, const char *path);
bool file_try_write(const char *path, Text text);
void file_write(const char *path, Text text); // NULL and "-" are standard output.
bool descriptor_write(int descriptor, Text text);

// process.c

typedef struct Process {
  const char *name;
  pid_t id;
  int input, output, messages;
} Process;

typedef struct Outcome {
  bool succeeded;
  Text output, messages;
} Outcome;

// The process reads a pipe, which `process_finish` fills and closes. What it writes is kept for the outcome.
Process process_start(Job *job, const Words *command);
Outcome process_finish(Job *job, Process process, Text input);

// Shows the process's messages, fails if it does, and returns its output.
Text process_run(Job *job, const Words *command, Text input);
_Noreturn void fail_as_explained(void);

// stored.c

// A place in the cache. It is chosen before the build starts.
typedef struct Slot {
  Digest key;
  struct timespec start;
} Slot;

Slot stored_slot(Job *job, const Words *command);

// Finds nothing if a file that the product was built from has changed; otherwise adds those to the job's reads. The
// text has no NUL, and lasts until the next call.
Text stored_find(Job *job, Slot slot);
void stored_keep(Job *job, Slot slot, const Words *reads, Text product);

// Returns an entry's product, and adds its files. A Digest follows each name's NUL. `at` is NULL if it is damaged.
Text stored_parse(Job *job, Text entry, Words *files);

// precompiled.c

typedef struct Precompiled {
  const char *path, *rule_file; // The first is NULL if there is to be none, and the second if the cache had it.
  Slot slot;
  Process process;
} Precompiled;

// `flags` are a pass's, without its action and its files. Finishing adds those that use the header.
Precompiled precompiled_start(Job *job, const Words *flags);
void precompiled_finish(Job *job, Precompiled header, Words *flags);

// The same steps, for a caller that wants the header whether or not the cache will keep it.
Precompiled precompiled_require(Job *job, const Words *flags);
Outcome precompiled_wait(Job *job, Precompiled header);
void precompiled_add_action(Job *job, Words *command, const char *source, const char *path);
void precompiled_add_use(Job *job, Words *flags, const char *path);

// flags.c
void flags_read(Job *job, const Words *arguments);

// architectures.c
void architecture_request(Job *job, const char *name);
void architectures_list(const char *prefix);

// diagnostics.c: shows each message once, although both passes may have given it.
void diagnostics_show(Job *job, Text host, Text device);

// dependencies.c: adds the prerequisites of a make rule to `files`, and writes the rule that the flags ask for.
void dependencies_read(Job *job, const char *rule_file, Words *files);
void dependencies_write(Job *job, const char *path, const char *target, const Words *files);

// compile.c: takes a source as far as the job's goal, or to an object. `target` is for its make rule.
void compile(Job *job, const char *source, Language language, const char *output, const char *target);
Text fatbin_of(Job *job, const char *source, Text ptx);

// clang and a pass's flags, without an action or files. Only relocatable code needs an `identity`.
Words host_command(Job *job, const char *identity);
Words device_command(Job *job, const char *identity);
Words device_bitcode_command(Job *job); // The rest of the device's pass, for what `-emit-llvm` has left.

const char *host_compiler(Job *job);
const char *clang_name(void);
const char *openmp_header(Job *job); // The path of LLVM's omp.h, or NULL if it is not installed.

// respell.c: makes clang take what only nvcc would.

typedef struct Respelling {
  size_t offset; // Of the one character that is replaced.
  const char *instead;
} Respelling;

typedef VEC(Respelling) Respellings;

Respellings respellings_of(Arena *arena, const char *text); // In order.
const char *respell(Job *job, const char *source); // Returns the path of a respelled copy, or NULL if none is needed.

// statics.c: gives each static variable of relocatable code one name.
Text statics_unify(Job *job, Text ptx);

// vectors.c
Text vectors_keep_whole(Job *job, Text module); // Both are LLVM's IR, as text.

// inlining.c: has PTX's lines say what was inlined where. The first rewrites optimised IR, and the second its PTX.
typedef struct Inlining Inlining;
Inlining *inlining_hide(Job *job, Text *module);
Text inlining_show(Inlining *inlining, Text ptx);

// object.c: adapts the start-up code in clang's object. `identity` is 16 hexadecimal digits that no other object has.
void object_adapt(Text object, const char *identity);

// Adds the symbol by which each relocatable member of an archive can be pulled into a link.
void archive_list_anchors(Job *job, const char *path, Words *anchors);

// link.c: these take the job's inputs, in which objects have replaced the sources.
void link_program(Job *job, const char *output);
void link_device_code(Job *job, const char *output);
void link_image(Job *job, const char *output);
void link_archive(Job *job, const char *output);

// sanitiser.c: adds the flags with which AddressSanitizer watches the host's code for `heddle check`.
void sanitiser_add(Job *job);

// driver.c
void job_prepare(Job *job); // Finds the headers and settles the architecture, once the flags have been read.
void job_build(Job *job);
