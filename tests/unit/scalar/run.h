// Turns patterns into forms, puts forms with like sources into one kernel, and runs that on each engine.
#pragma once
#include <ctype.h>
#include <dlfcn.h>
#include <stdio.h>

#include "../one_block.h"
#include "form.h"
#include "interp/interp.h"
#include "jit/jit.h"
#include "native/native.h"
#include "ptx/lower/lowering.h"

enum { BATCH = 48, THREADS = 256, SAMPLES = 1 << 14, MAX_SAMPLES = 1 << 16, PREDICATE = SOURCES, MAX_COMPLAINTS = 40 };

static struct {
  JitCompile *compile;
  const char *header;
  Form queue[BATCH];
  unsigned queued, kernels, complaints, forms;
  uint64_t checks;
  uint64_t inputs[SOURCES + 1][MAX_SAMPLES];
  struct {
    char name[16];
    unsigned types;
  } seen[128]; // Each opcode that has run, with the set of its first types.
} suite;

// What a kernel's parameter points to. A column holds values of their own size.
static struct Columns {
  _Alignas(64) uint8_t sources[SOURCES + 1][THREADS * 8], results[BATCH][THREADS * 8], flags[BATCH][THREADS * 8];
} columns;

static const Type *type_named(const char *name, size_t length) {
  for (size_t i = 0; i < COUNT_OF(types); i++)
    if (strlen(types[i].name) == length && !memcmp(types[i].name, name, length)) return &types[i];
  return NULL;
}

static Word word_named(const char *name, size_t length) {
#define X(word)                                                                                                        \
  if (length == sizeof #word - 1 && !memcmp(name, #word, length)) return W_##word;
  WORDS(X)
#undef X
  return NO_WORD;
}

static unsigned *types_seen(const char *name, size_t length) {
  size_t i = 0;
  while (suite.seen[i].name[0] && !text_is((Text){name, (uint32_t)length}, suite.seen[i].name)) i++;
  assert_true(i + 1 < COUNT_OF(suite.seen) && length < sizeof suite.seen[i].name);
  memcpy(suite.seen[i].name, name, length);
  return &suite.seen[i].types;
}

static void read_opcode(Form *form, const char *at) {
  snprintf(form->opcode, sizeof form->opcode, "%.*s", (int)strcspn(at, " "), at);
  size_t name_length = strcspn(at = form->opcode, "."), length = name_length, count = 0;
  form->op = word_named(at, length - (at[0] == 'v' && isdigit(at[length - 1])));
  form->elements = 1;
  PtxType first = PTX_NO_TYPE;
  while (*(at += length)) {
    length = strcspn(++at, ".");
    form->has[word_named(at, length)] = true;
    const Type *type = type_named(at, length);
    if (type) form->types[count++] = type;
    if (type && type->elements > 1) form->elements = type->elements;
    if (!first) first = ptx_type_named((Text){at - 1, (uint32_t)length + 1});
  }
  *types_seen(form->opcode, name_length) |= 1U << first;
}

static unsigned stored_bytes(const Type *type) { return (size_of(type) + 7) / 8; }

// Reads what follows a `$`, and writes the register's name. Returns where the pattern goes on.
static const char *read_operand(Form *form, const char *at, Operand *operand, FILE *out) {
  size_t length = strspn(at, "0123456789bfpredsuwx");
  const Type *type = isdigit(*at) ? form->types[*at - '0'] : type_named(at, length);
  assert_non_null(type);
  operand->type = type + (at[length - 1] == 'w');
  operand->minus = at[-2] == '-';
  if (at[length] == '.') sscanf(at + length + 1, "%7[bh0-7]", operand->selector);
  if (operand == &form->result) fprintf(out, "r%u", size_of(operand->type));
  else fprintf(out, "%c%u", 'a' + (int)(operand - form->sources), size_of(operand->type));
  return at + length;
}

static Form read_form(Reference *reference, const char *pattern) {
  Form form = {.reference = reference};
  const char *subject = strchr(pattern, '>');
  read_opcode(&form, subject ? subject + 1 : pattern);
  FILE *out = fmemopen(form.text, sizeof form.text, "w");
  Operand *source = form.sources;
  for (const char *at = pattern; *at;) {
    char next = *at++;
    if (next == '#') *source++ = (Operand){type_named("b32", 3), .constant = true, .value = strtoull(at, NULL, 0)};
    else if (next == '$') at = read_operand(&form, at, form.result.type ? source++ : &form.result, out);
    else if (next != '>') fputc(next == '<' ? '{' : next == '/' ? '}' : next, out);
  }
  fclose(out);
  form.has_flag = strstr(pattern, "flag") != NULL;
  form.inverts_predicate = strstr(pattern, "!given") != NULL;
  return form;
}

static const Type *column_type(const Form *form, unsigned source) {
  return source == PREDICATE ? types : form->sources[source].constant ? NULL : form->sources[source].type;
}

static void write_store(FILE *out, const char *name, unsigned bits, size_t offset) {
  if (bits == 1) fprintf(out, "selp.b16 t16, 1, 0, %s; st.global.b8 [at1+%zu], t16;\n", name, offset);
  else fprintf(out, "st.global.b%u [at%u+%zu], %s;\n", bits, bits / 8, offset, name);
}

static char *write_kernel(void) {
  char *text, name[16];
  size_t size;
  FILE *out = open_memstream(&text, &size);
  fprintf(out, "%s.entry k(.param .u64 columns) {\n.reg .pred a1, b1, c1, e1, r1, given, flag; .reg .b128 t128;\n",
          suite.header);
  fputs(".reg .b32 i; mad.lo.u32 i, %ctaid.x, %ntid.x, %tid.x;\n", out);
  for (unsigned bits = 8; bits <= 64; bits *= 2)
    fprintf(out,
            ".reg .b%u a%u, b%u, c%u, d%u, r%u, t%u, u%u; .reg .b64 at%u;\n"
            "ld.param.u64 at%u, [columns]; mad.wide.u32 at%u, i, %u, at%u;\n",
            bits, bits, bits, bits, bits, bits, bits, bits, bits / 8, bits / 8, bits / 8, bits / 8, bits / 8);
  for (unsigned i = 0; i <= PREDICATE; i++) {
    const Type *type = column_type(suite.queue, i);
    size_t offset = i * sizeof *columns.sources;
    if (type == types) fprintf(out, "ld.global.u8 t16, [at1+%zu]; setp.ne.u16 %c1, t16, 0;\n", offset, 'a' + i);
    else if (type)
      fprintf(out, "ld.global.b%u %c%u, [at%u+%zu];\n", size_of(type), 'a' + i, size_of(type), stored_bytes(type),
              offset);
  }
  fputs("mov.pred given, e1;\n", out);
  for (unsigned i = 0; i < suite.queued; i++) {
    const Form *form = &suite.queue[i];
    fprintf(out, "%s;\n", form->text);
    snprintf(name, sizeof name, "r%u", size_of(form->result.type));
    write_store(out, name, size_of(form->result.type), (size_t)(columns.results[i] - columns.sources[0]));
    if (form->has_flag) write_store(out, "flag", 1, (size_t)(columns.flags[i] - columns.sources[0]));
  }
  fputs("}", out);
  fclose(out);
  return text;
}

// Returns how many there are: every combination, if the sources have 16 bits or fewer between them.
static unsigned make_inputs(const Form *form) {
  unsigned bits = 0;
  for (unsigned i = 0; i < SOURCES; i++) bits += column_type(form, i) ? size_of(column_type(form, i)) : 0;
  unsigned count = bits > 16 ? SAMPLES : (unsigned)max_u64(1U << bits, THREADS);
  for (unsigned n = 0; n < count; n++) {
    uint64_t rest = n, value = 0;
    for (unsigned i = 0; i < SOURCES; i++) {
      const Type *type = column_type(form, i);
      if (!type) continue;
      suite.inputs[i][n] = value = bits > 16 ? sample(type, i, n, value) : rest & low_bits(size_of(type));
      if (bits <= 16) rest >>= size_of(type);
    }
    suite.inputs[PREDICATE][n] = random_bits() & 1;
  }
  return count;
}

static Case case_of(const Form *form, unsigned n, unsigned element) {
  uint64_t values[SOURCES] = {0};
  for (unsigned i = 0; i < SOURCES && form->sources[i].type; i++) {
    const Operand *source = &form->sources[i];
    values[i] = source->constant ? source->value : suite.inputs[i][n];
    if (source->type->elements > 1)
      values[i] = values[i] >> element * source->type->bits & low_bits(source->type->bits);
  }
  bool predicate = suite.inputs[PREDICATE][n] != form->inverts_predicate;
  return (Case){form, values[0], values[1], values[2], values[3], predicate, element};
}

// The second outcome of a comparison of pairs is its flag.
static bool accepts(const Case *x, const Want *want, uint64_t got, bool flag) {
  const Form *form = x->form;
  const Type *type = form->result.type;
  if (want->anything) return true;
  if (type == types && form->elements > 1) return want->bits == (x->element ? flag : got);
  unsigned bits = size_of(type) / form->elements;
  got = got >> x->element * bits & low_bits(bits);
  if (!want->by_value) return got == (want->bits & low_bits(bits)) && (!form->has_flag || flag == want->flag);
  double value = real(type, got);
  return isnan(want->value) ? isnan(value) : fabs(value - want->value) <= want->error;
}

// The interpreter comes first. With blocks of one thread, every value is uniform, and the JIT writes scalar code.
static const struct Engine {
  const char *name;
  JitCpu cpu;
  uint32_t threads;
} engines[] = {{"interpreted", JIT_CPU_HOST, THREADS},
               {"AVX-512", JIT_CPU_AVX512, THREADS},
               {"AVX2", JIT_CPU_AVX2, THREADS},
               {"baseline", JIT_CPU_BASELINE, THREADS},
               {"uniform", JIT_CPU_HOST, 1}};
static struct Columns outputs[COUNT_OF(engines)];

static void check_form(unsigned index, unsigned first, Program *const *programs) {
  const Form *form = &suite.queue[index];
  size_t bytes = stored_bytes(form->result.type);
  for (unsigned thread = 0; thread < THREADS; thread++)
    for (unsigned element = 0; element < form->elements; element++) {
      Case x = case_of(form, first + thread, element);
      Want want = form->reference(&x);
      for (unsigned engine = 0; engine < COUNT_OF(engines); engine++) {
        if (!programs[engine]) continue;
        uint64_t got = 0, interpreted = 0;
        memcpy(&got, outputs[engine].results[index] + thread * bytes, bytes);
        memcpy(&interpreted, outputs[0].results[index] + thread * bytes, bytes);
        bool flag = outputs[engine].flags[index][thread];
        bool agrees =
            got == interpreted || (form->result.type->fraction_bits >= 23 && isnan(real(form->result.type, got)));
        suite.checks++;
        if (agrees && accepts(&x, &want, got, flag)) continue;
        if (suite.complaints++ < MAX_COMPLAINTS)
          print_error("%s, %s: element %u of (%#lx, %#lx, %#lx, %#lx, %d) gives %#lx and %d, not %#lx and %d, or %a "
                      "within %a\n",
                      form->text, engines[engine].name, element, x.a, x.b, x.c, x.d, x.predicate, got, flag, want.bits,
                      want.flag, want.value, want.error);
        suite.queue[index].reference = NULL;
        return;
      }
    }
}

static Program *compiled(const IrModule *module, const struct Engine *engine) {
  if (!jit_host_runs(engine->cpu)) return NULL;
  JitRequest request = {
      .module = module, .specialisation = {.block_size = {engine->threads, 1, 1}}, .cpu = engine->cpu};
  Error error;
  size_t size;
  void *object = suite.compile(&request, &size, &error);
  Program *program = object ? native_load(object, size, &error) : NULL;
  free(object);
  if (!program) complain("%s\n", error.message);
  return program;
}

static void run_program(const Program *program, unsigned first, unsigned engine) {
  memset(&columns, 0xa5, sizeof columns);
  for (unsigned i = 0; i <= PREDICATE; i++) {
    const Type *type = column_type(suite.queue, i);
    for (size_t thread = 0; type && thread < THREADS; thread++)
      memcpy(columns.sources[i] + thread * stored_bytes(type), &suite.inputs[i][first + thread], stored_bytes(type));
  }
  one_block_launch(engines[engine].threads, 1, 1);
  device.launch.grid_size[0] = THREADS / engines[engine].threads;
  device.launch.program = program;
  memcpy(device.parameters, &(uintptr_t){(uintptr_t)&columns}, sizeof(uintptr_t));
  assert_int_equal(one_block_run(program->state_bytes(&device.launch) + 1, program->start), BLOCK_DONE);
  assert_int_equal(device.fault, NO_FAULT);
  while (++device.block.index[0] < device.launch.grid_size[0])
    assert_int_equal(program->start(&device.block), BLOCK_DONE);
  outputs[engine] = columns;
}

static void run_queue(void) {
  char *text = write_kernel();
  PtxModule *source = parse(text);
  free(text);
  Error error;
  IrModule *module = ptx_lower(source, source->kernels.at, &error);
  ptx_destroy(source);
  if (!module || !ir_optimise(module, (IrOptions){.verify = true}, &error)) complain("%s\n", error.message);
  Program *programs[COUNT_OF(engines)] = {interp_prepare(module, &error)};
  assert_non_null(programs[0]);
  for (unsigned i = 1; i < COUNT_OF(engines); i++) programs[i] = compiled(module, &engines[i]);
  for (unsigned count = make_inputs(suite.queue), first = 0; first < count; first += THREADS) {
    for (unsigned i = 0; i < COUNT_OF(engines); i++)
      if (programs[i]) run_program(programs[i], first, i);
    for (unsigned i = 0; i < suite.queued; i++)
      if (suite.queue[i].reference) check_form(i, first, programs);
  }
  for (unsigned i = 0; i < COUNT_OF(engines); i++)
    if (programs[i]) programs[i]->destroy(programs[i]);
  suite.kernels++;
  ir_module_destroy(module);
  suite.queued = 0;
}

static VEC(Form) pending;
static Arena pending_arena;

// Adds the forms of a pattern, which is PTX in which:
// - {x,y} stands for each choice in turn, as in a shell, and < and / for PTX's own braces;
// - $0, $1 and $2 are operands of the opcode's types, $0w is one of twice the width, and $u32 is one of that type.
//   The first is the result;
// - #5 is a constant source;
// - `given` is a random predicate, `flag` is a second result, and t32, u32 and so on are for any use;
// - > marks the instruction under test, if it is not the first.
static void forms(Reference *reference, const char *pattern) {
  const char *open = strchr(pattern, '{');
  if (!open) {
    VEC_PUSH(&pending_arena, &pending, read_form(reference, pattern));
    return;
  }
  const char *close = strchr(open, '}');
  for (const char *choice = open + 1; choice <= close;) {
    char expanded[1024];
    int length = (int)strcspn(choice, ",}");
    snprintf(expanded, sizeof expanded, "%.*s%.*s%s", (int)(open - pattern), pattern, length, choice, close + 1);
    forms(reference, expanded);
    choice += length + 1;
  }
}

// Integers of one size are tried on the same values.
static bool share_inputs(const Form *a, const Form *b) {
  for (unsigned i = 0; i < SOURCES; i++) {
    const Type *x = column_type(a, i), *y = column_type(b, i);
    if (x != y && (!x || !y || x->kind == REAL || y->kind == REAL || x->bits != y->bits || x->elements != y->elements))
      return false;
  }
  return true;
}

// Runs the forms that have been added, in modules that start with `header`.
static void check_forms(const char *header) {
  suite.header = header;
  suite.complaints = suite.queued = 0;
  Form *all = pending.at;
  unsigned count = pending.count;
  suite.forms += count;
  memset(&pending, 0, sizeof pending);
  for (unsigned first = 0; first < count; first++) {
    if (!all[first].reference) continue;
    for (unsigned i = first; i < count && suite.queued < BATCH; i++) {
      if (!all[i].reference || !share_inputs(&all[first], &all[i])) continue;
      suite.queue[suite.queued++] = all[i];
      all[i].reference = NULL;
    }
    run_queue();
  }
  arena_release(&pending_arena);
  if (suite.complaints) complain("%u forms are wrong\n", suite.complaints);
}
