// What a cubin says that Heddle can use: its kernels' registers, and the PTX that it keeps for debuggers.
#include "ptx/containers/input.h"
#include "ptx/kept_text.h"

// A record of a cubin's .nv.info is a format, an attribute and two bytes: a value, or the size of what follows.
enum { INFO_SIZED = 4, INFO_REGISTERS = 0x2f };

enum { RELOCATION_OF_ADDRESS = 2 }; // A cubin's, of 64 bits.

static Span take_section(const ElfFile *cubin, uint32_t index) {
  Span bytes = elf_section(cubin, index);
  input_take(cubin->input, bytes.size);
  return bytes;
}

static void note_registers(const ElfFile *cubin, uint32_t index, Map *registers) {
  Input *input = cubin->input;
  Span records = take_section(cubin, index);
  uint32_t symbols = elf_section_header(cubin, index).sh_link;
  struct {
    uint8_t format, attribute;
    uint16_t size;
  } record;
  for (size_t offset = 0; offset < records.size; offset += record.format == INFO_SIZED ? record.size : 0) {
    INPUT_READ(input, records, offset, &record);
    offset += sizeof record;
    if (record.format != INFO_SIZED || record.attribute != INFO_REGISTERS) continue;
    struct {
      uint32_t symbol, registers;
    } value;
    Elf64_Sym symbol;
    INPUT_READ(input, records, offset, &value);
    INPUT_READ(input, elf_section(cubin, symbols), value.symbol * sizeof symbol, &symbol);
    const char *name = elf_string(cubin, elf_section_header(cubin, symbols).sh_link, symbol.st_name);
    input_take(input, strlen(name));
    *map_slot(&input->code->arena, registers, name, strlen(name)) = (void *)(uintptr_t)value.registers;
  }
}

// Machine code runs on the later devices of its own major version.
bool cubin_fits(unsigned architecture, unsigned capability) {
  return architecture / 10 == capability / 10 && architecture <= capability;
}

unsigned cubin_architecture(const ElfFile *cubin) {
  enum { ABI_WITH_SHIFTED_FLAGS = 8 };
  return cubin->header.e_flags >> (cubin->header.e_ident[EI_ABIVERSION] >= ABI_WITH_SHIFTED_FLAGS ? 8 : 0) & 0xff;
}

void cubin_note_registers(const ElfFile *cubin) {
  DeviceCode *code = cubin->input->code;
  bool would_run = code->reads_cubins && cubin_fits(cubin_architecture(cubin), code->capability);
  if (!would_run && !code->reads_any_cubin) return;
  for (uint32_t i = 0; i < cubin->header.e_shnum; i++) {
    if (strcmp(elf_section_name(cubin, i), ".nv.info") != 0) continue;
    note_registers(cubin, i, would_run ? &code->registers : &code->other_registers);
    code->has_cubin |= would_run;
  }
}

// Zero, the index of an empty section, if there is none.
static uint32_t section_called(const ElfFile *object, const char *name) {
  for (uint32_t i = 0; i < object->header.e_shnum; i++)
    if (strcmp(elf_section_name(object, i), name) == 0) return i;
  return 0;
}

// Each function's code is a section that starts at zero, so an address here has the section's index in its upper half.
static void relocate(const ElfFile *cubin, uint32_t index, DebugSection *table) {
  Elf64_Shdr header = elf_section_header(cubin, index);
  Span entries = take_section(cubin, index), bytes = {(const char *)table->bytes.at, table->bytes.count};
  size_t step = header.sh_type == SHT_RELA ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
  for (size_t offset = 0; offset < entries.size; offset += step) {
    Elf64_Rela entry = {0};
    Elf64_Sym symbol;
    uint64_t address;
    memcpy(&entry, input_part(cubin->input, entries, offset, step).at, step);
    INPUT_READ(cubin->input, elf_section(cubin, header.sh_link), ELF64_R_SYM(entry.r_info) * sizeof symbol, &symbol);
    if (ELF64_R_TYPE(entry.r_info) != RELOCATION_OF_ADDRESS) continue;
    INPUT_READ(cubin->input, bytes, entry.r_offset, &address);
    address = (header.sh_type == SHT_RELA ? (uint64_t)entry.r_addend : address) + symbol.st_value;
    address += (uint64_t)symbol.st_shndx << 32;
    memcpy(table->bytes.at + entry.r_offset, &address, sizeof address);
  }
}

static DebugSection line_table(const ElfFile *cubin, const char *name, Arena *arena) {
  uint32_t index = section_called(cubin, name);
  Span bytes = take_section(cubin, index);
  DebugSection table = {.bytes = {.at = arena_copy(arena, bytes.at, bytes.size), .count = (uint32_t)bytes.size}};
  for (uint32_t i = 0; index && i < cubin->header.e_shnum; i++) {
    Elf64_Shdr header = elf_section_header(cubin, i);
    if ((header.sh_type == SHT_REL || header.sh_type == SHT_RELA) && header.sh_info == index)
      relocate(cubin, i, &table);
  }
  return table;
}

typedef struct Restoring {
  const ElfFile *cubin;
  Arena scratch;
  KeptLines lines;
} Restoring;

static void read_lines(void *argument) {
  Restoring *restoring = argument;
  const ElfFile *cubin = restoring->cubin;
  DebugSection ptx = line_table(cubin, ".nv_debug_line_sass", &restoring->scratch);
  DebugSection source = line_table(cubin, ".debug_line", &restoring->scratch);
  Span strings = take_section(cubin, section_called(cubin, ".debug_str"));
  restoring->lines = kept_lines_read(&restoring->scratch, &ptx, &source, (Text){strings.at, strings.size});
}

// A kernel can run even if its line tables cannot be read.
static void restore_texts(void *argument) {
  Restoring *restoring = argument;
  const ElfFile *cubin = restoring->cubin;
  Error error;
  if (!attempt(&error, read_lines, restoring) && error.kind != ERROR_MALFORMED) fail(error.kind, "%s", error.message);
  for (uint32_t i = 0; i < cubin->header.e_shnum; i++) {
    const char *name = elf_section_name(cubin, i);
    if (strncmp(name, KEPT_TEXT_SECTION, strlen(KEPT_TEXT_SECTION)) != 0) continue;
    Span bytes = take_section(cubin, i);
    for (Text rest = {bytes.at, bytes.size}; rest.size;) {
      Text kept = kept_text_take(&rest);
      bool is_alone = kept.at == bytes.at && !rest.size;
      Text text = kept_text_restore(&restoring->scratch, is_alone ? &restoring->lines : &(KeptLines){0}, name, kept);
      input_add_text(cubin->input, input_copy(cubin->input, (Span){text.at, text.size}), cubin->input->origin);
    }
    cubin->input->code->has_kept_text = true;
  }
}

bool cubin_add_kept_text(const ElfFile *cubin) {
  Restoring restoring = {.cubin = cubin};
  Error error;
  uint32_t before = cubin->input->code->texts.count;
  bool done = attempt(&error, restore_texts, &restoring);
  arena_release(&restoring.scratch);
  if (!done) fail(error.kind, "%s", error.message);
  return cubin->input->code->texts.count > before;
}
