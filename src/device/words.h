// Streams that write words of memory, or wait for them. Anyone may change such a word without telling us, even another
// process, so one thread polls for all the streams that wait, and none of them holds a worker.
#pragma once
#include "device/context.h"
#include "device/operation.h"

// Starts that thread, unless it is running. This comes before a wait is given to a stream.
Status words_start(void);

// Whether its word is aligned, in memory that devices know and that is not managed, and open to that access.
bool word_is_valid(const Word *word);

// Makes a free of its word wait for the streams of that context too.
void word_note_user(const Word *word, const Context *context);

// Does a write, or tells whether a wait is over.
bool word_try(const Word *word);

// Returns when the wait is over.
void word_wait(const Word *word);

// Takes the lead of a stream whose first operation is a wait that is not over.
void words_take_over(Stream *stream);
