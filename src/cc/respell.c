// clang refuses some things that nvcc takes, and no macro can mend them. `__shared__ alignas(16) int a[4]` needs C's
// spelling. A shared cuda::barrier has a destructor, which is allowed only if it is marked as never initialised. And
// in assembly that has operands, a special register needs two percent signs.
//
// Each is found among tokens, so comments and the program's own strings stay as they are. So do the arguments of a
// macro that this text defines to make a string of them.
#include <ctype.h>
#include <string.h>

#include "base/map.h"
#include "cc/job.h"
#include "cc/lexeme.h"

typedef VEC(Lexeme) Lexemes;

typedef struct Respeller {
  Arena *arena;
  const char *text;
  Lexemes tokens;   // With the bodies of macros, and no other directives. One of kind LEXEME_END comes last.
  Map stringifiers; // The names of those macros,
  Map constructed;  // and of whatever looks like a constructor.
  Respellings found;
} Respeller;

static void note(Respeller *respeller, Map *names, Lexeme name) {
  *map_slot(respeller->arena, names, name.at, name.end - name.at) = respeller;
}

static bool is_among(const Map *names, Lexeme name) { return map_get(names, name.at, name.end - name.at); }

static void add_token(Respeller *respeller, Lexeme token) { VEC_PUSH(respeller->arena, &respeller->tokens, token); }

// A semicolon on each side keeps the body apart from the code around it.
static void add_macro(Respeller *respeller, Lexeme directive) {
  Lexeme keyword = lexeme_read(directive.at + 1, false), semicolon = lexeme_first(";");
  if (!lexeme_is(keyword, "define")) return;
  Lexeme name = lexeme_after(keyword);
  if (name.kind != LEXEME_WORD) return;
  add_token(respeller, semicolon);
  for (Lexeme token = lexeme_after(name); token.at < directive.end; token = lexeme_after(token)) {
    bool makes_string = lexeme_is(token, "#") && token.at[-1] != '#' && *token.end != '#';
    if (makes_string || is_among(&respeller->stringifiers, token)) note(respeller, &respeller->stringifiers, name);
    add_token(respeller, token);
  }
  add_token(respeller, semicolon);
}

static void read_tokens(Respeller *respeller) {
  respeller->tokens.count = 0;
  Lexeme token = lexeme_first(past_byte_order_mark(respeller->text));
  for (; token.kind != LEXEME_END; token = lexeme_after(token)) {
    if (token.kind == LEXEME_DIRECTIVE) add_macro(respeller, token);
    else if (token.kind != LEXEME_NEWLINE) add_token(respeller, token);
  }
  add_token(respeller, token);
}

// If a parenthesis opens here, returns the token after the one that closes it.
static const Lexeme *skip_parentheses(const Lexeme *token) {
  if (!lexeme_is(*token, "(")) return token;
  for (int depth = 0; token->kind != LEXEME_END; token++)
    if (!(depth += lexeme_is(*token, "(") - lexeme_is(*token, ")"))) return token + 1;
  return token;
}

static void replace(Respeller *respeller, const char *character, const char *instead) {
  VEC_PUSH(respeller->arena, &respeller->found, (Respelling){character - respeller->text, instead});
}

// The type may be an alias, so a part of its name must do. The mark changes nothing for any other shared variable,
// except that it allows no constructor.
static bool names_barrier(const Respeller *respeller, Lexeme name) {
  size_t length = name.end - name.at;
  bool says_so =
      memmem(name.at, length, "barrier", strlen("barrier")) || memmem(name.at, length, "Barrier", strlen("Barrier"));
  return lexeme_is(name, "pipeline_shared_state") || (says_so && !is_among(&respeller->constructed, name));
}

static void mark_barrier(Respeller *respeller, const Lexeme *shared) {
  static const char specifiers[] = "static extern volatile typename __device__ alignas __align__";
  const Lexeme *token = shared;
  while (token > respeller->tokens.at && !lexeme_is(token[-1], "; { }")) token--;
  bool is_static = false, is_barrier = false;
  for (; token <= shared || lexeme_is(*token, specifiers);
       token = token < shared ? token + 1 : skip_parentheses(token + 1)) {
    if (lexeme_is(*token, "extern")) return;
    is_static |= lexeme_is(*token, "static");
  }
  for (token += lexeme_is(*token, "::"); token->kind == LEXEME_WORD; token += 2) {
    is_barrier |= names_barrier(respeller, *token);
    if (!lexeme_is(token[1], "::")) break;
  }
  const char *marked = "static __attribute__((loader_uninitialized)) _";
  if (is_barrier) replace(respeller, shared->at, is_static ? marked + strlen("static ") : marked);
}

// An operand is a number or a name in brackets, perhaps after one letter.
static void escape_registers(Respeller *respeller, Lexeme string) {
  for (const char *at = string.at; (at = memchr(at, '%', string.end - at)); at += 1 + (at[1] == '%'))
    if (isalpha((unsigned char)at[1]) && isalpha((unsigned char)at[2])) replace(respeller, at, "%%");
}

// Returns the last token that it has dealt with.
static const Lexeme *respell_assembly(Respeller *respeller, const Lexeme *keyword) {
  const Lexeme *open = keyword + 1;
  while (lexeme_is(*open, "volatile __volatile__ __volatile inline")) open++;
  if (!lexeme_is(*open, "(")) return keyword;
  const Lexeme *colon = open + 1;
  while (colon->kind == LEXEME_QUOTED || colon->kind == LEXEME_WORD || lexeme_is(*colon, "#"))
    colon = skip_parentheses(colon + 1);
  if (!lexeme_is(*colon, ": ::")) return keyword;
  for (const Lexeme *token = open + 1; token < colon; token = skip_parentheses(token + 1))
    if (token->kind == LEXEME_QUOTED) escape_registers(respeller, *token);
  return colon;
}

Respellings respellings_of(Arena *arena, const char *text) {
  Respeller respeller = {.arena = arena};
  if (!strstr(text, "alignas") && !strstr(text, "__shared__") && !strstr(text, "asm")) return respeller.found;
  // A return by itself ends a line for clang, as it does in old files from macOS.
  char *copy = arena_copy(arena, text, strlen(text));
  for (char *at = copy; (at = strchr(at, '\r')); at++)
    if (at[1] != '\n') *at = '\n';
  respeller.text = copy;
  // A macro may use one that is defined after it.
  read_tokens(&respeller);
  if (respeller.stringifiers.count) read_tokens(&respeller);
  for (const Lexeme *token = respeller.tokens.at; token->kind != LEXEME_END; token++) {
    if (is_among(&respeller.stringifiers, *token)) token = skip_parentheses(token + 1) - 1;
    else if (lexeme_is(*token, "asm __asm __asm__")) token = respell_assembly(&respeller, token);
    else if (lexeme_is(*token, "__shared__")) mark_barrier(&respeller, token);
    if (lexeme_is(*token, "__device__ __host__") && token[1].kind == LEXEME_WORD && lexeme_is(token[2], "("))
      note(&respeller, &respeller.constructed, token[1]);
    if (lexeme_is(*token, "__shared__ __device__ __constant__ __managed__") && lexeme_is(token[1], "alignas"))
      replace(&respeller, token[1].at, "_A");
  }
  return respeller.found;
}

const char *respell(Job *job, const char *source) {
  Text text = file_read(job, source);
  Respellings respellings = respellings_of(&job->arena, text.at);
  // clang's flag for a stand-in cannot quote a semicolon.
  if (!respellings.count || strchr(source, ';')) return NULL;
  Text copy = {.size = text.size};
  VEC_EACH (respelling, &respellings) copy.size += strlen(respelling.instead) - 1;
  char *to = copy.at = arena_allocate(&job->arena, copy.size + 1, 1);
  size_t done = 0;
  VEC_EACH (respelling, &respellings) {
    to = stpcpy(mempcpy(to, text.at + done, respelling.offset - done), respelling.instead);
    done = respelling.offset + 1;
  }
  memcpy(to, text.at + done, text.size - done);
  const char *path = job_scratch_file(job, "source");
  file_write(path, copy);
  return path;
}
