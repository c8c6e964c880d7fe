#include "inject/program.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "inject/runtime.h"
#include "inject/x86_64.h"

bool program_find(const char *name, char path[PATH_MAX]) {
  if (strchr(name, '/')) return snprintf(path, PATH_MAX, "%s", name) < PATH_MAX;
  const char *folder = getenv("PATH");
  if (!folder) folder = "/bin:/usr/bin";
  for (;; folder++) {
    int length = (int)strcspn(folder, ":");
    struct stat status;
    if (snprintf(path, PATH_MAX, "%.*s/%s", length ? length : 1, length ? folder : ".", name) < PATH_MAX &&
        stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0)
      return true;
    folder += length;
    if (!*folder) return false;
  }
}

typedef enum Obstacle { OBSTACLE_NONE, OBSTACLE_FOREIGN, OBSTACLE_32_BIT, OBSTACLE_SET_ID, OBSTACLE_STATIC } Obstacle;

static const char *const explanations[] = {
    [OBSTACLE_FOREIGN] = "is built for another processor. Rebuild it for " MACHINE_NAME,
    [OBSTACLE_32_BIT] = "is a 32-bit executable, and Heddle runs only 64-bit ones. Rebuild it for " MACHINE_NAME,
    [OBSTACLE_SET_ID] = "gains privileges (set-user-ID, set-group-ID or capabilities), so the system will not load "
                        "Heddle into it. Run a plain copy, made with `cp`",
    [OBSTACLE_STATIC] = "is a fully static executable, which cannot load Heddle. Relink it without `-static`",
};

static bool gains_privileges(int descriptor) {
  struct stat status;
  if (fstat(descriptor, &status) != 0) return false;
  return ((status.st_mode & S_ISUID) && status.st_uid != getuid()) ||
         ((status.st_mode & S_ISGID) && (status.st_mode & S_IXGRP) && status.st_gid != getgid()) ||
         (getuid() != 0 && fgetxattr(descriptor, "security.capability", NULL, 0) > 0);
}

static bool names_a_loader(int descriptor, const Elf64_Ehdr *header) {
  Elf64_Phdr segment;
  for (unsigned i = 0; i < header->e_phnum; i++)
    if (pread(descriptor, &segment, sizeof segment, (off_t)(header->e_phoff + i * sizeof segment)) == sizeof segment &&
        segment.p_type == PT_INTERP)
      return true;
  return false;
}

// Reads the headers itself because libelf allocates.
static Obstacle find_obstacle(int descriptor) {
  Elf64_Ehdr header = {0};
  if (pread(descriptor, &header, sizeof header, 0) < (ssize_t)sizeof(Elf32_Ehdr) ||
      memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
    return OBSTACLE_NONE;
  if (header.e_ident[EI_CLASS] == ELFCLASS32) return OBSTACLE_32_BIT;
  if (header.e_machine != MACHINE_ELF) return OBSTACLE_FOREIGN;
  if (gains_privileges(descriptor)) return OBSTACLE_SET_ID;
  return names_a_loader(descriptor, &header) ? OBSTACLE_NONE : OBSTACLE_STATIC;
}

static bool uses_cuda(const char *path) {
  Binary binary;
  Error ignored;
  if (!binary_open(&binary, path, &ignored)) return false;
  Bytes imports = binary_section(&binary, ".dynstr");
  bool uses = binary_section(&binary, ".nvFatBinSegment").size || runtime_is_inside(&binary) ||
              (imports.size && memmem(imports.at, imports.size, "libcuda", strlen("libcuda")));
  binary_close(&binary);
  return uses;
}

bool program_check(const char *path, bool child, Error *error) {
  int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return true; // The exec will say why.
  Obstacle obstacle = find_obstacle(descriptor);
  close(descriptor);
  if (obstacle == OBSTACLE_NONE) return true;
  // A static launcher hands its environment to its children, and with it Heddle.
  if ((child || obstacle == OBSTACLE_STATIC) && !uses_cuda(path)) return true;
  return error_set(error, ERROR_UNSUPPORTED, "%s %s", path, explanations[obstacle]);
}
