// A file that a command fills when the program has ended. It is opened beforehand, so that a bad path costs no run, and
// keeps its old contents until then.
#pragma once
#include <jansson.h>
#include <stdio.h>

#include "cli/command.h"

typedef struct ReportFile {
  const char *path; // NULL if none is wanted.
  int descriptor;
  bool is_stream; // Such as standard output, which is added to.
} ReportFile;

// It exits if the file cannot be written, or is a source, a program or one of `inputs`, which end with NULL.
void report_file_open(const Command *command, ReportFile *file, const char *const *inputs);

// Has `render` write the file's new contents. Says why if it fails.
typedef bool Renderer(const json_t *report, FILE *out);
bool report_file_render(const ReportFile *file, Renderer *render, const json_t *report);
Renderer render_json;

// Takes the reference. Says why if it fails.
bool report_file_write(const ReportFile *file, json_t *report);
