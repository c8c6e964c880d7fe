#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/log.h"
#include "cli/command.h"
#include "cli/device_code.h"
#include "cli/source.h"
#include "device/compiler.h"
#include "device/host.h"
#include "device/model.h"
#include "inject/program.h"
#include "ptx/ptx.h"

typedef struct Dump {
  const char *path, *name, *kernel;
  unsigned capability;
  bool ptx, matched, failed;
  JitRequest request;
} Dump;

static void report(Dump *dump, const Error *error) {
  fflush(stdout);
  log_message("%s", error->message);
  dump->failed = true;
}

// A C++ name is mangled with its length in front, so "add" selects _Z3addPi and not _Z7add_allPi.
static bool is_selected(const Dump *dump, const char *symbol) {
  if (!dump->kernel || strcmp(symbol, dump->kernel) == 0) return true;
  char mangled[256];
  snprintf(mangled, sizeof mangled, "%zu%s", strlen(dump->kernel), dump->kernel);
  return strncmp(symbol, "_Z", 2) == 0 && strstr(symbol, mangled);
}

static void dump_kernel(Dump *dump, const PtxModule *module, const PtxKernel *kernel) {
  Error error;
  IrModule *lowered = ptx_lower(module, kernel, &error);
  JitRequest request = dump->request;
  request.module = lowered;
  size_t size = 0;
  char *text = lowered && ir_optimise(lowered, request.options, &error) ? compiler_run(&request, &size, &error) : NULL;
  if (text) {
    printf("%s kernel %s\n", request.output == JIT_ASSEMBLY ? "#" : ";", kernel->name);
    fwrite(text, 1, strnlen(text, size), stdout);
    putchar('\n');
  } else {
    report(dump, &error);
  }
  free(text);
  if (lowered) ir_module_destroy(lowered);
}

static void dump_texts(const PtxText *texts, size_t count) {
  for (size_t i = 0; i < count; i++) fwrite(texts[i].at, 1, texts[i].size, stdout);
}

static void dump_module(const PtxText *texts, size_t count, void *context) {
  Dump *dump = context;
  // The text is shown even if it does not parse: that is when a user most needs to see it.
  bool whole = dump->ptx && !dump->kernel;
  if (whole) dump_texts(texts, count);
  Error error;
  PtxModule *module = ptx_link(texts, count, &error);
  if (!module) {
    report(dump, &error);
    return;
  }
  for (uint32_t i = 0; i < module->kernels.count && !whole; i++) {
    if (!is_selected(dump, module->kernels.at[i].name)) continue;
    dump->matched = true;
    if ((whole = dump->ptx)) dump_texts(texts, count);
    else dump_kernel(dump, module, &module->kernels.at[i]);
  }
  ptx_destroy(module);
}

static void *dump_file(void *context) {
  Dump *dump = context;
  Error error;
  if (!device_code_visit(dump->path, dump->name, dump->capability, dump_module, dump, &error)) {
    report(dump, &error);
  } else if (!dump->matched && !dump->failed && (dump->kernel || !dump->ptx)) {
    error_set(&error, ERROR_NOT_FOUND, "%s has no kernel%s%s. `heddle dump --ptx` shows what it has", dump->name,
              dump->kernel ? " named " : "", dump->kernel ? dump->kernel : "");
    report(dump, &error);
  }
  return NULL;
}

static bool parse_block(const char *text, const DeviceModel *model, uint32_t size[3]) {
  size[1] = size[2] = 1;
  for (int axis = 0; axis < 3 && isdigit((unsigned char)*text); axis++) {
    char *end;
    unsigned long value = strtoul(text, &end, 10);
    if (value < 1 || value > model->max_block_size[axis]) return false;
    size[axis] = value;
    if (*end != ',') return !*end && size[0] * size[1] * size[2] <= model->threads_per_block;
    text = end + 1;
  }
  return false;
}

static int run(int argc, char **argv) {
  Dump dump = {0};
  bool ir = false, llvm = false, assembly = false;
  const char *block = "256";
  const Option options[] = {{"ptx", .flag = &dump.ptx},
                            {"ir", .flag = &ir},
                            {"llvm", .flag = &llvm},
                            {"asm", .flag = &assembly},
                            {"kernel", .value = &dump.kernel},
                            {"block", .value = &block},
                            {"cpu", .variable = "HEDDLE_CPU"},
                            {"disable", .variable = "HEDDLE_DISABLE"},
                            {"device", .variable = "HEDDLE_DEVICE"},
                            CC_FLAGS_OPTION,
                            {0}};
  Settings settings;
  char **files = command_parse(&dump_command, options, OPTIONS_ANYWHERE, argc, argv, &settings);
  if (dump.ptx + ir + llvm + assembly != 1)
    command_misused(&dump_command, "choose one of --ptx, --ir, --llvm and --asm");
  if (!files[0] || files[1]) command_misused(&dump_command, "name one file");

  char folder[PATH_MAX];
  Error error;
  if (!find_library_folder(folder, &error)) {
    log_message("%s", error.message);
    return EXIT_FAILURE;
  }
  DeviceModel model = command_model(&dump_command, &settings, folder);
  dump.capability = model.capability;
  dump.request = (JitRequest){.options = settings.options, .cpu = settings.cpu};
  dump.request.output = ir ? JIT_IR : llvm ? JIT_LLVM : JIT_ASSEMBLY;
  if (!parse_block(block, &model, dump.request.specialisation.block_size))
    command_misused(&dump_command, "--block is '%s'; give X[,Y[,Z]], with 1 to %u threads in all and Z at most %u",
                    block, model.threads_per_block, model.max_block_size[2]);

  char found[PATH_MAX];
  dump.name = dump.path = access(*files, F_OK) != 0 && program_find(*files, found) ? found : *files;
  if (cc_is_source(*files)) {
    static const char *const flags[] = {"-lineinfo", NULL};
    if (!source_build(&dump_command, &settings, (CcProgram){*files, flags, .device_only = true}, found, &error)) {
      if (*error.message) log_message("%s", error.message);
      return EXIT_FAILURE;
    }
    dump.name = *files;
    dump.path = found;
  }
  if (host_call_on_stack(JIT_STACK_BYTES, dump_file, &dump)) return dump.failed ? EXIT_FAILURE : EXIT_SUCCESS;
  log_message("cannot start the compiler's thread. Raise the limit on memory or processes");
  return EXIT_FAILURE;
}

const Command dump_command = {
    "dump", "Show a program's kernels at each stage of compilation",
    "Usage: heddle dump --ptx|--ir|--llvm|--asm [OPTIONS] FILE\n\n"
    "Shows the kernels in a .cu file, a program, a shared library, an object, an archive, a fatbin or a PTX file,\n"
    "without running them. What was compiled as relocatable code is linked first.\n\n"
    "  --ptx                             the PTX that Heddle would run\n"
    "  --ir                              Heddle's IR, with its regions and each value's shape\n"
    "  --llvm                            optimised LLVM IR\n"
    "  --asm                             machine code\n"
    "  --kernel NAME                     only this kernel (for --ptx, its module), by source name or symbol\n"
    "  --block X[,Y[,Z]]                 the block size to compile for (default: 256)\n"
    "  --cpu host|avx512|avx2|baseline   the instructions to compile for\n"
    "  --disable NAME,...|all            optimisations to switch off\n"
    "  --device NAME|FILE                the GPU whose compute capability chooses the PTX\n"
    "  --cc-flags FLAGS                  flags for `heddle cc`, for a .cu file\n\n"
    "Example:\n  heddle dump --asm --kernel multiply --block 16,16 matrix_multiply.cu\n",
    run};
