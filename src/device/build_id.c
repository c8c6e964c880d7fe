#include "device/build_id.h"

#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/bits.h"
#include "device/host.h"

static bool find_in_notes(const uint8_t *notes, size_t size, Digest *id) {
  Elf64_Nhdr note;
  for (size_t at = 0, end; at + sizeof note <= size; at = end) {
    memcpy(&note, notes + at, sizeof note);
    size_t name = at + sizeof note, contents = name + align_up(note.n_namesz, 4);
    end = contents + align_up(note.n_descsz, 4);
    if (end > size || note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof ELF_NOTE_GNU ||
        memcmp(notes + name, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) != 0)
      continue;
    *id = digest_of(notes + contents, note.n_descsz);
    return true;
  }
  return false;
}

// Linkers put the note in a file's first page, so that core dumps hold it.
static bool find_in_first_page(const uint8_t *page, Digest *id) {
  Elf64_Ehdr header;
  Elf64_Phdr segment;
  memcpy(&header, page, sizeof header);
  if (header.e_phoff > PAGE_BYTES || header.e_phnum * sizeof segment > PAGE_BYTES - header.e_phoff) return false;
  for (size_t i = 0; i < header.e_phnum; i++) {
    memcpy(&segment, page + header.e_phoff + i * sizeof segment, sizeof segment);
    if (segment.p_type == PT_NOTE && segment.p_offset < PAGE_BYTES &&
        find_in_notes(page + segment.p_offset, min_u64(segment.p_filesz, PAGE_BYTES - segment.p_offset), id))
      return true;
  }
  return false;
}

bool build_id_at(const void *address, Digest *id) {
  struct dl_find_object found;
  return !_dl_find_object((void *)address, &found) && find_in_first_page(found.dlfo_map_start, id);
}

bool build_id_of_file(const char *path, Digest *id) {
  uint8_t page[PAGE_BYTES];
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  bool whole = read(file, page, sizeof page) == sizeof page;
  close(file);
  return whole && find_in_first_page(page, id);
}
