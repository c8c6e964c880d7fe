// clang's start-up code expects NVIDIA's linker, and runs too late. Three edits in place mend that.
#include <elf.h>
#include <string.h>

#include "cc/job.h"

// Each is followed by a hash of the source's name. The first is the call that registers relocatable code.
#define REGISTER "__cudaRegisterLinkedBinary"
#define ANCHOR "__fatbinwrap__nv_"
#define HASH_DIGITS "0123456789abcdef"

static char *find(Text text, const char *from, const char *word) {
  return memmem(from, text.at + text.size - from, word, strlen(word));
}

// clang registers device code last, so a global's constructor could not launch a kernel. nvcc does so first.
static void register_first(Elf64_Rela *constructors, size_t count) {
  if (!count) return;
  Elf64_Rela last = constructors[count - 1];
  memmove(constructors + 1, constructors, (count - 1) * sizeof last);
  constructors[0] = last;
  for (size_t i = 0; i < count; i++) constructors[i].r_offset = i * sizeof(Elf64_Addr);
}

static void rename_symbols(Text names, const char *identity) {
  // Without its hash, this is the function that the prelude defines.
  char *call = find(names, names.at, REGISTER "__nv_"), *anchor = find(names, names.at, ANCHOR);
  if (call) call[strlen(REGISTER)] = '\0';
  // Sources in two folders may have one name.
  for (char *digit = anchor ? anchor + strlen(ANCHOR) : ""; *digit && *identity;) *digit++ = *identity++;
}

void object_adapt(Text object, const char *identity) {
  const Elf64_Ehdr *header = (const Elf64_Ehdr *)object.at;
  if (object.size < sizeof *header || memcmp(object.at, ELFMAG, SELFMAG) != 0)
    fail(ERROR_UNSUPPORTED, "a flag for the host's compiler keeps it from making machine code. Leave out -flto");
  if (header->e_ident[EI_CLASS] != ELFCLASS64)
    fail(ERROR_UNSUPPORTED, "a flag for the host's compiler has it make 32-bit code. Leave out -m32");
  const Elf64_Shdr *sections = (const Elf64_Shdr *)(object.at + header->e_shoff), *constructors = NULL;
  size_t count = header->e_shnum ? header->e_shnum : sections->sh_size;
  const char *names =
      object.at + sections[header->e_shstrndx == SHN_XINDEX ? sections->sh_link : header->e_shstrndx].sh_offset;
  bool registers = false;
  for (const Elf64_Shdr *section = sections; section < sections + count; section++) {
    const char *name = names + section->sh_name;
    registers |= !strcmp(name, ".nvFatBinSegment");
    if (!strcmp(name, ".rela.init_array") && !(section->sh_flags & SHF_GROUP)) constructors = section;
    if (section->sh_type == SHT_STRTAB)
      rename_symbols((Text){object.at + section->sh_offset, section->sh_size}, identity);
  }
  if (registers && constructors)
    register_first((Elf64_Rela *)(object.at + constructors->sh_offset), constructors->sh_size / sizeof(Elf64_Rela));
}

void archive_list_anchors(Job *job, const char *path, Words *anchors) {
  Text archive = file_read(job, path);
  for (const char *at = archive.at; (at = find(archive, at, ANCHOR)); at++) {
    const char *hash = at + strlen(ANCHOR);
    if (*hash && !hash[strspn(hash, HASH_DIGITS)]) WORDS_ADD(job, anchors, at);
  }
}
