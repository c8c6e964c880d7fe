// Several of LLVM's passes take more than linear time, so a long function is cut into regions of bounded size,
// which are compiled apart. A cut goes only where all lanes are together anyway, and never in a small loop.
#include "ir/cost.h"
#include "ir/edit.h"
#include "ir/flow.h"
#include "jit/plan/plan.h"

static bool can_cut_in(const FunctionPlan *function, const IrBlock *block) {
  for (const IrLoop *loop = block->loop; loop; loop = loop->parent) {
    bool is_small = loop->last->last->id - loop->header->first->id < LONG_FUNCTION_SIZE;
    if (!function->loop_is_cut[loop->id] && (is_small || !function->is_converged[loop->header->id])) return false;
  }
  return function->is_converged[block->id];
}

bool divide_long_regions(FunctionPlan *function) {
  uint32_t original_count = function->function->inst_count;
  if (original_count < LONG_FUNCTION_SIZE) return false;
  Arena *arena = function->plan->arena;
  // By block id: the size so far of the part that the block ends in. What it dominates goes on in that part.
  uint32_t **part_after = NEW_ARRAY(arena, uint32_t *, function->function->blocks.count);
  VEC_EACH (region, &function->regions) {
    uint32_t left = 0;
    VEC_EACH (block, &region->blocks) left += ir_block_size(block);
    VEC_EACH (block, &region->blocks) {
      bool allowed = can_cut_in(function, block);
      uint32_t *size = block_index ? part_after[block->dominator->id] : NEW(arena, uint32_t);
      IR_EACH_INST (inst, block) {
        left--;
        bool can_follow = inst->op != IR_PHI && inst->op != IR_RESULT && inst->op != IR_ARGUMENT;
        if (++*size < PART_SIZE || left < PART_SIZE / 4 || !allowed || !can_follow) continue;
        IrBuilder builder = ir_builder_before(function->function, inst);
        ir_emit(&builder, IR_CUT, IR_VOID, 0, NULL);
        size = NEW(arena, uint32_t);
      }
      part_after[block->id] = size;
    }
  }
  return function->function->inst_count > original_count;
}
