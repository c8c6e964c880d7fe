// Memory, paths and whole files.
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "libs/wb/internal.h"

static const struct {
  const char *name;
  Format format;
} extensions[] = {{".raw", FORMAT_RAW},   {".csv", FORMAT_CSV},  {".ppm", FORMAT_IMAGE},
                  {".dat", FORMAT_RAW},   {".tsv", FORMAT_TSV},  {".pgm", FORMAT_IMAGE},
                  {".pbm", FORMAT_IMAGE}, {".txt", FORMAT_TEXT}, {".text", FORMAT_TEXT}};

int wb_extension_rank(const char *path) {
  const char *dot = strrchr(path, '.');
  for (size_t i = 0; dot && i < COUNT_OF(extensions); i++)
    if (!strcasecmp_l(dot, extensions[i].name, wb_c_locale())) return i;
  return -1;
}

Format wb_format_of(const char *path) {
  if (!path) wb_stop("a file's name is a null pointer. Check the program's arguments");
  int rank = wb_extension_rank(path);
  return rank < 0 ? FORMAT_UNKNOWN : extensions[rank].format;
}

static locale_t c_locale;
static void make_c_locale(void) { c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0); }

locale_t wb_c_locale(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, make_c_locale);
  return c_locale;
}

char *wb_format(const char *format, ...) {
  char *text;
  va_list values;
  va_start(values, format);
  locale_t before = uselocale(wb_c_locale());
  int length = vasprintf(&text, format, values);
  uselocale(before);
  va_end(values);
  if (length < 0) wb_stop("out of memory");
  return text;
}

void *wb_allocate(size_t elements, size_t element_size) {
  void *memory = calloc(elements, element_size); // NOLINT(*UnixAPI): an empty buffer has no element to spare.
  if (!memory) REFUSE("out of memory for %zu elements of %zu bytes", elements, element_size);
  return memory;
}

Contents wb_read_file(const char *path) {
  if (!path) wb_stop("a file's name is a null pointer. Check the program's arguments");
  struct stat status;
  FILE *file = fopen(path, "rbe");
  if (!file || fstat(fileno(file), &status) != 0) REFUSE("%s: cannot read it: %s", path, strerror(errno));
  if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode))
    REFUSE("%s: is a %s. Name a data file", path, S_ISDIR(status.st_mode) ? "directory" : "device");
  Contents contents = {0};
  // A pipe's size is not known.
  for (size_t known = status.st_size;; known = 2 * contents.size) {
    if (status.st_size >= INT_MAX || contents.size >= INT_MAX)
      REFUSE("%s: is over 2 GB, which is more than a lab can count", path);
    if (feof(file) || ferror(file)) break;
    size_t room = known < INT_MAX - BUFSIZ ? known + BUFSIZ : INT_MAX;
    char *larger = realloc(contents.at, room + 1); // NOLINT(*TaintedAlloc): the size is checked above.
    if (!larger) REFUSE("%s: there is too little memory to read it", path);
    contents.at = larger;
    contents.size += fread(contents.at + contents.size, 1, room - contents.size, file);
  }
  if (ferror(file)) REFUSE("%s: cannot read it: %s", path, strerror(errno));
  fclose(file);
  contents.at[contents.size] = 0;
  return contents;
}

size_t wb_mark_length(const char *path, Contents contents) {
  const char *at = contents.at;
  if (contents.size >= 2 && (!memcmp(at, "\xff\xfe", 2) || !memcmp(at, "\xfe\xff", 2) || !at[0] != !at[1]))
    REFUSE("%s:1: is UTF-16 or binary. Save it as UTF-8 or ASCII text", path);
  return strncmp(at, "\xef\xbb\xbf", 3) ? 0 : 3;
}

FILE *wb_create_file(const char *path) {
  FILE *file = fopen(path, "wbe");
  if (!file) REFUSE("%s: cannot write it: %s", path, strerror(errno));
  return file;
}

void wb_close_file(const char *path, FILE *file) {
  bool failed = ferror(file);
  if (fclose(file) != 0 || failed) REFUSE("%s: cannot write it: %s", path, strerror(errno));
}

char *wb_join_paths(const char *left, const char *right) {
  return wb_format("%s%s%s", left, !*left || left[strlen(left) - 1] == '/' ? "" : "/", right);
}

char *wb_create_directory(const char *path) {
  char *copy = wb_format("%s", path);
  for (char *end = copy; *end;) {
    end = strchrnul(end + 1, '/');
    char kept = *end;
    *end = 0;
    struct stat status;
    if (mkdir(copy, ACCESSPERMS) != 0 && (errno != EEXIST || stat(copy, &status) != 0 || !S_ISDIR(status.st_mode)))
      REFUSE("%s: cannot make the directory: %s", copy, strerror(errno));
    *end = kept;
  }
  return copy;
}

char *wb_current_directory(void) {
  char *path = get_current_dir_name();
  if (!path) REFUSE("cannot name the current directory: %s", strerror(errno));
  return path;
}
