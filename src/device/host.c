#include "device/host.h"

#include <dirent.h>
#include <errno.h>
#include <fenv.h>
#include <limits.h>
#include <link.h>
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/bits.h"

// Reads up to two numbers from a cgroup's file. A missing one, like "max" and -1, reads as 0.
static void read_numbers(const char *hierarchy, const char *folder, const char *name, uint64_t numbers[2]) {
  char path[PATH_MAX + 64], text[64] = "";
  snprintf(path, sizeof path, "/sys/fs/cgroup%s%s/%s", hierarchy, folder, name);
  FILE *file = fopen(path, "re");
  if (file) {
    if (!fgets(text, sizeof text, file)) text[0] = '\0';
    fclose(file);
  }
  char *rest = text;
  for (int i = 0; i < 2; i++) {
    long long number = strtoll(rest, &rest, 10);
    numbers[i] = number > 0 ? number : 0;
  }
}

static uint64_t cores_in(const char *folder) {
  uint64_t quota[2], period[2];
  read_numbers("", folder, "cpu.max", quota);
  if (!quota[0]) {
    read_numbers("/cpu", folder, "cpu.cfs_quota_us", quota);
    read_numbers("/cpu", folder, "cpu.cfs_period_us", period);
    quota[1] = period[0];
  }
  return quota[0] && quota[1] ? (quota[0] + quota[1] - 1) / quota[1] : UINT64_MAX;
}

static uint64_t memory_in(const char *folder) {
  uint64_t limit[2];
  read_numbers("", folder, "memory.max", limit);
  if (!limit[0]) read_numbers("/memory", folder, "memory.limit_in_bytes", limit);
  return limit[0] ? limit[0] : UINT64_MAX;
}

// `controllers` is a list with commas, which is empty for the unified hierarchy.
static bool governs(char *controllers, const char *wanted) {
  if (!*controllers) return true;
  while (controllers)
    if (!strcmp(strsep(&controllers, ","), wanted)) return true;
  return false;
}

// The tightest limit of this process's cgroup and its ancestors, in either version of cgroups.
static uint64_t cgroup_limit(const char *controller, uint64_t (*limit_in)(const char *folder)) {
  char line[PATH_MAX];
  uint64_t limit = limit_in("");
  FILE *file = fopen("/proc/self/cgroup", "re");
  if (!file) return limit;
  while (fgets(line, sizeof line, file)) {
    char *folder = line;
    strsep(&folder, ":");
    char *controllers = strsep(&folder, ":");
    if (!folder || !governs(controllers, controller)) continue;
    for (char *end = folder + strcspn(folder, "\n"); end && end > folder; end = strrchr(folder, '/')) {
      *end = '\0';
      limit = min_u64(limit, limit_in(folder));
    }
  }
  fclose(file);
  return limit;
}

// Linux grants a thread that asks for every core those of its cpuset.
static uint64_t cores_of_cpuset(const cpu_set_t *own) {
  cpu_set_t widest;
  memset(&widest, 0xff, sizeof widest);
  if (sched_setaffinity(0, sizeof widest, &widest) || sched_getaffinity(0, sizeof widest, &widest)) widest = *own;
  sched_setaffinity(0, sizeof *own, own);
  return CPU_COUNT(&widest);
}

// A launcher may have bound each process to cores of its own, several to one socket, or none. An even share of the
// whole, within the process's own mask, is right for all three.
uint32_t host_cores(uint32_t sharers) {
  cpu_set_t mask;
  bool has_mask = !sched_getaffinity(0, sizeof mask, &mask);
  uint64_t own = has_mask ? CPU_COUNT(&mask) : sysconf(_SC_NPROCESSORS_ONLN);
  uint64_t whole = min_u64(has_mask && sharers > 1 ? cores_of_cpuset(&mask) : own, cgroup_limit("cpu", cores_in));
  return max_u64(min_u64(own, whole / sharers), 1);
}

uint64_t host_memory_bytes(void) {
  return min_u64((uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), cgroup_limit("memory", memory_in));
}

static uint64_t read_clock(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (uint64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

uint32_t host_program_threads(void) {
  static const char ours[] = "heddle-";
  DIR *tasks = opendir("/proc/self/task");
  if (!tasks) return 0;
  uint32_t count = 0;
  for (const struct dirent *task; (task = readdir(tasks));) {
    char path[PATH_MAX], name[sizeof ours] = "";
    snprintf(path, sizeof path, "/proc/self/task/%s/comm", task->d_name);
    FILE *file = *task->d_name == '.' ? NULL : fopen(path, "re");
    if (!file) continue;
    count += strtol(task->d_name, NULL, 10) == getpid() || !fgets(name, sizeof name, file) || strcmp(name, ours) != 0;
    fclose(file);
  }
  closedir(tasks);
  return count;
}

// The main thread stays as a zombie. Its state follows its name, which may hold anything.
bool host_program_has_ended(void) {
  char line[128] = "";
  FILE *file = fopen("/proc/self/stat", "re");
  if (!file) return false;
  const char *name_end = fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;
  fclose(file);
  return name_end && !strncmp(name_end, ") Z", 3) && host_program_threads() == 1;
}

uint64_t host_nanoseconds(void) { return read_clock(CLOCK_MONOTONIC); }

enum { STOPWATCH_ERROR_NANOSECONDS = 250000 };

// A recent reading of the thread's processor time.
static _Thread_local struct {
  uint64_t taken_at, used;
} reading;

uint64_t host_stopwatch_start(void) {
  uint64_t now = host_nanoseconds();
  if (now - reading.taken_at < STOPWATCH_ERROR_NANOSECONDS) return now;
  reading.used = read_clock(CLOCK_THREAD_CPUTIME_ID);
  return reading.taken_at = host_nanoseconds();
}

uint64_t host_stopwatch_stop(uint64_t started) {
  uint64_t elapsed = host_nanoseconds() - started;
  if (elapsed < STOPWATCH_ERROR_NANOSECONDS) return elapsed;
  return min_u64(elapsed, read_clock(CLOCK_THREAD_CPUTIME_ID) - reading.used);
}

typedef struct FileSearch {
  uintptr_t address;
  const char *name;
} FileSearch;

static int search_file(struct dl_phdr_info *file, size_t size, void *argument) {
  (void)size;
  FileSearch *search = argument;
  for (const ElfW(Phdr) *segment = file->dlpi_phdr; segment < file->dlpi_phdr + file->dlpi_phnum; segment++) {
    if (segment->p_type != PT_LOAD || search->address - file->dlpi_addr - segment->p_vaddr >= segment->p_memsz)
      continue;
    if (*file->dlpi_name) search->name = file->dlpi_name;
    return 1;
  }
  return 0;
}

const char *host_file_at(const void *address) {
  FileSearch search = {(uintptr_t)address, program_invocation_name};
  dl_iterate_phdr(search_file, &search);
  return search.name;
}

bool host_lacks_memory(const void *start, size_t size, bool writes) {
  size_t lead = (uintptr_t)start % getpagesize();
  int advice = writes ? MADV_POPULATE_WRITE : MADV_POPULATE_READ;
  // An empty range fails only if the advice is unknown.
  return madvise((void *)((uintptr_t)start - lead), lead + size, advice) && !madvise(NULL, 0, advice);
}

bool host_start_thread(pthread_t *thread, size_t stack_bytes, void *(*run)(void *), void *argument) {
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes)) return false;
  pthread_attr_setstacksize(&attributes, stack_bytes);

  // A new thread inherits both of these from its creator.
  sigset_t blocked, previous_mask;
  sigfillset(&blocked);
  const int synchronous[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGSYS};
  for (size_t i = 0; i < COUNT_OF(synchronous); i++) sigdelset(&blocked, synchronous[i]);
  pthread_sigmask(SIG_SETMASK, &blocked, &previous_mask);
  fenv_t previous_environment;
  fegetenv(&previous_environment);
  fesetenv(FE_DFL_ENV);

  bool started = !pthread_create(thread, &attributes, run, argument);

  fesetenv(&previous_environment);
  pthread_sigmask(SIG_SETMASK, &previous_mask, NULL);
  pthread_attr_destroy(&attributes);
  return started;
}

bool host_call_on_stack(size_t stack_bytes, void *(*work)(void *), void *argument) {
  pthread_t thread;
  return host_start_thread(&thread, stack_bytes, work, argument) && !pthread_join(thread, NULL);
}

void host_sleep(atomic_uint *word, unsigned seen) { syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, seen, NULL, NULL, 0); }

void host_wake(atomic_uint *word, int sleepers) {
  syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, sleepers, NULL, NULL, 0);
}
