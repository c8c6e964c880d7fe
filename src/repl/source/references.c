// Finds where the history names an old definition, and plans to put a mark on each such name.
#include <string.h>

#include "repl/source/redefinition.h"

const Item *redefiner_item(const Redefiner *redefiner, unsigned number) {
  if (number == redefiner->input->number) return redefiner->input;
  uint32_t index = history_index(&redefiner->items, number);
  return index < redefiner->items.count ? redefiner->items.at[index] : NULL;
}

void change_text(Redefiner *redefiner, Changes *changes, Spot spot, uint32_t length, const char *text) {
  VEC_PUSH(redefiner->arena, changes, (Change){CHANGE_EDIT, spot.item, {spot.offset, length, text}});
}

const char *marked_name(Redefiner *redefiner, const Redefinition *redefinition, const char *name) {
  return arena_format(redefiner->draft->lasting, "%s%s", name, redefinition->mark);
}

static void rename_at(Redefiner *redefiner, Redefinition *redefinition, Spot spot, const char *name) {
  change_text(redefiner, &redefinition->renaming, spot, strlen(name), marked_name(redefiner, redefinition, name));
}

bool cursor_extent(Draft *draft, CXCursor cursor, Spot *start, uint32_t *length) {
  CXSourceRange extent = clang_getCursorExtent(cursor);
  Spot end = spot_of_expansion(draft, clang_getRangeEnd(extent));
  *start = spot_of_expansion(draft, clang_getRangeStart(extent));
  *length = end.offset - start->offset;
  return start->item && end.item == start->item && end.offset > start->offset;
}

// Where it was first declared. A template stands for its instances, and a class for its constructors and destructor.
static CXSourceLocation identity_of(CXCursor cursor) {
  if (cursor.kind == CXCursor_Constructor || cursor.kind == CXCursor_Destructor ||
      clang_getTemplateCursorKind(cursor) == CXCursor_Constructor)
    cursor = clang_getCursorSemanticParent(cursor);
  for (CXCursor pattern; !clang_Cursor_isNull(pattern = clang_getSpecializedCursorTemplate(cursor));) cursor = pattern;
  return clang_getCursorLocation(clang_getCanonicalCursor(cursor));
}

static bool refers_to(CXCursor cursor, CXSourceLocation identity) {
  CXCursor target = clang_getCursorReferenced(cursor);
  for (unsigned i = 0; i < clang_getNumOverloadedDecls(target); i++)
    if (clang_equalLocations(identity_of(clang_getOverloadedDecl(target, i)), identity)) return true;
  return clang_isDeclaration(target.kind) && clang_equalLocations(identity_of(target), identity);
}

static bool is_in_function(CXCursor expression) {
  CXCursor parent = clang_getCursorSemanticParent(expression);
  if (parent.kind == CXCursor_VarDecl) parent = clang_getCursorSemanticParent(parent);
  return clang_isExpression(expression.kind) && cursor_is_function(parent);
}

static void find_in_item(Redefiner *redefiner, Redefinition *redefinition, const Item *item, CXCursor old) {
  const char *name = cursor_name(redefiner->arena, old);
  CXSourceLocation identity = identity_of(old);
  if (!text_mentions(item->text, name)) return;
  Tokens tokens = tokens_of(redefiner->arena, item->text);
  uint32_t lambda_end = 0;
  VEC_EACH (token, &tokens) {
    uint32_t end = tokens_skip_lambda(&tokens, token_index);
    if (end > token_index && end > lambda_end) lambda_end = end;
    if (!lexeme_is(token, name)) continue;
    Spot spot = {item->number, token.at - item->text};
    CXCursor cursor = cursor_at_spot(redefiner->draft, spot);
    if (!refers_to(cursor, identity)) {
      redefinition->is_overloaded |= cursor_is_function(clang_getCursorReferenced(cursor));
      continue;
    }
    bool is_in_lambda = token_index < lambda_end && item->variables.count;
    Reference reference = {spot, name, clang_isDeclaration(cursor.kind), is_in_lambda || is_in_function(cursor)};
    VEC_PUSH(redefiner->arena, &redefinition->references, reference);
    rename_at(redefiner, redefinition, spot, name);
  }
}

static bool may_name(const Redefinition *redefinition, const Tokens *tokens, uint32_t index, const char *name) {
  if (!lexeme_is(tokens->at[index], name)) return false;
  if (index && lexeme_is(tokens->at[index - 1], ". ->")) return false;
  bool is_qualified = index > 1 && lexeme_is(tokens->at[index - 1], "::") && tokens->at[index - 2].kind == LEXEME_WORD;
  return !is_qualified || !redefinition->is_global;
}

// What is not replayed has not been parsed. Renaming a local of the same name throughout does no harm.
static void rename_unparsed(Redefiner *redefiner, Redefinition *redefinition, const Item *item, const char *name) {
  if (!text_mentions(item->text, name)) return;
  Tokens tokens = tokens_of(redefiner->arena, item->text);
  VEC_EACH (token, &tokens)
    if (may_name(redefinition, &tokens, token_index, name))
      rename_at(redefiner, redefinition, (Spot){item->number, token.at - item->text}, name);
}

static void rename_throughout(Redefiner *redefiner, Redefinition *redefinition, CXCursor old) {
  const char *name = cursor_name(redefiner->arena, old);
  VEC_EACH (item, &redefiner->items) {
    if (item->kind == ITEM_DECLARATION && !item->is_retired) find_in_item(redefiner, redefinition, item, old);
    if (item->kind == ITEM_DIRECTIVES) redefinition->is_used |= text_mentions(item->text, name);
  }
  bool is_declared = !redefinition->old.item;
  VEC_EACH (item, &redefiner->items) {
    VEC_EACH (reference, &redefinition->references) is_declared |= reference.spot.item == item->number;
    redefinition->is_used |=
        is_declared && item_includes_own_header(item) && item->number < redefiner->draft->first_new;
    if (is_declared && !redefinition->is_overloaded && (item->kind == ITEM_STATEMENT || item->is_retired))
      rename_unparsed(redefiner, redefinition, item, name);
  }
}

void rename_in_input(Redefiner *redefiner, Redefinition *redefinition, uint32_t offset) {
  Spot spot = {redefiner->input->number, offset};
  VEC_PUSH(redefiner->arena, &redefinition->references, (Reference){spot, redefinition->name, false, false});
  rename_at(redefiner, redefinition, spot, redefinition->name);
  redefinition->is_used = true;
}

// In `int x = x + 1`, the second is the old one. In a lambda it is the new one, which may call itself.
static void rename_in_initialiser(Redefiner *redefiner, Redefinition *redefinition) {
  const char *text = redefiner->input->text;
  if (redefinition->fresh.item != redefiner->input->number) return;
  Tokens tokens = tokens_of(redefiner->arena, text);
  uint32_t name = tokens_find(&tokens, text + redefinition->fresh.offset), end = name;
  // A comma may be within a template's arguments, unless a declarator follows it.
  do end = tokens_seek(&tokens, end + 1, ", ;");
  while (end + 2 < tokens.count && lexeme_is(tokens.at[end], ",") && !lexeme_is(tokens.at[end + 1], "* &") &&
         !lexeme_is(tokens.at[end + 2], "= ( { [ ;"));
  for (uint32_t i = name + 1; i < end; i = tokens_skip_lambda(&tokens, i) + 1)
    if (may_name(redefinition, &tokens, i, redefinition->name))
      rename_in_input(redefiner, redefinition, tokens.at[i].at - text);
}

static bool declares_in(const Redefinition *redefinition, unsigned item) {
  VEC_EACH (reference, &redefinition->references)
    if (reference.declares && reference.spot.item == item) return true;
  return false;
}

static bool is_variable_at(Redefiner *redefiner, Spot spot) {
  return spot.item && cursor_at_spot(redefiner->draft, spot).kind == CXCursor_VarDecl;
}

void plan_renaming(Redefiner *redefiner, Redefinition *redefinition, CXCursor old) {
  rename_throughout(redefiner, redefinition, old);
  if (old.kind == CXCursor_EnumDecl && !clang_EnumDecl_isScoped(old)) {
    Cursors members = cursor_children(redefiner->arena, clang_getCursorDefinition(old));
    VEC_EACH (member, &members)
      if (member.kind == CXCursor_EnumConstantDecl) rename_throughout(redefiner, redefinition, member);
  }
  bool is_value = !redefinition->is_function && !redefinition->is_type;
  if (old.kind == CXCursor_VarDecl || (is_value && is_variable_at(redefiner, redefinition->fresh))) {
    CXCursor fresh = redefinition->fresh.item ? cursor_at_spot(redefiner->draft, redefinition->fresh) : old;
    if (!cursor_is_function(fresh) && !cursor_is_type(fresh)) rename_in_initialiser(redefiner, redefinition);
  }
  VEC_EACH (reference, &redefinition->references) {
    const Item *item = redefiner_item(redefiner, reference.spot.item);
    bool is_member = redefinition->is_type && reference.spot.item != redefinition->old.item;
    redefinition->is_used |= !item->is_single || !declares_in(redefinition, item->number) || is_member;
  }
}

// A definition that is not the first declaration can simply go.
void plan_removal(Redefiner *redefiner, Redefinition *redefinition, CXCursor old) {
  Draft *draft = redefiner->draft;
  const Item *item = redefiner_item(redefiner, redefinition->old.item);
  bool is_first = clang_equalCursors(clang_getCanonicalCursor(old), old) ||
                  !clang_Cursor_isNull(clang_getSpecializedCursorTemplate(old));
  is_first &= !cursor_is_type(clang_getCursorSemanticParent(old)) && !cursor_is_type(old);
  CXCursor removed = is_first ? cursor_child(redefiner->arena, old, CXCursor_CompoundStmt) : old;
  Spot start;
  uint32_t length;
  redefinition->is_removed = redefinition->is_used = true;
  if (!item) return;
  if (!is_first && item->is_single)
    VEC_PUSH(redefiner->arena, &redefinition->renaming, (Change){.kind = CHANGE_RETIRE, .item = item->number});
  else if (cursor_extent(draft, removed, &start, &length))
    change_text(redefiner, &redefinition->renaming, start, length, ";");
}
