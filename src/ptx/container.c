#include "ptx/container.h"

#include <ar.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bits.h"
#include "ptx/fatbin.h"
#include "ptx/kept_text.h"

enum { WRAPPER_MAGIC = 0x466243b1, WRAPPER_OF_LINKED_CODE = 2 };

// Our own, from heddle/cc/prelude.h. Its two pointers are the ends of a section of fatbins.
enum { WRAPPER_OF_SECTION = 0x4844 };

// A record of a cubin's .nv.info is a format, an attribute and two bytes: a value, or the size of what follows.
enum { INFO_SIZED = 4, INFO_REGISTERS = 0x2f };

enum { RELOCATION_OF_ADDRESS = 2 }; // A cubin's, of 64 bits.

typedef struct Wrapper {
  int magic, version;
  const void *fatbin;
  const void *const *inputs; // For linked code, which has no PTX, the fatbins that went in. NULL ends the list.
} Wrapper;

typedef struct Span {
  const char *at;
  size_t size;
} Span;

typedef struct Input {
  DeviceCode *code;
  Span bytes;
  const char *origin;
} Input;

// libelf needs a file's size, which the driver API does not give, so cubins and objects are read here.
typedef struct Object {
  const Input *input;
  Span bytes;
  Elf64_Ehdr header;
} Object;

static bool starts_with(Span bytes, const void *magic, size_t size) {
  return bytes.size >= size && strncmp(bytes.at, magic, size) == 0;
}

static Span part_of(const Input *input, Span bytes, uint64_t offset, uint64_t size) {
  if (offset > bytes.size || size > bytes.size - offset)
    fail(ERROR_MALFORMED, "%s is damaged or cut short. Build it again", input->origin);
  return (Span){bytes.at + offset, size};
}

#define READ(input, bytes, offset, to) memcpy(to, part_of(input, bytes, offset, sizeof *(to)).at, sizeof *(to))

static char *add_text(const Input *input, Span text, const char *origin) {
  Arena *arena = &input->code->arena;
  char *copy = arena_copy(arena, text.at, text.size);
  VEC_PUSH(arena, &input->code->texts, (PtxText){copy, text.size, arena_copy(arena, origin, strlen(origin))});
  return copy;
}

static Object open_object(const Input *input, Span bytes) {
  Object object = {.input = input, .bytes = bytes};
  READ(input, bytes, 0, &object.header);
  if (object.header.e_ident[EI_CLASS] != ELFCLASS64)
    fail(ERROR_MALFORMED, "%s is not a 64-bit ELF file. Build it again", input->origin);
  return object;
}

static Elf64_Shdr section_header(const Object *object, uint32_t index) {
  Elf64_Shdr header;
  READ(object->input, object->bytes, object->header.e_shoff + index * sizeof header, &header);
  return header;
}

static Span section(const Object *object, uint32_t index) {
  Elf64_Shdr header = section_header(object, index);
  return part_of(object->input, object->bytes, header.sh_offset, header.sh_type == SHT_NOBITS ? 0 : header.sh_size);
}

static const char *string_at(const Object *object, uint32_t table, uint32_t offset) {
  Span strings = section(object, table);
  return offset < strings.size && memchr(strings.at + offset, '\0', strings.size - offset) ? strings.at + offset : "";
}

static const char *section_name(const Object *object, uint32_t index) {
  return string_at(object, object->header.e_shstrndx, section_header(object, index).sh_name);
}

static void note_registers(const Object *cubin, uint32_t index, Map *registers) {
  const Input *input = cubin->input;
  Span records = section(cubin, index);
  uint32_t symbols = section_header(cubin, index).sh_link;
  struct {
    uint8_t format, attribute;
    uint16_t size;
  } record;
  for (size_t offset = 0; offset < records.size; offset += record.format == INFO_SIZED ? record.size : 0) {
    READ(input, records, offset, &record);
    offset += sizeof record;
    if (record.format != INFO_SIZED || record.attribute != INFO_REGISTERS) continue;
    struct {
      uint32_t symbol, registers;
    } value;
    Elf64_Sym symbol;
    READ(input, records, offset, &value);
    READ(input, section(cubin, symbols), value.symbol * sizeof symbol, &symbol);
    const char *name = string_at(cubin, section_header(cubin, symbols).sh_link, symbol.st_name);
    *map_slot(&input->code->arena, registers, name, strlen(name)) = (void *)(uintptr_t)value.registers;
  }
}

// Machine code runs on the later devices of its own major version.
static bool fits(unsigned architecture, unsigned capability) {
  return architecture / 10 == capability / 10 && architecture <= capability;
}

static unsigned architecture_of(const Object *cubin) {
  enum { ABI_WITH_SHIFTED_FLAGS = 8 };
  return cubin->header.e_flags >> (cubin->header.e_ident[EI_ABIVERSION] >= ABI_WITH_SHIFTED_FLAGS ? 8 : 0) & 0xff;
}

static void note_machine_code(const Object *cubin) {
  DeviceCode *code = cubin->input->code;
  bool would_run = code->reads_cubins && fits(architecture_of(cubin), code->capability);
  if (!would_run && !code->reads_any_cubin) return;
  for (uint32_t i = 0; i < cubin->header.e_shnum; i++) {
    if (strcmp(section_name(cubin, i), ".nv.info") != 0) continue;
    note_registers(cubin, i, would_run ? &code->registers : &code->other_registers);
    code->has_cubin |= would_run;
  }
}

// Zero, the index of an empty section, if there is none.
static uint32_t section_called(const Object *object, const char *name) {
  for (uint32_t i = 0; i < object->header.e_shnum; i++)
    if (strcmp(section_name(object, i), name) == 0) return i;
  return 0;
}

// Each function's code is a section that starts at zero, so an address here has the section's index in its upper half.
static void relocate(const Object *cubin, uint32_t index, DebugSection *table) {
  Elf64_Shdr header = section_header(cubin, index);
  Span entries = section(cubin, index), bytes = {(const char *)table->bytes.at, table->bytes.count};
  size_t step = header.sh_type == SHT_RELA ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
  for (size_t offset = 0; offset < entries.size; offset += step) {
    Elf64_Rela entry = {0};
    Elf64_Sym symbol;
    uint64_t address;
    memcpy(&entry, part_of(cubin->input, entries, offset, step).at, step);
    READ(cubin->input, section(cubin, header.sh_link), ELF64_R_SYM(entry.r_info) * sizeof symbol, &symbol);
    if (ELF64_R_TYPE(entry.r_info) != RELOCATION_OF_ADDRESS) continue;
    READ(cubin->input, bytes, entry.r_offset, &address);
    address = (header.sh_type == SHT_RELA ? (uint64_t)entry.r_addend : address) + symbol.st_value;
    address += (uint64_t)symbol.st_shndx << 32;
    memcpy(table->bytes.at + entry.r_offset, &address, sizeof address);
  }
}

static DebugSection line_table(const Object *cubin, const char *name, Arena *arena) {
  uint32_t index = section_called(cubin, name);
  Span bytes = section(cubin, index);
  DebugSection table = {.bytes = {.at = arena_copy(arena, bytes.at, bytes.size), .count = (uint32_t)bytes.size}};
  for (uint32_t i = 0; index && i < cubin->header.e_shnum; i++) {
    Elf64_Shdr header = section_header(cubin, i);
    if ((header.sh_type == SHT_REL || header.sh_type == SHT_RELA) && header.sh_info == index)
      relocate(cubin, i, &table);
  }
  return table;
}

typedef struct Restoring {
  const Object *cubin;
  Arena scratch;
  KeptLines lines;
} Restoring;

static void read_lines(void *argument) {
  Restoring *restoring = argument;
  const Object *cubin = restoring->cubin;
  DebugSection ptx = line_table(cubin, ".nv_debug_line_sass", &restoring->scratch);
  DebugSection source = line_table(cubin, ".debug_line", &restoring->scratch);
  Span strings = section(cubin, section_called(cubin, ".debug_str"));
  restoring->lines = kept_lines_read(&restoring->scratch, &ptx, &source, (Text){strings.at, strings.size});
}

// A kernel can run even if its line tables cannot be read.
static void restore_texts(void *argument) {
  Restoring *restoring = argument;
  const Object *cubin = restoring->cubin;
  Error error;
  if (!attempt(&error, read_lines, restoring) && error.kind != ERROR_MALFORMED) fail(error.kind, "%s", error.message);
  for (uint32_t i = 0; i < cubin->header.e_shnum; i++) {
    const char *name = section_name(cubin, i);
    if (strncmp(name, KEPT_TEXT_SECTION, strlen(KEPT_TEXT_SECTION)) != 0) continue;
    Span bytes = section(cubin, i);
    for (Text rest = {bytes.at, bytes.size}; rest.size;) {
      Text kept = kept_text_take(&rest);
      bool is_alone = kept.at == bytes.at && !rest.size;
      Text text = kept_text_restore(&restoring->scratch, is_alone ? &restoring->lines : &(KeptLines){0}, name, kept);
      add_text(cubin->input, (Span){text.at, text.size}, cubin->input->origin);
    }
    cubin->input->code->has_kept_text = true;
  }
}

static bool add_kept_text(const Object *cubin) {
  Restoring restoring = {.cubin = cubin};
  Error error;
  uint32_t before = cubin->input->code->texts.count;
  bool done = attempt(&error, restore_texts, &restoring);
  arena_release(&restoring.scratch);
  if (!done) fail(error.kind, "%s", error.message);
  return cubin->input->code->texts.count > before;
}

// Fails unless the error only says that there is nothing more, or no PTX.
static void check(const Error *error) {
  if (error->kind && error->kind != ERROR_NOT_FOUND) fail(error->kind, "%s", error->message);
}

typedef struct Copy {
  Arena *arena;
  Span bytes;
} Copy;

static void copy_to_arena(void *argument) {
  Copy *copy = argument;
  copy->bytes.at = arena_copy(copy->arena, copy->bytes.at, copy->bytes.size);
}

// Moves what a fatbin's reader returned into the arena.
static Span adopt(const Input *input, char *bytes, size_t size, Error *error) {
  Copy copy = {&input->code->arena, {bytes, size}};
  bool copied = bytes && attempt(error, copy_to_arena, &copy);
  free(bytes);
  if (!copied) fail(error->kind, "%s", error->message);
  return copy.bytes;
}

static Span unpack(const Input *input, const FatbinEntry *entry) {
  Error error;
  if (!entry->compression) return (Span){entry->payload, entry->size};
  return adopt(input, fatbin_unpack(entry, &error), entry->size, &error);
}

static bool add_best_ptx(const Input *input, Span fatbin) {
  Error error;
  size_t size = 0;
  DeviceCode *code = input->code;
  char *text = fatbin_extract_ptx(fatbin.at, fatbin.size, code->capability, &size, &error);
  if (!text && error.kind == ERROR_NOT_FOUND) return false;
  Span kept = adopt(input, text, size, &error);
  const char *origin = arena_copy(&code->arena, input->origin, strlen(input->origin));
  VEC_PUSH(&code->arena, &code->texts, (PtxText){kept.at, kept.size, origin});
  return true;
}

static int distance(const FatbinEntry *entry, const DeviceCode *code) {
  return abs((int)entry->architecture - (int)code->capability);
}

static size_t add_fatbin(const Input *input, Span bytes, bool wants_text) {
  DeviceCode *code = input->code;
  size_t size = fatbin_size(bytes.at, bytes.size);
  if (!size) fail(ERROR_MALFORMED, "the device code in %s is not a whole fat binary. Build it again", input->origin);
  bool has_text = !wants_text || add_best_ptx(input, bytes);
  FatbinEntry entry = {0}, fitting = {0}, other = {0};
  Error error;
  while (fatbin_next(bytes.at, &entry, &error)) {
    code->lto_entries += entry.kind == FATBIN_LTO;
    if (entry.kind == FATBIN_LINKED_PTX) {
      Span text = unpack(input, &entry);
      add_text(input, (Span){text.at, strnlen(text.at, text.size)}, entry.name);
      has_text = true;
    } else if (entry.kind == FATBIN_CUBIN && fits(entry.architecture, code->capability)) {
      if (entry.architecture > fitting.architecture) fitting = entry;
    } else if (entry.kind == FATBIN_CUBIN) {
      if (!other.payload || distance(&entry, code) <= distance(&other, code)) other = entry;
    }
  }
  check(&error);
  const FatbinEntry *chosen = fitting.payload ? &fitting : &other;
  if (chosen->payload && (!has_text || code->reads_any_cubin || (fitting.payload && code->reads_cubins))) {
    Span machine_code = unpack(input, chosen);
    if (starts_with(machine_code, ELFMAG, SELFMAG)) {
      Object cubin = open_object(input, machine_code);
      note_machine_code(&cubin);
      has_text = has_text || add_kept_text(&cubin);
    }
  }
  if (!has_text) code->lacking = entry.architecture ? entry.architecture : code->capability;
  return size;
}

// The linker lays fatbins end to end, with zeros between them for alignment.
static void add_fatbins(const Input *input, Span bytes) {
  for (size_t offset = 0; offset < bytes.size;)
    offset += bytes.at[offset] ? add_fatbin(input, (Span){bytes.at + offset, bytes.size - offset}, true) : 1;
}

static void add_object(const Input *input, Span bytes) {
  Object object = open_object(input, bytes);
  if (object.header.e_machine == EM_CUDA) {
    note_machine_code(&object);
    if (!add_kept_text(&object)) input->code->lacking = max_u64(architecture_of(&object), 1);
    return;
  }
  for (uint32_t i = 0; i < object.header.e_shnum; i++) {
    const char *name = section_name(&object, i);
    if (strcmp(name, "__nv_relfatbin") == 0 || strcmp(name, ".nv_fatbin") == 0) add_fatbins(input, section(&object, i));
  }
}

// The device-side runtime is built in, so libcudadevrt.a adds nothing.
static void add_archive(const Input *input) {
  static const char device_runtime[] = "cuda_device_runtime.o/";
  if (input->bytes.size == UNKNOWN_SIZE) fail(ERROR_MALFORMED, "%s is an archive, which must be linked", input->origin);
  struct ar_hdr header;
  for (size_t offset = SARMAG, size; offset < input->bytes.size; offset += sizeof header + align_up(size, 2)) {
    READ(input, input->bytes, offset, &header);
    header.ar_fmag[0] = '\0';
    size = strtoull(header.ar_size, NULL, 10);
    Span member = part_of(input, input->bytes, offset + sizeof header, size);
    if (strncmp(header.ar_name, "// ", 3) == 0 && starts_with(member, device_runtime, strlen(device_runtime))) return;
    if (starts_with(member, ELFMAG, SELFMAG)) add_object(input, member);
  }
}

// What was linked comes last, because only there does a kernel's count of registers include its callees'.
static void add_wrapped(const Input *input) {
  const Wrapper *wrapper = (const Wrapper *)input->bytes.at;
  if (wrapper->version == WRAPPER_OF_SECTION) {
    add_fatbins(input, (Span){wrapper->fatbin, (uintptr_t)wrapper->inputs - (uintptr_t)wrapper->fatbin});
    return;
  }
  uint32_t before = input->code->texts.count;
  if (wrapper->version == WRAPPER_OF_LINKED_CODE)
    for (const void *const *part = wrapper->inputs; part && *part; part++)
      add_fatbin(input, (Span){*part, UNKNOWN_SIZE}, true);
  if (!wrapper->fatbin) fail(ERROR_MALFORMED, "%s holds no device code", input->origin);
  add_fatbin(input, (Span){wrapper->fatbin, UNKNOWN_SIZE}, input->code->texts.count == before);
}

static void add_input(void *argument) {
  static const char fatbin_magic[] = "\x50\xed\x55\xba", directive[] = ".version";
  const Input *input = argument;
  Span bytes = input->bytes;
  if (bytes.size == UNKNOWN_SIZE && starts_with(bytes, &(uint32_t){WRAPPER_MAGIC}, sizeof(uint32_t))) {
    add_wrapped(input);
  } else if (starts_with(bytes, fatbin_magic, strlen(fatbin_magic))) {
    add_fatbin(input, bytes, true);
  } else if (starts_with(bytes, ELFMAG, SELFMAG)) {
    add_object(input, bytes);
  } else if (starts_with(bytes, ARMAG, SARMAG)) {
    add_archive(input);
  } else {
    bytes.size = bytes.size == UNKNOWN_SIZE ? strlen(bytes.at) : strnlen(bytes.at, bytes.size);
    if (!memmem(bytes.at, bytes.size, directive, strlen(directive)))
      fail(ERROR_MALFORMED, "%s is not PTX, a fat binary, a cubin, an object or an archive", input->origin);
    add_text(input, bytes, input->origin);
    input->code->has_bare_text = true;
  }
}

bool container_add(DeviceCode *code, const void *bytes, size_t size, const char *origin, Error *error) {
  uint32_t before = code->texts.count;
  if (attempt(error, add_input, &(Input){code, {bytes, size}, origin})) return true;
  code->texts.count = before;
  return false;
}

bool container_add_file(DeviceCode *code, const char *path, Error *error) {
  struct stat status;
  int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return error_set(error, ERROR_SYSTEM, "cannot read %s: %s", path, strerror(errno));
  bool plain = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
  void *bytes = plain ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0) : MAP_FAILED;
  close(descriptor);
  if (bytes == MAP_FAILED) return error_set(error, ERROR_MALFORMED, "%s is empty, or not a regular file", path);
  bool added = container_add(code, bytes, status.st_size, path, error);
  munmap(bytes, status.st_size);
  return added;
}

unsigned container_registers(const DeviceCode *code, const char *kernel) {
  return (uintptr_t)map_get(&code->registers, kernel, strlen(kernel));
}

unsigned container_nearest_registers(const DeviceCode *code, const char *kernel) {
  unsigned registers = container_registers(code, kernel);
  return registers ? registers : (uintptr_t)map_get(&code->other_registers, kernel, strlen(kernel));
}

// A single text stays as it is, which a GPU's driver loads too, should the program keep it in a cache.
size_t container_pack(const DeviceCode *code, char *image) {
  if (code->texts.count == 1) {
    PtxText text = code->texts.at[0];
    if (image) memcpy(image, text.at, text.size + 1);
    return text.size + 1;
  }
  size_t header_bytes = fatbin_write_header(NULL, 0), size = header_bytes;
  VEC_EACH (text, &code->texts)
    size += fatbin_write_linked(image ? image + size : NULL, text.origin, text.at, text.size);
  fatbin_write_header(image, size - header_bytes);
  return size;
}

void container_destroy(DeviceCode *code) {
  arena_release(&code->arena);
  *code = (DeviceCode){0};
}
