#include "device/model_file.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/affixes.h"
#include "base/bits.h"

enum { FORMAT = 1, MAX_FILE_BYTES = 1 << 20, MAX_SHARED_BYTES = 1 << 20, MAX_CYCLES = 100000 };
enum { MOST_CYCLES_PER_BYTE = 100 };

static const char suffix[] = ".json";

typedef struct Figure {
  const char *key;
  size_t offset;
  uint32_t least, most;
  bool required;
} Figure;

// The bounds are what the engines and the API's `int` fields can hold.
static const Figure figures[] = {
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

static const Figure timing_figures[] = {
#define FIGURE(field, least, most) {#field, offsetof(DeviceTiming, field), least, most, true}
    FIGURE(schedulers, 1, 8),
    FIGURE(shared_latency, 1, MAX_CYCLES),
    FIGURE(constant_latency, 1, MAX_CYCLES),
    FIGURE(l1_latency, 1, MAX_CYCLES),
    FIGURE(l2_latency, 1, MAX_CYCLES),
    FIGURE(dram_latency, 1, MAX_CYCLES),
    FIGURE(barrier_latency, 1, MAX_CYCLES),
    FIGURE(block_start_cycles, 0, MAX_CYCLES),
    FIGURE(l1_bytes, 1024, 4 * MAX_SHARED_BYTES),
    FIGURE(l1_bytes_per_cycle, 1, 1024),
    FIGURE(l2_bytes_per_cycle, 1, 1 << 20),
    FIGURE(port_bytes_per_cycle, 1, 1024),
    FIGURE(dram_access_bytes, 32, 128),
    FIGURE(dram_read_percent, 1, 100),
    FIGURE(dram_write_percent, 1, 100),
    FIGURE(dram_mixed_percent, 1, 100),
    FIGURE(launch_nanoseconds, 0, INT32_MAX),
    FIGURE(host_megabytes_per_second, 1, INT32_MAX),
    FIGURE(pageable_megabytes_per_second, 1, INT32_MAX),
    FIGURE(copy_nanoseconds, 0, INT32_MAX),
#undef FIGURE
};

static const Figure pipe_figures[] = {
    {"lanes", offsetof(PipeTiming, lanes), 1, 1 << 16, true},
    {"latency", offsetof(PipeTiming, latency), 1, MAX_CYCLES, true},
};

// Each key is taken out of `object` as it is read, so those that remain are unknown.
typedef struct Reader {
  const char *path;
  json_t *object;
  Error *error;
  char within[64]; // The keys that lead to the object, each with a dot.
} Reader;

static bool refuse(const Reader *reader, const char *key, const char *wanted) {
  bool present = json_object_get(reader->object, key);
  return error_set(reader->error, ERROR_MALFORMED, "%s: \"%s%s\" %s %s", reader->path, reader->within, key,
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

static bool take_memory(const Reader *reader, DeviceModel *model) {
  uint32_t mebibytes = 0;
  if (!take_number(reader, "memory_mebibytes", 1, 1 << 24, &mebibytes)) return false;
  model->memory_bytes = (uint64_t)mebibytes << 20;
  return true;
}

static bool take_figures(const Reader *reader, const Figure *table, size_t count, void *record) {
  for (const Figure *figure = table; figure < table + count; figure++)
    if ((figure->required || json_object_get(reader->object, figure->key)) &&
        !take_number(reader, figure->key, figure->least, figure->most, (uint32_t *)((char *)record + figure->offset)))
      return false;
  return true;
}

static bool check_nothing_is_left(const Reader *reader) {
  json_object_del(reader->object, "notes");
  const char *key = json_object_iter_key(json_object_iter(reader->object));
  return !key ||
         error_set(reader->error, ERROR_MALFORMED, "%s: \"%s%s\" is no key of a device; correct it or remove it",
                   reader->path, reader->within, key);
}

static bool enter(const Reader *outer, const char *key, Reader *inner) {
  *inner = *outer;
  inner->object = json_object_get(outer->object, key);
  size_t used = strlen(inner->within);
  snprintf(inner->within + used, sizeof inner->within - used, "%s.", key);
  return json_is_object(inner->object) || refuse(outer, key, "an object, as in the files in Heddle's devices folder");
}

static bool leave(const Reader *outer, const char *key, const Reader *inner) {
  return check_nothing_is_left(inner) && json_object_del(outer->object, key) == 0;
}

static bool take_pipes(const Reader *reader, PipeTiming *pipes) {
#define X(NAME, key) key,
  static const char *const keys[] = {PIPES(X)};
#undef X
  Reader all, one;
  if (!enter(reader, "pipes", &all)) return false;
  for (Pipe pipe = 0; pipe < PIPE_COUNT; pipe++)
    if (!enter(&all, keys[pipe], &one) || !take_figures(&one, pipe_figures, COUNT_OF(pipe_figures), &pipes[pipe]) ||
        !leave(&all, keys[pipe], &one))
      return false;
  return leave(reader, "pipes", &all);
}

static bool take_timing(const Reader *reader, DeviceTiming *timing) {
  timing->is_known = json_object_get(reader->object, "timing");
  if (!timing->is_known) return true;
  Reader inner;
  if (!enter(reader, "timing", &inner) || !take_figures(&inner, timing_figures, COUNT_OF(timing_figures), timing))
    return false;
  if (!is_power_of_two(timing->dram_access_bytes))
    return error_set(reader->error, ERROR_MALFORMED, "%s: \"timing.dram_access_bytes\" must be 32, 64 or 128",
                     reader->path);
  return take_pipes(&inner, timing->pipes) && leave(reader, "timing", &inner);
}

static bool check_order(const Reader *reader, const char *lesser, uint32_t less, const char *greater, uint32_t more) {
  return less <= more || error_set(reader->error, ERROR_MALFORMED, "%s: %s is %u, so %s must be at least that, not %u",
                                   reader->path, lesser, less, greater, more);
}

// No GPU comes near it, and the simulator's counts of cycles would run away.
static bool check_bandwidth(const Reader *reader, const DeviceModel *model) {
  return model_dram_bytes_per_second(model) >= model->clock_kilohertz * 1e3 / MOST_CYCLES_PER_BYTE ||
         error_set(
             reader->error, ERROR_MALFORMED,
             "%s: \"memory_kilohertz\" and \"memory_bus_bits\" give less than a byte in %d cycles; check their units",
             reader->path, MOST_CYCLES_PER_BYTE);
}

static bool check_consistent(const Reader *reader, const DeviceModel *model) {
#define IN_ORDER(lesser, greater)                                                                                      \
  check_order(reader, "\"" #lesser "\"", model->lesser, "\"" #greater "\"", model->greater)
  return IN_ORDER(threads_per_block, threads_per_multiprocessor) &&
         IN_ORDER(registers_per_block, registers_per_multiprocessor) &&
         IN_ORDER(shared_bytes_per_block, shared_bytes_per_block_optin) &&
         check_order(reader, "\"shared_bytes_per_block_optin\" plus \"reserved_shared_bytes\"",
                     model->shared_bytes_per_block_optin + model->reserved_shared_bytes,
                     "\"shared_bytes_per_multiprocessor\"", model->shared_bytes_per_multiprocessor) &&
         (!model->timing.is_known ||
          (check_bandwidth(reader, model) && IN_ORDER(shared_bytes_per_multiprocessor, timing.l1_bytes) &&
           IN_ORDER(timing.l1_latency, timing.l2_latency) && IN_ORDER(timing.l2_latency, timing.dram_latency)));
#undef IN_ORDER
}

static json_t *parse(const char *path, const char *text, size_t size, Error *error) {
  size_t start = byte_order_mark_length(text, size);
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
  else if (size == MAX_FILE_BYTES)
    error_set(error, ERROR_MALFORMED, "%s is too large to describe a device; the limit is 1 MiB", path);
  else root = parse(path, text, size, error);
  free(text);
  if (file) fclose(file);
  return root;
}

static bool is_json(const char *name) {
  size_t length = strlen(name);
  return length > strlen(suffix) && strcasecmp(name + length - strlen(suffix), suffix) == 0;
}

bool model_file_is_path(const char *choice) { return strchr(choice, '/') || is_json(choice); }

bool model_file_read(const char *choice, const char *folder, DeviceModel *model, Error *error) {
  char known[PATH_MAX + NAME_MAX];
  bool is_path = model_file_is_path(choice);
  snprintf(known, sizeof known, "%s/devices/%s%s", folder, choice, suffix);
  for (char *letter = strrchr(known, '/'); *letter; letter++) *letter = (char)tolower((unsigned char)*letter);
  Reader reader = {.path = is_path ? choice : known, .error = error};
  reader.object = load(reader.path, error);
  if (!reader.object && !is_path && error->kind == ERROR_NOT_FOUND)
    error_set(error, ERROR_NOT_FOUND, "no device is named '%s'; give a file's path, or one of: %s", choice,
              model_file_names(folder).text);
  bool valid = reader.object && take_format(&reader) && take_name(&reader, model) && take_capability(&reader, model) &&
               take_memory(&reader, model) && take_figures(&reader, figures, COUNT_OF(figures), model) &&
               take_timing(&reader, &model->timing) && check_nothing_is_left(&reader) &&
               check_consistent(&reader, model);
  json_decref(reader.object);
  return valid;
}

// Without their suffixes, so that a name comes before those that extend it.
static int compare_names(const struct dirent **first, const struct dirent **second) {
  const char *a = (*first)->d_name, *b = (*second)->d_name;
  size_t a_length = strcspn(a, "."), b_length = strcspn(b, ".");
  int order = strncmp(a, b, min_u64(a_length, b_length));
  return order ? order : (a_length > b_length) - (a_length < b_length);
}

ModelNames model_file_names(const char *folder) {
  char path[PATH_MAX + NAME_MAX];
  snprintf(path, sizeof path, "%s/devices", folder);
  ModelNames names = {""};
  struct dirent **entries = NULL;
  for (int i = 0, count = scandir(path, &entries, NULL, compare_names); i < count; i++) {
    const char *name = entries[i]->d_name;
    size_t used = strlen(names.text);
    if (is_json(name))
      snprintf(names.text + used, sizeof names.text - used, "%s%.*s", used ? ", " : "",
               (int)(strlen(name) - strlen(suffix)), name);
    free(entries[i]);
  }
  free((void *)entries);
  return names;
}
