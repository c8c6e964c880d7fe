// How a request to the device ended. Each API maps these to its own codes.
#pragma once

typedef enum Status {
  STATUS_OK,
  STATUS_NOT_READY,
  STATUS_INVALID_VALUE,
  STATUS_NO_MEMORY,
  STATUS_CANNOT_START,
  STATUS_NOT_PERMITTED,
  STATUS_NOT_SUPPORTED,
  STATUS_INVALID_HANDLE,
  STATUS_UNKNOWN_KERNEL,
  STATUS_UNKNOWN_VARIABLE,
  STATUS_INVALID_SHAPE,
  STATUS_OUT_OF_RESOURCES,
  STATUS_NO_PTX,
  STATUS_INVALID_PTX,
  STATUS_NO_COMPILER,
  STATUS_ALREADY_REGISTERED,
  STATUS_NOT_REGISTERED,
  STATUS_NO_DEVICE,
  STATUS_INVALID_DEVICE,
  STATUS_INVALID_CONTEXT,
  STATUS_INVALID_IMAGE,
  STATUS_NOT_FOUND,
  STATUS_ILLEGAL_STATE,
  STATUS_SYSTEM,
  STATUS_GRID_TOO_LARGE,
  STATUS_CAPTURE_UNSUPPORTED,
  STATUS_CAPTURE_INVALIDATED,
  STATUS_CAPTURE_MERGE,
  STATUS_CAPTURE_UNMATCHED,
  STATUS_CAPTURE_UNJOINED,
  STATUS_CAPTURE_ISOLATION,
  STATUS_CAPTURE_IMPLICIT,
  STATUS_CAPTURE_WRONG_THREAD,
  STATUS_CAPTURED_EVENT,
  STATUS_INTERNAL,
  // Running work ends in these.
  STATUS_ILLEGAL_ADDRESS,
  STATUS_ASSERTION,
  STATUS_TRAP,
  STATUS_BAD_JUMP,
  STATUS_STACK_OVERFLOW,
  STATUS_ILLEGAL_INSTRUCTION,
  STATUS_INTERRUPTED,
  STATUS_TOO_MANY_CHILDREN,
  STATUS_COUNT
} Status;

// Returns the expression's status or error code unless it is zero.
#define TRY(expression)                                                                                                \
  do {                                                                                                                 \
    __typeof__(expression) outcome = (expression);                                                                     \
    if (outcome) return outcome;                                                                                       \
  } while (0)
