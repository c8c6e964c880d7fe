// Where a witness is in the user's sources, and how JSON says so. Any thread may call.
#pragma once
#include <jansson.h>

#include "base/names.h"
#include "tools/check/findings/finding.h"
#include "tools/sources.h"
#include "tools/text.h"

typedef struct Spot {
  const Source *source; // NULL without line information.
  uint32_t line, column;
  const char *function; // Mangled. May be NULL.
} Spot;

// The innermost place outside CUDA's headers, or else the host's call or launch.
Spot witness_spot(const Witness *witness);

// Witnesses with one text are at one line of one kernel. It is from malloc.
char *witness_identity(const Witness *witness);

// Whether both lie wholly in Thrust's or CUB's code, within what may be one call by the user.
bool witnesses_share_algorithm(const Witness *a, const Witness *b);

// Adds the place, its source text, the kernel, the thread and the stacks to an object.
void witness_to_json(const Witness *witness, json_t *object);

// A function's name with its namespaces, but no result or parameters.
ReadableName function_name(const char *mangled, bool with_template_arguments);
