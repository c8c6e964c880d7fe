// An instruction's operand, as it was written.
#pragma once
#include "ptx/source.h"
#include "ptx/types.h"

typedef enum PtxOperandKind {
  OPERAND_NAME,     // name, name.x, !name, name+4, name[1], generic(name)
  OPERAND_CONSTANT, // 1, 0f3f800000, (1 << 4)
  OPERAND_SINK,     // _
  OPERAND_VECTOR,   // {a, b}
  OPERAND_PAIR,     // p|q
  OPERAND_ADDRESS,  // [a+4], [texture, {x, y}]
  OPERAND_LIST,     // (a, b), in a call
  OPERAND_PART,     // a.b0, in a video instruction. Its text is the selector, and its one element the register.
  OPERAND_MINUS,    // -a, in vmad. Its one element is what it negates.
} PtxOperandKind;

typedef struct PtxOperand {
  Text text;            // Its name, or else its first token.
  PtxConstant constant; // For a name, its offset.
  const struct PtxOperand *elements;
  uint32_t count;
  uint8_t kind;
  uint8_t component; // 1 for .x, up to 4 for .w, or 0.
  bool negated : 1, generic : 1;
  bool indexed : 1; // The offset counts elements, not bytes.
} PtxOperand;
