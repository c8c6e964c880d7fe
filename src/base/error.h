// Errors are values: a kind that callers map to their own codes, and one message for the user.
#pragma once
#include <stdbool.h>

typedef enum ErrorKind {
  ERROR_NONE,
  ERROR_NO_MEMORY,
  ERROR_MALFORMED,   // The input breaks its format's rules.
  ERROR_UNSUPPORTED, // The input is valid, and Heddle lacks something that it needs.
  ERROR_NOT_FOUND,
  ERROR_SYSTEM,   // The operating system or a library refused.
  ERROR_INTERNAL, // A bug of ours.
} ErrorKind;

// The message says what happened, where, and what to do next. It has no prefix and no final newline.
typedef struct Error {
  ErrorKind kind;
  char message[1024];
} Error;

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

// Fills in `error` and returns false, so that a caller can `return error_set(...)`.
bool error_set(Error *error, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3);

// Runs `work(argument)`. Returns false, with `error` filled in, if it calls `fail`. Attempts nest.
// Work that may fail keeps its memory in an arena that the caller owns, so unwinding leaks nothing.
bool attempt(Error *error, void (*work)(void *), void *argument);

// Abandons this thread's innermost attempt.
_Noreturn void fail(ErrorKind kind, const char *format, ...) PRINTF_LIKE(2);

// Within an attempt, checks what only a bug of ours could make false.
#define INVARIANT(holds)                                                                                               \
  ((holds) ? (void)0 : fail(ERROR_INTERNAL, "%s:%d: expected %s. This is a bug in Heddle", __FILE__, __LINE__, #holds))
