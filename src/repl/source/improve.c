// The better ways to make room: earlier functions use the new definition, and a type that is the same stays one type.
#include <string.h>

#include "base/names.h"
#include "repl/source/redefinition.h"

typedef struct Pair {
  Redefiner *redefiner;
  Redefinition *redefinition;
  CXCursor old, fresh;
  Tokens tokens;        // The input's,
  uint32_t first, name; // and where the new declaration and its name are among them.
} Pair;

static void change_input(Pair *pair, const char *start, const char *end, const char *text) {
  const Item *input = pair->redefiner->input;
  change_text(pair->redefiner, &pair->redefinition->better, (Spot){input->number, start - input->text}, end - start,
              text);
}

// The end of the default argument that starts at the `=`.
static uint32_t default_end(const Pair *pair, uint32_t equals) {
  const Lexeme *tokens = pair->tokens.at;
  uint32_t end = equals;
  for (int angles = 0; end < pair->tokens.count;
       angles += lexeme_is(tokens[end], "<") ? 1 : -lexeme_is(tokens[end], ">")) {
    end = tokens_seek(&pair->tokens, end + 1, ", < >");
    if (token_nesting(tokens[end]) < 0 || (angles <= 0 && lexeme_is(tokens[end], equals < pair->name ? ", >" : ",")))
      break;
  }
  return end;
}

// The new definition up to its body, on one line. Its default arguments move there.
static const char *take_heading(Pair *pair) {
  Arena *arena = pair->redefiner->draft->lasting;
  const Lexeme *tokens = pair->tokens.at;
  uint32_t body = tokens_seek(&pair->tokens, pair->first, "{"), taken = 0;
  Chars heading = {0};
  for (uint32_t i = pair->first; i < body; i++) {
    bool is_apart = i > pair->first && tokens[i - 1].end != tokens[i].at;
    chars_print(arena, &heading, "%s%.*s", is_apart ? " " : "", (int)(tokens[i].end - tokens[i].at), tokens[i].at);
    if (i < taken || !lexeme_is(tokens[i], "=")) continue;
    taken = default_end(pair, i);
    change_input(pair, tokens[i - 1].end, tokens[taken - 1].end, "");
  }
  chars_print(arena, &heading, ";");
  return heading.at;
}

static bool are_spelled_alike(Arena *arena, CXType first, CXType second) {
  return !strcmp(string_take(arena, clang_getTypeSpelling(clang_getCanonicalType(first))),
                 string_take(arena, clang_getTypeSpelling(clang_getCanonicalType(second))));
}

// Such an item's variable could change its type, although it has been made already.
static bool may_deduce_from(Redefiner *redefiner, Reference reference) {
  const Item *item = redefiner_item(redefiner, reference.spot.item);
  const char *heading = arena_copy(redefiner->arena, item->text, strcspn(item->text, "{"));
  return !reference.declares && (!reference.is_in_body || text_mentions(heading, "auto"));
}

// The old function's first declaration becomes one of the new function, and its others go.
static void rebind_function(Pair *pair) {
  Redefiner *redefiner = pair->redefiner;
  Redefinition *redefinition = pair->redefinition;
  if (!are_spelled_alike(redefiner->arena, clang_getCursorResultType(pair->old),
                         clang_getCursorResultType(pair->fresh)))
    VEC_EACH (reference, &redefinition->references)
      if (may_deduce_from(redefiner, reference)) return;
  const char *heading = take_heading(pair);
  VEC_EACH (reference, &redefinition->references) {
    CXCursor declaration = cursor_at_spot(redefiner->draft, reference.spot);
    Spot start;
    uint32_t length;
    if (!reference.declares || !clang_Cursor_isNull(clang_getSpecializedCursorTemplate(declaration))) continue;
    if (!cursor_extent(redefiner->draft, declaration, &start, &length)) break;
    change_text(redefiner, &redefinition->better, start, length, heading);
    heading = "";
  }
  if (*heading) redefinition->better.count = 0;
}

static bool is_in_body(const Redefinition *redefinition, Change change) {
  VEC_EACH (reference, &redefinition->references)
    if (reference.spot.item == change.item && reference.spot.offset == change.edit.offset) return reference.is_in_body;
  return change.kind != CHANGE_EDIT;
}

static const char *memory_space(Arena *arena, CXCursor variable) {
  if (clang_getCursorTLSKind(variable) != CXTLS_None) return "thread_local ";
  if (!clang_Cursor_isNull(cursor_child(arena, variable, CXCursor_CUDAConstantAttr))) return "__constant__ ";
  return clang_Cursor_isNull(cursor_child(arena, variable, CXCursor_CUDADeviceAttr)) ? "" : "__device__ ";
}

// The new variable is declared just after the old. Bodies of functions keep the plain name, and so mean the new one.
static void rebind_variable(Pair *pair) {
  Redefiner *redefiner = pair->redefiner;
  Redefinition *redefinition = pair->redefinition;
  Arena *arena = redefiner->arena;
  bool is_wanted = false;
  VEC_EACH (change, &redefinition->renaming) is_wanted |= is_in_body(redefinition, change);
  if (!is_wanted || !are_spelled_alike(arena, clang_getCursorType(pair->old), clang_getCursorType(pair->fresh))) return;
  VEC_EACH (change, &redefinition->renaming)
    if (!is_in_body(redefinition, change)) VEC_PUSH(arena, &redefinition->better, change);
  Spot spot = redefinition->references.at->spot;
  const Item *item = redefiner_item(redefiner, spot.item);
  Tokens tokens = tokens_of(arena, item->text);
  uint32_t end = tokens_find(&tokens, item->text + spot.offset);
  while ((end = tokens_seek(&tokens, end, ";")) < tokens.count && !lexeme_is(tokens.at[end], ";")) end++;
  spot.offset = tokens.at[end].end - item->text;
  change_text(redefiner, &redefinition->better, spot, 0,
              arena_format(redefiner->draft->lasting, " extern %sdecltype(%s) %s;", memory_space(arena, pair->fresh),
                           marked_name(redefiner, redefinition, redefinition->name), redefinition->name));
  for (uint32_t i = pair->first; i < pair->name; i++)
    if (lexeme_is(pair->tokens.at[i], "static")) change_input(pair, pair->tokens.at[i].at, pair->tokens.at[i].end, "");
}

// Macros are expanded in this. Names that will mean the same in both definitions lose their marks.
static const char *printed(Pair *pair, CXCursor declaration) {
  const char *text = string_take(pair->redefiner->arena, clang_getCursorPrettyPrinted(declaration, NULL));
  Chars plain = {0};
  for (const char *at = text; *at;) {
    size_t skipped = has_prefix(at, "annotate(\"heddle") || has_prefix(at, "(unnamed ") ? strcspn(at, ")") : 0;
    VEC_EACH (other, &pair->redefiner->all)
      if ((other == pair->redefinition || other->better.count) && has_prefix(at, other->mark))
        skipped = strlen(other->mark);
    chars_add(pair->redefiner->arena, &plain, at, !skipped);
    at += skipped ? skipped : 1;
  }
  return plain.at ? plain.at : "";
}

// An unnamed struct is printed apart from its typedef.
static CXCursor subject_of(CXCursor declaration) {
  if (declaration.kind != CXCursor_TypedefDecl) return declaration;
  return clang_getTypeDeclaration(clang_getTypedefDeclUnderlyingType(declaration));
}

static bool is_constant(CXCursor variable) {
  if (variable.kind != CXCursor_VarDecl || !clang_isConstQualifiedType(clang_getCursorType(variable))) return false;
  CXEvalResult value = clang_Cursor_Evaluate(variable);
  if (value) clang_EvalResult_dispose(value);
  return value;
}

static void keep_if_same(Pair *pair) {
  CXCursor old = subject_of(pair->old), fresh = subject_of(pair->fresh);
  Spot start;
  uint32_t length;
  if (!clang_isCursorDefinition(old) || strcmp(printed(pair, old), printed(pair, fresh)) != 0 ||
      !cursor_extent(pair->redefiner->draft, pair->fresh, &start, &length))
    return;
  const char *text = pair->redefiner->input->text + start.offset;
  const Lexeme *next = &pair->tokens.at[tokens_find(&pair->tokens, text + length)];
  bool has_declarators = next->kind != LEXEME_END && !lexeme_is(*next, ";");
  if (!cursor_is_type(pair->fresh) && !lexeme_is(*next, ";")) return;
  change_input(pair, text, text + length, has_declarators ? pair->redefinition->name : "");
  pair->redefinition->is_unchanged = true;
}

static bool find_pair(Redefiner *redefiner, Redefinition *redefinition, Pair *pair) {
  Draft *draft = redefiner->draft;
  const Item *input = redefiner->input;
  if (redefinition->is_removed || redefinition->better.count || !redefinition->is_used || !redefinition->old.item ||
      !redefinition->references.count || redefinition->fresh.item != input->number)
    return false;
  *pair = (Pair){redefiner, redefinition, cursor_at_spot(draft, redefinition->old),
                 cursor_at_spot(draft, redefinition->fresh), .tokens = tokens_of(redefiner->arena, input->text)};
  Spot start = spot_of_expansion(draft, clang_getRangeStart(clang_getCursorExtent(pair->fresh)));
  pair->first = tokens_find(&pair->tokens, input->text + start.offset);
  pair->name = tokens_find(&pair->tokens, input->text + redefinition->fresh.offset);
  return start.item == input->number && pair->old.kind == pair->fresh.kind && clang_isCursorDefinition(pair->fresh);
}

// Types come last, since whether one is the same depends on what its members use.
void plan_improvements(Redefiner *redefiner) {
  Pair pair;
  VEC_EACH (redefinition, &redefiner->all) {
    if (!find_pair(redefiner, redefinition, &pair)) continue;
    if (is_constant(pair.old) && is_constant(pair.fresh)) keep_if_same(&pair);
    if (redefinition->is_unchanged) continue;
    if (redefinition->is_function) rebind_function(&pair);
    else if (pair.old.kind == CXCursor_VarDecl) rebind_variable(&pair);
  }
  VEC_EACH (redefinition, &redefiner->all)
    if (redefinition->is_type && find_pair(redefiner, redefinition, &pair)) keep_if_same(&pair);
}
