// Does what one piece of input says.
#pragma once
#include "repl/input/piece.h"
#include "repl/session.h"

// Where the next piece is, for messages. `name` is as for `session_evaluate`.
typedef struct Place {
  const char *name;
  unsigned line;
} Place;

// Moves the place past the piece.
Verdict perform(Session *session, Piece piece, Place *place);

// For several pieces of code as one. If that is rejected, it says nothing and leaves the place as it is.
Verdict perform_if_valid(Session *session, Piece pieces, Place *place);

// Says what is wrong with the input at that place, and returns VERDICT_REJECTED.
Verdict reject(Place place, const char *format, ...) PRINTF_LIKE(2);
