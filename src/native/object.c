#include "native/object.h"

#include <elf.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "base/bits.h"
#include "base/map.h"
#include "base/vec.h"
#include "native/compiled.h"
#include "native/machine.h"

enum { MOST_ALIGNMENT = 4096 };

typedef struct Object {
  const uint8_t *bytes;
  size_t size;
  const Elf64_Shdr *sections, *symbol_table;
  uint32_t section_count;
  size_t *offsets; // Of each section in the mapping.
  size_t stubs_offset, symbol_count;
  uint8_t *mapping;
} Object;

typedef struct Loader {
  Arena arena;
  const uint8_t *bytes;
  size_t size;
  const char *entry;
  ObjectFinder *find;
  const void *context;
  bool makes_image;
  MappedObject *mapped;
  VEC(Object *) objects;
  Map globals; // From a name to its address.
} Loader;

static void require(bool holds) {
  if (!holds) fail(ERROR_MALFORMED, "compiled code is damaged");
}

static const void *bytes_at(const Object *object, uint64_t offset, uint64_t size) {
  require(offset <= object->size && size <= object->size - offset);
  return object->bytes + offset;
}

// For the tables that are read where they lie.
static const void *table_at(const Object *object, uint64_t offset, uint64_t size) {
  require(offset % _Alignof(uint64_t) == 0);
  return bytes_at(object, offset, size);
}

static const Elf64_Shdr *section_at(const Object *object, uint32_t index) {
  require(index < object->section_count);
  return &object->sections[index];
}

static bool is_mapped(const Elf64_Shdr *section) {
  return section->sh_flags & SHF_ALLOC && section->sh_type == SHT_PROGBITS;
}

static uint8_t *section_start(const Object *object, uint32_t index) {
  require(is_mapped(section_at(object, index)));
  return object->mapping + object->offsets[index];
}

static Stub *stub_at(const Object *object, size_t symbol) {
  require(symbol < object->symbol_count);
  return (Stub *)(object->mapping + object->stubs_offset) + symbol;
}

// Sections that shared their bytes could ask for far more memory and work than the object's size.
static void check_sections(const Object *object) {
  size_t total = 0;
  for (const Elf64_Shdr *section = object->sections; section < object->sections + object->section_count; section++) {
    bool is_table = section->sh_type == SHT_SYMTAB || section->sh_type == SHT_RELA;
    if (!is_table && !is_mapped(section)) continue;
    (is_table ? table_at : bytes_at)(object, section->sh_offset, section->sh_size);
    require((total += section->sh_size) <= object->size && section->sh_addralign <= MOST_ALIGNMENT &&
            is_power_of_two(max_u64(section->sh_addralign, 1)));
  }
}

// An object ends with its table of sections.
static Object *read_object(Loader *loader, size_t offset) {
  Object *object = NEW(&loader->arena, Object);
  *object = (Object){.bytes = loader->bytes + offset, .size = loader->size - offset};
  const Elf64_Ehdr *header = bytes_at(object, 0, sizeof *header);
  require(!memcmp(header->e_ident, ELFMAG, SELFMAG));
  if (header->e_machine != OBJECT_MACHINE)
    fail(ERROR_UNSUPPORTED, "compiled code is for a processor that Heddle cannot load it on; use --engine interp");
  object->section_count = header->e_shnum;
  object->sections = table_at(object, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr));
  object->size = header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr);
  check_sections(object);
  for (uint32_t i = 0; (object->symbol_table = section_at(object, i))->sh_type != SHT_SYMTAB; i++) continue;
  object->symbol_count = object->symbol_table->sh_size / sizeof(Elf64_Sym);
  object->offsets = NEW_ARRAY(&loader->arena, size_t, object->section_count);
  return object;
}

// Returns where the object ends in the mapping.
static size_t lay_out(Object *object, size_t start) {
  object->stubs_offset = align_up(start, sizeof(Stub));
  size_t end = object->stubs_offset + object->symbol_count * sizeof(Stub);
  for (uint32_t i = 0; i < object->section_count; i++) {
    const Elf64_Shdr *section = &object->sections[i];
    if (!is_mapped(section)) continue;
    object->offsets[i] = align_up(end, max_u64(section->sh_addralign, 1));
    end = object->offsets[i] + section->sh_size;
  }
  return end;
}

static const Elf64_Sym *symbol_at(const Object *object, size_t index) {
  return (const Elf64_Sym *)(object->bytes + object->symbol_table->sh_offset) + index;
}

static const char *name_of(const Object *object, const Elf64_Sym *symbol) {
  const Elf64_Shdr *strings = section_at(object, object->symbol_table->sh_link);
  const char *names = bytes_at(object, strings->sh_offset, strings->sh_size);
  require(symbol->st_name < strings->sh_size && !names[strings->sh_size - 1]);
  return names + symbol->st_name;
}

static void place(Loader *loader, Object *object) {
  object->mapping = loader->mapped->start;
  for (uint32_t i = 0; i < object->section_count; i++)
    if (is_mapped(&object->sections[i]))
      memcpy(section_start(object, i), object->bytes + object->sections[i].sh_offset, object->sections[i].sh_size);
  for (size_t i = 1; i < object->symbol_count; i++) {
    const Elf64_Sym *symbol = symbol_at(object, i);
    bool defined = symbol->st_shndx != SHN_UNDEF && symbol->st_shndx < SHN_LORESERVE &&
                   is_mapped(section_at(object, symbol->st_shndx));
    require(!defined || symbol->st_value <= object->sections[symbol->st_shndx].sh_size);
    uint8_t *address = defined ? section_start(object, symbol->st_shndx) + symbol->st_value : NULL;
    *stub_at(object, i) = stub_to((uintptr_t)address);
    const char *name = name_of(object, symbol);
    if (defined && ELF64_ST_BIND(symbol->st_info) == STB_GLOBAL)
      *map_slot(&loader->arena, &loader->globals, name, strlen(name)) = address;
  }
}

static void resolve_symbols(const Loader *loader, const Object *object) {
  for (size_t i = 1; i < object->symbol_count; i++) {
    if (symbol_at(object, i)->st_shndx != SHN_UNDEF) continue;
    const char *name = name_of(object, symbol_at(object, i));
    const void *neighbour = map_get(&loader->globals, name, strlen(name));
    if (!(stub_at(object, i)->target = neighbour ? (uintptr_t)neighbour : loader->find(name, loader->context)))
      fail(ERROR_INTERNAL, "compiled code needs the unknown function %s. This is a bug in Heddle", name);
  }
}

// Returns the relocation's type, once its place is known to lie within the section.
static uint32_t checked_type(const Elf64_Shdr *section, const Elf64_Rela *relocation) {
  uint32_t type = ELF64_R_TYPE(relocation->r_info);
  size_t size = relocation_bytes(type);
  if (!size)
    fail(ERROR_INTERNAL, "compiled code has a relocation of the unknown type %u. This is a bug in Heddle", type);
  require(size <= section->sh_size && relocation->r_offset <= section->sh_size - size);
  return type;
}

static void relocate(const Loader *loader, const Object *object, uint32_t section, const Elf64_Rela *relocation) {
  uint32_t type = checked_type(&object->sections[section], relocation);
  const Stub *stub = stub_at(object, ELF64_R_SYM(relocation->r_info));
  // The mapping may lie anywhere, so an address in it needs all its bits.
  require(stub->target && (!relocation_is_absolute(type) || relocation_bytes(type) == sizeof(void *)));
  bool is_near = stub->target - (uintptr_t)loader->mapped->start <= loader->mapped->size;
  Referent symbol = {stub->target, is_near ? stub->target : (uintptr_t)stub, (uintptr_t)&stub->target};
  relocation_apply(type, section_start(object, section) + relocation->r_offset, symbol, relocation->r_addend);
}

static void link_object(const Loader *loader, const Object *object) {
  resolve_symbols(loader, object);
  for (uint32_t i = 0; i < object->section_count; i++) {
    const Elf64_Shdr *section = &object->sections[i];
    if (section->sh_type != SHT_RELA || !is_mapped(section_at(object, section->sh_info))) continue;
    const Elf64_Rela *relocations = bytes_at(object, section->sh_offset, section->sh_size);
    for (size_t k = 0; k < section->sh_size / sizeof *relocations; k++)
      relocate(loader, object, section->sh_info, &relocations[k]);
  }
}

// Debugging sections refer to each other by offsets, and to everything else by address.
static void relocate_in_image(const Object *object, const Elf64_Shdr *section, const Elf64_Rela *relocation) {
  uint32_t type = checked_type(section, relocation);
  require(relocation_is_absolute(type));
  size_t index = ELF64_R_SYM(relocation->r_info);
  uint64_t target = stub_at(object, index)->target;
  uint8_t *contents = (uint8_t *)bytes_at(object, section->sh_offset, section->sh_size);
  Referent symbol = {.address = target ? target : symbol_at(object, index)->st_value};
  relocation_apply(type, contents + relocation->r_offset, symbol, relocation->r_addend);
}

static void make_image(const Object *object) {
  for (uint32_t i = 0; i < object->section_count; i++) {
    Elf64_Shdr *section = (Elf64_Shdr *)&object->sections[i];
    if (is_mapped(section)) section->sh_addr = (uintptr_t)section_start(object, i);
    if (section->sh_type != SHT_RELA) continue;
    const Elf64_Shdr *target = section_at(object, section->sh_info);
    const Elf64_Rela *relocations = bytes_at(object, section->sh_offset, section->sh_size);
    for (size_t k = 0; !(target->sh_flags & SHF_ALLOC) && k < section->sh_size / sizeof *relocations; k++)
      relocate_in_image(object, target, &relocations[k]);
    *section = (Elf64_Shdr){.sh_type = SHT_NULL};
  }
}

static void load(void *argument) {
  Loader *loader = argument;
  size_t offset = 0, end = 0;
  do {
    Object *object = read_object(loader, offset);
    VEC_PUSH(&loader->arena, &loader->objects, object);
    offset += object->size;
    end = lay_out(object, end);
  } while (offset < loader->size);
  require(end);
  void *start = mmap(NULL, end, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) fail(ERROR_NO_MEMORY, "out of memory");
  *loader->mapped = (MappedObject){start, end, NULL};
  VEC_EACH (object, &loader->objects) place(loader, object);
  VEC_EACH (object, &loader->objects) link_object(loader, object);
  if (loader->makes_image) make_image(loader->objects.at[0]);
  require((loader->mapped->entry = map_get(&loader->globals, loader->entry, strlen(loader->entry))));
  if (mprotect(start, end, PROT_READ | PROT_EXEC))
    fail(ERROR_SYSTEM, "this system does not let compiled code run (%s); use --engine interp", strerror(errno));
}

static bool run_loader(Loader loader, MappedObject *mapped, Error *error) {
  loader.mapped = mapped;
  *mapped = (MappedObject){0};
  bool loaded = attempt(error, load, &loader);
  arena_release(&loader.arena);
  if (!loaded) object_unmap(*mapped);
  return loaded;
}

static uintptr_t find_native(const char *name, const void *context) {
  (void)context;
  return native_symbol(name);
}

bool object_map(const void *bytes, size_t size, const char *entry, MappedObject *mapped, Error *error) {
  return run_loader((Loader){.bytes = bytes, .size = size, .entry = entry, .find = find_native}, mapped, error);
}

bool object_map_with_image(void *bytes, size_t size, const char *entry, ObjectFinder *find, const void *context,
                           MappedObject *mapped, Error *error) {
  Loader loader = {.bytes = bytes, .size = size, .entry = entry, .find = find, .context = context, .makes_image = true};
  return run_loader(loader, mapped, error);
}

void object_unmap(MappedObject mapped) {
  if (mapped.start) munmap(mapped.start, mapped.size);
}
