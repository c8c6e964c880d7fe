// What a process under `profile` or `sim` shares with the command: its settings, and a log to which it appends a JSON
// object for each launch, copy and library's call as that ends, so that a crash loses none.
#pragma once
#include <jansson.h>

#include "device/meter.h"

// Reads the settings. It comes before all the rest.
bool measure_start(Error *error);

// A record with what every launch has: its name, shape, stream and start. NULL if memory runs out.
json_t *measure_record(const Metered *metered);

// These take the record, which may be NULL, and give `nanoseconds` back.
uint64_t measure_log_launch(json_t *record, uint64_t nanoseconds, bool has_failed);
uint64_t measure_log_copy(const MeteredCopy *copy, uint64_t nanoseconds);

void measure_log_call(const MeteredRoutine *routine);

// Memory has run out for some work, so that the report must not pass for a whole one.
void measure_note_loss(void);

bool measure_selects(const char *name); // By HEDDLE_KERNEL.

// Any thread may call, and often. It shows only on a terminal, and only once the run has taken a while.
void measure_progress(const Metered *metered, uint64_t blocks_done, uint64_t blocks);
