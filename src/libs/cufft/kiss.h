// KISS FFT's forward transform in double precision, for C. A length's prime factor p costs p operations an element.
#pragma once
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Kiss Kiss;

// `scratch` is twice `length` complex zeros, and stays so. NULL if memory ran out.
Kiss *kiss_create(size_t length, void *scratch);
void kiss_destroy(Kiss *kiss);

// Both are arrays of complex numbers, which do not overlap. One thread at a time may use a Kiss.
void kiss_transform(const Kiss *kiss, const void *input, void *output);

#ifdef __cplusplus
}
#endif
