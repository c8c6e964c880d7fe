// One input's way through the evaluator: it is understood, built, committed and run.
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/affixes.h"
#include "base/log.h"
#include "repl/session_state.h"

// A parse that takes longer has instantiated enough templates to be worth precompiling.
#define SLOW_PARSE_SECONDS 0.045

typedef struct Evaluation {
  Session *session;
  const char *text, *name;
  unsigned line;
  bool only_declares;
  Draft draft;
  Build build;
  History before;
  unsigned last_item;
} Evaluation;

Draft draft_start(Session *session) {
  Draft draft = {&session->compiler, session->index,      session->compiler.job,
                 &session->arena,    &session->last_item, .first_new = session->last_item + 1};
  draft.job.arena = (Arena){0};
  return draft;
}

// The checker reads the lines that it reports from a file.
static void record_input(Evaluation *evaluation) {
  Session *session = evaluation->session;
  Draft *draft = &evaluation->draft;
  Arena *arena = &session->arena;
  Item *whole = NEW(arena, Item);
  const char *text = past_byte_order_mark(evaluation->text);
  *whole = (Item){ITEM_UNSPLIT, .text = arena_format(arena, "%s", text), .line = 1, .column = 1};
  if (evaluation->name) {
    whole->file = arena_format(arena, "%s", evaluation->name);
    whole->line = evaluation->line ? evaluation->line : 1;
  } else {
    whole->file = arena_format(arena, "input_%u", ++session->last_input);
    file_write(arena_format(&draft->job.arena, "%s/%s", draft->job.scratch, whole->file),
               (Text){(char *)whole->text, strlen(whole->text)});
  }
  VEC_PUSH(arena, &session->inputs, whole);
  draft->input = draft_new_item(draft, ITEM_UNSPLIT, whole, 0, strlen(whole->text));
  Respellings respellings = respellings_of(&draft->job.arena, whole->text);
  VEC_EACH (respelling, &respellings) item_edit(arena, draft->input, respelling.offset, 1, respelling.instead);
}

// `#include "x.h"` in a file looks beside that file.
static void search_beside(Session *session, const char *name) {
  Compiler *compiler = &session->compiler;
  if (!name || base_name(name) == name) return;
  const char *folder = arena_copy(&compiler->job.arena, name, base_name(name) - name);
  VEC_EACH (word, &compiler->search)
    if (!strcmp(word, folder)) return;
  WORDS_ADD(&compiler->job, &compiler->search, "-iquote", folder);
}

// `#pragma cling add_include_path("folder")` and `#pragma cling load("file")` take effect before the rest.
static void obey_pragmas(Session *session, Job *job, const char *text) {
  Tokens tokens = strstr(text, "cling") ? tokens_of(&job->arena, text) : (Tokens){0};
  VEC_EACH (token, &tokens) {
    if (!directive_is(token, "pragma")) continue;
    Tokens words = tokens_of(&job->arena, arena_copy(&job->arena, token.at + 1, token.end - token.at - 1));
    if (words.count < 3 || !lexeme_is(words.at[1], "cling")) continue;
    bool loads = lexeme_is(words.at[2], "load");
    if (!loads && !lexeme_is(words.at[2], "add_include_path")) continue;
    VEC_EACH (word, &words) {
      if (word.kind != LEXEME_QUOTED) continue;
      const char *path = arena_copy(&job->arena, word.at + 1, word.end - word.at - 2);
      if (loads ? session_load(session, path) != VERDICT_DONE : !session_add_include_folder(session, path))
        fail_as_explained();
    }
  }
}

static void understand(Evaluation *evaluation) {
  Draft *draft = &evaluation->draft;
  split_leading_directives(draft);
  evaluation->build.messages[SIDE_HOST] = compiler_fold_includes(draft->compiler, &draft->items);
  if (!parse_with_redefinitions(draft)) {
    evaluation->build.messages[SIDE_HOST] = draft_errors(draft);
    fail_as_explained();
  }
  split_input(draft);
  VEC_EACH (item, &draft->items) {
    if (item->number < draft->first_new) continue;
    evaluation->build.has_device_code |= item->has_device_code;
    if (evaluation->only_declares && item->kind == ITEM_STATEMENT && !item->is_implied)
      fail(ERROR_MALFORMED, "%s:%u:%u: expected a declaration. Run a statement with `process`", item->file, item->line,
           item->column);
  }
}

static void compile_input(void *argument) {
  Evaluation *evaluation = argument;
  Session *session = evaluation->session;
  Draft *draft = &evaluation->draft;
  obey_pragmas(session, &draft->job, evaluation->text);
  search_beside(session, evaluation->name);
  draft->first_new = session->last_item + 1;
  evaluation->before = history_copy(&draft->job.arena, &session->history);
  draft->items = history_copy(&draft->job.arena, &session->history);
  record_input(evaluation);
  if (lexeme_first(draft->input->text).kind == LEXEME_END) return;
  understand(evaluation);
  symbols_replace(&session->symbols, &draft->replaced, draft->alters_callers);
  build_object(&evaluation->build);
}

static void set_history(Session *session, const History *items) {
  session->history.count = 0;
  VEC_EACH (item, items)
    VEC_PUSH(&session->arena, &session->history,
             item->edits.count ? item_with_edits_made(&session->arena, item) : item);
  session->commits++;
}

static void set_loaded(Evaluation *evaluation, bool is_loaded) {
  VEC_EACH (symbol, &evaluation->build.defined) symbol->is_loaded = is_loaded, symbol->is_stale = false;
  VEC_EACH (item, &evaluation->draft.items)
    if (is_loaded || item->kind == ITEM_INCLUDE) item->fate->has_run = is_loaded;
}

// Takes back the input's definitions. Its statements that ran are still part of a saved program.
static void withdraw(Evaluation *evaluation, bool has_run) {
  Draft *draft = &evaluation->draft;
  VEC_EACH (item, &draft->items)
    if (has_run && item->number >= draft->first_new && item->kind == ITEM_STATEMENT)
      VEC_PUSH(&draft->job.arena, &evaluation->before, item);
  set_history(evaluation->session, &evaluation->before);
  symbols_replace(&evaluation->session->symbols, &draft->replaced, draft->alters_callers);
}

static Verdict conclude(Evaluation *evaluation, RunResult result, bool is_last_commit) {
  Session *session = evaluation->session;
  unsigned first = evaluation->draft.first_new, last = evaluation->last_item;
  switch (result.end) {
  case RUN_DONE: return VERDICT_DONE;
  case RUN_KERNEL_FAILED:
    VEC_EACH (item, &evaluation->draft.items)
      item->fate->is_unfinished |= item->number >= first && item->kind == ITEM_STATEMENT;
    return VERDICT_FAILED;
  case RUN_NOT_LOADED:
    VEC_EACH (symbol, &evaluation->build.defined) symbol->is_loaded = false;
    withdraw(evaluation, false);
    return session->compiler.is_interrupted ? VERDICT_INTERRUPTED : VERDICT_REJECTED;
  case RUN_ABANDONED:
  case RUN_INTERRUPTED:
    if (result.end == RUN_INTERRUPTED) log_message("interrupted");
    if (losses_after_abandon(session, first, last, result.progress) && is_last_commit) withdraw(evaluation, true);
    return result.end == RUN_ABANDONED ? VERDICT_FAILED : VERDICT_INTERRUPTED;
  case RUN_EXITED:
    session->exit_status = result.status;
    losses_after_process(session, false);
    return VERDICT_QUIT;
  case RUN_LOST: break;
  }
  VEC_EACH (item, &evaluation->draft.items)
    item->fate->is_unfinished |= item->number >= first && item->number >= result.progress && item->fate->runs_code;
  losses_after_process(session, session->depth == 1);
  return session->compiler.is_interrupted ? VERDICT_INTERRUPTED : VERDICT_FAILED;
}

// The input is committed before it runs, because it may ask for others that use it.
static Verdict run_input(Evaluation *evaluation) {
  Session *session = evaluation->session;
  VEC_EACH (remark, &evaluation->draft.remarks) log_message("%s", remark);
  evaluation->last_item = session->last_item;
  set_history(session, &evaluation->draft.items);
  if (!evaluation->build.object) return VERDICT_DONE;
  if (session->needs_libraries)
    VEC_EACH (library, &session->libraries) runner_load_library(session->runner, library);
  session->needs_libraries = false;
  set_loaded(evaluation, true);
  unsigned commits = session->commits;
  RunResult result = runner_run(session->runner, evaluation->build.object);
  return conclude(evaluation, result, session->commits == commits);
}

typedef struct Ending {
  Evaluation *evaluation;
  bool is_built, is_quiet;
  Verdict verdict;
} Ending;

static void finish_input(void *argument) {
  Ending *ending = argument;
  Evaluation *evaluation = ending->evaluation;
  Session *session = evaluation->session;
  Text *messages = evaluation->build.messages, none = {"", 0};
  build_release(&evaluation->build);
  if (ending->is_built || (!ending->is_quiet && !session->compiler.is_interrupted))
    messages_show(&evaluation->draft.job, &session->inputs, messages[SIDE_HOST].at ? messages[SIDE_HOST] : none,
                  messages[SIDE_DEVICE].at ? messages[SIDE_DEVICE] : none);
  if (ending->is_built) ending->verdict = run_input(evaluation);
  if (session->depth > 1 || session->compiler.is_interrupted || ending->verdict == VERDICT_QUIT) return;
  compiler_tidy(&session->compiler, &session->history, evaluation->draft.parse_seconds > SLOW_PARSE_SECONDS);
}

Verdict evaluate(Session *session, const char *text, const char *name, unsigned line, bool is_quiet) {
  if (!session->depth++) session->compiler.is_interrupted = false;
  if (session->depth == 1 && runner_notice_loss(session->runner)) losses_after_process(session, true);
  Evaluation evaluation = {session, text, name, line, session->only_declares, .draft = draft_start(session)};
  evaluation.build = (Build){.draft = &evaluation.draft, .symbols = &session->symbols};
  session->only_declares = false;
  Error error, later_error;
  double start = seconds_now();
  Ending ending = {&evaluation, attempt(&error, compile_input, &evaluation), is_quiet, VERDICT_REJECTED};
  double built = seconds_now();
  if (!ending.is_built && session->compiler.is_interrupted) ending.verdict = VERDICT_INTERRUPTED;
  if (!attempt(&later_error, finish_input, &ending) && *later_error.message) log_message("%s", later_error.message);
  if (!ending.is_built && ending.verdict == VERDICT_INTERRUPTED) log_message("interrupted. Nothing has changed");
  else if (!ending.is_built && !is_quiet && *error.message) log_message("%s", error.message);
  if (!ending.is_built && is_quiet && !name) session->last_input--;
  session->timing = (Timing){built - start, seconds_now() - built};
  draft_release(&evaluation.draft);
  session->depth--;
  return ending.verdict;
}
