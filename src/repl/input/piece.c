#include "repl/input/piece.h"

#include <string.h>

#include "cc/job.h"
#include "repl/input/dot.h"
#include "repl/input/outline.h"

typedef struct Scan {
  Arena arena;
  const char *start;
  Outline outline;
  VEC(char) openers;
  unsigned conditionals;
  unsigned ignored_from; // The conditional whose present branch does not count, or 0. Only one branch of each does,
  bool counts_next;      // since each may open the same bracket. This says that it was `#if 0`.
  bool has_directive, awaits_statement;
  bool is_past_first_line;
  bool is_broken; // No more lines could mend it, so the compiler may as well say so at once.
} Scan;

static void follow_conditional(Scan *scan, Lexeme name) {
  if (lexeme_is(name, "if ifdef ifndef")) {
    scan->conditionals++;
    if (scan->ignored_from || !lexeme_is(lexeme_after(name), "0")) return;
    scan->ignored_from = scan->conditionals;
    scan->counts_next = true;
  } else if (lexeme_is(name, "else elif elifdef elifndef")) {
    if (scan->ignored_from && scan->ignored_from < scan->conditionals) return;
    scan->ignored_from = scan->counts_next ? 0 : scan->conditionals;
    scan->counts_next = false;
  } else if (lexeme_is(name, "endif") && scan->conditionals) {
    if (scan->ignored_from == scan->conditionals) scan->ignored_from = 0, scan->counts_next = false;
    scan->conditionals--;
  }
}

static void add_directive(Scan *scan, Lexeme directive) {
  Lexeme name = lexeme_read(directive.at + 1, false);
  scan->has_directive = true;
  scan->awaits_statement |= lexeme_is(name, "pragma") && !scan->ignored_from &&
                            lexeme_is(lexeme_after(name), "omp unroll nounroll nv_exec_check_disable");
  follow_conditional(scan, name);
}

// After a mistake within a body, its braces still tell where it ends.
static void close_bracket(Scan *scan, Lexeme closer) {
  int opener = *closer.at == ')' ? '(' : *closer.at == ']' ? '[' : '{';
  bool matches = scan->openers.count && VEC_LAST(&scan->openers) == opener;
  scan->is_broken |= !scan->openers.count || (!matches && !scan->is_past_first_line);
  if (!scan->openers.count || (!matches && VEC_LAST(&scan->openers) == '{')) return;
  while (opener == '{' && scan->openers.count > 1 && VEC_LAST(&scan->openers) != '{') scan->openers.count--;
  if (!--scan->openers.count) VEC_LAST(&scan->outline).end = closer.end;
}

static void add_code(Scan *scan, Lexeme lexeme) {
  scan->awaits_statement = false;
  scan->is_broken |= !scan->outline.count && !strncmp(lexeme.at, "*/", 2);
  scan->is_broken |= lexeme.kind == LEXEME_UNCLOSED && (!scan->is_past_first_line || !scan->openers.count);
  if (lexeme_is(lexeme, ") ] }")) {
    close_bracket(scan, lexeme);
    return;
  }
  if (!scan->openers.count) VEC_PUSH(&scan->arena, &scan->outline, lexeme);
  if (lexeme_is(lexeme, "( [ {")) VEC_PUSH(&scan->arena, &scan->openers, *lexeme.at);
}

// NULL if it is whole.
static const char *lack_of(const Scan *scan) {
  if (scan->conditionals) return "an #endif";
  if (scan->is_broken) return NULL;
  if (scan->openers.count) {
    char opener = VEC_LAST(&scan->openers);
    return opener == '(' ? "a closing )" : opener == '[' ? "a closing ]" : "a closing }";
  }
  return scan->awaits_statement || outline_ending(&scan->outline) == ENDING_SHORT ? "the rest of its statement" : NULL;
}

static size_t indentation(const char *line) { return strspn(line, " \t"); }

static bool is_continued(const Scan *scan, Lexeme next) {
  if (scan->is_broken || dot_is_known(next.at)) return false;
  const char *line = next.at;
  while (line > scan->start && line[-1] != '\n') line--;
  return outline_is_continued(&scan->outline, next, indentation(line) > indentation(scan->start));
}

static Piece whole_piece(const Scan *scan, const char *end, bool is_last) {
  bool is_code = scan->outline.count || scan->has_directive || scan->is_broken;
  return (Piece){is_code ? PIECE_CODE : PIECE_BLANK,
                 scan->start,
                 end,
                 .may_show = scan->is_broken || outline_ending(&scan->outline) != ENDING_CLOSED ||
                             (scan->has_directive && count_lines(scan->start, end) > 1),
                 .only_defines = outline_only_defines(&scan->outline),
                 .invites_more = is_last && outline_invites_more(&scan->outline)};
}

static bool line_is(const char *line, const char *command) {
  line += indentation(line);
  if (strncmp(line, command, strlen(command)) != 0) return false;
  line += strlen(command);
  return strchr("\n", line[strspn(line, " \t\r")]);
}

// Decides whether the piece stops before the line at `end`.
static bool stops_at(const Scan *scan, const char *end, Piece *piece) {
  const char *lack = lack_of(scan);
  if (!lack) {
    Lexeme next = scan->outline.count ? lexeme_first(end) : (Lexeme){LEXEME_NEWLINE, end, end};
    *piece = whole_piece(scan, end, next.kind == LEXEME_END);
    return !is_continued(scan, next);
  }
  if (line_is(end, ".@")) {
    *piece = (Piece){PIECE_CANCELLED, scan->start, .end = next_line(end)};
    return true;
  }
  *piece = (Piece){PIECE_UNFINISHED, scan->start, end, .lack = lack};
  if (scan->conditionals) return !*end;
  return !*end || line_is(end, ".q") || (!scan->openers.count && dot_is_known(end));
}

static Piece scan_piece(Scan *scan) {
  Piece piece;
  for (Lexeme lexeme = lexeme_read(scan->start, true);; lexeme = lexeme_after(lexeme)) {
    if (lexeme.kind == LEXEME_UNFINISHED)
      return (Piece){PIECE_UNFINISHED, scan->start, lexeme.end, .lack = "the end of a comment, a string or a line"};
    if (lexeme.kind == LEXEME_NEWLINE || lexeme.kind == LEXEME_END) {
      if (stops_at(scan, lexeme.end, &piece)) return piece;
      scan->is_past_first_line = true;
    } else if (lexeme.kind == LEXEME_DIRECTIVE) {
      add_directive(scan, lexeme);
    } else if (!scan->ignored_from) {
      add_code(scan, lexeme);
    }
  }
}

Piece piece_first(const char *text) {
  if (!strncmp(text, "#!", 2)) return (Piece){PIECE_BLANK, text, .end = next_line(text)};
  if (lexeme_is(lexeme_read(text + indentation(text), false), ".") && text[indentation(text)] == '.')
    return (Piece){PIECE_COMMAND, text, next_line(text), .may_show = true};
  Scan scan = {.start = text};
  Piece piece = scan_piece(&scan);
  arena_release(&scan.arena);
  return piece;
}

unsigned count_lines(const char *at, const char *end) {
  unsigned count = 0;
  for (; at < end; at++) count += *at == '\n';
  return count;
}
