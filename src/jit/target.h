// Tells LLVM which processor the code is for.
#pragma once
#include <llvm-c/TargetMachine.h>

#include "jit/processor.h"

// The caller disposes of the machine. Only one thread at a time may use it.
LLVMTargetMachineRef target_machine(const JitRequest *request, const Processor *processor);

// Gives an empty module the machine's triple and layout of data.
void target_prepare_module(LLVMModuleRef module, LLVMTargetMachineRef machine);

// Sets the attributes that let a function use the widest vectors.
void target_prepare_function(LLVMValueRef function, const Processor *processor);
