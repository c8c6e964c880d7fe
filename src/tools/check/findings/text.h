// Renders findings, which are JSON objects, for people and for code review.
#pragma once
#include "tools/text.h"

// Writes one to standard error in one piece, in colour if that is a terminal.
void finding_print(const json_t *finding);

// A SARIF 2.1.0 log of an array of them. Files below the working folder are named from there.
json_t *findings_to_sarif(const json_t *findings, const char *version);
json_t *sarif_as_incomplete(json_t *log); // Takes the reference, and gives it back unless memory runs out.
