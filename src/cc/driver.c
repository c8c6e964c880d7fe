// From the command line's inputs and goal to the steps that reach it.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cc/cc.h"
#include "cc/job.h"

// That of the nvcc whose version we report.
enum { DEFAULT_ARCHITECTURE = 75 };

bool cc_is_source(const char *path) { return has_suffix(path, ".cu") || has_suffix(path, ".CU"); }

static Language language_of(const Job *job, Input input) {
  const char *path = input.word;
  if (!input.is_file || has_suffix(path, ".o") || has_suffix(path, ".obj") || has_suffix(path, ".a") ||
      has_suffix(path, ".so") || strstr(base_name(path), ".so."))
    return LANGUAGE_NONE;
  if (job->language) return job->language;
  if (cc_is_source(path)) return LANGUAGE_CUDA;
  if (has_suffix(path, ".c")) return LANGUAGE_C;
  if (has_suffix(path, ".cpp") || has_suffix(path, ".cc") || has_suffix(path, ".cxx") || has_suffix(path, ".C"))
    return LANGUAGE_CXX;
  fail(ERROR_MALFORMED, "cannot tell what %s is from its name. If it is a source, add -x cu, -x c++ or -x c", path);
}

static void check_inputs(const Job *job) {
  unsigned files = 0, sources = 0;
  struct stat output, status;
  bool overwrites = job->output && stat(job->output, &output) == 0 && S_ISREG(output.st_mode);
  VEC_EACH (input, &job->inputs) {
    if (!input.is_file) continue;
    if (stat(input.word, &status) != 0)
      fail(ERROR_NOT_FOUND, "%s: %s. Check the file's path", input.word, strerror(errno));
    if (S_ISDIR(status.st_mode)) fail(ERROR_MALFORMED, "%s is a directory. Name the files in it", input.word);
    if (overwrites && status.st_dev == output.st_dev && status.st_ino == output.st_ino)
      fail(ERROR_MALFORMED, "the output would overwrite the input %s. Give -o another name", input.word);
    files++;
    sources += language_of(job, input) != LANGUAGE_NONE;
  }
  if (!(job->goal >= GOAL_OBJECT ? sources : files))
    fail(ERROR_MALFORMED, "name a file to compile. See `heddle cc --help`");
  if (job->goal >= GOAL_OBJECT && job->output && sources > 1)
    fail(ERROR_MALFORMED, "-o names one file, but each of the %u sources gives its own. Compile them apart", sources);
}

static const char *output_or(Job *job, const char *usual) {
  if (job->output) return job->output;
  return job->output_folder ? arena_format(&job->arena, "%s/%s", job->output_folder, usual) : usual;
}

// Returns what stands for the source in a link.
static const char *build_source(Job *job, const char *source, Language language) {
  const char *extension = job->goal == GOAL_PTX ? ".ptx" : job->goal == GOAL_FATBIN ? job->image_extension : ".o";
  const char *name = with_extension(job, base_name(source), extension), *target = name, *output = job->output;
  if (job->goal < GOAL_OBJECT) output = job_scratch_file(job, name);
  else if (job->goal < GOAL_PREPROCESS) output = target = output_or(job, name);
  else if (job->output_folder) target = arena_format(&job->arena, "%s/%s", job->output_folder, name);
  compile(job, source, language, output, target);
  return output;
}

void job_prepare(Job *job) {
  job->headers = arena_format(&job->arena, "%s/include", job->folder);
  char headers[PATH_MAX];
  if (!realpath(job->headers, headers))
    fail(ERROR_SYSTEM, "Heddle's headers are missing from %s. Install or build Heddle again", job->headers);
  job->headers = arena_copy(&job->arena, headers, strlen(headers));
  if (!job->architecture) {
    unsigned wanted = job->default_architecture ? job->default_architecture : DEFAULT_ARCHITECTURE;
    architecture_request(job, arena_format(&job->arena, "sm_%u", wanted));
  }
}

// CMake learns the toolkit's layout from these lines of nvcc's. It finds the link's command by its LIBRARIES.
static void describe_toolkit(const Job *job) {
  fprintf(stderr, "#$ TOP=%s/toolkit\n#$ NVVMIR_LIBRARY_DIR=%s/toolkit/nvvm/libdevice\n", job->folder, job->folder);
  fprintf(stderr, "#$ INCLUDES=\"-I%s/toolkit/include\"\n#$ LIBRARIES=-lcudart -lcuda\n", job->folder);
  fprintf(stderr, "#$ ARCHITECTURE=-arch compute_%u\n", job->architecture);
}

void job_build(Job *job) {
  job_prepare(job);
  if (job->verbose || job->dry_run) describe_toolkit(job);
  if (job->goal == GOAL_FATBIN && job->links_device_code) job->goal = GOAL_DEVICE_LINK;
  check_inputs(job);
  if (job->checks_host) sanitiser_add(job);
  VEC_EACH (input, &job->inputs) {
    Language language = language_of(job, input);
    if (language) job->inputs.at[input_index].word = build_source(job, input.word, language);
    else if (input.is_file) WORDS_ADD(job, &job->reads, input.word);
  }
  if (job->goal == GOAL_LINK) link_program(job, output_or(job, "a.out"));
  else if (job->goal == GOAL_DEVICE_LINK && job->image_extension)
    link_image(job, output_or(job, with_extension(job, "a_dlink", job->image_extension)));
  else if (job->goal == GOAL_DEVICE_LINK) link_device_code(job, output_or(job, "a_dlink.o"));
  else if (job->goal == GOAL_ARCHIVE) link_archive(job, output_or(job, "a.a"));
}

typedef struct Invocation {
  Job job;
  char *const *arguments;
} Invocation;

static void add_flags_from(Job *job, Words *arguments, const char *variable) {
  const char *value = getenv(variable);
  Words words = words_split(job, value ? value : "", " \t\n");
  words_append(job, arguments, &words);
}

static void invoke(void *argument) {
  Invocation *invocation = argument;
  Job *job = &invocation->job;
  Words arguments = {0};
  add_flags_from(job, &arguments, "NVCC_PREPEND_FLAGS");
  words_add(job, &arguments, (const char *const *)invocation->arguments);
  add_flags_from(job, &arguments, "NVCC_APPEND_FLAGS");
  flags_read(job, &arguments);
  // Build scripts search this for the release, and CMake for the vendor.
  if (job->goal == GOAL_VERSION)
    puts("heddle cc, which takes the place of nvcc: NVIDIA (R) Cuda compiler driver\n"
         "Cuda compilation tools, release 13.0, V13.0.0");
  else if (job->goal == GOAL_LIST_ARCHITECTURES) architectures_list("compute");
  else if (job->goal == GOAL_LIST_CODES) architectures_list("sm");
  else job_build(job);
}

bool cc_run(char *const *arguments, const char *folder, Error *error) {
  Invocation invocation = {{.folder = folder}, arguments};
  return job_attempt(&invocation.job, invoke, &invocation, error);
}
