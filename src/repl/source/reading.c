// An input is written as if within a function, and clang's reading of it outside one is not always the one meant.
#include <string.h>

#include "base/names.h"
#include "repl/source/source.h"

// The token at which the error says that a name is defined twice. NULL for another error, or a macro's argument.
static const Lexeme *clashing_token(Draft *draft, const Item *input, const Tokens *tokens, CXDiagnostic error) {
  Spot spot = spot_of_expansion(draft, clang_getDiagnosticLocation(error));
  if (spot.offset != spot_of(draft, clang_getDiagnosticLocation(error)).offset) return NULL;
  const char *text = string_take(&draft->job.arena, clang_getDiagnosticSpelling(error));
  if (spot.item != input->number || !has_prefix(text, "redefinition of ")) return NULL;
  const Lexeme *token = &tokens->at[tokens_find(tokens, input->text + spot.offset)];
  return token > tokens->at && token->kind == LEXEME_WORD ? token : NULL;
}

// `double(total)` with no semicolon asks for a value, although it could declare `total`.
static void prefer_cast(Draft *draft, Item *input, const Tokens *tokens, const Lexeme *name) {
  const Lexeme *opening = name - 1, *last = &VEC_LAST(tokens);
  while (opening > tokens->at && lexeme_is(*opening, "* &")) opening--;
  if (!lexeme_is(*opening, "(") || &tokens->at[tokens_seek(tokens, opening + 1 - tokens->at, ")")] != last) return;
  const Lexeme *first = opening;
  while (first > tokens->at && first[-1].kind != LEXEME_DIRECTIVE && !lexeme_is(first[-1], "; }")) first--;
  item_edit(draft->lasting, input, first->at - input->text, first->end - first->at,
            arena_format(draft->lasting, "(%.*s", (int)(first->end - first->at), first->at));
  item_edit(draft->lasting, input, last->at - input->text, 1, "))");
}

// clang takes a sign outside a function for the start of an Objective-C method.
static void allow_sign(Draft *draft, Item *input, CXDiagnostic error) {
  Spot spot = spot_of(draft, clang_getDiagnosticLocation(error));
  const char *text = string_take(&draft->job.arena, clang_getDiagnosticSpelling(error));
  if (spot.item != input->number || strcmp(text, "expected external declaration") != 0) return;
  char sign = input->text[spot.offset];
  if (sign == '-' || sign == '+')
    item_edit(draft->lasting, input, spot.offset, 1, sign == '-' ? "(void)0, -" : "(void)0, +");
}

// A lambda's calls could not be told from the function's.
static bool hides_library_name(Draft *draft, CXDiagnostic error, const Lexeme *name) {
  CXDiagnosticSet notes = clang_getChildDiagnostics(error);
  if (!clang_getNumDiagnosticsInSet(notes) || lexeme_is(name[1], "(")) return false;
  if (lexeme_is(name[1], "=") && lexeme_is(name[2], "[")) return false;
  return clang_Location_isInSystemHeader(clang_getDiagnosticLocation(clang_getDiagnosticInSet(notes, 0))) &&
         strstr(string_take(&draft->job.arena, clang_getDiagnosticSpelling(error)), "different kind of symbol");
}

static bool is_among(const Words *names, Lexeme token) {
  VEC_EACH (name, names)
    if (lexeme_is(token, name)) return true;
  return false;
}

static Words hidden_names(Draft *draft) {
  Words names = {0};
  VEC_EACH (item, &draft->items)
    for (const char *mark = item->text; (mark = strstr(mark, HIDING_MARK)); mark++) {
      const char *start = mark;
      while (start > item->text && is_word_character(start[-1])) start--;
      WORDS_ADD(&draft->job, &names, arena_copy(&draft->job.arena, start, mark - start));
    }
  return names;
}

// A local of the same name is renamed throughout, which does no harm. Members and calls are not.
static bool means_variable(Draft *draft, const Item *input, const Tokens *tokens, uint32_t index) {
  const Lexeme *token = &tokens->at[index], *before = index ? token - 1 : &tokens->at[tokens->count];
  if (lexeme_is(*before, ". -> ::")) return false;
  CXCursor target = clang_getCursorReferenced(cursor_at_spot(draft, (Spot){input->number, token->at - input->text}));
  CXCursor scope = clang_getCursorSemanticParent(target);
  if (cursor_is_type(scope) || (scope.kind == CXCursor_Namespace && !cursor_is_function(target))) return false;
  if (!lexeme_is(token[1], "(") || target.kind == CXCursor_VarDecl || target.kind == CXCursor_ParmDecl) return true;
  return !cursor_is_function(target) && before->kind == LEXEME_WORD && !lexeme_is(*before, "return else do throw");
}

const Item *reading_corrected(Draft *draft, const Item *input) {
  Tokens tokens = tokens_of(&draft->job.arena, input->text);
  Words hidden = hidden_names(draft);
  Item *corrected = item_copy(draft->lasting, input);
  bool redefines = false;
  for (unsigned i = 0; i < clang_getNumDiagnostics(draft->unit); i++) {
    CXDiagnostic error = clang_getDiagnostic(draft->unit, i);
    const Lexeme *name = clashing_token(draft, input, &tokens, error);
    allow_sign(draft, corrected, error);
    if (!name) continue;
    prefer_cast(draft, corrected, &tokens, name);
    if (!hides_library_name(draft, error, name)) continue;
    redefines |= is_among(&hidden, *name);
    WORDS_ADD(&draft->job, &hidden, arena_copy(&draft->job.arena, name->at, name->end - name->at));
  }
  VEC_EACH (token, &tokens) {
    int length = (int)(token.end - token.at);
    if (is_among(&hidden, token) && means_variable(draft, input, &tokens, token_index))
      item_edit(draft->lasting, corrected, token.at - input->text, length,
                arena_format(draft->lasting, "%.*s" HIDING_MARK, length, token.at));
  }
  if (corrected->edits.count == input->edits.count) return input;
  // A redefinition finds names in the text itself.
  return redefines ? item_with_edits_made(draft->lasting, corrected) : corrected;
}
