// The state of lowering one kernel, and the means by which an instruction reads its modifiers and operands.
// Everything here `fail`s on an error, with a message that points at the current instruction.
#pragma once
#include "base/bits.h"
#include "base/input_limits.h"
#include "debuginfo/bound.h"
#include "ir/build.h"
#include "ir/listing.h"
#include "ptx/syntax.h"

enum { MAX_MODIFIERS = 24 };

typedef VEC(struct PtxTenancy *) PtxTenancies;

typedef struct Lowering {
  const PtxModule *module; // The current function's. In a family, it need not be the kernel's.
  const PtxKernel *kernel;
  IrModule *ir;
  bool for_checking, for_debugging, for_measuring;
  struct Lister *lister; // Only for measuring.
  Arena scratch;
  Map shared, shared_names, callees, dispatchers, strings;
  Map targets; // From a shape to the functions of that shape that a pointer may lead to.
  VEC(const PtxFunction *) pending;
  uint64_t instructions, expansion, name_bytes; // So far.
  bool has_alloca_area;
  struct Checked *checked; // Only for `ptx_check`.

  // The current function
  const PtxFunction *function;
  uint32_t first_symbol; // The IR_SYMBOL index of its module's first variable.
  IrBuilder *builder;    // Its block is NULL after a terminator.
  Map registers, objects, labels;
  const IrPlace **locations;
  const struct Depot *depot; // NULL unless it is split.
  Map labelled;              // When checking, from a label's name to its statement.
  uint64_t range_allowance;  // See `ptx_claim_range`.

  // The same, for debugging
  DebugFunction *debug;      // NULL without line information, and then so are the rest.
  const DebugScope **scopes; // Of each statement.
  const IrPlace *line;       // Where the last line started, or NULL in the prologue.
  PtxTenancies tenancies;

  // The current instruction
  const PtxStatement *statement;
  Text modifiers[MAX_MODIFIERS]; // Those not yet taken.
  uint32_t modifier_count;
  uint32_t operands_used;
  PtxType type;        // Its first type, if its row in the table lists types.
  int variant;         // From its row.
  bool wide_registers; // Whether registers may be wider than the type, as for ld, st and cvt.
} Lowering;

// One row of a family's table. An opcode may have a row for each set of types.
typedef struct PtxOpcode {
  const char *name;
  void (*lower)(Lowering *l);
  unsigned types; // Or 0 if `lower` takes any types itself.
  int variant;
} PtxOpcode;

// The variant of an instruction that is not to be branched around when it has a guard.
enum { VARIANT_READS_GUARD = -1 };

// decode.c
void ptx_lower_instruction(Lowering *l, const PtxStatement *statement);
void ptx_branch_on_guard(Lowering *l, IrBlock *if_runs, IrBlock *if_skipped);
_Noreturn void ptx_malformed(const Lowering *l, Text where, const char *format, ...) PRINTF_LIKE(3);
_Noreturn void ptx_unsupported(const Lowering *l, Text what);
_Noreturn void ptx_refuse_instruction(const Lowering *l);

// Modifiers come in any order. One that nothing takes makes the instruction unsupported.
bool ptx_take(Lowering *l, const char *modifier);
int ptx_take_choice(Lowering *l, const char *choices); // The position among space-separated choices, or -1.
int ptx_need_choice(Lowering *l, const char *choices);
PtxType ptx_need_type(Lowering *l, unsigned types); // The leftmost type not yet taken.

// Takes `.sync.aligned`, and waits for the warp.
void ptx_gather_warp(Lowering *l);

// operands.c. An operand that nothing asks for makes the instruction malformed.
const PtxOperand *ptx_operand(Lowering *l, uint32_t index);
static inline bool ptx_has_operand(const Lowering *l, uint32_t index) { return index < l->statement->operand_count; }
const PtxSymbol *ptx_symbol(const Lowering *l, const PtxOperand *operand); // NULL unless it names one.
const PtxSymbol *ptx_need_symbol(const Lowering *l, const PtxOperand *operand, PtxSymbolKind kind, const char *what);
uint64_t ptx_immediate(Lowering *l, uint32_t index);

// A value has the IR type that holds `type`.
IrInst *ptx_read(Lowering *l, const PtxOperand *operand, PtxType type);
void ptx_write(Lowering *l, const PtxOperand *operand, PtxType type, IrInst *value);
static inline IrInst *ptx_source_as(Lowering *l, uint32_t index, PtxType type) {
  return ptx_read(l, ptx_operand(l, index), type);
}
static inline IrInst *ptx_source(Lowering *l, uint32_t index) { return ptx_source_as(l, index, l->type); }
static inline void ptx_result_as(Lowering *l, PtxType type, IrInst *value) {
  ptx_write(l, ptx_operand(l, 0), type, value);
}
static inline void ptx_result(Lowering *l, IrInst *value) { ptx_result_as(l, l->type, value); }

// For a destination d|p, in which p is optional.
void ptx_result_pair(Lowering *l, IrInst *value, IrInst *predicate);

// Vectors are lists in braces or vector registers. A .b128 register is a vector of two .b64.
uint32_t ptx_element_count(const Lowering *l, const PtxOperand *operand);
void ptx_read_vector(Lowering *l, const PtxOperand *operand, PtxType type, uint32_t count, IrInst **values);
void ptx_write_vector(Lowering *l, const PtxOperand *operand, PtxType type, uint32_t count, IrInst *const *values);

// The IR variable for one element of a register. A NULL symbol is the carry flag.
uint32_t ptx_register(Lowering *l, const PtxSymbol *symbol, uint32_t index, uint32_t element);
static inline uint32_t ptx_register_elements(const PtxSymbol *symbol) {
  return symbol->type == PTX_B128 ? 2 : symbol->elements;
}

// The same bits as an integer, and as any type of their width.
IrInst *ptx_as_bits(IrBuilder *builder, IrInst *value);
IrInst *ptx_as_type(IrBuilder *builder, IrType type, IrInst *value);

// addresses.c
typedef struct PtxAddress {
  IrSpace space;
  IrInst *base;
  int64_t offset;
} PtxAddress;

IrObject *ptx_object(Lowering *l, const PtxSymbol *variable);
IrObject *ptx_existing_object(Lowering *l, const PtxSymbol *variable); // NULL if the code has not mentioned it.
PtxAddress ptx_variable_address(Lowering *l, const PtxSymbol *variable, const PtxOperand *operand);
IrInst *ptx_address_value(Lowering *l, PtxAddress address);
PtxAddress ptx_generic_address(Lowering *l, PtxAddress address);
IrInst *ptx_pointer(Lowering *l, const PtxOperand *operand); // An i64, from a register of either width.
IrSpace ptx_take_space(Lowering *l);                         // Generic if the instruction names none.
PtxAddress ptx_address(Lowering *l, uint32_t index, IrSpace space);

// depot.c
void ptx_split_depot(Lowering *l);
// What %SP or %SPL must be for the current instruction to reach its own piece of the depot. NULL for other symbols.
IrInst *ptx_depot_base(Lowering *l, const PtxSymbol *symbol);
// The piece that holds `*offset`, which becomes an offset in it. NULL unless the symbol is a depot that is split.
IrObject *ptx_depot_piece(Lowering *l, const PtxSymbol *symbol, uint64_t *offset);

// debugging.c
void ptx_begin_debugging(Lowering *l);
void ptx_mark_line(Lowering *l);
void ptx_end_debugging(Lowering *l);
void ptx_bind_globals(Lowering *l);

// listing.c. These do nothing unless the module is for measuring.
void ptx_begin_listing(Lowering *l); // For each function.
void ptx_end_listing(Lowering *l);
void ptx_list_label(Lowering *l, const PtxSymbol *label);
void ptx_list_register(Lowering *l, uint32_t variable);
void ptx_list_instruction(Lowering *l); // Before it is lowered,
void ptx_list_effects(Lowering *l);     // and after.

void ptx_list_guard(Lowering *l, IrInst *predicate);
void ptx_list_choice(Lowering *l, IrInst *condition); // A guard's probe, with no guard.
void ptx_list_provided(Lowering *l, const char *name);
void ptx_list_products(Lowering *l, uint32_t count); // The multiply-adds of floats that a warp's matrices take.
void ptx_list_access(Lowering *l, PtxAddress address, ListedUse use, uint32_t bytes);
void ptx_list_access_in(Lowering *l, ListedSpace space, IrInst *address, ListedUse use, uint32_t bytes); // Or NULL.

// classes.c. Gives an instruction its class and its flops, by its opcode.
void ptx_classify(Listed *listed);

// homes.c. The first binds a variable if registers or constants ever hold it. The second follows the last of those.
void ptx_house_variable(Lowering *l, const PtxScope *names, DebugBinding *binding);
void ptx_keep_homes(Lowering *l);

// variables.c
DebugVariables ptx_variables_at(Lowering *l, const PtxSymbol *symbol);
void ptx_describe_object(Lowering *l, IrObject *object, const DebugVariable *variable);
void ptx_describe_shared(Lowering *l, IrObject *object, const PtxSymbol *symbol);

// specials.c. Returns NULL if the operand is not a special register.
IrInst *ptx_special_register(Lowering *l, const PtxOperand *operand);
IrInst *ptx_lane(IrBuilder *builder);

// places.c
void ptx_prepare_places(Lowering *l);
bool ptx_find_range(const Lowering *l, DebugRange range, uint32_t *first, uint32_t *end); // As numbers of statements.
// The same for a range whose statements are to be visited. Scopes that nest as they should are never refused.
bool ptx_claim_range(Lowering *l, DebugRange range, uint32_t *first, uint32_t *end);
const IrPlace *ptx_place(Lowering *l, const PtxStatement *statement);

// functions.c
// Counts what an instruction handles without spelling it out, and may handle any amount of: words of parameters,
// targets and variables.
void ptx_expand(Lowering *l, uint64_t count);
// Under `ptx_check`, whether an earlier kernel had the thing that has this key. Otherwise false.
bool ptx_was_checked(Lowering *l, const void *key, size_t size);
IrBlock *ptx_label_block(Lowering *l, const PtxSymbol *label);
void ptx_terminate(IrBuilder *builder, IrOp op, unsigned mode);

// Sends control to the target of the case whose key is `value`, or else traps. The keys ascend.
typedef struct PtxCase {
  uint64_t key;
  IrBlock *target;
} PtxCase;
void ptx_switch(IrBuilder *builder, IrInst *value, const PtxCase *cases, uint32_t count, IrTrap otherwise);

// externals.c. Calls that no text defines, and that the device provides. A shape is the bytes of each chunk of the
// parameters, then '>', then those of the results.
bool ptx_provides(Lowering *l, const char *name, const char *shape);
void ptx_call_provided(Lowering *l, IrBuilder *builder, const char *name, IrInsts arguments, IrInst **results);
_Noreturn void ptx_missing(Lowering *l, Text where, const char *name);

// calls.c
IrFunction *ptx_callee(Lowering *l, const PtxFunction *function); // The first request queues its body.
void ptx_receive_arguments(Lowering *l);
void ptx_return(Lowering *l);
void ptx_call(Lowering *l);

// The families of instructions, each a table in instructions/ that ends with a row without a name.
// clang-format off
#define PTX_FAMILIES(X)                                                                                                \
  X(move) X(memory) X(integer) X(bit) X(float) X(compare) X(convert) X(control) X(collective) X(half_arithmetic)       \
  X(video) X(atomic) X(asynchronous) X(matrix) X(texture)
// clang-format on

#define X(family) extern const PtxOpcode ptx_##family##_opcodes[];
PTX_FAMILIES(X)
#undef X
