#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "cli/command.h"
#include "cli/processor.h"
#include "device/identity.h"
#include "device/model_file.h"
#include "ptx/opcodes.h"

static void print_device(const DeviceModel *model) {
  printf("Device\n  name           %s\n", model->name);
  printf("  capability     %u.%u\n", model->capability / 10, model->capability % 10);
  printf("  memory         %.1f GiB\n", (double)model->memory_bytes / (1 << 30));
  printf("  processors     %u\n", model->multiprocessors);
  printf("  block          %u threads, %u KiB shared (%u KiB on request)\n", model->threads_per_block,
         model->shared_bytes_per_block >> 10, model->shared_bytes_per_block_optin >> 10);
}

static void print_visible_devices(const Settings *settings) {
  uint8_t numbers[MAX_DEVICES];
  uint32_t count = identity_list_visible(settings->devices, numbers);
  printf("  visible        %u of %u\n", count, settings->devices);
  for (uint32_t ordinal = 0; ordinal < count; ordinal++)
    printf("  device %-7u %s\n", ordinal, identity_uuid_text(numbers[ordinal]).text);
}

static void print_host(const Settings *settings) {
  char name[PROCESSOR_NAME_BYTES];
  printf("Host\n  CPU            %s\n  features      ", processor_name(name));
  for (JitCpu cpu = JIT_CPU_AVX512; cpu_names[cpu]; cpu++)
    if (jit_host_runs(cpu)) printf(" %s", cpu_names[cpu]);
  printf("\n  threads        %u\n", settings->threads);
}

static void print_engines(const Settings *settings, const char *jit_state) {
  printf("Engines\n  chosen         %s\n  interp         ready\n  jit            %s\n", engine_names[settings->engine],
         jit_state);
  printf("  code for       %s\n  optimisations ", cpu_names[settings->cpu]);
#define X(NAME, name) printf(" %s%s", name, ir_enabled(settings->options, IR_OPT_##NAME) ? "" : "(off)");
  IR_OPTIMISATIONS(X)
#undef X
  putchar('\n');
}

// Loads the JIT as a program would, and asks the LLVM that comes with it.
static bool probe_jit(const char *folder, unsigned llvm[3], Error *error) {
  char path[PATH_MAX + sizeof JIT_LIBRARY];
  snprintf(path, sizeof path, "%s/" JIT_LIBRARY, folder);
  void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  void (*get_version)(unsigned *, unsigned *, unsigned *) = library ? dlsym(library, "LLVMGetVersion") : NULL;
  if (!get_version) return error_set(error, ERROR_SYSTEM, "not usable: %s", dlerror());
  get_version(&llvm[0], &llvm[1], &llvm[2]);
  return true;
}

static int list_instructions(void) {
  for (size_t i = 0; ptx_opcode_at(i); i++) {
    size_t first = 0;
    while (strcmp(ptx_opcode_at(first), ptx_opcode_at(i)) != 0) first++;
    if (first == i) puts(ptx_opcode_at(i));
  }
  return EXIT_SUCCESS;
}

static int run(int argc, char **argv) {
  Settings settings;
  bool instructions = false;
  const Option options[] = {{"instructions", .flag = &instructions},
                            {"device", .variable = "HEDDLE_DEVICE"},
                            {"devices", .variable = "HEDDLE_DEVICES"},
                            {0}};
  char **operands = command_parse(&info_command, options, OPTIONS_ANYWHERE, argc, argv, &settings);
  if (*operands) command_misused(&info_command, "unexpected argument '%s'", *operands);

  if (instructions) return list_instructions();

  char folder[PATH_MAX];
  unsigned llvm[3] = {0};
  Error error;
  if (!find_library_folder(folder, &error)) {
    log_message("%s", error.message);
    return EXIT_FAILURE;
  }
  bool has_jit = probe_jit(folder, llvm, &error);
  DeviceModel model = command_model(&info_command, &settings, folder);
  print_device(&model);
  print_visible_devices(&settings);
  printf("  known GPUs     %s\n", model_file_names(folder).text);
  print_host(&settings);
  print_engines(&settings, has_jit ? "ready" : error.message);
  printf("Versions\n  Heddle         " HEDDLE_VERSION ", with its libraries in %s\n", folder);
  if (has_jit) printf("  LLVM           %u.%u.%u\n", llvm[0], llvm[1], llvm[2]);
  puts("  CUDA runtimes  11, 12, 13");
  return EXIT_SUCCESS;
}

const Command info_command = {
    "info", "Show the device, the CPU, the engines and their versions",
    "Usage: heddle info [--device NAME|FILE] [--devices N]\n       heddle info --instructions\n\n"
    "Shows the devices that programs see, the CPU behind them, the engines and their versions,\n"
    "under the present HEDDLE_* variables. The options are those of `heddle run`.\n"
    "With --instructions it lists the PTX instructions that Heddle has instead.\n\n"
    "Example:\n  heddle info --device t4\n",
    run};
