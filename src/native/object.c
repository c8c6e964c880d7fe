#include "native/object.h"

#include <elf.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "base/arena.h"
#include "base/bits.h"
#include "native/compiled.h"

// Each symbol gets one of these, so that 32-bit references reach it wherever it lies.
typedef struct Stub {
  uint8_t jump[8];
  uint64_t target;
} Stub;

typedef struct Loader {
  Arena arena;
  const uint8_t *bytes;
  size_t size;
  const char *entry;
  MappedObject *mapped;
  const Elf64_Shdr *sections;
  uint32_t section_count;
  size_t *offsets; // Of each section in the mapping.
  Stub *stubs;
  size_t symbol_count;
} Loader;

static void require(bool holds) {
  if (!holds) fail(ERROR_MALFORMED, "compiled code is damaged");
}

static const void *bytes_at(const Loader *loader, uint64_t offset, uint64_t size) {
  require(offset <= loader->size && size <= loader->size - offset);
  return loader->bytes + offset;
}

static const Elf64_Shdr *section_at(const Loader *loader, uint32_t index) {
  require(index < loader->section_count);
  return &loader->sections[index];
}

static bool is_mapped(const Elf64_Shdr *section) {
  return section->sh_flags & SHF_ALLOC && section->sh_type == SHT_PROGBITS;
}

static uint8_t *section_start(const Loader *loader, uint32_t index) {
  require(is_mapped(section_at(loader, index)));
  return (uint8_t *)loader->mapped->start + loader->offsets[index];
}

static void map_sections(Loader *loader, const Elf64_Shdr *symbols) {
  loader->symbol_count = symbols->sh_size / sizeof(Elf64_Sym);
  loader->offsets = NEW_ARRAY(&loader->arena, size_t, loader->section_count);
  size_t end = loader->symbol_count * sizeof(Stub);
  for (uint32_t i = 0; i < loader->section_count; i++) {
    const Elf64_Shdr *section = &loader->sections[i];
    if (!is_mapped(section)) continue;
    bytes_at(loader, section->sh_offset, section->sh_size);
    require(section->sh_addralign <= 4096);
    loader->offsets[i] = align_up(end, max_u64(section->sh_addralign, 1));
    end = loader->offsets[i] + section->sh_size;
  }
  void *start = mmap(NULL, end, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) fail(ERROR_NO_MEMORY, "out of memory");
  *loader->mapped = (MappedObject){start, end, NULL};
  loader->stubs = start;
  for (uint32_t i = 0; i < loader->section_count; i++)
    if (is_mapped(&loader->sections[i]))
      memcpy(section_start(loader, i), loader->bytes + loader->sections[i].sh_offset, loader->sections[i].sh_size);
}

static void resolve_symbols(Loader *loader, const Elf64_Shdr *table) {
  const Elf64_Sym *symbols = bytes_at(loader, table->sh_offset, table->sh_size);
  const Elf64_Shdr *strings = section_at(loader, table->sh_link);
  const char *names = bytes_at(loader, strings->sh_offset, strings->sh_size);
  require(strings->sh_size && !names[strings->sh_size - 1]);
  for (size_t i = 1; i < loader->symbol_count; i++) {
    const Elf64_Sym *symbol = &symbols[i];
    require(symbol->st_name < strings->sh_size);
    const char *name = names + symbol->st_name;
    Stub *stub = &loader->stubs[i];
    *stub = (Stub){{0xff, 0x25, 2, 0, 0, 0}, 0}; // jmp *target(%rip)
    if (symbol->st_shndx == SHN_UNDEF) {
      stub->target = native_symbol(name);
      if (!stub->target)
        fail(ERROR_INTERNAL, "compiled code needs the unknown function %s. This is a bug in Heddle", name);
    } else if (symbol->st_shndx < SHN_LORESERVE && is_mapped(section_at(loader, symbol->st_shndx))) {
      const uint8_t *address = section_start(loader, symbol->st_shndx) + symbol->st_value;
      stub->target = (uintptr_t)address;
      if (!strcmp(name, loader->entry)) loader->mapped->entry = address;
    }
  }
}

static void relocate(const Loader *loader, uint32_t section, const Elf64_Rela *relocation) {
  uint32_t type = ELF64_R_TYPE(relocation->r_info);
  size_t size = type == R_X86_64_64 ? 8 : 4, room = loader->sections[section].sh_size;
  require(ELF64_R_SYM(relocation->r_info) < loader->symbol_count && size <= room &&
          relocation->r_offset <= room - size);
  const Stub *stub = &loader->stubs[ELF64_R_SYM(relocation->r_info)];
  uint8_t *place = section_start(loader, section) + relocation->r_offset;
  uint64_t value = (uint64_t)relocation->r_addend;
  bool is_near = stub->target - (uintptr_t)loader->mapped->start <= loader->mapped->size;
  switch (type) {
  case R_X86_64_64: value += stub->target; break;
  case R_X86_64_PC32:
  case R_X86_64_PLT32: value += (is_near ? stub->target : (uintptr_t)stub) - (uintptr_t)place; break;
  case R_X86_64_GOTPCREL:
  case R_X86_64_GOTPCRELX:
  case R_X86_64_REX_GOTPCRELX: value += (uintptr_t)&stub->target - (uintptr_t)place; break;
  default: fail(ERROR_INTERNAL, "compiled code has a relocation of the unknown type %u. This is a bug in Heddle", type);
  }
  memcpy(place, &value, size);
}

static void load(void *argument) {
  Loader *loader = argument;
  const Elf64_Ehdr *header = bytes_at(loader, 0, sizeof *header);
  require(!memcmp(header->e_ident, ELFMAG, SELFMAG) && header->e_machine == EM_X86_64 && header->e_shoff % 8 == 0);
  loader->section_count = header->e_shnum;
  loader->sections = bytes_at(loader, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr));
  uint32_t table = 0;
  while (section_at(loader, table)->sh_type != SHT_SYMTAB) table++;
  map_sections(loader, &loader->sections[table]);
  resolve_symbols(loader, &loader->sections[table]);
  require(loader->mapped->entry);
  for (uint32_t i = 0; i < loader->section_count; i++) {
    const Elf64_Shdr *section = &loader->sections[i];
    if (section->sh_type != SHT_RELA || !is_mapped(section_at(loader, section->sh_info))) continue;
    const Elf64_Rela *relocations = bytes_at(loader, section->sh_offset, section->sh_size);
    for (size_t k = 0; k < section->sh_size / sizeof *relocations; k++)
      relocate(loader, section->sh_info, &relocations[k]);
  }
  if (mprotect(loader->mapped->start, loader->mapped->size, PROT_READ | PROT_EXEC))
    fail(ERROR_SYSTEM, "this system does not let compiled code run (%s); use --engine interp", strerror(errno));
}

bool object_map(const void *bytes, size_t size, const char *entry, MappedObject *mapped, Error *error) {
  Loader loader = {.bytes = bytes, .size = size, .entry = entry, .mapped = mapped};
  *mapped = (MappedObject){0};
  bool loaded = attempt(error, load, &loader);
  arena_release(&loader.arena);
  if (!loaded) object_unmap(*mapped);
  return loaded;
}

void object_unmap(MappedObject mapped) {
  if (mapped.start) munmap(mapped.start, mapped.size);
}
