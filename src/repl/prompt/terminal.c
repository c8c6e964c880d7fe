// Input that someone types, through libedit.
#include <errno.h>
#include <histedit.h>
#include <langinfo.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>
#include <wchar.h>

#include "base/bits.h"
#include "cc/lexeme.h"
#include "repl/prompt/prompt.h"

enum { MOST_AHEAD = 4096 };

typedef struct Terminal {
  Session *session;
  EditLine *editor;
  Past past;
  Buffer typed; // The lines of the input so far.
  Buffer ahead; // Keys that have been read, and that the editor has not seen.
  bool is_cancelled;
} Terminal;

static Terminal *terminal_of(EditLine *editor) {
  void *terminal = NULL;
  el_get(editor, EL_CLIENTDATA, &terminal);
  return terminal;
}

static char *prompt_text(EditLine *editor) { return terminal_of(editor)->typed.size ? "   ...> " : "heddle> "; }

// After Ctrl-Z, the shell has had the terminal in a mode of its own.
static void redraw(EditLine *editor) {
  FILE *out = stderr;
  el_get(editor, EL_GETFP, 1, &out);
  el_set(editor, EL_PREP_TERM, 0);
  el_set(editor, EL_PREP_TERM, 1);
  el_resize(editor);
  fputc('\r', out);
  el_set(editor, EL_REFRESH);
}

// Reads no further than it must, since what follows may be meant for the user's code.
static int read_byte(Terminal *terminal, char *byte) {
  while (!terminal->ahead.size) {
    if (signals_ending() || (terminal->is_cancelled = signals_take_interrupt())) return -1;
    if (signals_take_resize()) redraw(terminal->editor);
    if (signals_wait_for(STDIN_FILENO, -1) && buffer_read(&terminal->ahead, STDIN_FILENO, 1) <= 0) return -1;
  }
  *byte = *terminal->ahead.at;
  buffer_drop(&terminal->ahead, 1);
  return 1;
}

// Bytes that make no character are dropped.
static int read_key(EditLine *editor, wchar_t *key) {
  mbstate_t state = {0};
  for (char byte; read_byte(terminal_of(editor), &byte) > 0;) {
    size_t length = mbrtowc(key, &byte, 1, &state);
    if (length <= 1) return 1;
    if (length == (size_t)-1) state = (mbstate_t){0};
  }
  errno = EINTR;
  return -1;
}

// Keys that are already waiting have been pasted.
static void look_ahead(Terminal *terminal, size_t most) {
  if (terminal->ahead.size < most && signals_wait_for(STDIN_FILENO, 0))
    buffer_read(&terminal->ahead, STDIN_FILENO, most);
}

static unsigned char on_tab(EditLine *editor, wint_t key) {
  (void)key;
  Terminal *terminal = terminal_of(editor);
  const LineInfo *line = el_line(editor);
  const char *start = line->cursor;
  while (start > line->buffer && start[-1] == ' ') start--;
  look_ahead(terminal, 1);
  char next = *terminal->ahead.at;
  bool is_pasted = is_word_character(next) || (next && strchr(" /*&={\\\"", next));
  bool indents = start == line->buffer || start[-1] == '\n' || (start < line->cursor && *line->buffer != '.');
  if (!is_pasted && !indents) return tab_complete(editor, terminal->session, terminal->typed.at);
  el_insertstr(editor, "  ");
  return CC_REFRESH;
}

static void open_editor(Terminal *terminal) {
  // libedit would drop what is beyond ASCII, and sources are in UTF-8.
  if (!strcmp(nl_langinfo(CODESET), "ANSI_X3.4-1968")) setlocale(LC_CTYPE, "C.UTF-8");
  EditLine *editor = terminal->editor = el_init("heddle", stdin, isatty(STDOUT_FILENO) ? stdout : stderr, stderr);
  if (!editor) fail(ERROR_NO_MEMORY, "there is not enough memory for the line editor");
  el_set(editor, EL_CLIENTDATA, terminal);
  el_set(editor, EL_PROMPT, prompt_text);
  el_set(editor, EL_EDITOR, "emacs");
  el_set(editor, EL_HIST, history, terminal->past.entries);
  el_wset(editor, EL_GETCFN, read_key);
  // The narrow form of this call leaks its names.
  el_wset(editor, EL_ADDFN, L"heddle-complete", L"Complete a name, or indent", on_tab);
  static const char *const keys[][2] = {{"^I", "heddle-complete"},     {"^R", "em-inc-search-prev"},
                                        {"^W", "ed-delete-prev-word"}, {"\\e[1;5C", "em-next-word"},
                                        {"\\e[1;5D", "ed-prev-word"},  {"\\e[3~", "ed-delete-next-char"},
                                        {"\\e[1~", "ed-move-to-beg"},  {"\\e[4~", "ed-move-to-end"}};
  for (size_t i = 0; i < COUNT_OF(keys); i++) el_set(editor, EL_BIND, keys[i][0], keys[i][1], NULL);
  el_source(editor, NULL);
}

// Whether more lines are needed, or have been pasted and belong to the input, as an `else` may.
static bool needs_more(Terminal *terminal) {
  Piece last = {.end = terminal->typed.at};
  while (*last.end) last = piece_first(last.end);
  if (last.kind != PIECE_CODE || !(last.may_show || last.invites_more)) return last.kind == PIECE_UNFINISHED;
  look_ahead(terminal, MOST_AHEAD);
  Arena arena = {0};
  char *text = arena_format(&arena, "%s%s", last.at, terminal->ahead.at);
  for (char *at = text; (at = strchr(at, '\r'));) *at = '\n';
  bool goes_on = piece_first(text).end - text > last.end - last.at;
  arena_release(&arena);
  return goes_on;
}

// Ctrl-C abandons an input, and so does Ctrl-D if it has been begun. Returns false at the end.
static bool read_input(Terminal *terminal) {
  buffer_drop(&terminal->typed, terminal->typed.size);
  do {
    int length = 0;
    el_set(terminal->editor, EL_PREP_TERM, 1); // Before the prompt appears, or keys that follow it would be echoed.
    const char *line = el_gets(terminal->editor, &length);
    if (!line || length <= 0) {
      bool goes_on = terminal->is_cancelled || (!length && terminal->typed.size);
      fputs(terminal->is_cancelled ? "^C\n" : "\n", stderr);
      terminal->is_cancelled = false;
      buffer_drop(&terminal->typed, terminal->typed.size);
      return goes_on;
    }
    buffer_add(&terminal->typed, line, strlen(line));
  } while (needs_more(terminal));
  return true;
}

// An input that comes back from the history may have several pieces.
static Verdict run_input(Terminal *terminal) {
  past_add(&terminal->past, terminal->typed.at);
  Verdict verdict = VERDICT_DONE;
  for (Piece piece = {.end = terminal->typed.at}; *piece.end && verdict != VERDICT_QUIT;) {
    piece = piece_first(piece.end);
    verdict = perform(terminal->session, piece, &(Place){NULL, 1});
    if (signals_take_interrupt()) {
      buffer_drop(&terminal->ahead, terminal->ahead.size);
      break;
    }
  }
  return verdict;
}

static void converse(void *argument) {
  Terminal *terminal = argument;
  buffer_add(&terminal->typed, "", 0);
  buffer_add(&terminal->ahead, "", 0);
  open_editor(terminal);
  while (!signals_ending() && read_input(terminal) && run_input(terminal) != VERDICT_QUIT) {
  }
}

int terminal_run(Session *session) {
  Arena arena = {0};
  Terminal terminal = {session, .past = past_open(&arena)};
  struct termios modes;
  bool has_modes = tcgetattr(STDIN_FILENO, &modes) == 0;
  Error error;
  bool done = attempt(&error, converse, &terminal);
  if (terminal.editor) el_end(terminal.editor);
  if (has_modes) tcsetattr(STDIN_FILENO, TCSANOW, &modes);
  past_close(&terminal.past);
  free(terminal.typed.at);
  free(terminal.ahead.at);
  arena_release(&arena);
  if (!done) fail(error.kind, "%s", error.message);
  return session_exit_status(session);
}
