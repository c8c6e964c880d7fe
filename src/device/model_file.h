// GPUs described in JSON. docs/usage.md gives the format.
#pragma once
#include "device/model.h"

// `choice` is a path, or the name of a file in the `devices` folder beside Heddle's libraries, which are in `folder`.
// Keys that the file may leave out keep their values in `model`.
bool model_file_read(const char *choice, const char *folder, DeviceModel *model, Error *error);

bool model_file_is_path(const char *choice);

typedef struct ModelNames {
  char text[256];
} ModelNames;

// The names of the files that come with Heddle, in order, with commas.
ModelNames model_file_names(const char *folder);
