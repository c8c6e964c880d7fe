#include "report/values.h"

#include <stdlib.h>
#include <string.h>

#include "tools/text.h"

json_t *object_at(json_t *object, const char *key) {
  if (!json_is_object(at(object, key))) json_object_set_new(object, key, json_object());
  return at(object, key);
}

json_t *object_of(const json_t *from, const char *const *keys) {
  json_t *object = json_object();
  for (; *keys; keys++)
    if (at(from, *keys)) json_object_set(object, *keys, at(from, *keys));
  return object;
}

void add_real_at(json_t *sums, const char *key, double addend) {
  json_object_set_new(sums, key, json_real(number_at(sums, key) + addend));
}

void add_at(json_t *sums, const char *key, json_t *addend, json_int_t times) {
  const char *name;
  json_t *sum = at(sums, key), *inner;
  json_int_t whole;
  if (json_is_object(addend)) {
    sum = object_at(sums, key);
    json_object_foreach(addend, name, inner) add_at(sum, name, inner, times);
  } else if (json_is_integer(addend) && !json_is_real(sum) &&
             !__builtin_mul_overflow(json_integer_value(addend), times, &whole) &&
             !__builtin_add_overflow(json_integer_value(sum), whole, &whole)) {
    json_object_set_new(sums, key, json_integer(whole));
  } else if (json_is_number(addend)) {
    add_real_at(sums, key, json_number_value(addend) * (double)times);
  }
}

double total_of(const json_t *objects, const char *key) {
  double total = 0;
  JSON_EACH (object, objects) total += number_at(object, key);
  return total;
}

typedef struct Sorting {
  const json_t *array;
  Comparison *compare;
  const void *context;
} Sorting;

static int compare_indices(const void *a, const void *b, void *context) {
  const Sorting *sorting = context;
  size_t i = *(const size_t *)a, j = *(const size_t *)b;
  int order = sorting->compare(json_array_get(sorting->array, i), json_array_get(sorting->array, j), sorting->context);
  return order ? order : (i > j) - (i < j);
}

void sort_array(json_t *array, Comparison *compare, const void *context) {
  size_t count = json_array_size(array);
  if (count < 2) return;
  json_t *unsorted = json_copy(array);
  size_t *indices = calloc(count, sizeof *indices);
  if (unsorted && indices) {
    for (size_t i = 0; i < count; i++) indices[i] = i;
    qsort_r(indices, count, sizeof *indices, compare_indices, &(Sorting){unsorted, compare, context});
    for (size_t i = 0; i < count; i++) json_array_set(array, i, json_array_get(unsorted, indices[i]));
  }
  free(indices);
  json_decref(unsorted);
}

int falling_by_key(const json_t *a, const json_t *b, const void *context) {
  double first = number_at(a, context), second = number_at(b, context);
  return (first < second) - (first > second);
}

int rising_by_keys(const json_t *a, const json_t *b, const void *context) {
  int order = 0;
  for (const char *const *key = context; *key && !order; key++) order = falling_by_key(b, a, *key);
  return order;
}

json_t *string_of(const char *bytes, size_t size) {
  char *copy = strndup(bytes, size);
  uint32_t point;
  for (char *next = copy; next && *next;) {
    size_t length = text_decode(next, &point);
    if (!length) *next++ = '?';
    next += length;
  }
  json_t *string = json_string(copy);
  free(copy);
  return string;
}
