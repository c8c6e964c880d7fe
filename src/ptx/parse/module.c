// A module's header, and its functions and kernels.
#include <limits.h>
#include <stdlib.h>

#include "base/bits.h"
#include "ptx/parse/parser.h"

// C++ tells a virtual member pointer by its lowest bit, and so needs function pointers to be aligned.
enum { POINTER_STEP = 8, MAX_PARAMETER_BYTES = 32764 };

// header = ".version" number ".target" name ("," name)*
static void header(Parser *parser) {
  if (!accept_word(parser, ".version")) parse_expected(parser, ".version, with which PTX starts");
  Text version = parse_token(parser, TOKEN_NUMBER, "a version");
  char *end;
  unsigned long major = strtoul(version.at, &end, 10);
  if (*end != '.') MALFORMED_AT(parser, version, "a version has the form 8.0");
  parser->module->version = (unsigned)(major * 10 + strtoul(end + 1, NULL, 10));

  if (!accept_word(parser, ".target")) parse_expected(parser, ".target");
  do {
    Text target = parse_token(parser, TOKEN_NAME, "a target");
    if (!strncmp(target.at, "sm_", 3) || !strncmp(target.at, "compute_", 8))
      parser->module->target = (unsigned)strtoul(strchr(target.at, '_') + 1, NULL, 10);
    else if (text_find(target, "debug texmode_unified texmode_independent") < 0)
      ptx_fail_at(parser->token.source, target.at, ERROR_UNSUPPORTED,
                  "Heddle does not support the target '%.*s'. Compile for sm_50 or later", TEXT_ARGUMENTS(target));
  } while (accept_token(parser, ','));
}

// address-size = (".address_size" number)?
// Returns where to point if addresses have 32 bits, or else NULL.
static const char *narrow_addresses(Parser *parser) {
  const char *where = parser->token.text.at;
  if (!accept_word(parser, ".address_size")) return where;
  Text number = parser->token.text;
  uint32_t bits = parse_count(parser);
  if (bits != 32 && bits != 64) MALFORMED_AT(parser, number, "an address has 32 or 64 bits");
  return bits == 32 ? where : NULL;
}

// pragma = ".pragma" string ("," string)* ";"
bool parse_pragma(Parser *parser) {
  if (!accept_word(parser, ".pragma")) return false;
  do parse_token(parser, TOKEN_STRING, "a string");
  while (accept_token(parser, ','));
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

// function-directives = (pragma | directive extents)*
void parse_function_directives(Parser *parser, PtxFunction *function, PtxKernel *kernel) {
  static const char hints[] =
      ".maxnreg .minnctapersm .maxnctapersm .maxclusterrank .noreturn .abi_preserve .abi_preserve_control";
  for (;;) {
    Text directive = parser->token.text;
    uint32_t sizes[3];
    if (accept_word(parser, ".reqntid")) {
      extents(parser, kernel->required_block);
    } else if (accept_word(parser, ".maxntid")) {
      extents(parser, sizes);
      uint64_t plane = min_u64((uint64_t)sizes[0] * sizes[1], UINT32_MAX);
      kernel->max_threads = (uint32_t)min_u64(plane * sizes[2], UINT32_MAX);
    } else if (!parse_pragma(parser)) {
      if (text_find(directive, ".reqnctapercluster .explicitcluster .blocksareclusters") >= 0)
        function->unsupported = directive;
      else if (text_find(directive, hints) < 0) return;
      lex_next(&parser->token);
      extents(parser, sizes);
    }
  }
}

static PtxFunction *declare_function(Parser *parser, Text name, bool kernel) {
  const PtxSymbol *earlier = map_get(&parser->scope->names, name.at, name.size);
  if (earlier && earlier->kind == SYMBOL_FUNCTION && earlier->function->kernel == kernel) return earlier->function;
  PtxFunction *function = NEW(parser->arena, PtxFunction);
  VEC_PUSH(parser->arena, &parser->syntax->functions, function);
  function->name = arena_copy(parser->arena, name.at, name.size);
  function->pointer = (uint64_t)parser->syntax->functions.count * POINTER_STEP;
  function->kernel = kernel;
  parse_declare(parser, (PtxSymbol){.name = name, .kind = SYMBOL_FUNCTION, .function = function});
  return function;
}

static void add_kernel(Parser *parser, const PtxFunction *function, PtxKernel kernel) {
  kernel.name = function->name;
  kernel.definition = function;
  VEC_EACH (parameter, &function->signature.parameters) {
    uint64_t offset = align_up(kernel.parameter_bytes, parameter->alignment);
    if (offset + parameter->size > MAX_PARAMETER_BYTES)
      MALFORMED_AT(parser, parameter->name, "a kernel's parameters may take at most %d bytes", MAX_PARAMETER_BYTES);
    parameter->position = (uint32_t)offset;
    kernel.parameter_bytes = (uint32_t)(offset + parameter->size);
    VEC_PUSH(parser->arena, &kernel.parameters, (PtxParameter){(uint32_t)offset, (uint32_t)parameter->size});
  }
  VEC_PUSH(parser->arena, &parser->module->kernels, kernel);
}

// function = (".entry" | ".func" attributes parameters) name parameters function-directives (block | ";")?
static bool function(Parser *parser) {
  bool is_kernel = accept_word(parser, ".entry");
  if (!is_kernel && !accept_word(parser, ".func")) return false;
  PtxScope *outer = parser->scope, *own = NEW(parser->arena, PtxScope);
  own->outer = outer;
  PtxSignature signature = {0};
  parse_attributes(parser);
  parser->scope = own;
  if (!is_kernel) signature.results = parse_parameters(parser, false);
  Text name = parse_token(parser, TOKEN_NAME, "a name");
  signature.parameters = parse_parameters(parser, is_kernel);
  parser->scope = outer;

  PtxFunction *declared = declare_function(parser, name, is_kernel);
  PtxKernel kernel = {0};
  parse_function_directives(parser, declared, &kernel);
  if (!declared->defined) declared->signature = signature;
  if (parser->token.kind != '{') {
    // A declaration needs no semicolon before the next directive.
    if (parser->token.kind != TOKEN_DOTTED && !accept_token(parser, ';')) parse_expected(parser, "'{' or ';'");
    return true;
  }
  if (declared->defined || declared->alias_of)
    MALFORMED_AT(parser, name, "'%.*s' is already defined", TEXT_ARGUMENTS(name));
  declared->defined = true;
  parser->scope = own;
  parse_body(parser, declared);
  parser->scope = outer;
  if (is_kernel) add_kernel(parser, declared, kernel);
  return true;
}

static PtxFunction *function_name(Parser *parser) {
  const PtxSymbol *symbol = map_get(&parser->scope->names, parser->token.text.at, parser->token.text.size);
  if (!symbol || symbol->kind != SYMBOL_FUNCTION || symbol->function->kernel)
    parse_expected(parser, "the name of a function");
  lex_next(&parser->token);
  return symbol->function;
}

// alias = ".alias" name "," name ";"
static bool alias(Parser *parser) {
  if (!accept_word(parser, ".alias")) return false;
  Text name = parser->token.text;
  PtxFunction *second_name = function_name(parser);
  if (second_name->defined) MALFORMED_AT(parser, name, "'%.*s' is already defined", TEXT_ARGUMENTS(name));
  parse_punctuation(parser, ',');
  second_name->alias_of = function_name(parser);
  parse_punctuation(parser, ';');
  return true;
}

// item = file | section | pragma | alias | linkage? (function | variables) | ";"
// linkage = ".extern" | ".visible" | ".weak" | ".common"
static void item(Parser *parser) {
  if (parse_file(parser) || parse_section(parser) || parse_pragma(parser) || alias(parser) || accept_token(parser, ';'))
    return;
  bool external = at_word(parser, ".extern");
  if (text_find(parser->token.text, ".extern .visible .weak .common") >= 0) lex_next(&parser->token);
  if (!function(parser) && !parse_variables(parser, external))
    parse_expected(parser, "a kernel, a function or a variable");
}

typedef struct Job {
  Parser parser;
  const char *text, *origin;
  size_t size;
} Job;

static void keep_source(const Job *job, PtxSource *source) {
  const char *text = job->text;
  size_t size = job->size;
  if (size > INT_MAX) fail(ERROR_UNSUPPORTED, "%s: PTX of over 2 GB is too large. Split the module", job->origin);
  if (size >= 3 && !memcmp(text, "\xef\xbb\xbf", 3)) text += 3, size -= 3;
  while (size && !text[size - 1]) size--;
  source->origin = arena_copy(job->parser.arena, job->origin, strlen(job->origin));
  source->text = arena_copy(job->parser.arena, text, size);
  source->end = source->text + size;
}

// module = header address-size item*
static void whole_module(void *argument) {
  Job *job = argument;
  Parser *parser = &job->parser;
  PtxSyntax *syntax = parser->syntax = parser->module->syntax = NEW(parser->arena, PtxSyntax);
  keep_source(job, &syntax->source);
  parser->module->origin = syntax->source.origin;
  parser->scope = &syntax->scope;
  parser->token = lex_from(&syntax->source, syntax->source.text);
  header(parser);
  const char *narrow = narrow_addresses(parser);
  while (parser->token.kind != TOKEN_END) item(parser);
  if (narrow)
    ptx_fail_at(&syntax->source, narrow, ERROR_UNSUPPORTED,
                "Heddle does not support .address_size 32, which is also the default. Compile with -m64, or write "
                ".address_size 64");
  VEC_EACH (declared, &syntax->functions)
    if (declared->alias_of) declared->alias_of->address_taken |= declared->address_taken;
}

PtxModule *ptx_parse(const char *text, size_t size, const char *origin, Error *error) {
  PtxModule *module = calloc(1, sizeof *module);
  if (!module) {
    error_set(error, ERROR_NO_MEMORY, "out of memory");
    return NULL;
  }
  Job job = {{.module = module, .arena = &module->arena}, text, origin, size};
  bool done = attempt(error, whole_module, &job);
  arena_release(&job.parser.scratch);
  if (done) return module;
  ptx_destroy(module);
  return NULL;
}

void ptx_destroy(PtxModule *module) {
  if (!module) return;
  arena_release(&module->arena);
  free(module);
}
