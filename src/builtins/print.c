// printf and assert. Text is gathered on the stack and handed over in pieces, so it may have any length.
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/bits.h"
#include "builtins/builtins.h"
#include "builtins/thread.h"

typedef struct Output {
  Thread thread;
  void (*write)(Block *block, uint32_t thread, const char *text, size_t size);
  size_t size;
  char text[4096];
} Output;

static void flush(Output *output) {
  if (output->size) output->write(output->thread.lanes->block, thread_rank(output->thread), output->text, output->size);
  output->size = 0;
}

static void put(Output *output, char c) {
  if (output->size == sizeof output->text) flush(output);
  output->text[output->size++] = c;
}

static void put_repeated(Output *output, char c, int64_t count) {
  for (; count > 0; count--) put(output, c);
}

static void put_bytes(Output *output, const char *bytes, size_t count) {
  for (size_t i = 0; i < count; i++) put(output, bytes[i]);
}

static void put_text(Output *output, const char *text) { put_bytes(output, text, strlen(text)); }

static const char null_string[] = "(null)";

static char string_at(Thread thread, uint64_t string, int64_t index) {
  return string ? (char)thread_read(thread, string + (uint64_t)index) : null_string[index];
}

static int64_t string_length(Thread thread, uint64_t string, int64_t limit) {
  int64_t length = 0;
  while (length < limit && string_at(thread, string, length)) length++;
  return length;
}

static void put_string(Output *output, uint64_t string, int64_t length) {
  for (int64_t i = 0; i < length; i++) put(output, string_at(output->thread, string, i));
}

// One conversion: %[flags][width][.precision][size]type
typedef struct Conversion {
  bool left, plus, space, alternate, zeros;
  int64_t width, precision; // The precision is negative if there is none.
  unsigned bits;            // Of an integer.
  char type;
} Conversion;

typedef struct Printer {
  Output output;
  uint64_t format; // The next character's address.
  uint64_t arguments, offset;
  uint32_t argument_count;
  unsigned pointer_bytes; // And those of a long.
} Printer;

static char peek(const Printer *printer) { return (char)thread_read(printer->output.thread, printer->format); }

static bool accept(Printer *printer, char c) {
  if (peek(printer) != c) return false;
  printer->format++;
  return true;
}

// Arguments are promoted as for any variadic call, and each is aligned to its size.
static uint64_t next_argument(Printer *printer, unsigned size) {
  uint64_t offset = align_up(printer->offset, size), value = 0;
  printer->offset = offset + size;
  // A call with no arguments passes no buffer, whatever its format asks for.
  if (!printer->arguments) return 0;
  printer->argument_count++;
  for (unsigned i = 0; i < size; i++)
    value |= (uint64_t)thread_read(printer->output.thread, printer->arguments + offset + i) << 8 * i;
  return value;
}

// number = "*" | digit*
static int64_t parse_number(Printer *printer) {
  if (accept(printer, '*')) return sign_extend(next_argument(printer, 4), 32);
  uint64_t number = 0;
  for (; peek(printer) >= '0' && peek(printer) <= '9'; printer->format++)
    number = min_u64(number * 10 + (uint64_t)(peek(printer) - '0'), INT_MAX);
  return (int64_t)number;
}

static unsigned parse_size(Printer *printer) {
  if (accept(printer, 'h')) return accept(printer, 'h') ? 8 : 16;
  if (accept(printer, 'l')) return accept(printer, 'l') ? 64 : 8 * printer->pointer_bytes;
  if (accept(printer, 'z') || accept(printer, 't')) return 8 * printer->pointer_bytes;
  return accept(printer, 'j') || accept(printer, 'L') ? 64 : 32;
}

static Conversion parse_conversion(Printer *printer) {
  Conversion conversion = {0};
  for (;;) {
    if (accept(printer, '-')) conversion.left = true;
    else if (accept(printer, '+')) conversion.plus = true;
    else if (accept(printer, ' ')) conversion.space = true;
    else if (accept(printer, '#')) conversion.alternate = true;
    else if (accept(printer, '0')) conversion.zeros = true;
    else break;
  }
  conversion.width = parse_number(printer);
  if (conversion.width < 0) {
    conversion.left = true;
    conversion.width = -conversion.width;
  }
  conversion.precision = accept(printer, '.') ? parse_number(printer) : -1;
  conversion.bits = parse_size(printer);
  conversion.type = peek(printer);
  if (conversion.type) printer->format++;
  return conversion;
}

// The host's printf writes the digits. Past this precision, those that a number gains are all zeros.
enum { EXACT_PRECISION = 1100, NUMBER_BYTES = EXACT_PRECISION + 400 };

// The host's format for a conversion, with no width and with the precision as an argument.
typedef struct HostFormat {
  char text[16];
} HostFormat;

static HostFormat host_format(const Conversion *conversion, const char *size) {
  HostFormat format;
  (void)snprintf(format.text, sizeof format.text, "%%%s%s%s.*%s%c", conversion->plus ? "+" : "",
                 conversion->space ? " " : "", conversion->alternate ? "#" : "", size, conversion->type);
  return format;
}

static int host_precision(const Conversion *conversion) {
  return conversion->precision > EXACT_PRECISION ? EXACT_PRECISION : (int)conversion->precision;
}

// The length of a number's sign and base, which padding with zeros follows.
static size_t prefix_length(const char *number) {
  size_t sign = strspn(number, "+- ");
  return sign + (number[sign] == '0' && (number[sign + 1] == 'x' || number[sign + 1] == 'X') ? 2 : 0);
}

// Pads a number to its width, with `extra_zeros` more digits at `split`, which is not within its prefix.
static void put_number(Output *output, Conversion conversion, const char *number, size_t split, int64_t extra_zeros) {
  size_t prefix = prefix_length(number);
  int64_t padding = conversion.width - (int64_t)strlen(number) - extra_zeros;
  if (!conversion.left && !conversion.zeros) put_repeated(output, ' ', padding);
  put_bytes(output, number, prefix);
  if (!conversion.left && conversion.zeros) put_repeated(output, '0', padding);
  put_bytes(output, number + prefix, split - prefix);
  put_repeated(output, '0', extra_zeros);
  put_text(output, number + split);
  if (conversion.left) put_repeated(output, ' ', padding);
}

static void print_integer(Printer *printer, Conversion conversion) {
  INVARIANT(conversion.bits && conversion.bits <= 64);
  uint64_t value = next_argument(printer, conversion.bits == 64 ? 8 : 4) & low_bits(conversion.bits);
  if (strchr("di", conversion.type)) value = (uint64_t)sign_extend(value, conversion.bits);
  char number[NUMBER_BYTES];
  (void)snprintf(number, sizeof number, host_format(&conversion, "ll").text, host_precision(&conversion),
                 (unsigned long long)value);
  if (conversion.precision >= 0) conversion.zeros = false;
  put_number(&printer->output, conversion, number, prefix_length(number),
             conversion.precision - host_precision(&conversion));
}

static void print_float(Printer *printer, Conversion conversion) {
  uint64_t bits = next_argument(printer, 8);
  double value;
  memcpy(&value, &bits, sizeof value);
  char number[NUMBER_BYTES];
  (void)snprintf(number, sizeof number, host_format(&conversion, "").text, host_precision(&conversion), value);
  bool finite = __builtin_isfinite(value), trims_zeros = strchr("gG", conversion.type) && !conversion.alternate;
  conversion.zeros &= finite;
  put_number(&printer->output, conversion, number, strcspn(number, strchr("aA", conversion.type) ? "pP" : "eE"),
             finite && !trims_zeros ? conversion.precision - host_precision(&conversion) : 0);
}

static void print_pointer(Printer *printer, Conversion conversion) {
  uint64_t value = next_argument(printer, printer->pointer_bytes);
  char number[24] = "(nil)";
  if (value) (void)snprintf(number, sizeof number, "%#" PRIx64, value);
  else conversion.zeros = false;
  put_number(&printer->output, conversion, number, prefix_length(number), 0);
}

static void print_characters(Printer *printer, Conversion conversion) {
  Output *output = &printer->output;
  bool is_string = conversion.type == 's';
  uint64_t value = next_argument(printer, is_string ? printer->pointer_bytes : 4);
  int64_t limit = conversion.precision < 0 ? INT64_MAX : conversion.precision;
  int64_t length = is_string ? string_length(output->thread, value, limit) : 1;
  if (!conversion.left) put_repeated(output, ' ', conversion.width - length);
  if (is_string) put_string(output, value, length);
  else put(output, (char)value);
  if (conversion.left) put_repeated(output, ' ', conversion.width - length);
}

// `start` is the address of the percent sign, which has been read.
static void print_conversion(Printer *printer, uint64_t start) {
  Conversion conversion = parse_conversion(printer);
  char type = conversion.type ? conversion.type : '?';
  if (type == '%') put(&printer->output, '%');
  else if (strchr("diouxX", type)) print_integer(printer, conversion);
  else if (strchr("aAeEfFgG", type)) print_float(printer, conversion);
  else if (strchr("cs", type)) print_characters(printer, conversion);
  else if (type == 'p') print_pointer(printer, conversion);
  else if (type == 'n') next_argument(printer, printer->pointer_bytes); // Printing never writes to memory.
  else put_string(&printer->output, start, (int64_t)(printer->format - start));
}

static uint32_t print_for(Thread thread, const uint64_t *operands, unsigned pointer_bytes) {
  if (!operands[0]) return UINT32_MAX;
  Printer printer = {
      .output = {.thread = thread, .write = thread_services(thread)->print},
      .format = operands[0],
      .arguments = operands[1],
      .pointer_bytes = pointer_bytes,
  };
  for (char c; (c = peek(&printer));) {
    uint64_t start = printer.format++;
    if (c == '%') print_conversion(&printer, start);
    else put(&printer.output, c);
  }
  flush(&printer.output);
  return printer.argument_count;
}

static void put_whole_string(Output *output, uint64_t string) {
  put_string(output, string, string_length(output->thread, string, INT64_MAX));
}

static void assert_for(Thread thread, const uint64_t *operands) {
  const Block *block = thread.lanes->block;
  const uint32_t *size = block->launch->block_size;
  uint32_t rank = thread_rank(thread);
  char line[16], position[128];
  (void)snprintf(line, sizeof line, ":%u: ", (unsigned)operands[2]);
  (void)snprintf(position, sizeof position, ": block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `", block->index[0],
                 block->index[1], block->index[2], rank % size[0], rank / size[0] % size[1], rank / size[0] / size[1]);
  Output output = {.thread = thread, .write = thread_services(thread)->assertion};
  put_whole_string(&output, operands[1]);
  put_text(&output, line);
  put_whole_string(&output, operands[3]);
  put_text(&output, position);
  put_whole_string(&output, operands[0]);
  put_text(&output, "` failed.\n");
  flush(&output);
}

// Its form is 1 for code with 32-bit addresses.
void builtin_printf(const BuiltinCall *call) {
  unsigned pointer_bytes = call->form ? 4 : 8;
  const Column *in = call->operands;
  EACH_LANE (lane, call->mask)
    call->results->u32[lane] =
        print_for((Thread){call->lanes, lane}, (uint64_t[]){in[0].u64[lane], in[1].u64[lane]}, pointer_bytes);
}

void builtin_assert(const BuiltinCall *call) {
  const Column *in = call->operands;
  EACH_LANE (lane, call->mask)
    assert_for((Thread){call->lanes, lane},
               (uint64_t[]){in[0].u64[lane], in[1].u64[lane], in[2].u32[lane], in[3].u64[lane]});
}
