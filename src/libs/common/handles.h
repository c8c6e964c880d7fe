// The objects that programs create and destroy in a library. A null, stale, foreign or made-up handle is recognised,
// and never followed. Any thread may call, in a forked child too, and the table outlasts static destructors.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum HandleKind {
  HANDLE_NONE,
  HANDLE_BLAS,
  HANDLE_BLAS_XT,
  HANDLE_BLAS_LT,
  HANDLE_LAYOUT,
  HANDLE_PRODUCT,
  HANDLE_TRANSFORM,
  HANDLE_PREFERENCE,
  HANDLE_PLAN,
  HANDLE_DIVIDED_ARRAY,
  HANDLE_GENERATOR,
} HandleKind;

enum { OBJECT_BYTES = 256 };
#define ASSERT_FITS_OBJECT(Type) _Static_assert(sizeof(Type) <= OBJECT_BYTES, #Type " must fit an object")

// Gives a zeroed object, or NULL if there is no room. Its memory stays readable for ever.
void *object_create(HandleKind kind);
// Zeroes it. False if `address` is not that of a live object of this kind.
bool object_destroy(HandleKind kind, void *address);
// Whether `address` is that of an object, live or not. For those that programs are given by address.
bool object_is_ours(const void *address);
// Reads the start of such an object, or of one that the program has made in its own memory. False if nothing is there.
bool object_read(const void *address, void *start, size_t size);

// An object's handle, for an API whose handles are pointers. It is no address, and other libraries' differ from it.
void *handle_of(const void *object);
void *handle_find(HandleKind kind, const void *handle); // NULL unless it is live and of that kind.
HandleKind handle_kind(const void *handle);             // What it claims to be, in whichever library.

// The same for an API whose handles are integers. They are positive.
int small_handle_of(const void *object);
void *small_handle_find(HandleKind kind, int handle);
