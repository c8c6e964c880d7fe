#include "tools/debug/stop.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/names.h"
#include "device/services.h"
#include "device/stream.h"
#include "device/tool.h"
#include "tools/check/kernel/barriers.h"
#include "tools/check/kernel/stall.h"
#include "tools/debug/debuggee.h"

static Services plain;

static bool is_debugged(void) {
  FILE *status = fopen("/proc/thread-self/status", "re");
  if (!status) return false;
  static const char key[] = "TracerPid:";
  char line[256];
  long tracer = 0;
  while (fgets(line, sizeof line, status))
    if (!strncmp(line, key, strlen(key))) tracer = strtol(line + strlen(key), NULL, 10);
  fclose(status);
  return tracer;
}

// The thread is in a call of the machine, or waits at one. It is shown there, and is there again on return.
static void stop_in(KernelThread *thread, DebugStop why) {
  KernelThread *interrupted = current_thread();
  Fiber *fiber = &thread->fiber;
  thread_make_current(thread);
  fiber->is_held = true;
  heddle_debug_state.stop = why;
  fiber_run_trapped(fiber);
  heddle_debug_state.stop = DEBUG_STOP_NONE;
  if (current_thread() !=
      thread) { // The gate keeps a few words below its stack pointer, which a debugger may have used.
    thread_make_current(thread);
    fiber_run(fiber);
  }
  fiber->is_held = false;
  thread_make_current(interrupted);
}

static void react(FindingKind kind, const Witness *at) {
  if (kind == FINDING_LEAK || kind == FINDING_UNCHECKED_ERROR) return;
  if (!is_debugged()) findings_end_program("there is no debugger to stop; run it with `heddle debug`");
  if (tool_block && at->place) {
    const uint32_t *size = tool_block->launch->block_size;
    stop_in(&resident->threads[(at->thread[2] * size[1] + at->thread[1]) * size[0] + at->thread[0]], DEBUG_STOP_KERNEL);
    return;
  }
  heddle_debug_state.stop = DEBUG_STOP_HOST;
  raise(SIGTRAP);
  heddle_debug_state.stop = DEBUG_STOP_NONE;
}

// The first message cannot wait for the launch's end.
static void assertion(Block *block, uint32_t thread, const char *text, size_t size) {
  bool stops = !((Seat *)block)->stream->failure && is_debugged();
  plain.assertion(block, thread, text, stops ? 0 : size);
  if (!stops) return;
  fwrite(text, 1, size, stderr);
  stop_in(&resident->threads[thread], DEBUG_STOP_FAILURE);
}

static void fault(Block *block, Fault fault, uint32_t thread) {
  thread_make_current(&resident->threads[thread]);
  plain.fault(block, fault, thread);
}

bool stops_explain(const Block *block, Status status, const char *message) {
  (void)status;
  if (!heddle_debug_state.kernel) return false;
  buffers_blame(NULL);
  access_settle();
  stall_end_block(&resident->watch);
  bool is_explained = resident->watch.has_explained || barriers_explain_deadlock(&resident->watch);
  KernelThread *thread = current_thread();
  // Otherwise its own code has crashed, which the debugger has seen.
  bool is_at_call = thread->fiber.is_in_call || thread->phase != PHASE_RUNNING;
  if (is_explained || !is_at_call || !is_debugged()) return is_explained;
  log_message("kernel %s, block (%u,%u,%u): %s", readable_name(resident->watch.deed->name).text, block->index[0],
              block->index[1], block->index[2], message);
  stop_in(thread, DEBUG_STOP_FAILURE);
  return true;
}

void stops_start(void) {
  findings_react_with(react);
  plain = device_services;
  device_services.assertion = assertion;
  device_services.fault = fault;
}
