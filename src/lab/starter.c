#include "lab/starter.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/bits.h"
#include "base/files.h"
#include "lab/generate.h"

struct Starter {
  const char *names[4], *summary; // The first name is its own.
  Generator *generate;            // NULL if it has no data.
};

static const Starter starters[] = {
    {{"device-query"}, "Ask the device about itself", NULL},
    {{"vector-add", "vector-addition"}, "Add two vectors: memory, copies and a launch", generate_vector_sum},
    {{"matrix-multiply", "basic-matrix-multiplication", "matrix-multiplication", "matmul"},
     "Multiply matrices on a grid of two dimensions",
     generate_matrix_product},
    {{"tiled-matrix-multiply", "tiled-matrix-multiplication", "tiled-matmul"},
     "The same, through tiles in shared memory",
     generate_matrix_product},
    {{"reduction", "list-reduction"}, "Sum a list with a tree and barriers", generate_total},
    {{"scan", "list-scan"}, "Running totals of a list that spans many blocks", generate_running_totals},
    {{"convolution", "image-convolution"}, "Filter an image with a 5x5 mask", generate_convolution},
    {{"histogram", "histogram-equalisation", "histogram-equalization"},
     "Equalise an image's histogram, with atomics",
     generate_equalisation},
};

const Starter *starter_find(const char *name) {
  for (const Starter *starter = starters; starter < starters + COUNT_OF(starters); starter++)
    for (size_t i = 0; i < COUNT_OF(starter->names) && starter->names[i]; i++)
      if (!strcmp(name, starter->names[i])) return starter;
  return NULL;
}

void starters_list(FILE *out) {
  for (size_t i = 0; i < COUNT_OF(starters); i++) fprintf(out, "  %-22s %s\n", *starters[i].names, starters[i].summary);
}

static const char *read_text(Arena *arena, const char *folder, const Starter *starter, const char *extension) {
  const char *path = arena_format(arena, "%s/labs/%s.%s", folder, *starter->names, extension);
  struct stat status;
  char *text = stat(path, &status) ? NULL : arena_allocate(arena, status.st_size + 1, 1);
  FILE *file = text ? fopen(path, "re") : NULL;
  bool is_whole = file && fread(text, 1, status.st_size, file) == (size_t)status.st_size;
  if (file) fclose(file);
  if (!is_whole) fail(ERROR_SYSTEM, "cannot read %s. Build Heddle again with `make`", path);
  return text;
}

static void write_text(Arena *arena, const char *folder, const char *name, const char *text) {
  NewFile file = new_file_open(arena, folder, name);
  fputs(text, file.stream);
  new_file_close(file);
}

void starter_write(Arena *arena, const Starter *starter, const char *library_folder, const char *destination) {
  static const char *const parts[] = {"mp.cu", "README.md", "data"};
  for (size_t i = 0; i < COUNT_OF(parts); i++) {
    struct stat status;
    const char *path = arena_format(arena, "%s/%s", destination, parts[i]);
    if (!lstat(path, &status))
      fail(ERROR_SYSTEM, "%s exists, so nothing was written. Name another folder after the lab's name", path);
  }
  const char *skeleton = read_text(arena, library_folder, starter, "cu");
  const char *task = read_text(arena, library_folder, starter, "md");
  make_folders(arena, destination);
  write_text(arena, destination, "mp.cu", skeleton);
  write_text(arena, destination, "README.md", task);
  for (int i = 0; starter->generate && i < GENERATED_DATASETS; i++) {
    char *folder = arena_format(arena, "%s/data/%d", destination, i);
    make_folders(arena, folder);
    starter->generate(&(Generation){arena, folder, i, .seed = i + 1});
  }
}
