// The one record that kernels, workloads and OpenMP loops all see. Seven floats, so its stride is no power of two.
#pragma once
typedef struct {
  float x, y, z, vx, vy, vz, mass;
} Particle;
