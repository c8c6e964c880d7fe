// Makes one module of several texts. The parser resolves their names; see parse/linkage.c.
#include <stdlib.h>

#include "base/affixes.h"
#include "ptx/grid_library.h"
#include "ptx/parse/parser.h"

typedef struct Link {
  Parser parser;
  const PtxText *texts;
  size_t count;
  Map origins; // How many of the texts have each.
} Link;

bool ptx_is_device_runtime(PtxText text) {
  static const char mark[] = " __CNPRT_VERSION_NUMBER__ =";
  return text.size && memmem(text.at, text.size, mark, sizeof mark - 1);
}

static PtxSyntax *new_syntax(Arena *arena, PtxText text, const char *origin) {
  size_t mark = byte_order_mark_length(text.at, text.size);
  text.at += mark, text.size -= mark;
  while (text.size && !text.at[text.size - 1]) text.size--;
  PtxSyntax *syntax = NEW(arena, PtxSyntax);
  syntax->source = ptx_source_copy(arena, origin, text.at, text.size);
  return syntax;
}

static void survey_texts(Link *link) {
  uint64_t bytes = 0;
  for (size_t i = 0; i < link->count; i++) {
    const PtxText *text = &link->texts[i];
    if ((bytes += text->size) > (uint64_t)LIMIT_CODE_MEGABYTES << 20)
      fail(ERROR_MALFORMED, "%s makes more PTX than Heddle's limit of %d MB. Split the module", text->origin,
           LIMIT_CODE_MEGABYTES);
    void **count = map_slot(&link->parser.scratch, &link->origins, text->origin, strlen(text->origin));
    *count = (void *)((uintptr_t)*count + 1);
  }
}

// Texts from one file are told apart by number.
static const char *name_text(const Link *link, size_t index, unsigned number) {
  const char *origin = link->texts[index].origin;
  bool is_alone = (uintptr_t)map_get(&link->origins, origin, strlen(origin)) == 1;
  return arena_format(link->parser.arena, is_alone ? "%s" : "%s (module %u)", origin, number);
}

static void add_text(Parser *parser, PtxSyntax *syntax) {
  PtxModule *module = parser->module;
  if (parser->syntax) parser->syntax->source.next = &syntax->source;
  else module->syntax = syntax;
  parser->syntax = syntax;
  syntax->module = module;
  syntax->dwarf = NEW(parser->arena, PtxDwarf);
  syntax->dwarf->next = module->dwarf;
  module->dwarf = syntax->dwarf;
  unsigned bits = parse_text(parser);
  if (bits && module->address_bits && bits != module->address_bits)
    fail(ERROR_MALFORMED, "%s has %u-bit addresses, and cannot be linked with code that has %u. Compile all with -m64",
         syntax->source.origin, bits, module->address_bits);
  if (bits) module->address_bits = bits;
}

// The host asks by name, and must get the one that the texts share rather than a namesake that is local to one.
static const char *distinct_name(Parser *parser, const char *name, const PtxFunction *function, uint32_t position) {
  const PtxSymbol *shared = map_get(&parser->prevailing, name, strlen(name));
  if (!shared || shared->linkage == LINKAGE_EXTERN) return name;
  bool same = function ? shared->function == function : shared->kind == SYMBOL_VARIABLE && shared->position == position;
  return same ? name : arena_format(parser->arena, "%s.%u", name, position);
}

static void spread_missing(Parser *parser) {
  typedef VEC(PtxVariable *) Variables;
  PtxModule *module = parser->module;
  PtxVariable *variables = module->variables.at;
  Variables lacking = {0}, *users = NEW_ARRAY(&parser->scratch, Variables, module->variables.count);
  VEC_EACH (variable, &module->variables) {
    VEC_EACH (relocation, &variable.relocations)
      VEC_PUSH(&parser->scratch, &users[relocation.variable], &variables[variable_index]);
    if (!variable.external) continue;
    variables[variable_index].missing = variable.name;
    VEC_PUSH(&parser->scratch, &lacking, &variables[variable_index]);
  }
  VEC_EACH (variable, &lacking)
    VEC_EACH (user, &users[variable - variables]) {
      if (user->missing) continue;
      user->missing = variable->missing;
      user->relocations.count = 0;
      VEC_PUSH(&parser->scratch, &lacking, user);
    }
}

static bool needs_grid_library(const PtxModule *module) {
  VEC_EACH (function, &module->functions)
    if (!function->defined && !strncmp(function->name, GRID_LIBRARY_PREFIX, strlen(GRID_LIBRARY_PREFIX))) return true;
  return false;
}

static void link_texts(void *argument) {
  Link *link = argument;
  Parser *parser = &link->parser;
  PtxModule *module = parser->module;
  unsigned number = 0;
  survey_texts(link);
  for (size_t i = 0; i < link->count; i++)
    if (!ptx_is_device_runtime(link->texts[i]))
      add_text(parser, new_syntax(parser->arena, link->texts[i], name_text(link, i, ++number)));
  module->origin = arena_format(parser->arena, "%s", link->count ? link->texts->origin : "");
  if (!module->address_bits) module->address_bits = 64;
  if (module->address_bits == 64 && needs_grid_library(module))
    add_text(parser, new_syntax(parser->arena, grid_library, grid_library.origin));

  VEC_EACH (function, &module->functions)
    if (function->alias_of) function->alias_of->address_taken |= function->address_taken;
  spread_missing(parser);
  if (number < 2) return;
  VEC_EACH (variable, &module->variables)
    module->variables.at[variable_index].name = distinct_name(parser, variable.name, NULL, variable_index);
  VEC_EACH (kernel, &module->kernels)
    module->kernels.at[kernel_index].name = distinct_name(parser, kernel.name, kernel.definition, kernel_index);
}

PtxModule *ptx_link_member(PtxFamily *family, const PtxText *texts, size_t count, Error *error) {
  PtxModule *module = calloc(1, sizeof *module);
  if (!module) {
    error_set(error, ERROR_NO_MEMORY, "out of memory");
    return NULL;
  }
  module->family = family;
  Link link = {{.module = module, .arena = &module->arena}, .texts = texts, .count = count};
  bool done = attempt(error, link_texts, &link);
  arena_release(&link.parser.scratch);
  if (done) return module;
  ptx_destroy(module);
  return NULL;
}

PtxModule *ptx_link(const PtxText *texts, size_t count, Error *error) {
  return ptx_link_member(NULL, texts, count, error);
}

PtxModule *ptx_parse(const char *text, size_t size, const char *origin, Error *error) {
  return ptx_link(&(PtxText){text, size, origin}, 1, error);
}

void ptx_destroy(PtxModule *module) {
  if (!module) return;
  for (PtxDwarf *dwarf = module->dwarf; dwarf; dwarf = dwarf->next) arena_release(&dwarf->arena);
  arena_release(&module->arena);
  free(module);
}

const PtxKernel *ptx_kernel_at(const PtxModule *module, uint64_t pointer) {
  for (uint32_t i = 0; module->family && i < module->kernels.count; i++)
    if (module->kernels.at[i].definition->pointer == pointer) return &module->kernels.at[i];
  uint64_t index = pointer / FUNCTION_POINTER_STEP - 1;
  if (pointer % FUNCTION_POINTER_STEP || index >= module->functions.count) return NULL;
  const PtxFunction *function = module->functions.at[index];
  return function->kernel && function->defined ? &module->kernels.at[function->kernel_index] : NULL;
}
