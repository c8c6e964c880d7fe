#include "device/model_file.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/bits.h"

enum { FORMAT = 1, MAX_FILE_BYTES = 1 << 20, MAX_SHARED_BYTES = 1 << 20 };

static const char suffix[] = ".json";

// The bounds are what the engines and the API's `int` fields can hold.
static const struct Figure {
  const char *key;
  size_t offset;
  uint32_t least, most;
  bool required;
} figures[] = {
#define FIGURE(field, ...) {#field, offsetof(DeviceModel, field), __VA_ARGS__}
    FIGURE(multiprocessors, 1, 1024, true),
    FIGURE(clock_kilohertz, 1, INT32_MAX, false),
    FIGURE(memory_kilohertz, 1, INT32_MAX, false),
    FIGURE(memory_bus_bits, 1, INT32_MAX, false),
    FIGURE(l2_cache_bytes, 0, INT32_MAX, false),
    FIGURE(single_to_double_ratio, 1, 1024, false),
    FIGURE(threads_per_block, WARP_SIZE, 1024, false),
    FIGURE(threads_per_multiprocessor, WARP_SIZE, 4096, false),
    FIGURE(blocks_per_multiprocessor, 1, 64, false),
    FIGURE(registers_per_block, 1024, 1 << 20, false),
    FIGURE(registers_per_multiprocessor, 1024, 1 << 20, false),
    FIGURE(shared_bytes_per_block, 0, MAX_SHARED_BYTES, false),
    FIGURE(shared_bytes_per_block_optin, 0, MAX_SHARED_BYTES, false),
    FIGURE(shared_bytes_per_multiprocessor, 0, MAX_SHARED_BYTES, false),
    FIGURE(reserved_shared_bytes, 0, MAX_SHARED_BYTES, false),
#undef FIGURE
};

// Each key is taken out of `object` as it is read, so those that remain are unknown.
typedef struct Reader {
  const char *path;
  json_t *object;
  Error *error;
} Reader;

static bool refuse(const Reader *reader, const char *key, const char *wanted) {
  bool present = json_object_get(reader->object, key);
  return error_set(reader->error, ERROR_MALFORMED, "%s: \"%s\" %s %s", reader->path, key,
                   present ? "must be" : "is missing; set it to", wanted);
}

static bool take_number(const Reader *reader, const char *key, uint32_t least, uint32_t most, uint32_t *result) {
  const json_t *value = json_object_get(reader->object, key);
  double number = json_number_value(value);
  if (!json_is_number(value) || number < least || number > most || number != (uint32_t)number) {
    char wanted[64];
    snprintf(wanted, sizeof wanted, "a whole number from %u to %u", least, most);
    return refuse(reader, key, wanted);
  }
  *result = (uint32_t)number;
  json_object_del(reader->object, key);
  return true;
}

static bool take_format(const Reader *reader) {
  if (json_number_value(json_object_get(reader->object, "format")) != FORMAT)
    return refuse(reader, "format", "the number 1, the only format that this version of Heddle reads");
  json_object_del(reader->object, "format");
  return true;
}

static bool take_name(const Reader *reader, DeviceModel *model) {
  const char *name = json_string_value(json_object_get(reader->object, "name"));
  if (!name || !*name || strlen(name) >= sizeof model->name) return refuse(reader, "name", "a text of 1 to 255 bytes");
  memcpy(model->name, name, strlen(name) + 1);
  json_object_del(reader->object, "name");
  return true;
}

static bool take_capability(const Reader *reader, DeviceModel *model) {
  const char *text = json_string_value(json_object_get(reader->object, "compute_capability"));
  if (!text || *text < '3' || *text > '9' || text[1] != '.' || !isdigit((unsigned char)text[2]) || text[3])
    return refuse(reader, "compute_capability", "a text from \"3.0\" to \"9.9\", such as \"8.6\"");
  model->capability = (text[0] - '0') * 10 + text[2] - '0';
  json_object_del(reader->object, "compute_capability");
  return true;
}

static bool take_figures(const Reader *reader, DeviceModel *model) {
  uint32_t mebibytes = 0;
  if (!take_number(reader, "memory_mebibytes", 1, 1 << 24, &mebibytes)) return false;
  model->memory_bytes = (uint64_t)mebibytes << 20;
  for (const struct Figure *figure = figures; figure < figures + COUNT_OF(figures); figure++)
    if ((figure->required || json_object_get(reader->object, figure->key)) &&
        !take_number(reader, figure->key, figure->least, figure->most, (uint32_t *)((char *)model + figure->offset)))
      return false;
  return true;
}

static bool check_nothing_is_left(const Reader *reader) {
  json_object_del(reader->object, "notes");
  json_object_del(reader->object, "timing");
  const char *key = json_object_iter_key(json_object_iter(reader->object));
  return !key || error_set(reader->error, ERROR_MALFORMED, "%s: \"%s\" is no key of a device; correct it or remove it",
                           reader->path, key);
}

static bool check_order(const Reader *reader, const char *lesser, uint32_t less, const char *greater, uint32_t more) {
  return less <= more || error_set(reader->error, ERROR_MALFORMED, "%s: %s is %u, so %s must be at least that, not %u",
                                   reader->path, lesser, less, greater, more);
}

static bool check_consistent(const Reader *reader, const DeviceModel *model) {
#define IN_ORDER(lesser, greater)                                                                                      \
  check_order(reader, "\"" #lesser "\"", model->lesser, "\"" #greater "\"", model->greater)
  return IN_ORDER(threads_per_block, threads_per_multiprocessor) &&
         IN_ORDER(registers_per_block, registers_per_multiprocessor) &&
         IN_ORDER(shared_bytes_per_block, shared_bytes_per_block_optin) &&
         check_order(reader, "\"shared_bytes_per_block_optin\" plus \"reserved_shared_bytes\"",
                     model->shared_bytes_per_block_optin + model->reserved_shared_bytes,
                     "\"shared_bytes_per_multiprocessor\"", model->shared_bytes_per_multiprocessor);
#undef IN_ORDER
}

static json_t *parse(const char *path, const char *text, size_t size, Error *error) {
  static const char mark[] = "\xef\xbb\xbf";
  size_t start = size >= strlen(mark) && memcmp(text, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
  json_error_t problem;
  json_t *root = json_loadb(text + start, size - start, JSON_REJECT_DUPLICATES, &problem);
  if (json_is_object(root)) return root;
  if (root) error_set(error, ERROR_MALFORMED, "%s: a device is one JSON object, in braces", path);
  else if (memchr(text, '\0', size)) error_set(error, ERROR_MALFORMED, "%s is not UTF-8 text; save it as that", path);
  else error_set(error, ERROR_MALFORMED, "%s:%d: this is not JSON in UTF-8: %s", path, problem.line, problem.text);
  json_decref(root);
  return NULL;
}

static json_t *load(const char *path, Error *error) {
  FILE *file = fopen(path, "re");
  char *text = file ? malloc(MAX_FILE_BYTES) : NULL;
  size_t size = text ? fread(text, 1, MAX_FILE_BYTES, file) : 0;
  json_t *root = NULL;
  if (!text || ferror(file))
    error_set(error, errno == ENOENT ? ERROR_NOT_FOUND : ERROR_SYSTEM, "cannot read %s: %s", path, strerror(errno));
  else if (size == MAX_FILE_BYTES) error_set(error, ERROR_MALFORMED, "%s is too large to describe a device", path);
  else root = parse(path, text, size, error);
  free(text);
  if (file) fclose(file);
  return root;
}

static bool has_suffix(const char *name) {
  size_t length = strlen(name);
  return length > strlen(suffix) && strcasecmp(name + length - strlen(suffix), suffix) == 0;
}

bool model_file_is_path(const char *choice) { return strchr(choice, '/') || has_suffix(choice); }

bool model_file_read(const char *choice, const char *folder, DeviceModel *model, Error *error) {
  char known[PATH_MAX + NAME_MAX];
  bool is_path = model_file_is_path(choice);
  snprintf(known, sizeof known, "%s/devices/%s%s", folder, choice, suffix);
  for (char *letter = strrchr(known, '/'); *letter; letter++) *letter = (char)tolower((unsigned char)*letter);
  Reader reader = {is_path ? choice : known, NULL, error};
  reader.object = load(reader.path, error);
  if (!reader.object && !is_path && error->kind == ERROR_NOT_FOUND)
    error_set(error, ERROR_NOT_FOUND, "no device is named '%s'; give a file's path, or one of: %s", choice,
              model_file_names(folder).text);
  bool valid = reader.object && take_format(&reader) && take_name(&reader, model) && take_capability(&reader, model) &&
               take_figures(&reader, model) && check_nothing_is_left(&reader) && check_consistent(&reader, model);
  json_decref(reader.object);
  return valid;
}

ModelNames model_file_names(const char *folder) {
  char path[PATH_MAX + NAME_MAX];
  snprintf(path, sizeof path, "%s/devices", folder);
  ModelNames names = {""};
  struct dirent **entries = NULL;
  for (int i = 0, count = scandir(path, &entries, NULL, alphasort); i < count; i++) {
    const char *name = entries[i]->d_name;
    size_t used = strlen(names.text);
    if (has_suffix(name))
      snprintf(names.text + used, sizeof names.text - used, "%s%.*s", used ? ", " : "",
               (int)(strlen(name) - strlen(suffix)), name);
    free(entries[i]);
  }
  free((void *)entries);
  return names;
}
