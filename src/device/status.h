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
  STATUS_INTERNAL,
  // Running work ends in these.
  STATUS_ILLEGAL_ADDRESS,
  STATUS_ASSERTION,
  STATUS_TRAP,
  STATUS_BAD_JUMP,
  STATUS_STACK_OVERFLOW,
  STATUS_ILLEGAL_INSTRUCTION,
  STATUS_COUNT
} Status;

// Returns the expression's status or error code unless it is zero.
#define TRY(expression)                                                                                                \
  do {                                                                                                                 \
    __typeof__(expression) outcome = (expression);                                                                     \
    if (outcome) return outcome;                                                                                       \
  } while (0)
