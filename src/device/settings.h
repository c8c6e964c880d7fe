// What the user chose through HEDDLE_* variables.
#pragma once
#include "device/cache.h"
#include "jit/jit.h"

typedef enum Engine { ENGINE_AUTO, ENGINE_JIT, ENGINE_INTERP } Engine;

typedef enum ToolChoice { TOOL_NONE, TOOL_CHECK, TOOL_DEBUG, TOOL_PROFILE, TOOL_SIM } ToolChoice;

enum { MAX_WORKERS = 1024, MAX_DEVICES = 16 };

typedef struct Settings {
  ToolChoice tool;    // HEDDLE_TOOL
  Engine engine;      // HEDDLE_ENGINE
  uint32_t threads;   // HEDDLE_THREADS, or this process's share of the cores.
  uint32_t devices;   // HEDDLE_DEVICES
  const char *device; // HEDDLE_DEVICE, where it lies in the environment. NULL for the CPU.
  JitCpu cpu;         // HEDDLE_CPU
  IrOptions options;  // HEDDLE_DISABLE and HEDDLE_VERIFY
  double timeout;     // HEDDLE_TIMEOUT: the seconds that one kernel may run for, or 0 for no limit.
  bool stats;         // HEDDLE_STATS
  Cache cache;        // HEDDLE_CACHE, HEDDLE_CACHE_SIZE and XDG_CACHE_HOME
} Settings;

// The variables' spellings, indexed by Engine and by JitCpu. Each list ends with NULL.
extern const char *const engine_names[];
extern const char *const cpu_names[];

// Reads the environment. An empty variable counts as unset. Returns false on a bad value.
bool settings_read(Settings *settings, Error *error);
bool settings_read_tool(ToolChoice *choice, Error *error);
