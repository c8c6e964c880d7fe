// A PTX text's DWARF, as scopes, variables and types. Tags and encodings are dwarf.h's.
// PTX has no addresses: code is named by labels, and data by symbols and registers. No library reads DWARF in that
// form.
#pragma once
#include <dwarf.h>

#include "base/map.h"
#include "base/vec.h"

// NVIDIA's values of DW_AT_address_class.
typedef enum DebugSpace {
  DEBUG_SPACE_UNSTATED = 0,
  DEBUG_SPACE_REGISTER = 2,
  DEBUG_SPACE_CONSTANT = 4,
  DEBUG_SPACE_GLOBAL = 5,
  DEBUG_SPACE_LOCAL = 6,
  DEBUG_SPACE_PARAM = 7,
  DEBUG_SPACE_SHARED = 8,
  DEBUG_SPACE_GENERIC = 12,
} DebugSpace;

typedef struct DebugType DebugType;
typedef struct DebugScope DebugScope;

// `file` is the number of a .file directive. Zeros stand for what is not known.
typedef struct DebugPosition {
  uint32_t file, line, column;
} DebugPosition;

// The code from one label up to another.
typedef struct DebugRange {
  const char *start, *end;
} DebugRange;

// A field, a base class, an enumerator, or a function type's parameter.
typedef struct DebugMember {
  unsigned tag;
  const char *name;
  const DebugType *type;
  uint64_t bit_offset; // Of its least significant bit.
  uint32_t bit_size;   // Of a bit field, or else 0.
  uint64_t value;      // An enumerator's.
  bool artificial;
  bool placed_at_run_time; // A virtual base, which has no offset.
} DebugMember;

// NULL is void. Following `target` always ends, but members may lead back to their owner.
struct DebugType {
  unsigned tag;
  const char *name;            // NULL if it has none.
  const char *qualifier;       // The namespaces and classes around it, as in "std::chrono::", or "".
  const DebugType *target;     // What it points to, qualifies, renames, returns or is made of.
  const DebugType *containing; // The class of a pointer to a member.
  uint64_t size;               // 0 if it is incomplete.
  uint64_t count;              // Of an array, or 0 if unknown. Several dimensions are arrays of arrays.
  unsigned encoding;           // Of a base type.
  DebugSpace space;            // That a pointer points into.
  DebugPosition position;
  VEC(DebugMember) members;
};

typedef enum DebugLocationKind {
  DEBUG_IN_MEMORY,   // At the symbol `base` plus `offset`.
  DEBUG_IN_REGISTER, // The register `base` holds it.
  DEBUG_AT_REGISTER, // At the address in the register `base`, plus `offset`.
  DEBUG_CONSTANT,    // `offset` is its value.
} DebugLocationKind;

typedef struct DebugLocation {
  DebugLocationKind kind;
  DebugRange range; // NULLs if it holds throughout the scope.
  const char *base;
  uint64_t offset;
  uint64_t part_offset; // How much of `offset` lies within a larger object, as for a structured binding.
  bool indirect;        // What lies there is a pointer, and the variable is `indirect_offset` past where it points.
  uint64_t indirect_offset;
  uint64_t piece_offset, piece_size; // Which of the variable's bytes these are. A size of 0 is all.
} DebugLocation;

typedef struct DebugVariable {
  const char *name; // NULL if it has none.
  const char *linkage_name;
  const DebugType *type;
  const DebugScope *scope;
  DebugPosition position;
  DebugSpace space;
  bool parameter, artificial;
  VEC(DebugLocation) locations; // Expressions that the kinds above cannot state are left out.
} DebugVariable;

typedef VEC(const DebugVariable *) DebugVariables;
typedef VEC(const DebugScope *) DebugScopes;

// A compilation unit, a subprogram that has code, a lexical block or an inlined subroutine.
struct DebugScope {
  unsigned tag;
  const char *name, *qualifier, *linkage_name;
  const char *producer;   // Its unit's compiler.
  const DebugType *type;  // A function's result.
  DebugPosition position; // Of a function's declaration.
  DebugPosition call;     // Of an inlined one's call.
  VEC(DebugRange) ranges;
  DebugVariables variables;
  DebugScopes children;
  const DebugScope *parent;
};

typedef struct DebugInfo {
  DebugScopes units;
  Map functions, symbols;
} DebugInfo;

// Where a field names a symbol or a label of the code, its bytes hold only what is added to that.
typedef struct DebugSection {
  VEC(uint8_t) bytes;
  Map symbols; // From a field's uint32_t offset to the name.
} DebugSection;

#define DEBUG_SECTION_NAMES ".debug_info .debug_abbrev .debug_str .debug_loc .debug_ranges"
enum { DEBUG_INFO, DEBUG_ABBREVIATIONS, DEBUG_STRINGS, DEBUG_LOCATIONS, DEBUG_RANGES, DEBUG_SECTION_COUNT };

// Reads DWARF 2, 3 or 4. The result lies in `arena`, as must the names of the sections' symbols. The rest of the
// sections and `scratch` may go. May `fail`.
const DebugInfo *debug_read(Arena *arena, Arena *scratch, const DebugSection sections[DEBUG_SECTION_COUNT]);

// The subprogram with this linkage name, or plain name if it has no other, or NULL.
const DebugScope *debug_function(const DebugInfo *info, const char *name);

// The variables that are ever at or behind a symbol: one for a shared array, and many for a function's depot.
DebugVariables debug_variables_at(const DebugInfo *info, const char *symbol);

// The type under any typedefs and qualifiers.
const DebugType *debug_plain_type(const DebugType *type);

// What an array of any rank is made of. For any other type, the type itself.
const DebugType *debug_element_type(const DebugType *type);

enum { DEBUG_SHOWN_NAME_BYTES = 1024 };

// A short name for messages, without qualifiers, such as "float4" or "int *". NULL if there is none. May `fail`.
const char *debug_type_name(Arena *arena, const DebugType *type);
