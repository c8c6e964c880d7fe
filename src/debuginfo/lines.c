#include "debuginfo/lines.h"

#include <limits.h>
#include <string.h>

#include "debuginfo/reader.h"

// A table's header, and the machine that runs its program.
typedef struct Table {
  Arena *arena;
  LineRows *rows;
  uint64_t *allowance;
  unsigned address_step, line_range, first_special;
  int line_base;
  Cursor operand_counts;
  VEC(const char *) files;
  uint64_t strings;  // Where the table's part of .debug_str starts.
  uint32_t sequence; // How many rows came before this sequence.
  LineRow row;
} Table;

static void read_files(Table *table, Cursor *header) {
  VEC(const char *) folders = {0};
  for (const char *folder; *(folder = cursor_string(header));) VEC_PUSH(table->arena, &folders, folder);
  for (const char *name; *(name = cursor_string(header));) {
    uint64_t folder = cursor_unsigned(header);
    if (folder > folders.count) debug_malformed("a file is in a folder that is not listed");
    cursor_unsigned(header); // Its time.
    cursor_unsigned(header); // Its size.
    if (folder && *name != '/') name = arena_format(table->arena, "%s/%s", folders.at[folder - 1], name);
    if (strlen(name) > PATH_MAX) debug_malformed("a file's name is too long");
    debug_spend(table->allowance, strlen(name));
    VEC_PUSH(table->arena, &table->files, name);
  }
}

static void read_header(Table *table, Cursor *unit) {
  uint64_t version = cursor_fixed(unit, 2);
  if (version < 2 || version > 4) debug_malformed("a line table is of an unknown version");
  Cursor header = cursor_take(unit, cursor_fixed(unit, 4));
  table->address_step = cursor_fixed(&header, 1);
  cursor_take(&header, version == 4 ? 2 : 1); // Operations in an instruction, and whether rows are statements.
  table->line_base = (int)(cursor_fixed(&header, 1) ^ 0x80) - 0x80;
  table->line_range = cursor_fixed(&header, 1);
  table->first_special = cursor_fixed(&header, 1);
  if (!table->line_range || !table->first_special) debug_malformed("a line table has no opcodes");
  table->operand_counts = cursor_take(&header, table->first_special - 1);
  read_files(table, &header);
  if (header.at < header.end) table->strings = cursor_fixed(&header, 4);
}

static const char *file_numbered(const Table *table, uint64_t number) {
  return number - 1 < table->files.count ? table->files.at[number - 1] : "";
}

static void start_sequence(Table *table) {
  table->sequence = table->rows->count;
  table->row = (LineRow){.file = file_numbered(table, 1), .line = 1};
}

static void add_row(Table *table) { VEC_PUSH(table->arena, table->rows, table->row); }

static void run_extended(Table *table, Cursor operation) {
  switch (cursor_fixed(&operation, 1)) {
  case DW_LNE_end_sequence:
    table->row.file = NULL;
    add_row(table);
    start_sequence(table);
    break;
  case DW_LNE_set_address: table->row.address = cursor_fixed(&operation, sizeof(uint64_t)); break;
  case DW_LNE_NVIDIA_inlined_call: {
    uint64_t call = cursor_unsigned(&operation);
    if (call > table->rows->count - table->sequence) debug_malformed("code is inlined at a row that comes later");
    table->row.call = call ? table->sequence + (uint32_t)call : 0;
  }
    __attribute__((fallthrough));
  case DW_LNE_NVIDIA_set_function_name: table->row.function = table->strings + cursor_unsigned(&operation); break;
  default: break;
  }
}

static void advance(Table *table, uint64_t steps) { table->row.address += steps * table->address_step; }

static void run_opcode(Table *table, Cursor *program) {
  unsigned opcode = cursor_fixed(program, 1);
  if (opcode >= table->first_special) {
    advance(table, (opcode - table->first_special) / table->line_range);
    table->row.line += table->line_base + (opcode - table->first_special) % table->line_range;
    add_row(table);
    return;
  }
  switch (opcode) {
  case 0: run_extended(table, cursor_take(program, cursor_unsigned(program))); break;
  case DW_LNS_copy: add_row(table); break;
  case DW_LNS_advance_pc: advance(table, cursor_unsigned(program)); break;
  case DW_LNS_advance_line: table->row.line += (uint32_t)cursor_signed(program); break;
  case DW_LNS_set_file: table->row.file = file_numbered(table, cursor_unsigned(program)); break;
  case DW_LNS_const_add_pc: advance(table, (UINT8_MAX - table->first_special) / table->line_range); break;
  case DW_LNS_fixed_advance_pc: table->row.address += cursor_fixed(program, 2); break;
  default: {
    Cursor counts = table->operand_counts;
    cursor_take(&counts, opcode - 1);
    for (uint64_t left = cursor_fixed(&counts, 1); left; left--) cursor_unsigned(program);
  }
  }
}

LineRows lines_read(Arena *arena, const DebugSection *section) {
  LineRows rows = {0};
  uint64_t allowance = debug_allowance(section, 1);
  for (Cursor rest = {section, 0, section->bytes.count}; rest.at < rest.end;) {
    Table table = {.arena = arena, .rows = &rows, .allowance = &allowance};
    Cursor unit = cursor_take(&rest, cursor_fixed(&rest, 4));
    read_header(&table, &unit);
    start_sequence(&table);
    while (unit.at < unit.end) run_opcode(&table, &unit);
  }
  return rows;
}
