// Tables of numbers. A first pass finds the shape, so that nothing is allocated on a header's word alone.
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "libs/wb/internal.h"

enum { LONGEST_NUMBER = 400, LONGEST_QUOTATION = 24 };

typedef struct Reader {
  const char *path, *at, *end;
  const char *line_end; // Before any trailing blanks and separators.
  char separator;       // Besides blanks, or '\n' for none. If it is not a comma, a comma may be a decimal point.
  int line;
  int doubtful_comma_line, doubtful_point_line; // The first with a number such as 1,234, and such as 1.234.
  bool has_decimal_comma, has_decimal_point;    // Some number leaves no doubt.
} Reader;

typedef struct Field {
  const char *at;
  size_t size;
} Field;

#define REFUSE_LINE(reader, format, ...) REFUSE("%s:%d: " format, (reader)->path, (reader)->line, __VA_ARGS__)

static bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\v'; }
static bool is_break(char c) { return c == '\n' || c == '\r'; }
static const char *plural(size_t count) { return count == 1 ? "" : "s"; }

static void skip_blanks(Reader *reader) {
  while (reader->at < reader->line_end && is_blank(*reader->at) && *reader->at != reader->separator) reader->at++;
}

// Goes to the next line that has anything on it. At the end, `line` stays that of the last such.
static bool next_line(Reader *reader) {
  const char *at = reader->at;
  for (int line = reader->line;;) {
    if (line) {
      while (at < reader->end && !is_break(*at)) at++;
      if (at == reader->end) return false;
      at += at[0] == '\r' && at[1] == '\n' ? 2 : 1;
    }
    line++;
    const char *end = at;
    while (end < reader->end && !is_break(*end)) end++;
    // DOS ends a file with control-Z.
    while (end > at && (is_blank(end[-1]) || end[-1] == ',' || end[-1] == ';' || end[-1] == '\x1a')) end--;
    if (end == at) continue;
    reader->at = at, reader->line_end = end, reader->line = line;
    return true;
  }
}

static bool next_field(Reader *reader, Field *field) {
  skip_blanks(reader);
  const char *start = reader->at, *end = start, *limit = reader->line_end;
  if (start == limit) return false;
  const char *quote = *start == '"' ? memchr(start + 1, '"', limit - start - 1) : NULL;
  if (quote) end = quote;
  while (end < limit && !is_blank(*end) && *end != reader->separator) end++;
  *field = quote && end == quote + 1 ? (Field){start + 1, quote - start - 1} : (Field){start, end - start};
  if (!field->size) REFUSE_LINE(reader, "%s", "a value is missing between separators");
  reader->at = end;
  skip_blanks(reader);
  if (reader->at < limit && *reader->at == reader->separator) reader->at++;
  return true;
}

static _Noreturn void refuse_field(const Reader *reader, Field field, const char *complaint) {
  char shown[LONGEST_QUOTATION + 1] = "";
  for (size_t i = 0; i < field.size && i < LONGEST_QUOTATION; i++)
    shown[i] = field.at[i] >= ' ' && field.at[i] <= '~' ? field.at[i] : '?';
  REFUSE_LINE(reader, "`%s%s` %s", shown, field.size > LONGEST_QUOTATION ? "..." : "", complaint);
}

static _Noreturn void refuse_non_number(const Reader *reader, Field field) {
  size_t marks = 0, digits = 0;
  for (const char *at = field.at; at < field.at + field.size; at++) {
    if (*at & 0x80) refuse_field(reader, field, "is not a number. Write its digits, sign and spaces in ASCII");
    marks += *at == '.' || *at == ',';
    digits += *at >= '0' && *at <= '9';
  }
  if (marks > 1 && marks + digits + 1 >= field.size)
    refuse_field(reader, field, "is not a number. Leave out marks between thousands, and check the separators");
  refuse_field(reader, field, digits ? "is not a number" : "is not a number. Remove any headings and notes");
}

static void respell_comma(Reader *reader, char *text) {
  char *mark = strpbrk(text, ",.");
  if (!mark) return;
  const char *digits = text + strspn(text, "+-");
  bool may_be_thousands = *digits != '0' && mark > digits && mark - digits <= 3 && strlen(mark + 1) == 3;
  int *doubtful_line = *mark == ',' ? &reader->doubtful_comma_line : &reader->doubtful_point_line;
  if (!may_be_thousands) *(*mark == ',' ? &reader->has_decimal_comma : &reader->has_decimal_point) = true;
  else if (!*doubtful_line) *doubtful_line = reader->line;
  *mark = '.';
}

// A point is a decimal one unless the file's other numbers show that it has commas for that.
static void check_no_doubt(const Reader *reader) {
  if (reader->doubtful_comma_line && !reader->has_decimal_comma)
    REFUSE("%s:%d: a comma there could mark thousands or decimals. Write 1234 or 1.234", reader->path,
           reader->doubtful_comma_line);
  if (reader->doubtful_point_line && reader->has_decimal_comma && !reader->has_decimal_point)
    REFUSE("%s:%d: a point there could mark thousands, as other numbers have a decimal comma. Write 1234 or 1,234",
           reader->path, reader->doubtful_point_line);
}

static double number_of(Reader *reader, Field field, wb_element element) {
  char text[LONGEST_NUMBER + 1], *end;
  if (field.size > LONGEST_NUMBER) refuse_field(reader, field, "is not a number");
  memcpy(text, field.at, field.size);
  text[field.size] = 0;
  respell_comma(reader, text);
  errno = 0;
  double value = element == wb_float ? strtof_l(text, &end, wb_c_locale()) : strtod_l(text, &end, wb_c_locale());
  if (end != text + field.size) refuse_non_number(reader, field);
  if (element == wb_float) {
    if (errno == ERANGE && isinf(value)) refuse_field(reader, field, "is too large for a float");
    return value;
  }
  if (value < INT_MIN || value > UINT_MAX) refuse_field(reader, field, "is too large for a 32-bit integer");
  if (isnan(value) || value != (double)(long long)value) refuse_field(reader, field, "is not an integer");
  return value;
}

static size_t count_fields(Reader *reader) {
  size_t count = 0;
  for (Field field; next_field(reader, &field);) count++;
  return count;
}

// A line of words, such as a table's headings, is better called that than ragged.
static void check_numbers(Reader reader) {
  for (Field field; next_field(&reader, &field);) number_of(&reader, field, wb_float);
}

static void read_header(Reader *reader, wb_table *table) {
  int sizes[2] = {0, 1};
  size_t count = 0;
  for (Field field; next_field(reader, &field); count++) {
    double size = number_of(reader, field, wb_float) < 0 ? -1 : strtod_l(field.at, NULL, wb_c_locale());
    if (size > INT_MAX) refuse_field(reader, field, "is too large a size");
    if (count == COUNT_OF(sizes) || !(size >= 0) || size != (int)size || memchr(field.at, ',', field.size))
      refuse_field(reader, field, "does not belong in the first line, which must be `LENGTH` or `ROWS COLUMNS`");
    sizes[count] = size;
  }
  if ((long long)sizes[0] * sizes[1] > INT_MAX) REFUSE_LINE(reader, "%d x %d is too large a size", sizes[0], sizes[1]);
  table->rows = sizes[0], table->columns = sizes[1], table->is_vector = count == 1;
}

// Lines hold a row each or a value each, or one holds a whole vector.
static void check_declared_shape(Reader reader, wb_table table) {
  size_t declared = (size_t)table.rows * table.columns, found = 0, width = 0;
  int header_line = reader.line;
  while (next_line(&reader)) {
    Reader start = reader;
    size_t count = count_fields(&reader);
    if (!width) width = count == 1 || (table.columns == 1 && count == declared) ? count : (size_t)table.columns;
    if (count != width || found + count > declared) check_numbers(start);
    if (found >= declared)
      REFUSE_LINE(&reader, "has more than the %zu value%s that line %d declares", declared, plural(declared),
                  header_line);
    if (count != width) REFUSE_LINE(&reader, "has %zu value%s, but should have %zu", count, plural(count), width);
    found += count;
  }
  if (found < declared)
    REFUSE_LINE(&reader, "ends after %zu value%s, but line %d declares %zu", found, plural(found), header_line,
                declared);
}

static void count_shape(Reader reader, wb_table *table) {
  for (int first_line = 0; next_line(&reader); table->rows++) {
    Reader start = reader;
    int count = count_fields(&reader);
    if (!first_line || count != table->columns) check_numbers(start);
    if (!first_line) first_line = reader.line, table->columns = count;
    if (count != table->columns)
      REFUSE_LINE(&reader, "has %d value%s, but line %d has %d", count, plural(count), first_line, table->columns);
  }
  table->is_vector = table->rows == 1 || table->columns == 1;
}

// Spreadsheets separate with semicolons where the decimal point is a comma, and may say so in a first line.
static void choose_separator(Reader *reader) {
  reader->separator = ',';
  Reader ahead = *reader;
  if (next_line(&ahead) && !strncmp(ahead.at, "sep=", strlen("sep="))) *reader = ahead;
  for (ahead = *reader; next_line(&ahead);)
    if (memchr(ahead.at, ';', ahead.line_end - ahead.at)) reader->separator = ';';
}

static Reader start_reading(const char *path, Contents contents) {
  Reader reader = {path, contents.at + wb_mark_length(path, contents), contents.at + contents.size, .separator = '\n'};
  Reader ahead = reader;
  if (!next_line(&ahead)) REFUSE("%s:1: the file is empty", path);
  return reader;
}

static wb_table read_numbers(const char *path, Format format, Contents contents, wb_element element) {
  wb_table table = {.element = element};
  Reader reader = start_reading(path, contents);
  if (format == FORMAT_CSV) choose_separator(&reader);
  if (format == FORMAT_TSV) reader.separator = '\t';
  if (format == FORMAT_CSV || format == FORMAT_TSV) {
    count_shape(reader, &table);
  } else {
    next_line(&reader);
    read_header(&reader, &table);
    check_declared_shape(reader, table);
  }
  void *values = wb_allocate((size_t)table.rows * table.columns, sizeof(float));
  for (size_t i = 0; next_line(&reader);) {
    for (Field field; next_field(&reader, &field); i++) {
      double value = number_of(&reader, field, element);
      if (element == wb_float) ((float *)values)[i] = value;
      else ((unsigned *)values)[i] = (long long)value;
    }
  }
  check_no_doubt(&reader);
  table.values = values;
  return table;
}

wb_table wb_read_table(const char *path, wb_element element) {
  Format format = wb_format_of(path);
  Contents contents = wb_read_file(path);
  wb_table table;
  if (element == wb_text)
    table =
        (wb_table){memcpy(wb_allocate(contents.size, 1), contents.at, contents.size), wb_text, contents.size, 1, true};
  else if (format == FORMAT_IMAGE || format == FORMAT_TEXT)
    REFUSE("%s: is %s, but the program wants numbers. Those go in a .raw or .csv file", path,
           format == FORMAT_IMAGE ? "an image" : "text");
  else table = read_numbers(path, format, contents, element);
  free(contents.at);
  return table;
}

void *wb_import(const char *path, int *rows, int *columns, const char *type) {
  if (!type) type = wb_format_of(path) == FORMAT_TEXT ? "Text" : "Real";
  wb_element element = !strcasecmp_l(type, "Real", wb_c_locale())   ? wb_float
                       : !strcasecmp_l(type, "Text", wb_c_locale()) ? wb_text
                                                                    : wb_int;
  wb_table table = wb_read_table(path, element);
  if (rows) *rows = columns ? table.rows : table.rows * table.columns;
  if (columns) *columns = table.columns;
  return (void *)table.values;
}

int wb_import_flag(const char *path) {
  Contents contents = wb_read_file(path);
  Reader reader = start_reading(path, contents);
  Field field = {"", 0};
  next_line(&reader);
  next_field(&reader, &field);
  int flag = (long long)number_of(&reader, field, wb_int);
  check_no_doubt(&reader);
  free(contents.at);
  return flag;
}
