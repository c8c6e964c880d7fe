// The size of addresses in a text without .address_size. The ISA's default is 32 bits, but code for 64-bit hosts had no
// way to say otherwise before PTX 2.3, and NVIDIA's assembler takes the size from its host. So the code itself decides.
#include "ptx/parse/parser.h"

static bool has_modifier(Text opcode, const char *modifier) {
  return memmem(opcode.at, opcode.size, modifier, strlen(modifier));
}

static unsigned register_bits(const PtxStatement *statement, const PtxOperand *operand) {
  uint32_t index;
  const PtxSymbol *symbol = operand->kind == OPERAND_NAME ? ptx_look_up(statement->scope, operand->text, &index) : NULL;
  return symbol && symbol->kind == SYMBOL_REGISTER ? ptx_types[symbol->type].bits : 0;
}

// The width of the register in which it holds a global or a generic address, or 0.
static unsigned address_bits(const PtxStatement *statement) {
  Text opcode = statement->opcode;
  if (!statement->operand_count) return 0;
  if (!strncmp(opcode.at, "cvta.", 5)) return register_bits(statement, statement->operands);
  if (has_modifier(opcode, ".shared") || has_modifier(opcode, ".local") || has_modifier(opcode, ".param")) return 0;
  for (uint32_t i = 0; i < statement->operand_count; i++) {
    const PtxOperand *operand = &statement->operands[i];
    if (operand->kind == OPERAND_ADDRESS && operand->count == 1) return register_bits(statement, operand->elements);
  }
  return 0;
}

void parse_infer_address_bits(Parser *parser, const PtxFunction *function) {
  for (uint32_t i = 0; parser->address_bits != 64 && i < function->statement_count; i++) {
    unsigned bits = address_bits(&function->statements[i]);
    if (bits == 32 || bits == 64) parser->address_bits = bits;
  }
}
