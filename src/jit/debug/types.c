// Describes types, and the namespaces and classes that hold names.
#include <ctype.h>

#include "base/names.h"
#include "jit/debug/debug.h"

typedef VEC(Node) Nodes;

// The first `mark` that is outside any brackets and before any operator's name, or NULL.
static const char *find_outside(const char *name, const char *mark) {
  for (int depth = 0; *name; name++) {
    if (!depth && !strncmp(name, "operator", strlen("operator")) && !isalnum((unsigned char)name[strlen("operator")]))
      break;
    depth += (strchr("<({", *name) != NULL) - (strchr(">)}", *name) != NULL);
    if (!depth && !strncmp(name, mark, strlen(mark))) return name;
  }
  return NULL;
}

QualifiedName qualified_name(Arena *arena, const char *linkage_name) {
  ReadableName readable = readable_name(linkage_name);
  char *parameters = strrchr(readable.text, ')');
  if (parameters && strstr(parameters, "::")) parameters = NULL; // A variable has none.
  for (int depth = 0; parameters && parameters > readable.text; parameters--)
    if (!(depth += (*parameters == ')') - (*parameters == '('))) break;
  if (parameters && parameters > readable.text) *parameters = '\0';
  const char *start = readable.text, *end;
  while ((end = find_outside(start, " "))) start = end + 1; // A template's result comes first.
  const char *name = start;
  while ((end = find_outside(name, "::"))) name = end + 2;
  return (QualifiedName){arena_copy(arena, start, (size_t)(name - start)), arena_format(arena, "%s", name)};
}

// A class that has not been described stands as a namespace, which gives its members the same names.
Node describe_owner(Stepper *s, const char *qualifier) {
  Node owner = NULL;
  for (const char *name = qualifier, *end; (end = find_outside(name, "::")); name = end + 2) {
    Node class = map_get(&s->classes, qualifier, (size_t)(end - qualifier));
    bool is_anonymous = *name == '(' || !strncmp(name, "_INTERNAL_", strlen("_INTERNAL_"));
    owner = class ? class
                  : LLVMDIBuilderCreateNameSpace(s->dwarf, owner, name, is_anonymous ? 0 : (size_t)(end - name), false);
  }
  return owner;
}

static Node or_unknown(Stepper *s, Node type) {
  return type ? type : LLVMDIBuilderCreateUnspecifiedType(s->dwarf, "void", strlen("void"));
}

static Node member(Stepper *s, Node owner, DebugMember field) {
  Node type = or_unknown(s, describe_type(s, field.type));
  LLVMDIFlags flags = LLVMDIFlagPublic | (field.artificial ? LLVMDIFlagArtificial : 0);
  if (field.tag == DW_TAG_inheritance)
    return LLVMDIBuilderCreateInheritance(s->dwarf, owner, type, field.bit_offset, 0, flags);
  if (field.bit_size)
    return LLVMDIBuilderCreateBitFieldMemberType(s->dwarf, owner, NAME(field.name), NULL, 0, field.bit_size,
                                                 field.bit_offset, field.bit_offset & ~UINT64_C(7), flags, type);
  return LLVMDIBuilderCreateMemberType(s->dwarf, owner, NAME(field.name), NULL, 0,
                                       field.type ? field.type->size * 8 : 0, 0, field.bit_offset, flags, type);
}

static void set_class(Stepper *s, const DebugType *type, Node node) {
  *slot_for(s, &s->types, type) = node;
  if (!type->name) return;
  const char *name = arena_format(s->arena, "%s%s", type->qualifier, type->name);
  *map_slot(s->arena, &s->classes, name, strlen(name)) = node;
}

// Members may lead back to it, so a placeholder stands for it meanwhile.
static Node composite(Stepper *s, const DebugType *type, Node owner) {
  if (!type->size && !type->members.count)
    return LLVMDIBuilderCreateForwardDecl(s->dwarf, type->tag, NAME(type->name), owner, NULL, 0, 0, 0, 0, "", 0);
  Node placeholder = LLVMDIBuilderCreateReplaceableCompositeType(s->dwarf, type->tag, NAME(type->name), owner, NULL, 0,
                                                                 0, type->size * 8, 0, LLVMDIFlagZero, "", 0);
  set_class(s, type, placeholder);
  Nodes members = {0};
  VEC_EACH (field, &type->members)
    if (!field.placed_at_run_time) VEC_PUSH(s->arena, &members, member(s, placeholder, field));
  LLVMDIFlags flags = *slot_for(s, &s->by_reference, type) ? LLVMDIFlagTypePassByReference : LLVMDIFlagTypePassByValue;
  Node node = type->tag == DW_TAG_union_type
                  ? LLVMDIBuilderCreateUnionType(s->dwarf, owner, NAME(type->name), NULL, 0, type->size * 8, 0, flags,
                                                 members.at, members.count, 0, "", 0)
                  : LLVMDIBuilderCreateStructType(s->dwarf, owner, NAME(type->name), NULL, 0, type->size * 8, 0, flags,
                                                  NULL, members.at, members.count, 0, NULL, "", 0);
  LLVMMetadataReplaceAllUsesWith(placeholder, node);
  set_class(s, type, node);
  return node;
}

static Node enumeration(Stepper *s, const DebugType *type, Node owner, Node base) {
  Nodes values = {0};
  VEC_EACH (value, &type->members)
    VEC_PUSH(s->arena, &values, LLVMDIBuilderCreateEnumerator(s->dwarf, NAME(value.name), (int64_t)value.value, false));
  return LLVMDIBuilderCreateEnumerationType(s->dwarf, owner, NAME(type->name), NULL, 0, type->size * 8, 0, values.at,
                                            values.count, base);
}

static Node function_type(Stepper *s, const DebugType *type, Node result) {
  Nodes types = {0};
  VEC_PUSH(s->arena, &types, result);
  VEC_EACH (parameter, &type->members) VEC_PUSH(s->arena, &types, or_unknown(s, describe_type(s, parameter.type)));
  return LLVMDIBuilderCreateSubroutineType(s->dwarf, NULL, types.at, types.count, LLVMDIFlagZero);
}

// A pointer to a function is a small number, which a debugger shows as an address where there is nothing.
static Node translate(Stepper *s, const DebugType *type) {
  Node target = describe_type(s, type->target), owner = describe_owner(s, type->qualifier);
  Node known = *slot_for(s, &s->types, type); // Its target may have led back to it.
  if (known) return known;
  uint64_t bits = type->size * 8;
  switch (type->tag) {
  case DW_TAG_base_type: return LLVMDIBuilderCreateBasicType(s->dwarf, NAME(type->name), bits, type->encoding, 0);
  case DW_TAG_pointer_type: return LLVMDIBuilderCreatePointerType(s->dwarf, target, bits, 0, 0, "", 0);
  case DW_TAG_reference_type:
  case DW_TAG_rvalue_reference_type:
    return LLVMDIBuilderCreateReferenceType(s->dwarf, type->tag, or_unknown(s, target));
  case DW_TAG_const_type:
  case DW_TAG_volatile_type:
  case DW_TAG_restrict_type: return LLVMDIBuilderCreateQualifiedType(s->dwarf, type->tag, target);
  case DW_TAG_typedef: return LLVMDIBuilderCreateTypedef(s->dwarf, target, NAME(type->name), NULL, 0, owner, 0);
  case DW_TAG_array_type: {
    Node range = LLVMDIBuilderGetOrCreateSubrange(s->dwarf, 0, type->count ? (int64_t)type->count : -1);
    return LLVMDIBuilderCreateArrayType(s->dwarf, bits, 0, or_unknown(s, target), &range, 1);
  }
  case DW_TAG_structure_type:
  case DW_TAG_class_type:
  case DW_TAG_union_type: return composite(s, type, owner);
  case DW_TAG_enumeration_type: return enumeration(s, type, owner, target);
  case DW_TAG_subroutine_type: return function_type(s, type, target);
  case DW_TAG_ptr_to_member_type:
    return LLVMDIBuilderCreateMemberPointerType(s->dwarf, target, or_unknown(s, describe_type(s, type->containing)),
                                                bits, 0, LLVMDIFlagZero);
  case DW_TAG_unspecified_type:
    return type->name && strcmp(type->name, "void") != 0 ? LLVMDIBuilderCreateNullPtrType(s->dwarf) : NULL;
  default: return target;
  }
}

Node describe_type(Stepper *s, const DebugType *type) {
  Node node = type ? *slot_for(s, &s->types, type) : NULL;
  if (!type || node) return node;
  node = translate(s, type);
  if (type->tag != DW_TAG_atomic_type) *slot_for(s, &s->types, type) = node;
  return node;
}
