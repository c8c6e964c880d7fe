// Copies of blocks and of modules.
#pragma once
#include "ir/ir.h"

// From the ids of originals to their copies. What has no entry stands for itself.
typedef struct IrCopies {
  IrInst **values;
  IrBlock **blocks;
} IrCopies;

// Copies some of `from`'s blocks, and the edges between them, to `into`. Edges that leave the set are copied
// too, with their phi operands, which needs `into` to be `from`. Edges that enter it are not.
// Objects and callees stay the originals.
IrCopies ir_clone_blocks(IrFunction *into, const IrFunction *from, const IrBlocks *blocks);

// Gives `into` its own copies of the local objects that the copied blocks of `from` use.
void ir_clone_objects(IrFunction *into, const IrFunction *from, IrCopies copies);

// Fills the empty module `into`.
void ir_clone_module(IrModule *into, const IrModule *from);
