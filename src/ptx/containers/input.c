// Bytes and ELF sections, read within bounds.
#include "ptx/containers/input.h"

#include "base/input_limits.h"

Span input_part(const Input *input, Span bytes, uint64_t offset, uint64_t size) {
  if (offset > bytes.size || size > bytes.size - offset)
    fail(ERROR_MALFORMED, "%s is damaged or cut short. Build it again", input->origin);
  return (Span){bytes.at + offset, size};
}

void input_take(Input *input, uint64_t bytes) {
  if (bytes > ((uint64_t)LIMIT_CODE_MEGABYTES << 20) - input->taken)
    fail(ERROR_MALFORMED, "%s is damaged, or holds more device code than Heddle's limit of %d MB. Split the module",
         input->origin, LIMIT_CODE_MEGABYTES);
  input->taken += bytes;
}

Span input_copy(Input *input, Span bytes) {
  input_take(input, bytes.size);
  return (Span){arena_copy(&input->code->arena, bytes.at, bytes.size), bytes.size};
}

void input_add_text(Input *input, Span text, const char *origin) {
  DeviceCode *code = input->code;
  if (code->texts.count == LIMIT_TEXTS)
    fail(ERROR_MALFORMED, "%s makes more texts of PTX than Heddle's limit of %d. Split the module", input->origin,
         LIMIT_TEXTS);
  VEC_PUSH(&code->arena, &code->texts,
           (PtxText){text.at, text.size, input_copy(input, (Span){origin, strlen(origin)}).at});
}

ElfFile elf_open(Input *input, Span bytes) {
  ElfFile file = {.input = input, .bytes = bytes};
  INPUT_READ(input, bytes, 0, &file.header);
  if (file.header.e_ident[EI_CLASS] != ELFCLASS64)
    fail(ERROR_MALFORMED, "%s is not a 64-bit ELF file. Build it again", input->origin);
  input_take(input, file.header.e_shnum * sizeof(Elf64_Shdr));
  return file;
}

Elf64_Shdr elf_section_header(const ElfFile *file, uint32_t index) {
  Elf64_Shdr header;
  INPUT_READ(file->input, file->bytes, file->header.e_shoff + index * sizeof header, &header);
  return header;
}

Span elf_section(const ElfFile *file, uint32_t index) {
  Elf64_Shdr header = elf_section_header(file, index);
  return input_part(file->input, file->bytes, header.sh_offset, header.sh_type == SHT_NOBITS ? 0 : header.sh_size);
}

const char *elf_string(const ElfFile *file, uint32_t table, uint32_t offset) {
  Span strings = elf_section(file, table);
  return offset < strings.size && !strings.at[strings.size - 1] ? strings.at + offset : "";
}

const char *elf_section_name(const ElfFile *file, uint32_t index) {
  return elf_string(file, file->header.e_shstrndx, elf_section_header(file, index).sh_name);
}
