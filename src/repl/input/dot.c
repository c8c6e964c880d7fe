#include "repl/input/dot.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "cc/lexeme.h"
#include "repl/input/macro.h"
#include "repl/input/stopwatch.h"

typedef struct Call {
  Session *session;
  Arena *arena;
  const char *name, *operand; // The second has no blanks or comment around it, and may be empty.
  Place place;
} Call;

typedef enum Operand { OPERAND_NONE, OPERAND_FILE, OPERAND_FOLDER, OPERAND_CODE, OPERAND_SWITCH } Operand;

typedef struct Dot {
  const char *names; // With spaces between them. The first is the usual one.
  const char *usage; // Of the operand. It may be left out if this starts with a bracket.
  Operand operand;
  Verdict (*run)(const Call *call);
  const char *help;
} Dot;

static Verdict verdict_of(bool succeeded) { return succeeded ? VERDICT_DONE : VERDICT_REJECTED; }

static bool says(const char *text, const char *spellings) {
  return lexeme_is((Lexeme){LEXEME_WORD, text, text + strlen(text)}, spellings);
}

#define ON "on 1 true"
#define OFF "off 0 false"

static Verdict quit(const Call *call) { return (void)call, VERDICT_QUIT; }
static Verdict accept(const Call *call) { return (void)call, VERDICT_DONE; }
static Verdict reset(const Call *call) { return verdict_of(session_reset(call->session)); }

static Verdict save(const Call *call) {
  return verdict_of(session_save(call->session, path_as_typed(call->arena, call->operand)));
}

static Verdict load(const Call *call) {
  return stopwatch_note(call->session, session_load(call->session, path_as_typed(call->arena, call->operand)));
}

static Verdict execute(const Call *call) {
  return macro_execute(call->session, call->arena, call->operand, call->place);
}

static Verdict include(const Call *call) {
  if (*call->operand)
    return verdict_of(session_add_include_folder(call->session, path_as_typed(call->arena, call->operand)));
  for (const char *const *folder = session_include_folders(call->session, call->arena); *folder; folder++)
    printf("-I %s\n", *folder);
  return VERDICT_DONE;
}

static Verdict show_ptx(const Call *call) {
  const char *ptx = session_ptx(call->session, call->arena, call->operand);
  if (ptx) printf("%s%s", ptx, *ptx && ptx[strlen(ptx) - 1] == '\n' ? "" : "\n");
  return verdict_of(ptx);
}

static Verdict check(const Call *call) {
  if (*call->operand) return verdict_of(session_set_checking(call->session, says(call->operand, ON)));
  printf("Checking is %s.\n", session_is_checking(call->session) ? "on" : "off");
  return VERDICT_DONE;
}

static Verdict time_inputs(const Call *call) {
  bool was_on = stopwatch_switch(!says(call->operand, "off"));
  if (says(call->operand, "on off")) return VERDICT_DONE;
  if (*call->operand) {
    Place place = call->place;
    Verdict verdict = perform(call->session, piece_first(call->operand), &place);
    stopwatch_switch(was_on);
    return verdict;
  }
  stopwatch_switch(!was_on);
  if (!was_on) stopwatch_show_last(call->session);
  printf("Timing is %s.\n", was_on ? "off" : "on");
  return VERDICT_DONE;
}

static Verdict help(const Call *call);

static const Dot dots[] = {
    {".help .?", "", OPERAND_NONE, help, "show this"},
    {".q .quit .exit", "", OPERAND_NONE, quit, "leave"},
    {".L", "FILE", OPERAND_FILE, load, "load a source file or a shared library"},
    {".x .X", "FILE[(ARGUMENTS)]", OPERAND_FILE, execute, "load a file, and call the function that has its name"},
    {".I .include", "[FOLDER]", OPERAND_FOLDER, include, "add a folder of headers, or list them"},
    {".ptx", "NAME", OPERAND_CODE, show_ptx, "show the PTX of a kernel or a device function"},
    {".time", "[on|off|INPUT]", OPERAND_CODE, time_inputs, "time every input, or this one; alone, switch it on or off"},
    {".check", "[on|off]", OPERAND_SWITCH, check, "look for races and bad accesses in kernels, as `heddle check` does"},
    {".reset", "", OPERAND_NONE, reset, "forget every definition, and free all memory"},
    {".save", "FILE", OPERAND_FILE, save, "write what has been entered as a program"},
    {".@", "", OPERAND_NONE, accept, "abandon an unfinished input"},
    {".rawInput", "[0|1]", OPERAND_SWITCH, accept, "do nothing: definitions need no mode of their own"},
};

#define ONLY_IN_CLING                                                                                                  \
  ".undo .U .class .Class .namespace .typedef .g .files .fileEx .O .T .debug .printDebug .storeState .compareState "   \
  ".stats .trace .dynamicExtensions .! .> .>> .&> .&>>"

static Verdict help(const Call *call) {
  puts("Enter any C++ or CUDA. An expression without a semicolon shows its value, and a definition replaces\n"
       "an earlier one. A command has a line to itself:\n");
  for (const Dot *dot = dots; dot < dots + COUNT_OF(dots); dot++) {
    int length = (int)strcspn(dot->names, " ");
    printf("  %-21s %s", arena_format(call->arena, "%.*s %s", length, dot->names, dot->usage), dot->help);
    printf(dot->names[length] ? " (also%s)\n" : "%s\n", dot->names + length);
  }
  return VERDICT_DONE;
}

// A name is a word, or else a run of symbols, as in `.>file`.
static Lexeme name_in(const char *line) {
  Lexeme name = {LEXEME_WORD, .at = line + strspn(line, " \t")};
  if (*(name.end = name.at) != '.') return name;
  for (name.end++; is_word_character(*name.end);) name.end++;
  if (name.end == name.at + 1) name.end += strspn(name.end, "?@!>&");
  return name;
}

static const Dot *find(Lexeme name) {
  for (const Dot *dot = dots; dot < dots + COUNT_OF(dots); dot++)
    if (lexeme_is(name, dot->names)) return dot;
  return NULL;
}

bool dot_is_known(const char *line) {
  Lexeme name = name_in(line);
  return (find(name) || lexeme_is(name, ONLY_IN_CLING)) && strchr(" \t\r\n", *name.end);
}

// In a path, `//` starts a comment only after a blank.
static char *operand_after(Arena *arena, Lexeme name, bool is_input) {
  const char *start = name.end + strspn(name.end, " \t"), *end = start;
  for (Lexeme next = lexeme_read(start, false); next.kind > LEXEME_NEWLINE; next = lexeme_after(next)) {
    end = next.end;
    while (!is_input && *end == '/') end += strcspn(end, " \t\n\"");
    next.end = end;
  }
  while (end > start && strchr(is_input ? " \t\n" : " \t\n;", end[-1])) end--;
  return arena_copy(arena, start, end - start);
}

Verdict dot_run(Session *session, Arena *arena, const char *line, Place place) {
  Lexeme name = name_in(line);
  const Dot *dot = find(name);
  Call call = {session, arena, arena_copy(arena, name.at, name.end - name.at),
               operand_after(arena, name, dot && dot->run == time_inputs), place};
  if (lexeme_is(name, ONLY_IN_CLING))
    return reject(place, "%s is a command of cling's that Heddle lacks. `.help` lists those that it has", call.name);
  if (!dot) return reject(place, "unknown command '%s'. `.help` lists the commands", call.name);
  bool fits = !*call.operand                   ? strchr("[", *dot->usage) != NULL
              : dot->operand == OPERAND_SWITCH ? says(call.operand, ON " " OFF)
                                               : dot->operand != OPERAND_NONE || dot->run == help;
  if (!fits) return reject(place, "write this command as `%s%s%s`", call.name, *dot->usage ? " " : "", dot->usage);
  return dot->run(&call);
}

static void offer(Arena *arena, Completions *completions, const char *words, const char *prefix) {
  for (size_t length; (length = strcspn(words, " ")); words += length + (words[length] == ' '))
    if (length >= strlen(prefix) && !strncmp(words, prefix, strlen(prefix)))
      VEC_PUSH(arena, &completions->words, arena_copy(arena, words, length));
}

static void offer_paths(Arena *arena, Completions *completions, const char *prefix, bool only_folders) {
  const char *slash = strrchr(prefix, '/');
  completions->start += slash ? slash + 1 - prefix : 0;
  glob_t found = {0};
  if (!strpbrk(prefix, "*?[\\") && !glob(arena_format(arena, "%s*", prefix), GLOB_MARK | GLOB_TILDE, NULL, &found))
    for (size_t i = 0; i < found.gl_pathc; i++) {
      const char *path = found.gl_pathv[i], *last = path + strlen(path) - 1, *name = memrchr(path, '/', last - path);
      if (!only_folders || *last == '/')
        VEC_PUSH(arena, &completions->words, arena_format(arena, "%s", name ? name + 1 : path));
    }
  globfree(&found);
}

static int compare_words(const void *a, const void *b) { return strcmp(*(const char **)a, *(const char **)b); }

Completions dot_complete(Session *session, Arena *arena, const char *line) {
  Lexeme name = name_in(line);
  const Dot *dot = find(name);
  const char *prefix = *name.end ? name.end + strspn(name.end, " \t") : name.at;
  Completions completions = {.start = prefix - line};
  if (!*name.end) {
    for (dot = dots; dot < dots + COUNT_OF(dots); dot++) offer(arena, &completions, dot->names, prefix);
  } else if (dot && dot->operand == OPERAND_CODE) {
    completions = session_complete(session, arena, prefix, strlen(prefix));
    completions.start += prefix - line;
  } else if (dot && dot->operand == OPERAND_SWITCH) {
    offer(arena, &completions, "on off", prefix);
  } else if (dot && dot->operand != OPERAND_NONE) {
    offer_paths(arena, &completions, prefix, dot->operand == OPERAND_FOLDER);
  }
  if (completions.words.count)
    qsort((void *)completions.words.at, completions.words.count, sizeof *completions.words.at, compare_words);
  return completions;
}
