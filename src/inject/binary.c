#include "inject/binary.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

bool binary_open(Binary *binary, const char *path, Error *error) {
  binary->descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (binary->descriptor < 0) return error_set(error, ERROR_SYSTEM, "cannot read %s: %s", path, strerror(errno));
  elf_version(EV_CURRENT);
  binary->elf = elf_begin(binary->descriptor, ELF_C_READ_MMAP, NULL);
  if (binary->elf && elf_kind(binary->elf) == ELF_K_ELF) return true;
  binary_close(binary);
  return error_set(error, ERROR_MALFORMED, "%s is not a valid ELF file", path);
}

void binary_close(Binary *binary) {
  elf_end(binary->elf);
  close(binary->descriptor);
}

static Bytes contents(Elf_Scn *section) {
  Elf_Data *data = elf_getdata(section, NULL);
  return data && data->d_buf ? (Bytes){data->d_buf, data->d_size} : (Bytes){0};
}

Bytes binary_section(const Binary *binary, const char *name) {
  size_t names;
  if (elf_getshdrstrndx(binary->elf, &names) != 0) return (Bytes){0};
  for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));) {
    GElf_Shdr header;
    const char *found = gelf_getshdr(section, &header) ? elf_strptr(binary->elf, names, header.sh_name) : NULL;
    if (found && strcmp(found, name) == 0) return contents(section);
  }
  return (Bytes){0};
}

Symbols binary_symbols(const Binary *binary, unsigned table) {
  for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));) {
    const Elf64_Shdr *header = elf64_getshdr(section);
    if (!header || header->sh_type != table) continue;
    Bytes entries = contents(section), names = contents(elf_getscn(binary->elf, header->sh_link));
    if (names.size == 0 || names.at[names.size - 1] != '\0') break;
    return (Symbols){(const Elf64_Sym *)entries.at, entries.size / sizeof(Elf64_Sym), names};
  }
  return (Symbols){0};
}

bool symbols_import(const Symbols *symbols, const char *name) {
  for (size_t i = 0; i < symbols->count; i++)
    if (symbols->at[i].st_shndx == SHN_UNDEF && strcmp(symbol_name(symbols, i), name) == 0) return true;
  return false;
}

const Elf64_Sym *symbols_find_function(const Symbols *symbols, const char *name) {
  for (size_t i = 0; i < symbols->count; i++)
    if (symbol_is_function(&symbols->at[i]) && strcmp(symbol_name(symbols, i), name) == 0) return &symbols->at[i];
  return NULL;
}
