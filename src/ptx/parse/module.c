// One text: its header, and its functions and kernels.
#include <stdlib.h>

#include "base/bits.h"
#include "ptx/parse/parser.h"

// target = ".target" name ("," name)*
static bool target(Parser *parser) {
  if (!accept_word(parser, ".target")) return false;
  PtxModule *module = parser->module;
  do {
    Text name = parse_token(parser, TOKEN_NAME, "a target");
    if (!strncmp(name.at, "sm_", 3) || !strncmp(name.at, "compute_", 8))
      module->target = (unsigned)max_u64(module->target, strtoul(strchr(name.at, '_') + 1, NULL, 10));
    else if (text_is(name, "map_f64_to_f32")) parser->syntax->demotes_doubles = true;
    else if (text_find(name, "debug texmode_unified texmode_independent") < 0)
      MALFORMED_AT(parser, name, "'%.*s' is not a target", TEXT_ARGUMENTS(name));
  } while (accept_token(parser, ','));
  return true;
}

// header = ".version" number target (".address_size" number)?
// Returns the size of an address, or 0.
static unsigned header(Parser *parser) {
  if (!accept_word(parser, ".version")) parse_expected(parser, ".version, with which PTX starts");
  Text version = parse_token(parser, TOKEN_NUMBER, "a version");
  char *end;
  unsigned long major = strtoul(version.at, &end, 10);
  if (*end != '.') MALFORMED_AT(parser, version, "a version has the form 8.0");
  parser->version = (unsigned)(major * 10 + strtoul(end + 1, NULL, 10));
  parser->module->version = (unsigned)max_u64(parser->module->version, parser->version);
  if (!target(parser)) parse_expected(parser, ".target");
  if (!accept_word(parser, ".address_size")) return 0;
  Text number = parser->token.text;
  uint32_t bits = parse_count(parser);
  if (bits != 32 && bits != 64) MALFORMED_AT(parser, number, "an address has 32 or 64 bits");
  return bits;
}

// pragma = ".pragma" string ("," string)* ";"
bool parse_pragma(Parser *parser) {
  if (!accept_word(parser, ".pragma")) return false;
  static const char used_bytes[] = "\"used_bytes_mask ";
  do {
    Text text = parse_token(parser, TOKEN_STRING, "a string");
    if (strncmp(text.at, used_bytes, strlen(used_bytes)) != 0) continue;
    uint32_t mask = (uint32_t)strtoul(text.at + strlen(used_bytes), NULL, 0);
    parser->unused_bytes = mask ? ~mask : 0;
  } while (accept_token(parser, ','));
  parse_punctuation(parser, ';');
  return true;
}

// extents = (number ("," number ("," number)?)?)?
static void extents(Parser *parser, uint32_t sizes[3]) {
  sizes[0] = sizes[1] = sizes[2] = 1;
  if (parser->token.kind != TOKEN_NUMBER) return;
  unsigned axis = 0;
  do sizes[axis++] = parse_count(parser);
  while (axis < 3 && accept_token(parser, ','));
}

static uint32_t volume(const uint32_t sizes[3]) {
  return (uint32_t)min_u64(min_u64((uint64_t)sizes[0] * sizes[1], UINT32_MAX) * sizes[2], UINT32_MAX);
}

// function-directives = (pragma | directive extents)*
// A cluster is one block, so only the directive that asks for a larger one matters.
void parse_function_directives(Parser *parser, PtxFunction *function, PtxKernel *kernel) {
  static const char directives[] = ".reqntid .maxntid .maxnreg .minnctapersm .maxnctapersm .reqnctapercluster "
                                   ".explicitcluster .maxclusterrank .blocksareclusters .noreturn .abi_preserve "
                                   ".abi_preserve_control";
  for (;;) {
    if (parse_pragma(parser)) continue;
    Text directive = parser->token.text;
    if (text_find(directive, directives) < 0) return;
    lex_next(&parser->token);
    uint32_t sizes[3];
    extents(parser, sizes);
    if (text_is(directive, ".reqntid")) memcpy(kernel->required_block, sizes, sizeof sizes);
    else if (text_is(directive, ".maxntid")) kernel->max_threads = volume(sizes);
    else if (text_is(directive, ".maxnreg")) kernel->max_registers = sizes[0];
    else if (text_find(directive, ".minnctapersm .maxnctapersm") >= 0) kernel->min_blocks = sizes[0];
    else if (text_is(directive, ".reqnctapercluster") && volume(sizes) > 1) function->unsupported = directive;
  }
}

// Every text's declarations of a name with linkage share one function, and so one pointer.
static PtxSymbol *declare_function(Parser *parser, Text name, PtxLinkage linkage, bool kernel) {
  PtxSymbol *symbol = map_get(&parser->scope->names, name.at, name.size);
  if (!symbol || symbol->kind != SYMBOL_FUNCTION)
    symbol = parse_declare(parser, (PtxSymbol){.name = name, .kind = SYMBOL_FUNCTION});
  if (!symbol->function) {
    symbol->linkage = linkage;
    if (linkage) parse_join(parser, symbol);
  }
  if (!symbol->function) {
    PtxFunction *function = symbol->function = NEW(parser->arena, PtxFunction);
    VEC_PUSH(parser->arena, &parser->module->functions, function);
    function->name = arena_copy(parser->arena, name.at, name.size);
    PtxFamily *family = parser->module->family;
    function->pointer = family ? ptx_family_pointer(family, linkage ? function->name : NULL)
                               : (uint64_t)parser->module->functions.count * FUNCTION_POINTER_STEP;
    function->kernel = kernel;
    if (symbol->prevailing) symbol->prevailing->function = function;
  }
  if (symbol->function->kernel != kernel)
    MALFORMED_AT(parser, name, "'%s' is declared both as a kernel and as a function",
                 text_demangle(&parser->scratch, name));
  if (symbol->prevailing && linkage) symbol->linkage = linkage;
  return symbol;
}

// Returns false if another text's definition prevails.
static bool define_function(Parser *parser, PtxSymbol *symbol, Text name) {
  if (symbol->function->syntax == parser->syntax)
    MALFORMED_AT(parser, name, "'%s' is already defined", text_demangle(&parser->scratch, name));
  symbol->name = name;
  if (symbol->linkage == LINKAGE_EXTERN) symbol->linkage = LINKAGE_VISIBLE;
  if (!parse_prevail(parser, symbol)) return false;
  symbol->function->syntax = parser->syntax;
  symbol->function->alias_of = NULL;
  return true;
}

static void skip_body(Parser *parser) {
  unsigned depth = 0;
  do {
    if (parser->token.kind == TOKEN_END) parse_expected(parser, "'}'");
    depth += (parser->token.kind == '{') - (parser->token.kind == '}');
    lex_next(&parser->token);
  } while (depth);
}

static void add_kernel(Parser *parser, PtxFunction *function, PtxKernel kernel) {
  kernel.name = function->name;
  kernel.definition = function;
  VEC_EACH (parameter, &function->signature.parameters) {
    uint64_t offset = align_up(kernel.parameter_bytes, parameter->alignment);
    if (offset + parameter->size > LIMIT_KERNEL_PARAMETER_BYTES)
      MALFORMED_AT(parser, parameter->name, "a kernel's parameters may take at most %d bytes",
                   LIMIT_KERNEL_PARAMETER_BYTES);
    parameter->position = (uint32_t)offset;
    kernel.parameter_bytes = (uint32_t)(offset + parameter->size);
    VEC_PUSH(parser->arena, &kernel.parameters, (PtxParameter){(uint32_t)offset, (uint32_t)parameter->size});
  }
  if (!function->defined) {
    function->kernel_index = parser->module->kernels.count;
    VEC_PUSH(parser->arena, &parser->module->kernels, kernel);
  }
  parser->module->kernels.at[function->kernel_index] = kernel;
}

// function = (".entry" | ".func" attributes parameters) name parameters function-directives (block | ";")?
static bool function(Parser *parser, PtxLinkage linkage) {
  bool is_kernel = accept_word(parser, ".entry");
  if (!is_kernel && !accept_word(parser, ".func")) return false;
  PtxScope *outer = parser->scope, *own = NEW(parser->arena, PtxScope);
  own->outer = outer;
  parser->registers = 0;
  PtxSignature signature = {0};
  parse_attributes(parser);
  parser->scope = own;
  if (!is_kernel) signature.results = parse_parameters(parser, false);
  Text name = parse_token(parser, TOKEN_NAME, "a name");
  signature.parameters = parse_parameters(parser, is_kernel);
  parser->scope = outer;

  PtxSymbol *symbol = declare_function(parser, name, linkage, is_kernel);
  PtxFunction *declared = symbol->function, directed = {0};
  PtxKernel kernel = {0};
  parse_function_directives(parser, &directed, &kernel);
  if (parser->token.kind != '{') {
    if (!declared->defined) declared->signature = signature;
    // A declaration needs no semicolon before the next directive.
    if (parser->token.kind != TOKEN_DOTTED && !accept_token(parser, ';')) parse_expected(parser, "'{' or ';'");
    return true;
  }
  if (!define_function(parser, symbol, name)) {
    skip_body(parser);
    return true;
  }
  declared->signature = signature;
  declared->unsupported = directed.unsupported;
  parser->scope = own;
  parser->function = declared;
  parse_body(parser, declared);
  if (!parser->states_address_bits) parse_infer_address_bits(parser, declared);
  parser->function = NULL;
  parser->scope = outer;
  if (is_kernel) add_kernel(parser, declared, kernel);
  declared->defined = true;
  return true;
}

static PtxSymbol *function_name(Parser *parser) {
  PtxSymbol *symbol = map_get(&parser->scope->names, parser->token.text.at, parser->token.text.size);
  if (!symbol || symbol->kind != SYMBOL_FUNCTION || symbol->function->kernel)
    parse_expected(parser, "the name of a function");
  lex_next(&parser->token);
  return symbol;
}

// alias = ".alias" name "," name ";"
static bool alias(Parser *parser) {
  if (!accept_word(parser, ".alias")) return false;
  Text name = parser->token.text;
  PtxSymbol *second_name = function_name(parser);
  parse_punctuation(parser, ',');
  PtxFunction *first = function_name(parser)->function;
  if (define_function(parser, second_name, name)) second_name->function->alias_of = first;
  parse_punctuation(parser, ';');
  return true;
}

// item = file | section | pragma | alias | target | linkage? (function | variables) | ";"
// linkage = ".extern" | ".weak" | ".common" | ".visible"
static void item(Parser *parser) {
  if (parse_file(parser) || parse_section(parser) || parse_pragma(parser) || alias(parser) || target(parser) ||
      accept_token(parser, ';'))
    return;
  PtxLinkage linkage = (PtxLinkage)(LINKAGE_EXTERN + text_find(parser->token.text, ".extern .weak .common .visible"));
  if (linkage) lex_next(&parser->token);
  if (!function(parser, linkage) && !parse_variables(parser, linkage))
    parse_expected(parser, "a kernel, a function or a variable");
}

// text = header item*
unsigned parse_text(Parser *parser) {
  PtxSyntax *syntax = parser->syntax;
  parser->scope = &syntax->scope;
  parser->token = lex_from(&syntax->source, syntax->source.text);
  parser->address_bits = header(parser);
  parser->states_address_bits = parser->address_bits;
  while (parser->token.kind != TOKEN_END) item(parser);
  return parser->address_bits;
}
