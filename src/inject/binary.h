// Reads 64-bit ELF files. What these functions return points into the Binary, and dies with it.
#pragma once
#include <gelf.h>
#include <stddef.h>

#include "base/error.h"

typedef struct Binary {
  Elf *elf;
  int descriptor;
} Binary;

typedef struct Bytes {
  const char *at;
  size_t size;
} Bytes;

typedef struct Symbols {
  const Elf64_Sym *at;
  size_t count;
  Bytes names;
} Symbols;

bool binary_open(Binary *binary, const char *path, Error *error);
void binary_close(Binary *binary);

// Returns no bytes if there is no such section.
Bytes binary_section(const Binary *binary, const char *name);

// `table` is SHT_SYMTAB or SHT_DYNSYM. Returns no symbols if the file lacks that table.
Symbols binary_symbols(const Binary *binary, unsigned table);

bool symbols_import(const Symbols *symbols, const char *name);

// The function of that name that the file defines, or NULL.
const Elf64_Sym *symbols_find_function(const Symbols *symbols, const char *name);

static inline bool symbol_is_function(const Elf64_Sym *symbol) {
  return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF;
}

static inline const char *symbol_name(const Symbols *symbols, size_t index) {
  size_t offset = symbols->at[index].st_name;
  return offset < symbols->names.size ? symbols->names.at + offset : "";
}
