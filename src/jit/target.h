// Tells LLVM which processor the code is for.
#pragma once
#include <llvm-c/TargetMachine.h>

#include "jit/processor.h"

// How hard LLVM works on the code.
typedef enum Effort { EFFORT_NONE, EFFORT_LITTLE, EFFORT_FULL } Effort;

// Only one thread at a time may use one.
typedef struct Target {
  const Processor *processor;
  Effort effort;
  LLVMTargetMachineRef machine; // For the owner to dispose of.
} Target;

Target target_create(const Processor *processor, Effort effort);

// Gives an empty module the machine's triple and layout of data.
void target_prepare_module(LLVMModuleRef module, LLVMTargetMachineRef machine);

// Sets the attributes that let a function use the widest vectors, and a large frame.
void target_prepare_function(LLVMValueRef function, Target target);
