#pragma once
#include "particle.h"
#include <stdint.h>

void native_heat3d(const double *in, double *out, int n, double rate);
void native_rgb_to_grey(const uint8_t *rgb, uint8_t *grey, int pixels);
void native_box_blur(const uint8_t *in, uint8_t *out, int width, int height);
void native_sobel(const uint8_t *in, uint8_t *out, int width, int height);
void native_convolution(const uint8_t *in, uint8_t *out, int width, int height);
void native_median(const uint8_t *in, uint8_t *out, int width, int height, int radius);
void native_life(const uint8_t *in, uint8_t *out, int width, int height);
void native_max_pool(const float *in, float *out, int planes, int size, int pooled);
void native_hash64(const uint64_t *keys, uint64_t *hashes, int n);
void native_particles(Particle *all, int n, float dt);
void native_bitonic(const int *in, int *keys, int n);
void native_scan(const int *in, int *out, int n, int length);
void native_softmax(const float *in, float *out, int rows, int cols);
void native_layer_norm(const float *in, const float *gain, const float *bias, float *out, int rows, int cols);
void native_sgemm(const float *a, const float *b, float *c, int n);
void native_gelu(const float *in, float *out, int n);
float native_dot_product(const float *a, const float *b, int n);
void native_matvec(const float *matrix, const float *x, float *y, int rows, int cols);
int native_bfs(const int *start, const int *edges, int *depth, int nodes, int level);
void native_kmeans(const float *points, const float *centres, int *nearest, int n, int k);
int native_monte_carlo(int streams, int samples);

// Constants in the OpenMP loops, which lets the compiler unroll and vectorise them, but arguments to the kernels.
enum { BLUR_RADIUS = 2, HASH_ROUNDS = 4, KMEANS_DIMS = 8 };
