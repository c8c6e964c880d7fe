// Messages to the user, on standard error.
#pragma once
#include "base/error.h"

// Writes "heddle: MESSAGE\n" in one piece, so that messages from several threads do not interleave.
void log_message(const char *format, ...) PRINTF_LIKE(1);
