// Assembles a text's debug sections, which parsing skipped, and reads them.
#include "base/lock.h"
#include "ptx/parse/parser.h"

// A field that holds `plus` less `minus`, besides its number.
typedef struct Mention {
  DebugSection *section;
  uint32_t offset, size;
  Text plus, minus;
} Mention;

typedef struct Assembler {
  Parser parser;
  PtxDwarf *dwarf;
  DebugSection sections[DEBUG_SECTION_COUNT];
  Map labels; // From a label within a section to its uint32_t offset.
  VEC(Mention) mentions;
} Assembler;

static void define(Assembler *assembler, Text label, uint32_t offset) {
  Arena *scratch = &assembler->parser.scratch;
  *map_slot(scratch, &assembler->labels, label.at, label.size) = arena_copy(scratch, &offset, sizeof offset);
}

// clang leaves dots in a symbol's name here, and spells each as _$_ everywhere else.
static Text dotted_name(Parser *parser) {
  Text name = {parser->token.text.at, 0};
  do {
    name.size += parser->token.text.size;
    lex_next(&parser->token);
  } while (parser->token.text.at == name.at + name.size && *parser->token.text.at == '.');
  return name;
}

static char *without_dots(Arena *arena, Text name) {
  size_t size = name.size + 1;
  for (uint32_t i = 0; i < name.size; i++) size += name.at[i] == '.' ? strlen("_$_") : 0;
  char *symbol = NEW_ARRAY(arena, char, size), *end = symbol;
  for (uint32_t i = 0; i < name.size; i++) {
    if (name.at[i] == '.') end = stpcpy(end, "_$_");
    else *end++ = name.at[i];
  }
  return symbol;
}

// field = "-"? term (("+" | "-") term)*, where a term is a number, a label or a section's name
static void field(Assembler *assembler, DebugSection *section, uint32_t size) {
  Parser *parser = &assembler->parser;
  Mention mention = {.section = section, .offset = section->bytes.count, .size = size};
  uint64_t value = 0;
  bool negated = accept_token(parser, '-');
  do {
    if (parser->token.kind == TOKEN_NAME || parser->token.kind == TOKEN_DOTTED)
      *(negated ? &mention.minus : &mention.plus) = dotted_name(parser);
    else value += parse_number(parser).bits * (negated ? UINT64_MAX : 1);
    negated = parser->token.kind == '-';
  } while (accept_token(parser, '+') || accept_token(parser, '-'));
  if (mention.plus.size) VEC_PUSH(&parser->scratch, &assembler->mentions, mention);
  for (; size--; value >>= 8) VEC_PUSH(&parser->scratch, &section->bytes, (uint8_t)value);
}

// contents = (name ":" | (".b8" | ".b16" | ".b32" | ".b64") field ("," field)*)* "}"
static void contents(Assembler *assembler, DebugSection *section) {
  Parser *parser = &assembler->parser;
  while (parser->token.kind != '}') {
    Text word = parser->token.text;
    if (accept_token(parser, TOKEN_NAME)) {
      parse_punctuation(parser, ':');
      define(assembler, word, section->bytes.count);
      continue;
    }
    int width = text_find(word, ".b8 .b16 .b32 .b64");
    if (width < 0) parse_expected(parser, "a label, .b8, .b16, .b32 or .b64");
    lex_next(&parser->token);
    do field(assembler, section, 1U << width);
    while (accept_token(parser, ','));
  }
}

// A name that no section defines is a section's, and so 0, or else is the code's, and stays a name.
static void resolve(Assembler *assembler, Mention mention) {
  Arena *scratch = &assembler->parser.scratch;
  const uint32_t *plus = map_get(&assembler->labels, mention.plus.at, mention.plus.size);
  const uint32_t *minus = mention.minus.size ? map_get(&assembler->labels, mention.minus.at, mention.minus.size) : NULL;
  if (!plus && strncmp(mention.plus.at, ".debug_", strlen(".debug_")) != 0)
    *map_slot(scratch, &mention.section->symbols, &mention.offset, sizeof mention.offset) =
        without_dots(&assembler->dwarf->arena, mention.plus);
  uint64_t value = 0;
  memcpy(&value, mention.section->bytes.at + mention.offset, mention.size);
  value += (uint64_t)(plus ? *plus : 0) - (minus ? *minus : 0);
  memcpy(mention.section->bytes.at + mention.offset, &value, mention.size);
}

static void assemble(void *argument) {
  Assembler *assembler = argument;
  PtxDwarf *dwarf = assembler->dwarf;
  VEC_EACH (section, &dwarf->sections) {
    int index = text_find(section.name, DEBUG_SECTION_NAMES);
    if (index < 0) continue;
    assembler->parser.token = section.start;
    contents(assembler, &assembler->sections[index]);
  }
  VEC_EACH (mention, &assembler->mentions) resolve(assembler, mention);
  dwarf->info = debug_read(&dwarf->arena, &assembler->parser.scratch, assembler->sections);
}

const DebugInfo *ptx_debug_info(const PtxFunction *function, Error *error) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  LOCK_UNTIL_RETURN(&mutex);
  PtxDwarf *dwarf = function->syntax->dwarf;
  if (!dwarf->info && !dwarf->error.kind) {
    Assembler assembler = {.dwarf = dwarf};
    if (!attempt(&dwarf->error, assemble, &assembler)) arena_release(&dwarf->arena);
    arena_release(&assembler.parser.scratch);
  }
  if (!dwarf->info) *error = dwarf->error;
  return dwarf->info;
}
