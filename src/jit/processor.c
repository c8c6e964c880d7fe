#include "jit/processor.h"

#if defined(__x86_64__)
#include "jit/x86_64.h"
#else
static const Processor processors[] = {[JIT_CPU_BASELINE] = PLAIN_PROCESSOR("generic")};
#endif

const Processor *processor_for(JitCpu cpu, bool must_run) {
  const Processor *processor = &processors[jit_resolve_cpu(cpu)];
  if (!processor->name)
    fail(ERROR_UNSUPPORTED, "that --cpu is for another kind of processor; leave out --cpu and HEDDLE_CPU");
  if (must_run && !jit_host_runs(cpu))
    fail(ERROR_UNSUPPORTED, "this processor does not have %s; leave out --cpu and HEDDLE_CPU", processor->name);
  return processor;
}
