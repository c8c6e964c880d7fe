// Lowers a kernel in the form that is wanted, and specialises that.
#include <stdlib.h>

#include "base/lock.h"
#include "device/build.h"
#include "device/compiler.h"
#include "device/merging.h"
#include "device/metering.h"
#include "device/registry.h"
#include "device/tool.h"

atomic_uint modules_epoch = 1;

static bool lower_step(Build *build, Error *error) {
  const Kernel *kernel = build->kernel;
  KernelForm *form = build->form;
  IrOptions options = engine_options(form->code.tool);
  IrModule *ir = form->code.ir = (options.for_debugging  ? ptx_lower_for_debugging
                                  : options.for_checking ? ptx_lower_for_checking
                                                         : ptx_lower)(kernel->ptx, kernel->entry, error);
  if (!ir) return false;
  VEC_EACH (function, &ir->functions) form->dispatches |= kernel->ptx->family && function->is_dispatcher;
  if (form->dispatches) {
    Digest lenders = merging_digest();
    form->code.ptx = digest_chain(form->code.ptx, &lenders, sizeof lenders);
  }
  if (!ir_optimise(ir, options, error) || (meter && !metering_prepare(kernel, &form->code, error))) return false;
  const DeviceModel *model = &device.model;
  return !model->is_real || ir->declared_shared_bytes <= model->shared_bytes_per_block ||
         error_set(error, ERROR_MALFORMED,
                   "it has %u bytes of static shared memory, and %s allows %u. Make some dynamic",
                   (unsigned)ir->declared_shared_bytes, model->name, model->shared_bytes_per_block);
}

static KernelForm *find_or_lower(Kernel *kernel) {
  uint32_t lender_count = merging_family.lenders.count;
  for (KernelForm *form = kernel->forms; form; form = form->older)
    if (form->code.tool == tool && (!form->dispatches || form->lender_count == lender_count)) return form;
  KernelForm *form = malloc(sizeof *form);
  if (!form) return NULL;
  *form = (KernelForm){.code = {.ptx = kernel->module->image.digest, .tool = tool},
                       .lender_count = lender_count,
                       .older = kernel->forms};
  form->lowering_failure = build_run((Build){lower_step, .kernel = kernel, .form = form, .kernel_name = kernel->name});
  if (form->lowering_failure != STATUS_NO_MEMORY) return kernel->forms = form;
  engine_destroy(&form->code); // There may be memory next time.
  free(form);
  return NULL;
}

Status kernel_form(Kernel *kernel, KernelForm **form) {
  if (kernel->epoch != modules_epoch) {
    LOCK_UNTIL_RETURN(&modules_building);
    KernelForm *found = find_or_lower(kernel);
    if (!found) return STATUS_NO_MEMORY;
    kernel->form = found;
    kernel->epoch = modules_epoch;
  }
  *form = kernel->form;
  return (*form)->lowering_failure;
}

static bool gather_step(Build *build, Error *error) {
  Context *owner;
  if (context_primary(build->ordinal, &owner)) return error_set(error, ERROR_NO_MEMORY, "out of memory");
  uint64_t *symbols = merging_symbols(&build->module->image, build->form->lender_count, owner, error);
  build->form->symbols[build->ordinal] = symbols;
  return symbols;
}

Status kernel_symbols_in(Kernel *kernel, KernelForm *form, const Context *context, const uint64_t **symbols) {
  uint32_t ordinal = context->ordinal;
  TRY(module_symbols_in(kernel->module, context, symbols));
  if (!form->dispatches) return STATUS_OK;
  LOCK_UNTIL_RETURN(&modules_building);
  if (!form->symbols[ordinal]) TRY(build_run((Build){gather_step, kernel->module, .ordinal = ordinal, .form = form}));
  *symbols = form->symbols[ordinal];
  return STATUS_OK;
}

static bool specialise_step(Build *build, Error *error) {
  return engine_add(&build->form->code, build->specialisation, build->may_compile, error);
}

static Status add_variant(Build build, Variant **variant) {
  KernelForm *form = build.form;
  LOCK_UNTIL_RETURN(&modules_building);
  Status status = form->code_failure;
  if (!status && !engine_find(&form->code, build.specialisation)) status = build_run(build);
  if (status != STATUS_NO_MEMORY) form->code_failure = status;
  *variant = engine_find(&form->code, build.specialisation);
  return *variant ? STATUS_OK : status;
}

Status kernel_specialise(Kernel *kernel, KernelForm *form, JitSpecialisation specialisation, Variant **variant) {
  if ((*variant = engine_find(&form->code, specialisation))) return STATUS_OK;
  Build build = {specialise_step, .form = form, .specialisation = specialisation, .may_compile = compiler_is_loaded(),
                 .kernel_name = kernel->name};
  TRY(add_variant(build, variant));
  if (*variant) return STATUS_OK;
  Error repeated_below;
  compiler_load(&repeated_below);
  build.may_compile = true;
  return add_variant(build, variant);
}
