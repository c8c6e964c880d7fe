// nvcc's command line.
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/bits.h"
#include "cc/job.h"

typedef enum Form {
  FORM_BARE,
  FORM_VALUE, // After '=', or in the next word. A flag of one letter may also run into it.
  FORM_LIST,  // The same, with commas between several.
} Form;

typedef struct Flag Flag;
typedef void Handler(Job *job, const Flag *flag, const char *value);

struct Flag {
  const char *brief, *full; // After one dash, and after two.
  Form form;
  Handler *handle; // NULL for a flag that has no bearing on Heddle, such as those that tune ptxas.
  const char *text;
  size_t detail;
};

#define FIELD(name) .detail = offsetof(Job, name)
#define FIELD_OF(Type, job, flag) ((Type *)((char *)(job) + (flag)->detail))

static bool truth_of(const Flag *flag, const char *value) {
  if (!value || !strcmp(value, "true") || !strcmp(value, "1")) return true;
  if (!strcmp(value, "false") || !strcmp(value, "0")) return false;
  fail(ERROR_MALFORMED, "-%s is '%s'; give true or false", flag->brief, value);
}

static void set(Job *job, const Flag *flag, const char *value) { *FIELD_OF(bool, job, flag) = truth_of(flag, value); }

static void set_opposite(Job *job, const Flag *flag, const char *value) {
  *FIELD_OF(bool, job, flag) = !truth_of(flag, value);
}

static void store(Job *job, const Flag *flag, const char *value) {
  *FIELD_OF(const char *, job, flag) = value ? value : flag->text;
}

// Hands on the flag's text, joined to its value.
static void pass(Job *job, const Flag *flag, const char *value) {
  WORDS_ADD(job, FIELD_OF(Words, job, flag), arena_format(&job->arena, "%s%s", flag->text, value ? value : ""));
}

static void aim(Job *job, const Flag *flag, const char *value) {
  (void)value;
  if (flag->detail > job->goal) job->goal = (Goal)flag->detail;
  if (flag->detail == GOAL_DEPENDENCIES) job->dependency_flag = flag->text;
  if (flag->detail == GOAL_FATBIN) job->image_extension = flag->text;
  job->links_device_code |= flag->detail == GOAL_DEVICE_LINK;
}

static void compile_relocatable(Job *job, const Flag *flag, const char *value) {
  job->relocatable = true;
  aim(job, flag, value);
}

static void use_fast_maths(Job *job, const Flag *flag, const char *value) {
  (void)flag, (void)value;
  job->fast_maths = job->flush_to_zero = job->fast_division = job->fast_root = true;
}

// A toolkit's folder comes after all others, so it supplies only the headers that Heddle lacks.
static void search_headers(Job *job, const Flag *flag, const char *folder) {
  bool is_toolkit = access(arena_format(&job->arena, "%s/cuda_runtime_api.h", folder), F_OK) == 0;
  WORDS_ADD(job, &job->common, is_toolkit ? "-idirafter" : flag->text, folder);
  if (is_toolkit) WORDS_ADD(job, &job->common, "-idirafter", arena_format(&job->arena, "%s/cccl", folder));
}

static void include_first(Job *job, const Flag *flag, const char *file) {
  WORDS_ADD(job, &job->common, flag->text, file);
}

static void add_input(Job *job, const char *word, bool is_file) {
  VEC_PUSH(&job->arena, &job->inputs, (Input){word, is_file});
}

static void add_library(Job *job, const Flag *flag, const char *name) {
  add_input(job, arena_format(&job->arena, "%s%s", flag->text, name), false);
}

static void forward_word(Job *job, const char *word) {
  job->openmp |= has_prefix(word, "-fopenmp");
  if (has_prefix(word, "-Wl,") || has_prefix(word, "-l")) add_input(job, word, false);
  else WORDS_ADD(job, &job->forwarded, word);
}

// nvcc hands these to a shell, which splits them again.
static void forward(Job *job, const Flag *flag, const char *value) {
  Words words = words_split(job, value, has_prefix(value, "-Wl,") ? " \t" : ", \t");
  VEC_EACH (word, &words) {
    if (flag->text) add_input(job, flag->text, false), add_input(job, word, false);
    else forward_word(job, word);
  }
}

static void name_architecture(Job *job, const Flag *flag, const char *value) {
  (void)flag;
  architecture_request(job, value);
}

static void generate_code(Job *job, const Flag *flag, const char *value) {
  const char *name = strstr(value, "arch=");
  if (!name) fail(ERROR_MALFORMED, "-%s is '%s'; give it as arch=compute_80,code=sm_80", flag->brief, value);
  name += strlen("arch=");
  name += *name == '"';
  architecture_request(job, arena_copy(&job->arena, name, strcspn(name, ",\"")));
}

static void name_language(Job *job, const Flag *flag, const char *value) {
  if (!strcmp(value, "cu")) job->language = LANGUAGE_CUDA;
  else if (!strcmp(value, "c++")) job->language = LANGUAGE_CXX;
  else if (!strcmp(value, "c")) job->language = LANGUAGE_C;
  else fail(ERROR_MALFORMED, "-%s is '%s'; give c, c++ or cu", flag->brief, value);
}

static void choose_stream(Job *job, const Flag *flag, const char *value) {
  if (!strcmp(value, "per-thread")) WORDS_ADD(job, &job->common, "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
  else if (strcmp(value, "legacy") != 0 && strcmp(value, "null") != 0)
    fail(ERROR_MALFORMED, "--%s is '%s'; give legacy or per-thread", flag->full, value);
}

static void check_machine(Job *job, const Flag *flag, const char *value) {
  (void)job;
  if (strcmp(value, "64") != 0) fail(ERROR_UNSUPPORTED, "-%s%s is not supported. Use -m64", flag->brief, value);
}

static void make_errors(Job *job, const Flag *flag, const char *kind) {
  if (!strcmp(kind, "all-warnings")) WORDS_ADD(job, &job->common, flag->text);
}

static void refuse(Job *job, const Flag *flag, const char *value) {
  (void)job, (void)value;
  fail(ERROR_UNSUPPORTED, "-%s needs NVIDIA's own tools. Use -ptx or -fatbin, whose output loads the same way",
       flag->brief);
}

static void read_options_file(Job *job, const Flag *flag, const char *path) {
  enum { MOST_NESTED = 16 };
  static unsigned depth;
  (void)flag;
  if (++depth > MOST_NESTED) fail(ERROR_MALFORMED, "the options file %s includes itself", path);
  Words words = words_split(job, past_byte_order_mark(file_read(job, path).at), " \t\r\n");
  WORDS_ADD(job, &job->reads, path);
  flags_read(job, &words);
  depth--;
}

#define ROW(brief_name, full_name, ...) {.brief = brief_name, .full = full_name, .form = __VA_ARGS__}

static const Flag flags[] = {
    ROW("c", "compile", FORM_BARE, aim, .detail = GOAL_OBJECT),
    ROW("dw", "device-w", FORM_BARE, aim, .detail = GOAL_OBJECT),
    ROW("dc", "device-c", FORM_BARE, compile_relocatable, .detail = GOAL_OBJECT),
    ROW("dlink", "device-link", FORM_BARE, aim, .detail = GOAL_DEVICE_LINK),
    ROW("link", "link", FORM_BARE, aim, .detail = GOAL_LINK),
    ROW("lib", "lib", FORM_BARE, aim, .detail = GOAL_ARCHIVE),
    ROW("ptx", "ptx", FORM_BARE, aim, .detail = GOAL_PTX),
    ROW("fatbin", "fatbin", FORM_BARE, aim, ".fatbin", GOAL_FATBIN),
    ROW("cubin", "cubin", FORM_BARE, aim, ".cubin", GOAL_FATBIN),
    ROW("E", "preprocess", FORM_BARE, aim, .detail = GOAL_PREPROCESS),
    ROW("M", "generate-dependencies", FORM_BARE, aim, "-MD", GOAL_DEPENDENCIES),
    ROW("MM", "generate-nonsystem-dependencies", FORM_BARE, aim, "-MMD", GOAL_DEPENDENCIES),
    ROW("V", "version", FORM_BARE, aim, .detail = GOAL_VERSION),
    ROW("arch-ls", "list-gpu-arch", FORM_BARE, aim, .detail = GOAL_LIST_ARCHITECTURES),
    ROW("code-ls", "list-gpu-code", FORM_BARE, aim, .detail = GOAL_LIST_CODES),
    ROW("optix-ir", "optix-ir", FORM_BARE, refuse),
    ROW("ltoir", "ltoir", FORM_BARE, refuse),

    ROW("o", "output-file", FORM_VALUE, store, FIELD(output)),
    ROW("odir", "output-directory", FORM_VALUE, store, FIELD(output_folder)),
    ROW("x", "x", FORM_VALUE, name_language),
    ROW("optf", "options-file", FORM_LIST, read_options_file),
    ROW("MD", "generate-dependencies-with-compile", FORM_BARE, store, "-MD", FIELD(dependency_flag)),
    ROW("MMD", "generate-nonsystem-dependencies-with-compile", FORM_BARE, store, "-MMD", FIELD(dependency_flag)),
    ROW("MF", "dependency-output", FORM_VALUE, store, FIELD(dependency_file)),
    ROW("MT", "dependency-target-name", FORM_VALUE, store, FIELD(dependency_target)),
    ROW("MP", "generate-dependency-targets", FORM_BARE, set, FIELD(phony_targets)),
    ROW("v", "verbose", FORM_BARE, set, FIELD(verbose)),
    ROW("dryrun", "dryrun", FORM_BARE, set, FIELD(dry_run)),

    ROW("I", "include-path", FORM_LIST, search_headers, "-I"),
    ROW("isystem", "system-include", FORM_LIST, search_headers, "-isystem"),
    ROW("include", "pre-include", FORM_LIST, include_first, "-include"),
    ROW("D", "define-macro", FORM_LIST, pass, "-D", FIELD(common)),
    ROW("U", "undefine-macro", FORM_LIST, pass, "-U", FIELD(common)),
    ROW("std", "std", FORM_VALUE, store, FIELD(standard)),
    ROW("w", "disable-warnings", FORM_BARE, pass, "-w", FIELD(common)),
    ROW("Werror", "Werror", FORM_LIST, make_errors, "-Werror"),
    ROW("Wreorder", "Wreorder", FORM_BARE, pass, "-Wreorder", FIELD(cuda)),
    ROW("Wno-deprecated-declarations", "Wno-deprecated-declarations", FORM_BARE, pass, "-Wno-deprecated-declarations",
        FIELD(common)),
    ROW("ftemplate-depth", "ftemplate-depth", FORM_VALUE, pass, "-ftemplate-depth=", FIELD(cuda)),
    ROW("ftemplate-backtrace-limit", "ftemplate-backtrace-limit", FORM_VALUE, pass,
        "-ftemplate-backtrace-limit=", FIELD(cuda)),
    ROW("default-stream", "default-stream", FORM_VALUE, choose_stream),
    ROW("m", "machine", FORM_VALUE, check_machine),
    ROW("m64", "m64", FORM_BARE),

    ROW("O", "optimize", FORM_VALUE, pass, "-O", FIELD(host)),
    ROW("g", "debug", FORM_BARE, pass, "-g", FIELD(host)),
    ROW("pg", "profile", FORM_BARE, pass, "-pg", FIELD(forwarded)),
    ROW("heddle-check-host", "heddle-check-host", FORM_BARE, set, FIELD(checks_host)),
    ROW("ccbin", "compiler-bindir", FORM_VALUE, store, FIELD(host_compiler)),
    ROW("Xcompiler", "compiler-options", FORM_VALUE, forward),
    ROW("forward-unknown-to-host-compiler", "forward-unknown-to-host-compiler", FORM_BARE),
    ROW("forward-unknown-to-host-linker", "forward-unknown-to-host-linker", FORM_BARE),
    ROW("forward-unknown-opts", "forward-unknown-opts", FORM_BARE),

    ROW("l", "library", FORM_LIST, add_library, "-l"),
    ROW("L", "library-path", FORM_LIST, pass, "", FIELD(library_folders)),
    ROW("Xlinker", "linker-options", FORM_VALUE, forward, "-Xlinker"),
    ROW("shared", "shared", FORM_BARE, pass, "-shared", FIELD(forwarded)),

    ROW("arch", "gpu-architecture", FORM_VALUE, name_architecture),
    ROW("gencode", "generate-code", FORM_VALUE, generate_code),
    ROW("G", "device-debug", FORM_BARE, set, FIELD(device_debug)),
    ROW("lineinfo", "generate-line-info", FORM_BARE, set, FIELD(line_info)),
    ROW("rdc", "relocatable-device-code", FORM_VALUE, set, FIELD(relocatable)),
    ROW("use_fast_math", "use_fast_math", FORM_BARE, use_fast_maths),
    ROW("ftz", "ftz", FORM_VALUE, set, FIELD(flush_to_zero)),
    ROW("prec-div", "prec-div", FORM_VALUE, set_opposite, FIELD(fast_division)),
    ROW("prec-sqrt", "prec-sqrt", FORM_VALUE, set_opposite, FIELD(fast_root)),
    ROW("fmad", "fmad", FORM_VALUE, set_opposite, FIELD(separate_multiply_add)),
    ROW("extended-lambda", "extended-lambda", FORM_BARE, pass, "-D__CUDACC_EXTENDED_LAMBDA__", FIELD(cuda)),
    ROW("expt-extended-lambda", "expt-extended-lambda", FORM_BARE, pass, "-D__CUDACC_EXTENDED_LAMBDA__", FIELD(cuda)),
    ROW("expt-relaxed-constexpr", "expt-relaxed-constexpr", FORM_BARE, pass, "-D__CUDACC_RELAXED_CONSTEXPR__",
        FIELD(cuda)),

    ROW("code", "gpu-code", FORM_VALUE),
    ROW("Xptxas", "ptxas-options", FORM_VALUE),
    ROW("Xnvlink", "nvlink-options", FORM_VALUE),
    ROW("Xfatbin", "fatbin-options", FORM_VALUE),
    ROW("Xcudafe", "cudafe-options", FORM_VALUE),
    ROW("Xarchive", "archive-options", FORM_VALUE),
    ROW("maxrregcount", "maxrregcount", FORM_VALUE),
    ROW("cudart", "cudart", FORM_VALUE),
    ROW("cudadevrt", "cudadevrt", FORM_VALUE),
    ROW("t", "threads", FORM_VALUE),
    ROW("split-compile", "split-compile", FORM_VALUE),
    ROW("dopt", "dopt", FORM_VALUE),
    ROW("Ofc", "Ofast-compile", FORM_VALUE),
    ROW("keep-dir", "keep-dir", FORM_VALUE),
    ROW("compress-mode", "compress-mode", FORM_VALUE),
    ROW("diag-suppress", "diag-suppress", FORM_VALUE),
    ROW("diag-warn", "diag-warn", FORM_VALUE),
    ROW("diag-error", "diag-error", FORM_VALUE),
    ROW("target-dir", "target-directory", FORM_VALUE),
    ROW("static-global-template-stub", "static-global-template-stub", FORM_VALUE),
    ROW("device-entity-has-hidden-visibility", "device-entity-has-hidden-visibility", FORM_VALUE),
    ROW("res-usage", "resource-usage", FORM_BARE),
    ROW("dlto", "dlink-time-opt", FORM_BARE),
    ROW("lto", "lto", FORM_BARE),
    ROW("keep", "keep", FORM_BARE),
    ROW("save-temps", "save-temps", FORM_BARE),
    ROW("no-compress", "no-compress", FORM_BARE),
    ROW("nodlink", "no-device-link", FORM_BARE),
    ROW("restrict", "restrict", FORM_BARE),
    ROW("src-in-ptx", "source-in-ptx", FORM_BARE),
    ROW("ewp", "extensible-whole-program", FORM_BARE),
    ROW("err-no", "display-error-number", FORM_BARE),
    ROW("extra-device-vectorization", "extra-device-vectorization", FORM_BARE),
    ROW("allow-unsupported-compiler", "allow-unsupported-compiler", FORM_BARE),
    ROW("Wno-deprecated-gpu-targets", "Wno-deprecated-gpu-targets", FORM_BARE),
    ROW("Wdefault-stream-launch", "Wdefault-stream-launch", FORM_BARE),
    ROW("Wext-lambda-captures-this", "Wext-lambda-captures-this", FORM_BARE),
    ROW("Wmissing-launch-bounds", "Wmissing-launch-bounds", FORM_BARE),
};

static bool spells(const char *word, size_t length, const char *name) {
  return strlen(name) == length && strncmp(word, name, length) == 0;
}

// `*value` is set if the word holds one.
static const Flag *find_flag(const char *word, const char **value) {
  bool is_full = word[1] == '-';
  const char *name = word + 1 + is_full;
  size_t length = strcspn(name, "=");
  for (const Flag *flag = flags; flag < flags + COUNT_OF(flags); flag++) {
    if (!spells(name, length, is_full ? flag->full : flag->brief) || (name[length] && flag->form == FORM_BARE))
      continue;
    *value = name[length] ? name + length + 1 : NULL;
    return flag;
  }
  // -march=native is not -m, nor -openmp an output.
  bool is_number = *name && strspn(name + 1, "0123456789") == strlen(name + 1);
  if (is_full || !*name || !(strchr("IDULlO", *name) || (strchr("mt", *name) && is_number))) return NULL;
  *value = name + 1;
  for (const Flag *flag = flags; flag < flags + COUNT_OF(flags); flag++)
    if (spells(name, 1, flag->brief)) return flag;
  return NULL;
}

// Quotes stay, since they may be part of a macro's value.
static void apply_to_list(Job *job, const Flag *flag, const char *list) {
  char *item = arena_allocate(&job->arena, strlen(list) + 1, 1), *to = item;
  bool quoted = false;
  for (int depth = 0;; list++) {
    quoted ^= *list == '"';
    if (!quoted) depth += (*list == '(') - (*list == ')');
    if (*list == '\\' && list[1] == ',') {
      *to++ = *++list;
    } else if (*list && (*list != ',' || quoted || depth > 0)) {
      *to++ = *list;
    } else {
      if (*item) flag->handle(job, flag, item);
      if (!*list) return;
      item = ++to;
    }
  }
}

void flags_read(Job *job, const Words *arguments) {
  VEC_EACH (word, arguments)
    job->forwards_unknown |= has_prefix(word, "-forward-unknown-") || has_prefix(word, "--forward-unknown-");
  for (uint32_t i = 0; i < arguments->count; i++) {
    const char *word = arguments->at[i], *value = NULL;
    if (*word != '-') {
      if (*word == '@') read_options_file(job, NULL, word + 1);
      else if (*word) add_input(job, word, true);
      continue;
    }
    const Flag *flag = find_flag(word, &value);
    // The host's -Werror has no value, and its -O may have none.
    bool lacks_value = !value && (i + 1 == arguments->count || *arguments->at[i + 1] == '-');
    if ((!flag && job->forwards_unknown) || (lacks_value && (!strcmp(word, "-Werror") || !strcmp(word, "-O")))) {
      forward_word(job, word);
      continue;
    }
    if (!flag)
      fail(ERROR_MALFORMED, "unknown option '%s'. If it is for the host's compiler, write -Xcompiler %s", word, word);
    if (flag->form != FORM_BARE && !value) {
      if (++i == arguments->count) fail(ERROR_MALFORMED, "%s needs a value", word);
      value = arguments->at[i];
    }
    if (flag->handle && flag->form == FORM_LIST) apply_to_list(job, flag, value);
    else if (flag->handle) flag->handle(job, flag, value);
  }
}
