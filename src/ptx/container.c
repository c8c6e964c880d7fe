#include "ptx/container.h"

#include <ar.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bits.h"
#include "ptx/containers/input.h"
#include "ptx/fatbin.h"

enum { WRAPPER_MAGIC = 0x466243b1, WRAPPER_OF_LINKED_CODE = 2 };

// Our own, from heddle/cc/prelude.h. Its two pointers are the ends of a section of fatbins.
enum { WRAPPER_OF_SECTION = 0x4844 };

typedef struct Wrapper {
  int magic, version;
  const void *fatbin;
  const void *const *inputs; // For linked code, which has no PTX, the fatbins that went in. NULL ends the list.
} Wrapper;

static bool starts_with(Span bytes, const void *magic, size_t size) {
  return bytes.size >= size && strncmp(bytes.at, magic, size) == 0;
}

// Fails unless the error only says that there is nothing more, or no PTX.
static void check(const Error *error) {
  if (error->kind && error->kind != ERROR_NOT_FOUND) fail(error->kind, "%s", error->message);
}

static Span unpack(Input *input, const FatbinEntry *entry) {
  input_take(input, entry->size);
  return (Span){fatbin_unpack(&input->code->arena, entry), entry->size};
}

static void add_entry_text(Input *input, const FatbinEntry *entry, const char *origin) {
  const char *text = unpack(input, entry).at;
  input_add_text(input, (Span){text, strlen(text)}, origin);
}

static bool add_best_ptx(Input *input, Span fatbin) {
  Error error;
  FatbinEntry best;
  bool found = fatbin_choose_ptx(fatbin.at, input->code->capability, &best, &error);
  check(&error);
  if (found) add_entry_text(input, &best, input->origin);
  return found;
}

static int64_t distance(const FatbinEntry *entry, const DeviceCode *code) {
  return llabs((int64_t)entry->architecture - code->capability);
}

static size_t add_fatbin(Input *input, Span bytes, bool wants_text) {
  DeviceCode *code = input->code;
  size_t size = fatbin_size(bytes.at, bytes.size);
  if (!size) fail(ERROR_MALFORMED, "the device code in %s is not a whole fat binary. Build it again", input->origin);
  bool has_text = !wants_text || add_best_ptx(input, bytes);
  FatbinEntry entry = {0}, fitting = {0}, other = {0};
  Error error;
  while (fatbin_next(bytes.at, &entry, &error)) {
    input_take(input, entry.payload - entry.header);
    code->lto_entries += entry.kind == FATBIN_LTO;
    if (entry.kind == FATBIN_LINKED_PTX) {
      add_entry_text(input, &entry, entry.name);
      has_text = true;
    } else if (entry.kind == FATBIN_CUBIN && cubin_fits(entry.architecture, code->capability)) {
      if (entry.architecture > fitting.architecture) fitting = entry;
    } else if (entry.kind == FATBIN_CUBIN) {
      if (!other.payload || distance(&entry, code) <= distance(&other, code)) other = entry;
    }
  }
  check(&error);
  const FatbinEntry *chosen = fitting.payload ? &fitting : &other;
  if (chosen->payload && (!has_text || code->reads_any_cubin || (fitting.payload && code->reads_cubins))) {
    Span machine_code = chosen->compression ? unpack(input, chosen) : (Span){chosen->payload, chosen->size};
    if (starts_with(machine_code, ELFMAG, SELFMAG)) {
      ElfFile cubin = elf_open(input, machine_code);
      cubin_note_registers(&cubin);
      has_text = has_text || cubin_add_kept_text(&cubin);
    }
  }
  if (!has_text) code->lacking = entry.architecture ? entry.architecture : code->capability;
  return size;
}

// The linker lays fatbins end to end, with zeros between them for alignment.
static void add_fatbins(Input *input, Span bytes) {
  for (size_t offset = 0; offset < bytes.size; input_take(input, 1))
    offset += bytes.at[offset] ? add_fatbin(input, (Span){bytes.at + offset, bytes.size - offset}, true) : 1;
}

static void add_object(Input *input, Span bytes) {
  ElfFile object = elf_open(input, bytes);
  if (object.header.e_machine == EM_CUDA) {
    cubin_note_registers(&object);
    if (!cubin_add_kept_text(&object)) input->code->lacking = max_u64(cubin_architecture(&object), 1);
    return;
  }
  for (uint32_t i = 0; i < object.header.e_shnum; i++) {
    const char *name = elf_section_name(&object, i);
    if (strcmp(name, "__nv_relfatbin") == 0 || strcmp(name, ".nv_fatbin") == 0)
      add_fatbins(input, elf_section(&object, i));
  }
}

// The device-side runtime is built in, so libcudadevrt.a adds nothing.
static void add_archive(Input *input) {
  static const char device_runtime[] = "cuda_device_runtime.o/";
  if (input->bytes.size == UNKNOWN_SIZE) fail(ERROR_MALFORMED, "%s is an archive, which must be linked", input->origin);
  struct ar_hdr header;
  for (size_t offset = SARMAG, size; offset < input->bytes.size; offset += sizeof header + align_up(size, 2)) {
    INPUT_READ(input, input->bytes, offset, &header);
    header.ar_fmag[0] = '\0';
    size = strtoull(header.ar_size, NULL, 10);
    Span member = input_part(input, input->bytes, offset + sizeof header, size);
    if (strncmp(header.ar_name, "// ", 3) == 0 && starts_with(member, device_runtime, strlen(device_runtime))) return;
    if (starts_with(member, ELFMAG, SELFMAG)) add_object(input, member);
  }
}

// What was linked comes last, because only there does a kernel's count of registers include its callees'.
static void add_wrapped(Input *input) {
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

// A damaged header must not lead past the memory that the program has.
static Span bounded(Span bytes) {
  return bytes.size == UNKNOWN_SIZE ? (Span){bytes.at, readable_bytes(bytes.at)} : bytes;
}

static void add_input(void *argument) {
  static const char fatbin_magic[] = "\x50\xed\x55\xba", directive[] = ".version";
  Input *input = argument;
  Span bytes = input->bytes;
  if (bytes.size == UNKNOWN_SIZE && starts_with(bytes, &(uint32_t){WRAPPER_MAGIC}, sizeof(uint32_t))) {
    add_wrapped(input);
  } else if (starts_with(bytes, fatbin_magic, strlen(fatbin_magic))) {
    add_fatbin(input, bounded(bytes), true);
  } else if (starts_with(bytes, ELFMAG, SELFMAG)) {
    add_object(input, bounded(bytes));
  } else if (starts_with(bytes, ARMAG, SARMAG)) {
    add_archive(input);
  } else {
    bytes.size = bytes.size == UNKNOWN_SIZE ? strlen(bytes.at) : strnlen(bytes.at, bytes.size);
    if (!memmem(bytes.at, bytes.size, directive, strlen(directive)))
      fail(ERROR_MALFORMED, "%s is not PTX, a fat binary, a cubin, an object or an archive", input->origin);
    input_add_text(input, input_copy(input, bytes), input->origin);
    input->code->has_bare_text = true;
  }
}

bool container_add(DeviceCode *code, const void *bytes, size_t size, const char *origin, Error *error) {
  uint32_t before = code->texts.count;
  if (attempt(error, add_input, &(Input){code, origin, .bytes = {bytes, size}})) return true;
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
