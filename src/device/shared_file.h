// Memory that has a file descriptor, so that other processes can map it. Such a file has no name and cannot shrink.
// A descriptor is negative if there is none, and is closed by an exec.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// It starts as zeros, and takes memory only where it is touched.
int shared_file_create(size_t size);
int shared_file_labelled(size_t size, const void *label, size_t label_size); // The label follows those bytes.
int shared_file_duplicate(int file);

// Opens another process's, which the system allows only to the same user.
int shared_file_open(int process, int file);

// Zero unless the descriptor is one of such a file.
size_t shared_file_size(int file);

// These move all of the bytes, or return false.
bool shared_file_read(int file, size_t offset, void *bytes, size_t size);
bool shared_file_write(int file, size_t offset, const void *bytes, size_t size);

// Moves whole pages of private memory into the start of the file. Their addresses and contents stay as they are, if
// nothing writes to them meanwhile.
bool shared_file_adopt(int file, char *pages, size_t size);

// A number, never zero, that no other object of any process is likely to have.
uint64_t shared_file_token(void);
