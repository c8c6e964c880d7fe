// What the files that take containers apart share. Whatever is damaged `fail`s.
#pragma once
#include <elf.h>
#include <string.h>

#include "ptx/container.h"

typedef struct Span {
  const char *at;
  size_t size;
} Span;

typedef struct Input {
  DeviceCode *code;
  const char *origin;
  Span bytes;
  uint64_t taken; // See `input_take`.
} Input;

// libelf needs a file's size, which the driver API does not give, so cubins and objects are read here.
typedef struct ElfFile {
  Input *input;
  Span bytes;
  Elf64_Ehdr header;
} ElfFile;

// input.c
Span input_part(const Input *input, Span bytes, uint64_t offset, uint64_t size);
#define INPUT_READ(input, bytes, offset, to) memcpy(to, input_part(input, bytes, offset, sizeof *(to)).at, sizeof *(to))

// Counts bytes that are about to be unpacked, copied or scanned, since many headers may name the same ones.
void input_take(Input *input, uint64_t bytes);

// The text lies in the code's arena, and is followed by a NUL.
void input_add_text(Input *input, Span text, const char *origin);
Span input_copy(Input *input, Span bytes);

ElfFile elf_open(Input *input, Span bytes);
Elf64_Shdr elf_section_header(const ElfFile *file, uint32_t index);
Span elf_section(const ElfFile *file, uint32_t index);
const char *elf_string(const ElfFile *file, uint32_t table, uint32_t offset); // Empty if it is damaged.
const char *elf_section_name(const ElfFile *file, uint32_t index);

// cubin.c
unsigned cubin_architecture(const ElfFile *cubin);
bool cubin_fits(unsigned architecture, unsigned capability);
void cubin_note_registers(const ElfFile *cubin);
bool cubin_add_kept_text(const ElfFile *cubin); // Returns whether it has any.

// linux.c. How many bytes from `at` on the process may read, or UNKNOWN_SIZE if the system does not say.
size_t readable_bytes(const void *at);
