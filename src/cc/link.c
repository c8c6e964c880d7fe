// Relocatable device code needs no linker of its own: the host's gathers it in one section, and the runtime links that.
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/bits.h"
#include "cc/job.h"
#include "inject/stand_in.h"
#include "ptx/container.h"
#include "ptx/fatbin.h"

static const char *const implied_libraries[] = {"-lcublas", "-lcublasLt", "-lcufft", "-lcurand", "-lnvidia-ml"};

// The flags and files that mean NVIDIA's runtime or driver.
static bool is_replaced(Input input) {
  static const char *const libraries[] = {"cuda", "cudart", "cudart_static", "cudadevrt", "culibos"};
  const char *name = input.is_file ? base_name(input.word) : input.word;
  if (has_prefix(name, "-l:")) name += strlen("-l:");
  if (!has_prefix(name, "-l") && !has_prefix(name, "lib")) return false;
  name += strlen(*name == '-' ? "-l" : "lib");
  for (size_t i = 0; i < COUNT_OF(libraries); i++) {
    if (!has_prefix(name, libraries[i])) continue;
    const char *rest = name + strlen(libraries[i]);
    if (!*rest || !strcmp(rest, ".a") || has_prefix(rest, ".so")) return true;
  }
  return false;
}

// The path of Heddle's library, if the input means any form of one of NVIDIA's, such as -lcublas_static.
static const char *stand_in_for(Job *job, Input input) {
  const char *name = input.word;
  if (has_prefix(name, "-l:")) name += strlen("-l:");
  else if (has_prefix(name, "-l")) name = arena_format(&job->arena, "lib%s.so", name + strlen("-l"));
  else if (!input.is_file) return NULL;
  name = base_name(name);
  const char *form = strstr(name, "_static");
  if (form) name = arena_format(&job->arena, "%.*s.so", (int)(form - name), name);
  char path[PATH_MAX];
  return stand_in_find(job->folder, name, path) ? arena_format(&job->arena, "%s", path) : NULL;
}

static const char *archive_named(Job *job, Input input) {
  if (input.is_file) return has_suffix(input.word, ".a") ? input.word : NULL;
  if (!has_prefix(input.word, "-l")) return NULL;
  VEC_EACH (folder, &job->library_folders) {
    const char *stem = arena_format(&job->arena, "%s/lib%s", folder, input.word + strlen("-l"));
    const char *archive = arena_format(&job->arena, "%s.a", stem);
    if (access(arena_format(&job->arena, "%s.so", stem), R_OK) == 0) return NULL;
    if (access(archive, R_OK) == 0) return archive;
  }
  return NULL;
}

// A member that holds only device functions has nothing that the host's code refers to.
static Words find_anchors(Job *job) {
  Words anchors = {0};
  VEC_EACH (input, &job->inputs) {
    const char *archive = is_replaced(input) || stand_in_for(job, input) ? NULL : archive_named(job, input);
    if (!archive) continue;
    archive_list_anchors(job, archive, &anchors);
    WORDS_ADD(job, &job->reads, archive);
  }
  return anchors;
}

void link_program(Job *job, const char *output) {
  Arena *arena = &job->arena;
  Words command = {0}, anchors = find_anchors(job);
  WORDS_ADD(job, &command, host_compiler(job), "-o", output, arena_format(arena, "-L%s", job->folder),
            arena_format(arena, "-L%s/toolkit/lib64", job->folder));
  words_append(job, &command, &job->forwarded);
  VEC_EACH (folder, &job->library_folders) WORDS_ADD(job, &command, "-L", folder);
  VEC_EACH (anchor, &anchors) WORDS_ADD(job, &command, "-u", anchor);
  // libheddle.so must come before libc, to interpose on it. DT_RPATH prevails over a toolkit in LD_LIBRARY_PATH.
  WORDS_ADD(job, &command, "-Wl,--push-state,--no-as-needed", "-lcudart", "-lcuda", "-lheddle",
            "-Wl,--pop-state,--disable-new-dtags", "-Xlinker", "-rpath", "-Xlinker", job->folder);
  VEC_EACH (input, &job->inputs) {
    const char *ours = stand_in_for(job, input);
    if (!is_replaced(input)) WORDS_ADD(job, &command, ours ? ours : input.word);
  }
  // So that `heddle run` needs no flags for a source that calls them.
  WORDS_ADD(job, &command, "-Wl,--push-state,--as-needed");
  for (size_t i = 0; i < COUNT_OF(implied_libraries); i++) {
    const char *ours = stand_in_for(job, (Input){implied_libraries[i], false});
    if (ours) WORDS_ADD(job, &command, ours);
  }
  WORDS_ADD(job, &command, "-Wl,--pop-state");
  // The archive adds nothing to a program without wb.h. A libwb in one of the user's folders comes first.
  const char *wb = arena_format(arena, "%s/wb/libwb.a", job->folder);
  WORDS_ADD(job, &command, "-L", arena_format(arena, "%s/wb", job->folder), wb);
  WORDS_ADD(job, &job->reads, wb);
  // clang's code calls LLVM's OpenMP runtime, which also serves gcc's.
  if (job->openmp && openmp_header(job)) WORDS_ADD(job, &command, "-l:libomp.so.5");
  WORDS_ADD(job, &command, "-lstdc++", "-lm", "-pthread");
  Text said = process_run(job, &command, (Text){0});
  if (said.size) file_write(NULL, said);
}

// The object only pulls archives' members into a later link, which any compiler may do.
void link_device_code(Job *job, const char *output) {
  Words command = {0}, anchors = find_anchors(job);
  char *text = ".section .note.GNU-stack,\"\",@progbits\n";
  VEC_EACH (anchor, &anchors) text = arena_format(&job->arena, "%s.globl %s\n", text, anchor);
  WORDS_ADD(job, &command, host_compiler(job), "-x", "assembler", "-c", "-", "-o", output);
  process_run(job, &command, (Text){text, strlen(text)});
}

// A fatbin with the code of all the inputs, which is linked when it is loaded.
void link_image(Job *job, const char *output) {
  if (job->dry_run) return;
  DeviceCode code = {.capability = job->architecture};
  Error error = {0};
  VEC_EACH (input, &job->inputs) {
    if (is_replaced(input)) continue;
    const char *path = input.is_file ? input.word : archive_named(job, input);
    if (path && !container_add_file(&code, path, &error)) break;
  }
  Text image = {.size = container_pack(&code, NULL)};
  image.at = arena_allocate(&job->arena, image.size, 1);
  container_pack(&code, image.at);
  if (!error.kind && code.lacking) fatbin_lacks_ptx(&error, code.lacking);
  container_destroy(&code);
  if (error.kind) fail(error.kind, "%s", error.message);
  file_write(output, image);
}

// ar would add to what is at `output`, and that may be a device, which must not be removed.
void link_archive(Job *job, const char *output) {
  const char *archive = job_scratch_file(job, "archive.a");
  Words command = {0};
  WORDS_ADD(job, &command, "ar", "qcs", archive);
  VEC_EACH (input, &job->inputs)
    if (input.is_file) WORDS_ADD(job, &command, input.word);
  process_run(job, &command, (Text){0});
  if (!job->dry_run) file_write(output, file_read(job, archive));
}
