// One source's way to an object. CUDA takes two passes of clang, which run at once: the host's needs the device code
// only when it has parsed everything, and then reads it from a pipe.
#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cc/job.h"
#include "device/digest.h"
#include "ptx/fatbin.h"

#define PTX_FEATURE "+ptx85"

typedef struct Unit {
  Job *job;
  const char *source, *identity;
  const char *stand_in; // What clang reads under the source's name, or NULL.
  Words rule_files;
} Unit;

const char *host_compiler(Job *job) {
  struct stat status;
  if (!job->host_compiler) return "g++";
  if (stat(job->host_compiler, &status) != 0 || !S_ISDIR(status.st_mode)) return job->host_compiler;
  return arena_format(&job->arena, "%s/g++", job->host_compiler);
}

const char *clang_name(void) {
  const char *chosen = getenv("HEDDLE_CLANG");
  return chosen && *chosen ? chosen : "clang++-19";
}

// Debian lets only one version of it be installed, and any serves.
const char *openmp_header(Job *job) {
  glob_t found;
  if (glob("/usr/lib/llvm-*/lib/clang/*/include/omp.h", 0, NULL, &found) != 0) return NULL;
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s", found.gl_pathv[found.gl_pathc - 1]);
  globfree(&found);
  return arena_format(&job->arena, "%s", path);
}

static void add_shared_flags(Job *job, Words *command) {
  WORDS_ADD(job, command, "-isystem", job->headers, "-D__CUDACC_VER_MAJOR__=13", "-D__CUDACC_VER_MINOR__=0",
            "-D__CUDACC_VER_BUILD__=0");
  words_append(job, command, &job->common);
}

// Adds the source, and all else that is particular to it.
static void add_source(Unit *unit, Words *command) {
  Job *job = unit->job;
  WORDS_ADD(job, command, unit->source);
  // CMake chooses which flags to use by the macros that this source sees.
  if (!strcmp(base_name(unit->source), "CMakeCUDACompilerId.cu")) WORDS_ADD(job, command, "-D__NVCC__");
  if (unit->stand_in)
    WORDS_ADD(job, command, "-Xclang", "-remap-file", "-Xclang",
              arena_format(&job->arena, "%s;%s", unit->source, unit->stand_in));
  if (isatty(STDERR_FILENO) && !getenv("NO_COLOR")) WORDS_ADD(job, command, "-fdiagnostics-color=always");
  if (!job->dependency_flag && !job->cache) return;
  WORDS_ADD(job, &unit->rule_files, job_scratch_file(job, "rule"));
  WORDS_ADD(job, command, job->cache ? "-MD" : job->dependency_flag, "-MT", "rule", "-MF", VEC_LAST(&unit->rule_files));
}

static const char *architecture_of(Job *job) {
  return arena_format(&job->arena, "sm_%u%s", job->architecture, job->architecture_specific ? "a" : "");
}

static Words cuda_command(Job *job, const char *identity, const char *side) {
  Arena *arena = &job->arena;
  Words command = {0};
  WORDS_ADD(job, &command, clang_name(), "-x", "cuda", side, "--cuda-path=/nonexistent", "-nocudainc", "-nocudalib",
            arena_format(arena, "--cuda-feature=%s", PTX_FEATURE), "-Qunused-arguments",
            arena_format(arena, "--cuda-gpu-arch=%s", architecture_of(job)), "-fuse-cuid=none",
            arena_format(arena, "-std=%s", job->standard ? job->standard : "gnu++17"));
  // The version selects the calls that a launch makes.
  WORDS_ADD(job, &command, "-Xclang", "-target-sdk-version=12.0", "-Xclang", "-fcuda-allow-variadic-functions");
  // nvcc and g++ accept these.
  WORDS_ADD(job, &command, "-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument", "-Wno-c++11-narrowing",
            "-Wno-register", "-Wno-reserved-user-defined-literal", "-Wno-vla-cxx-extension", "-Wno-pass-failed",
            "-Wno-missing-template-arg-list-after-template-kw", "-Wno-invalid-constexpr");
  // Not __NVCC__: libraries take that as leave to use nvcc's own builtins and pragmas.
  WORDS_ADD(job, &command, "-D__CUDACC__", arena_format(arena, "-D__CUDA_ARCH_LIST__=%u0", job->architecture));
  if (job->relocatable)
    WORDS_ADD(job, &command, "-fgpu-rdc", "-Xclang", arena_format(arena, "-cuid=%s", identity), "-D__CUDACC_RDC__");
  if (job->device_debug) WORDS_ADD(job, &command, "-D__CUDACC_DEBUG__");
  if (job->fast_maths) WORDS_ADD(job, &command, "-D__USE_FAST_MATH__", "-fgpu-approx-transcendentals");
  WORDS_ADD(job, &command, "-include", "heddle/cc/prelude.h");
  const char *openmp = openmp_header(job);
  if (openmp) WORDS_ADD(job, &command, arena_format(arena, "-D__HEDDLE_OPENMP_HEADER=\"%s\"", openmp));
  WORDS_ADD(job, &command, "-idirafter", arena_format(arena, "%s/heddle/cc/last", job->headers));
  words_append(job, &command, &job->cuda);
  add_shared_flags(job, &command);
  return command;
}

// nvcc preprocesses device code with the host's compiler, so that one's flags count there too.
static void add_forwarded_preprocessing(Job *job, Words *command) {
  for (uint32_t i = 0; i < job->forwarded.count; i++) {
    const char *word = job->forwarded.at[i];
    bool takes_next = !strcmp(word, "-D") || !strcmp(word, "-U") || !strcmp(word, "-I") || !strcmp(word, "-include") ||
                      !strcmp(word, "-isystem");
    if (takes_next && i + 1 < job->forwarded.count) WORDS_ADD(job, command, word, job->forwarded.at[++i]);
    else if ((word[0] == '-' && word[1] && strchr("DUIw", word[1])) || has_prefix(word, "-std=") ||
             has_prefix(word, "-Wno-") || has_suffix(word, "signed-char"))
      WORDS_ADD(job, command, word);
  }
  if (job->openmp) WORDS_ADD(job, command, "-fopenmp");
}

static void add_device_code_flags(Job *job, Words *command) {
  if (job->device_debug) WORDS_ADD(job, command, "-O0", "-g");
  else WORDS_ADD(job, command, "-O3", job->line_info ? "-gline-directives-only" : "-g0");
  WORDS_ADD(job, command, job->separate_multiply_add ? "-ffp-contract=off" : "-ffp-contract=fast");
  if (job->separate_multiply_add) WORDS_ADD(job, command, "-mllvm", "-nvptx-fma-level=0");
  WORDS_ADD(job, command, "-fno-finite-loops"); // As with nvcc, a loop that never ends is not taken for one that does.
  if (job->flush_to_zero) WORDS_ADD(job, command, "-fgpu-flush-denormals-to-zero");
  if (job->fast_root) WORDS_ADD(job, command, "-mllvm", "-nvptx-prec-sqrtf32=0");
  if (job->fast_division)
    WORDS_ADD(job, command, "-mllvm", job->fast_maths ? "-nvptx-prec-divf32=0" : "-nvptx-prec-divf32=1");
  WORDS_ADD(job, command, "-fno-strict-aliasing");
  // Stores that two branches end with would become one, with no line, through a pointer that differs between lanes.
  WORDS_ADD(job, command, "-mllvm", "-simplifycfg-sink-common=false");
}

Words device_command(Job *job, const char *identity) {
  Words command = cuda_command(job, identity, "--cuda-device-only");
  add_forwarded_preprocessing(job, &command);
  add_device_code_flags(job, &command);
  return command;
}

// The flags for LLVM say what clang does by itself for CUDA source.
Words device_bitcode_command(Job *job) {
  Words command = {0};
  WORDS_ADD(job, &command, clang_name(), "-x", "ir", "--target=nvptx64-nvidia-cuda", "--cuda-path=/nonexistent",
            "-Qunused-arguments", "-Wno-pass-failed", arena_format(&job->arena, "-march=%s", architecture_of(job)),
            "-Xclang", "-target-feature", "-Xclang", PTX_FEATURE, "-mllvm", "-enable-memcpyopt-without-libcalls");
  add_device_code_flags(job, &command);
  if (!job->separate_multiply_add && !job->device_debug) WORDS_ADD(job, &command, "-mllvm", "-nvptx-fma-level=2");
  return command;
}

Words host_command(Job *job, const char *identity) {
  Words command = cuda_command(job, identity, "--cuda-host-only");
  // gcc's ThreadSanitizer lacks clang's entry points for memcpy and the like, and intercepts those anyway.
  WORDS_ADD(job, &command, "-mllvm", "-tsan-instrument-memintrinsics=0");
  // Programs that let an int overflow, as one of NVIDIA's samples does, work with g++ more often than with clang.
  WORDS_ADD(job, &command, "-fwrapv");
  words_append(job, &command, &job->host);
  words_append(job, &command, &job->forwarded);
  return command;
}

Text fatbin_of(Job *job, const char *source, Text ptx) {
  const char *name = base_name(source);
  size_t header = fatbin_write_header(NULL, 0), entry = fatbin_write_linked(NULL, name, ptx.at, ptx.size);
  Text fatbin = {arena_allocate(&job->arena, header + entry + 1, 1), header + entry};
  fatbin_write_header(fatbin.at, entry);
  fatbin_write_linked(fatbin.at + header, name, ptx.at, ptx.size);
  return fatbin;
}

// Code that is to be optimised stops as LLVM's IR, for vectors.c, and a second process takes it on from there. If lines
// are wanted it stops again once it has been optimised, for inlining.c.
typedef struct DevicePass {
  Process front, middle, back;
  bool has_middle, has_back;
} DevicePass;

static Process start_on_bitcode(Job *job, const char *const *flags) {
  Words command = device_bitcode_command(job);
  words_add(job, &command, flags);
  WORDS_ADD(job, &command, "-S", "-", "-o", "-");
  return process_start(job, &command);
}

static DevicePass start_device_pass(Job *job, Words *command, bool only_preprocesses) {
  static const char *const only_optimise[] = {"-emit-llvm", NULL};
  static const char *const only_emit[] = {"-Xclang", "-disable-llvm-passes", NULL};
  DevicePass pass = {.has_back = !only_preprocesses && !job->device_debug};
  pass.has_middle = pass.has_back && job->line_info;
  WORDS_ADD(job, command, only_preprocesses ? "-E" : "-S", "-o", "-");
  if (pass.has_back) WORDS_ADD(job, command, "-emit-llvm", "-Xclang", "-disable-llvm-passes");
  pass.front = process_start(job, command);
  if (pass.has_middle) pass.middle = start_on_bitcode(job, only_optimise);
  if (pass.has_back) pass.back = start_on_bitcode(job, pass.has_middle ? only_emit : (const char *const[]){NULL});
  return pass;
}

static Outcome hand_on(Job *job, Outcome earlier, Process process) {
  Outcome later = process_finish(job, process, earlier.succeeded ? earlier.output : (Text){0});
  if (!earlier.succeeded) return earlier;
  later.messages.at = arena_format(&job->arena, "%s%s", earlier.messages.at, later.messages.at);
  later.messages.size += earlier.messages.size;
  return later;
}

static Outcome finish_device_pass(Job *job, DevicePass pass) {
  Outcome outcome = process_finish(job, pass.front, (Text){0});
  if (pass.has_back && outcome.succeeded) outcome.output = vectors_keep_whole(job, outcome.output);
  Inlining *inlining = NULL;
  if (pass.has_middle) {
    outcome = hand_on(job, outcome, pass.middle);
    if (outcome.succeeded) inlining = inlining_hide(job, &outcome.output);
  }
  if (pass.has_back) outcome = hand_on(job, outcome, pass.back);
  if (inlining && outcome.succeeded) outcome.output = inlining_show(inlining, outcome.output);
  if (job->relocatable && job->goal <= GOAL_PTX) outcome.output = statics_unify(job, outcome.output);
  return outcome;
}

static void compile_device_only(Unit *unit, const char *output) {
  Job *job = unit->job;
  Words command = device_command(job, unit->identity);
  precompiled_finish(job, precompiled_start(job, &command), &command);
  add_source(unit, &command);
  Outcome device = finish_device_pass(job, start_device_pass(job, &command, job->goal == GOAL_PREPROCESS));
  diagnostics_show(job, (Text){"", 0}, device.messages);
  if (!device.succeeded) fail_as_explained();
  if (!job->dry_run)
    file_write(output, job->goal == GOAL_FATBIN ? fatbin_of(job, unit->source, device.output) : device.output);
}

static void compile_both_sides(Unit *unit, const char *output) {
  Job *job = unit->job;
  bool only_lists = job->goal == GOAL_DEPENDENCIES;
  const char *object = job_scratch_file(job, "host.o");
  Words for_host = host_command(job, unit->identity), for_device = device_command(job, unit->identity);
  Precompiled host_header = precompiled_start(job, &for_host), device_header = precompiled_start(job, &for_device);
  precompiled_finish(job, host_header, &for_host);
  precompiled_finish(job, device_header, &for_device);
  add_source(unit, &for_host);
  add_source(unit, &for_device);
  if (only_lists) WORDS_ADD(job, &for_host, "-E");
  else WORDS_ADD(job, &for_host, "-Xclang", "-fcuda-include-gpubinary", "-Xclang", "/dev/stdin", "-c", "-o", object);
  DevicePass device_pass = start_device_pass(job, &for_device, only_lists);
  Process host_pass = process_start(job, &for_host);
  Outcome device = finish_device_pass(job, device_pass);
  Outcome host = process_finish(job, host_pass, fatbin_of(job, unit->source, device.output));
  diagnostics_show(job, host.messages, device.messages);
  if (!host.succeeded || !device.succeeded) fail_as_explained();
  if (only_lists || job->dry_run) return;
  Text bytes = file_read(job, object);
  object_adapt(bytes, unit->identity);
  file_write(output, bytes);
}

static void compile_host_only(Unit *unit, Language language, const char *output) {
  Job *job = unit->job;
  Words command = {0};
  WORDS_ADD(job, &command, host_compiler(job), "-x", language == LANGUAGE_C ? "c" : "c++");
  if (job->standard && language != LANGUAGE_C)
    WORDS_ADD(job, &command, arena_format(&job->arena, "-std=%s", job->standard));
  add_shared_flags(job, &command);
  words_append(job, &command, &job->host);
  words_append(job, &command, &job->forwarded);
  add_source(unit, &command);
  if (job->goal >= GOAL_PREPROCESS) WORDS_ADD(job, &command, "-E");
  else WORDS_ADD(job, &command, "-c", "-o", output);
  Text preprocessed = process_run(job, &command, (Text){0});
  if (job->goal == GOAL_PREPROCESS && !job->dry_run) file_write(output, preprocessed);
}

// Tells apart the static variables and kernels of two objects, even if both come from one source.
static const char *identity_of(Job *job, const char *source, const char *target) {
  char folder[PATH_MAX];
  const char *text =
      arena_format(&job->arena, "%s\n%s\n%s", getcwd(folder, sizeof folder) ? folder : "", source, target);
  return arena_format(&job->arena, "%016" PRIx64, digest_of(text, strlen(text)).low);
}

void compile(Job *job, const char *source, Language language, const char *output, const char *target) {
  Unit unit = {job, source, .identity = identity_of(job, source, target)};
  if (language == LANGUAGE_CUDA && file_is_regular(source)) unit.stand_in = respell(job, source);
  bool wants_device_code = job->goal == GOAL_PTX || job->goal == GOAL_FATBIN;
  if (language != LANGUAGE_CUDA && wants_device_code)
    fail(ERROR_MALFORMED, "%s has no device code. If it is CUDA, add -x cu", source);
  if (language != LANGUAGE_CUDA) compile_host_only(&unit, language, output);
  else if (wants_device_code || job->goal == GOAL_PREPROCESS) compile_device_only(&unit, output);
  else compile_both_sides(&unit, output);
  if (job->dry_run) return;

  Words files = {0};
  VEC_EACH (rule_file, &unit.rule_files) dependencies_read(job, rule_file, &files);
  words_append(job, &job->reads, &files);
  if (!job->dependency_flag) return;
  const char *usual = job->goal == GOAL_DEPENDENCIES ? output : with_extension(job, target, ".d");
  dependencies_write(job, job->dependency_file ? job->dependency_file : usual, target, &files);
}
