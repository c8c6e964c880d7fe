// The start and the end of a checked process, and its faults.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/log.h"
#include "device/host.h"
#include "tools/check/findings/describe.h"
#include "tools/check/host/parts.h"
#include "tools/trace.h"

enum { REPORT_STACK_BYTES = 8 << 20 };

typedef struct Touch {
  const HostTrace *trace;
  uint64_t address;
  FaultedAccess access;
} Touch;

static const struct {
  const char *verb, *noun, *participle;
} accesses[] = {
    [FAULTED_READ] = {"reads", "the host's read", "reading"},
    [FAULTED_WRITE] = {"writes to", "the host's write", "writing"},
    [FAULTED_UNKNOWN] = {"uses", "the host's use", "reaching"},
};

static pid_t first_process;

static void report_leak(const Buffer *buffer, void *ending) {
  enum { OWNED = MEMORY_DEVICE | MEMORY_MANAGED | MEMORY_PINNED | MEMORY_HEAP | MEMORY_ARRAY };
  Witness at = {.place = buffer->allocated_at.place, .trace = buffer->allocated_at.trace};
  if (!(buffer->kind & OWNED) || (!at.place && !at.trace)) return;
  Finding *finding = finding_open(FINDING_LEAK, &at, NULL, 1);
  if (!finding) return;
  Region region = region_of_buffer(buffer);
  finding_say(finding, "%s is not freed before %s", describe_region(&region, IR_VOID).text, (const char *)ending);
  finding_help(finding, "release it with %s",
               buffer->kind & MEMORY_PINNED  ? "cudaFreeHost"
               : buffer->kind & MEMORY_HEAP  ? "free, in a kernel"
               : buffer->kind & MEMORY_ARRAY ? "cudaFreeArray"
                                             : "cudaFree");
  finding_close(finding);
}

void host_buffer_abandoned(const Buffer *buffer) {
  if (check_is_strict()) report_leak(buffer, "the device is reset");
}

// This is registered before the program starts, and so runs after all its destructors.
static void end_process(int status, void *unused) {
  (void)status, (void)unused;
  if (getpid() == first_process) {
    if (check_is_strict()) host_report_unchecked();
    if (check_is_strict()) buffers_each_live(report_leak, "the program ends");
  }
  if (!findings_finish() || device.is_prompt) return;
  fflush(NULL);
  _exit(EXIT_FAILURE);
}

void host_start(void) {
  static atomic_flag started = ATOMIC_FLAG_INIT;
  if (atomic_flag_test_and_set(&started)) return;
  first_process = getpid();
  findings_start();
  host_adopt_sanitiser();
  on_exit(end_process, NULL);
}

static bool is_release(const char *function) {
  return function && !strstr(function, "cu") &&
         (strstr(function, "free") || strstr(function, "realloc") || !strncmp(function, "_Zd", 3));
}

static void report_wrong_side(const Witness *at, const Region *region, uint64_t address, const char *verb) {
  Finding *finding = finding_open(FINDING_WRONG_SIDE, at, NULL, 1);
  if (!finding) return;
  if (verb) {
    Phrase target =
        address == region->start ? describe_region(region, IR_VOID) : describe_position(region, address, IR_VOID);
    finding_say(finding, "the host %s %s, which is in the device's memory", verb, target.text);
    finding_help(finding, "copy the data with %s, or allocate it with cudaMallocManaged",
                 region->buffer->kind & MEMORY_VARIABLE ? "cudaMemcpyToSymbol or cudaMemcpyFromSymbol" : "cudaMemcpy");
  } else {
    finding_say(finding, "the host's allocator is asked to free %s", describe_region(region, IR_VOID).text);
    finding_help(finding, "release it with %s", region->buffer->kind & MEMORY_PINNED ? "cudaFreeHost" : "cudaFree");
  }
  describe_in_finding(finding, region, address);
  finding_close(finding);
}

bool host_explain_touch(const HostTrace *trace, uint64_t address, FaultedAccess access) {
  const Buffer *buffer = buffer_near(address);
  if (!buffer) return false;
  Witness at = {.trace = trace};
  Region region = region_of_buffer(buffer);
  if (is_release(trace_frames(trace)->called)) report_wrong_side(&at, &region, buffer->start, NULL);
  else if (!buffer->host_visible) report_wrong_side(&at, &region, address, accesses[access].verb);
  else if (!buffer->freed && address - buffer->start < buffer->size) return false;
  else describe_bad_range(&at, 1, accesses[access].noun, &region, address, 1, IR_VOID);
  return true;
}

// A handler's stack may be small.
static void on_large_stack(void (*work)(void *), const siginfo_t *signal, const void *context) {
  Touch touch = {trace_interrupted(context), (uintptr_t)signal->si_addr, context_access(context)};
  char *stack = check_reserve(REPORT_STACK_BYTES);
  host_switch_stack(&touch, work, stack + REPORT_STACK_BYTES);
  munmap(stack, REPORT_STACK_BYTES);
}

static void explain_fault(void *argument) {
  const Touch *touch = argument;
  if (!host_explain_touch(touch->trace, touch->address, touch->access)) return;
  if (device.is_prompt) findings_show(); // Its own handler takes it back to the prompt.
  else findings_end_program("the host cannot go on after that access");
}

void host_fault(siginfo_t *signal, void *context) {
  if (signal->si_code > 0 && buffer_near((uintptr_t)signal->si_addr)) on_large_stack(explain_fault, signal, context);
}

static void explain_crash(void *argument) {
  const Touch *touch = argument;
  Phrase target =
      touch->address < PAGE_BYTES ? phrase("through a null or wild pointer") : phrase("address %#lx", touch->address);
  findings_finish();
  log_message("the program crashed%s, %s %s", describe_site("", &(Witness){.trace = touch->trace}).text,
              accesses[touch->access].participle, target.text);
}

void host_crashed(siginfo_t *signal, void *context) {
  enum { PATIENCE_SECONDS = 5 };
  if (signal->si_code <= 0) return;
  // The crash may have left a lock of the allocator's held, and then only a signal ends the wait.
  alarm(PATIENCE_SECONDS);
  on_large_stack(explain_crash, signal, context);
}
