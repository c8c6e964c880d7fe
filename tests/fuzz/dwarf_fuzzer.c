// DWARF, as bytes, since libFuzzer changes those far better than their spelling in PTX. SEPARATOR parts the sections,
// and SYMBOL and one more byte stand for a name. The first five sections are written out after the code below, which
// is prepared for the tools. The last two are a cubin's line tables for that code.
// LINKS: heddle-ptx heddle-interp
// OPTIONS: -max_len=10000 -entropic_scale_per_exec_time=1
#include <string.h>

#include "base/bits.h"
#include "kernels.h"
#include "ptx/kept_text.h"

#define SEPARATOR "\xfeSEC"
#define SYMBOL "\xfeSYMBOL"
enum { PTX_LINES = DEBUG_SECTION_COUNT, SOURCE_LINES, PART_COUNT };

static const char *const symbols[] = {
    "$0",   "$1", "$2",  "$3", "$4", "$5",          "$6",        "$7", "__local_depot0",
    "tile", "g",  "out", "x",  "k",  "absent.name", ".debug_loc"};
static const char code[] = ".version 8.0 .target sm_80 .address_size 64 .file 1 \"a.cu\" .global .b32 g[4];\n"
                           ".func f(.param .b8 x[8]) { .reg .b32 %r<9>;\n\n"
                           "$0: .loc 1 2 0 ld.param.b32 %r1, [x];\n\n$1: $2: $3: $4: $5: $6: st.b32 [g], %r1; $7: }\n"
                           ".entry k(.param .u64 out) { .local .align 8 .b8 __local_depot0[96]; .shared .b32 tile[8];\n"
                           ".reg .b64 %SP, %SPL, %rd<9>; .reg .b32 %r<9>; .reg .f32 %f<4>; .reg .pred %p1;\n\n"
                           "$0: .loc 1 5 0 mov.u64 %SPL, __local_depot0; cvta.local.u64 %SP, %SPL;\n\n"
                           "$1: .loc 1 6 1 ld.param.u64 %rd1, [out]; add.u64 %rd2, %SP, 0; add.u64 %rd3, %SP, 64;\n\n"
                           "$2: ld.b32 %r1, [%SP+12]; $3: .loc 1 7 1 setp.eq.u32 %p1, %r1, 0; @%p1 bra $5;\n\n"
                           "$4: ld.shared.f32 %f1, [tile]; st.f32 [%rd3], %f1; bra $2;\n\n"
                           "$5: call f, (out); $6: st.u64 [%rd1], %rd2; $7: }\n";

static void split(const uint8_t *data, size_t size, Text parts[PART_COUNT]) {
  const char *at = (const char *)data, *end = at + size;
  for (int i = 0; i < PART_COUNT; i++) {
    const char *stop = at < end ? memmem(at, end - at, SEPARATOR, strlen(SEPARATOR)) : NULL;
    parts[i] = (Text){at, (stop ? stop : end) - at};
    at = stop ? stop + strlen(SEPARATOR) : end;
  }
}

static void write_section(FILE *out, const char *name, int name_size, Text bytes) {
  fprintf(out, ".section %.*s {", name_size, name);
  bool in_list = false;
  for (uint32_t i = 0; i < bytes.size; i++) {
    bool is_symbol = bytes.size - i >= sizeof SYMBOL && !memcmp(bytes.at + i, SYMBOL, strlen(SYMBOL));
    if (is_symbol) fprintf(out, " .b64 %s", symbols[(uint8_t)bytes.at[i += strlen(SYMBOL)] % COUNT_OF(symbols)]);
    else fprintf(out, in_list ? ",%u" : " .b8 %u", (uint8_t)bytes.at[i]);
    in_list = !is_symbol;
  }
  fputs(" }\n", out);
}

static void name_types(Arena *arena, const DebugScope *scope) {
  VEC_EACH (variable, &scope->variables) {
    debug_type_name(arena, debug_element_type(variable->type));
    const DebugType *plain = debug_plain_type(variable->type);
    for (uint32_t i = 0; plain && i < plain->members.count; i++) debug_type_name(arena, plain->members.at[i].type);
  }
  VEC_EACH (child, &scope->children) name_types(arena, child);
}

typedef struct Job {
  Arena arena;
  Text parts[PART_COUNT];
  const DebugInfo *info;
} Job;

static void name_all_types(void *argument) {
  Job *job = argument;
  VEC_EACH (unit, &job->info->units) name_types(&job->arena, unit);
}

static void read_entries(Job *job) {
  char *text;
  size_t size;
  FILE *out = open_memstream(&text, &size);
  FUZZ_REQUIRE(out);
  fputs(code, out);
  const char *name = DEBUG_SECTION_NAMES;
  for (int i = 0, length; i < DEBUG_SECTION_COUNT; i++, name += length + 1)
    write_section(out, name, length = (int)strcspn(name, " "), job->parts[i]);
  FUZZ_REQUIRE(fclose(out) == 0);
  Error error = {0};
  PtxModule *module = ptx_parse(text, size, "fuzz.ptx", &error);
  free(text);
  FUZZ_REQUIRE(module);
  job->info = ptx_debug_info(module->kernels.at->definition, &error);
  if (job->info && attempt(&error, name_all_types, job)) prepare_with_source(module, module->kernels.at);
  else fuzz_check_refusal(&error);
  ptx_destroy(module);
}

static DebugSection section_of(Arena *arena, Text bytes) {
  uint8_t *copy = NEW_ARRAY(arena, uint8_t, bytes.size);
  return (DebugSection){.bytes = {.at = memcpy(copy, bytes.at, bytes.size), .count = bytes.size}};
}

// Whatever the tables say, the text that gets their lines must still parse.
static void read_lines(void *argument) {
  Job *job = argument;
  DebugSection ptx = section_of(&job->arena, job->parts[PTX_LINES]);
  DebugSection source = section_of(&job->arena, job->parts[SOURCE_LINES]);
  KeptLines lines = kept_lines_read(&job->arena, &ptx, &source, job->parts[DEBUG_STRINGS]);
  if (!lines.places.count) return;
  char *kept = arena_copy(&job->arena, code, sizeof code);
  for (size_t i = 0; i < sizeof code; i++) kept[i] = (char)(code[i] == '\n' ? '\0' : code[i]);
  Text text = kept_text_restore(&job->arena, &lines, KEPT_TEXT_SECTION, (Text){kept, sizeof code});
  Error error = {0};
  PtxModule *module = ptx_parse(text.at, text.size, "fuzz.cubin", &error);
  if (!module) fuzz_check_refusal(&error);
  FUZZ_REQUIRE(module && prepare(module, module->kernels.at, ptx_lower, (IrOptions){0}));
  ptx_destroy(module);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Job job = {0};
  Error error = {0};
  split(data, size, job.parts);
  if (job.parts[DEBUG_INFO].size) read_entries(&job);
  if (!attempt(&error, read_lines, &job)) fuzz_check_refusal(&error);
  arena_release(&job.arena);
  return 0;
}
