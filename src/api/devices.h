// What the two APIs' calls about devices and contexts share. Each of these records its error.
#pragma once
#include "api/api.h"

// Starts both APIs, and checks that the program can see such a device.
cudaError_t api_check_device(int ordinal);

cudaError_t api_primary_context(int ordinal, Context **context);
cudaError_t api_check_context_flags(unsigned flags);
cudaError_t api_synchronise_context(Context *context);
cudaError_t api_reset_context(Context *context);

// Lets the current context reach `peer`'s memory, or stops it. They are on different devices.
cudaError_t api_set_peer_access(Context *peer, bool allowed);

cudaError_t api_answer(int *result, int value);
