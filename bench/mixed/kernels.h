// Kernels in the styles of application and production code. One text for both devices: CUDA as written, OpenCL
// through opencl_prelude.h and portable.h. G marks a global-memory pointer, which OpenCL needs and CUDA does not.
#include "particle.h"
#include "portable.h"

__global__ void heat3d(G const double *in, G double *out, int nx, int ny, int nz, double rate) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x > 0 && x < nx - 1 && y > 0 && y < ny - 1 && z > 0 && z < nz - 1) {
    int i = (z * ny + y) * nx + x;
    double around = in[i - 1] + in[i + 1] + in[i - nx] + in[i + nx] + in[i - nx * ny] + in[i + nx * ny];
    out[i] = in[i] + rate * (around - 6.0 * in[i]);
  }
}

__global__ void rgb_to_grey(G const u8 *rgb, G u8 *grey, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  int i = y * width + x;
  grey[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}

__global__ void box_blur(G const u8 *in, G u8 *out, int width, int height, int radius) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  int sum = 0, count = 0;
  for (int dy = -radius; dy <= radius; dy++)
    for (int dx = -radius; dx <= radius; dx++) {
      int row = y + dy, col = x + dx;
      if (row >= 0 && row < height && col >= 0 && col < width) {
        sum += in[row * width + col];
        count++;
      }
    }
  out[y * width + x] = sum / count;
}

__device__ int clamped_pixel(G const u8 *image, int x, int y, int width, int height) {
  return image[min(max(y, 0), height - 1) * width + min(max(x, 0), width - 1)];
}

__global__ void sobel(G const u8 *__restrict__ in, G u8 *__restrict__ out, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  int p[3][3];
  for (int j = 0; j < 3; j++)
    for (int i = 0; i < 3; i++) p[j][i] = clamped_pixel(in, x + i - 1, y + j - 1, width, height);
  int gx = p[0][2] + 2 * p[1][2] + p[2][2] - p[0][0] - 2 * p[1][0] - p[2][0];
  int gy = p[2][0] + 2 * p[2][1] + p[2][2] - p[0][0] - 2 * p[0][1] - p[0][2];
  out[y * width + x] = min((int)(abs(gx) + abs(gy)) / 4, 255);
}

__constant__ float gaussian[5][5] = {
    {1, 4, 6, 4, 1}, {4, 16, 24, 16, 4}, {6, 24, 36, 24, 6}, {4, 16, 24, 16, 4}, {1, 4, 6, 4, 1}};

// A 16 by 16 block loads its tile and a halo of two, with zeros outside the image.
__global__ void convolution(G const u8 *in, G u8 *out, int width, int height) {
  __shared__ float tile[20][20];
  int tx = threadIdx.x, ty = threadIdx.y, left = blockIdx.x * 16, top = blockIdx.y * 16;
  for (int i = ty * 16 + tx; i < 20 * 20; i += 256) {
    int row = top + i / 20 - 2, col = left + i % 20 - 2;
    tile[i / 20][i % 20] = row >= 0 && row < height && col >= 0 && col < width ? in[row * width + col] : 0;
  }
  __syncthreads();
  float sum = 0;
  for (int j = 0; j < 5; j++)
    for (int i = 0; i < 5; i++) sum += gaussian[j][i] * tile[ty + j][tx + i];
  if (left + tx < width && top + ty < height) out[(top + ty) * width + left + tx] = (u8)(sum * (1.0f / 256));
}

__global__ void median(G const u8 *in, G u8 *out, int width, int height, int radius) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  int window[25], count = 0;
  for (int dy = -radius; dy <= radius; dy++)
    for (int dx = -radius; dx <= radius; dx++) {
      int value = clamped_pixel(in, x + dx, y + dy, width, height), at = count++;
      for (; at > 0 && window[at - 1] > value; at--) window[at] = window[at - 1];
      window[at] = value;
    }
  out[y * width + x] = window[count / 2];
}

__global__ void life(G const u8 *now, G u8 *next, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  int left = (x + width - 1) % width, right = (x + 1) % width;
  int above = (y + height - 1) % height * width, here = y * width, below = (y + 1) % height * width;
  int alive = now[above + left] + now[above + x] + now[above + right] + now[here + left] + now[here + right] +
              now[below + left] + now[below + x] + now[below + right];
  next[here + x] = alive == 3 || (alive == 2 && now[here + x]);
}

// One thread per output of a 3 by 3 pooling with stride 2, which finds its coordinates by division.
__global__ void max_pool(G const float *in, G float *out, int size, int pooled, int total) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < total; i += blockDim.x * gridDim.x) {
    int x = i % pooled, y = i / pooled % pooled, plane = i / pooled / pooled;
    int bottom = min(2 * y + 3, size), right = min(2 * x + 3, size);
    float best = -1e30f;
    for (int row = 2 * y; row < bottom; row++)
      for (int col = 2 * x; col < right; col++) best = fmaxf(best, in[(plane * size + row) * size + col]);
    out[i] = best;
  }
}

__global__ void hash64(G const u64 *keys, G u64 *hashes, u64 n, int rounds) {
  u64 i = (u64)blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  u64 h = keys[i];
  for (int round = 0; round < rounds; round++) {
    h += 0x9e3779b97f4a7c15ul;
    h = (h ^ (h >> 30)) * 0xbf58476d1ce4e5b9ul;
    h = (h ^ (h >> 27)) * 0x94d049bb133111ebul;
    h ^= h >> 31;
  }
  hashes[i] = h;
}

__global__ void particles(G Particle *all, int n, float dt) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  Particle p = all[i];
  float drag = 1.0f - 0.1f * dt * sqrtf(p.vx * p.vx + p.vy * p.vy + p.vz * p.vz) / p.mass;
  p.vx *= drag, p.vy = p.vy * drag - 9.81f * dt, p.vz *= drag;
  p.x += p.vx * dt, p.y += p.vy * dt, p.z += p.vz * dt;
  if (p.y < 0) p.y = -p.y, p.vy *= -0.8f;
  all[i] = p;
}

// Does the merges of lengths `first` to `last`, as far as their strides stay within a block of 512 keys.
__global__ void bitonic_shared(G const int *in, G int *out, int first, int last) {
  __shared__ int keys[512];
  int t = threadIdx.x, i = blockIdx.x * 512 + t;
  keys[t] = in[i];
  __syncthreads();
  for (int k = first; k <= last; k <<= 1)
    for (int j = min(k >> 1, 256); j > 0; j >>= 1) {
      int partner = t ^ j;
      if (partner > t) {
        int a = keys[t], b = keys[partner];
        if ((a > b) == ((i & k) == 0)) keys[t] = b, keys[partner] = a;
      }
      __syncthreads();
    }
  out[i] = keys[t];
}

__global__ void bitonic_global(G int *keys, int j, int k) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, partner = i ^ j;
  if (partner > i) {
    int a = keys[i], b = keys[partner];
    if ((a > b) == ((i & k) == 0)) keys[i] = b, keys[partner] = a;
  }
}

// Exclusive sums of each 512 elements, by 256 threads.
__global__ void scan_blelloch(G const int *in, G int *out) {
  __shared__ int tree[512];
  int t = threadIdx.x, base = blockIdx.x * 512, stride = 1;
  tree[2 * t] = in[base + 2 * t];
  tree[2 * t + 1] = in[base + 2 * t + 1];
  for (int active = 256; active > 0; active >>= 1, stride <<= 1) {
    __syncthreads();
    if (t < active) tree[stride * (2 * t + 2) - 1] += tree[stride * (2 * t + 1) - 1];
  }
  if (t == 0) tree[511] = 0;
  for (int active = 1; active < 512; active <<= 1) {
    stride >>= 1;
    __syncthreads();
    if (t < active) {
      int left = stride * (2 * t + 1) - 1, right = left + stride, carried = tree[left];
      tree[left] = tree[right];
      tree[right] += carried;
    }
  }
  __syncthreads();
  out[base + 2 * t] = tree[2 * t];
  out[base + 2 * t + 1] = tree[2 * t + 1];
}

// Exclusive sums of each 256 elements: within warps, then across the warps' totals.
__global__ void scan_shuffle(G const int *in, G int *out) {
  __shared__ int totals[8];
  WARP_SCRATCH(int, 256);
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  int own = in[i], sum = WARP_SCAN(own);
  if (t % 32 == 31) totals[t / 32] = sum;
  __syncthreads();
  for (int warp = 0; warp < t / 32; warp++) sum += totals[warp];
  out[i] = sum - own;
}

// A warp per row.
__global__ void softmax(G const float *__restrict__ in, G float *__restrict__ out, int cols) {
  WARP_SCRATCH(float, 128);
  int lane = threadIdx.x % 32, row = blockIdx.x * (blockDim.x / 32) + threadIdx.x / 32;
  G const float *x = in + (size_t)row * cols;
  G float *y = out + (size_t)row * cols;
  float peak = -1e30f, sum = 0;
  for (int i = lane; i < cols; i += 32) peak = fmaxf(peak, x[i]);
  peak = WARP_MAX(peak);
  for (int i = lane; i < cols; i += 32) sum += y[i] = expf(x[i] - peak);
  float scale = 1.0f / WARP_SUM(sum);
  for (int i = lane; i < cols; i += 32) y[i] *= scale;
}

// A block per row.
__global__ void layer_norm(G const float *__restrict__ in, G const float *__restrict__ gain,
                           G const float *__restrict__ bias, G float *__restrict__ out, int cols) {
  __shared__ float sums[32], squares[32];
  WARP_SCRATCH(float, 256);
  int t = threadIdx.x, lane = t % 32, warps = blockDim.x / 32;
  G const float *x = in + (size_t)blockIdx.x * cols;
  float sum = 0, square = 0;
  for (int i = t; i < cols; i += blockDim.x) sum += x[i], square += x[i] * x[i];
  sum = WARP_SUM(sum);
  square = WARP_SUM(square);
  if (lane == 0) sums[t / 32] = sum, squares[t / 32] = square;
  __syncthreads();
  float mean = WARP_SUM(lane < warps ? sums[lane] : 0.0f) / cols;
  float scale = rsqrtf(WARP_SUM(lane < warps ? squares[lane] : 0.0f) / cols - mean * mean + 1e-5f);
  for (int i = t; i < cols; i += blockDim.x)
    out[(size_t)blockIdx.x * cols + i] = (x[i] - mean) * scale * gain[i] + bias[i];
}

// 256 threads compute a 64 by 64 tile, each 4 by 4 of it in registers. n is a multiple of 64.
__global__ void sgemm_registers(G const float *__restrict__ a, G const float *__restrict__ b, G float *__restrict__ c,
                                int n) {
  __shared__ float as[16][64], bs[16][64];
  int t = threadIdx.x, row = t / 16 * 4, col = t % 16 * 4, top = blockIdx.y * 64, left = blockIdx.x * 64;
  float sum[4][4] = {{0}};
  for (int base = 0; base < n; base += 16) {
    for (int i = t; i < 16 * 64; i += 256) {
      as[i % 16][i / 16] = a[(top + i / 16) * n + base + i % 16];
      bs[i / 64][i % 64] = b[(base + i / 64) * n + left + i % 64];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 16; k++) {
      float ar[4], br[4];
      for (int i = 0; i < 4; i++) ar[i] = as[k][row + i], br[i] = bs[k][col + i];
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) sum[i][j] += ar[i] * br[j];
    }
    __syncthreads();
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) c[(top + row + i) * n + left + col + j] = sum[i][j];
}

__device__ float gelu_of(float x) { return 0.5f * x * (1.0f + tanhf(0.7978846f * (x + 0.044715f * x * x * x))); }

__global__ void gelu(G const float4 *__restrict__ in, G float4 *__restrict__ out, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) {
    float4 v = in[i];
    v.x = gelu_of(v.x), v.y = gelu_of(v.y), v.z = gelu_of(v.z), v.w = gelu_of(v.w);
    out[i] = v;
  }
}

__global__ void dot_product(G const float *a, G const float *b, G float *result, int n) {
  WARP_SCRATCH(float, 256);
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) sum += a[i] * b[i];
  sum = WARP_SUM(sum);
  if (threadIdx.x % 32 == 0) atomicAddFloat(result, sum);
}

__global__ void matvec(G const float *matrix, G const float *x, G float *y, int rows, int cols) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float sum = 0;
  for (int col = 0; col < cols; col++) sum += matrix[row * cols + col] * x[col];
  y[row] = sum;
}

__global__ void bfs(G const int *start, G const int *edges, G int *depth, G int *grew, int nodes, int level) {
  int node = blockIdx.x * blockDim.x + threadIdx.x;
  if (node >= nodes || depth[node] != level) return;
  for (int e = start[node]; e < start[node + 1]; e++)
    if (depth[edges[e]] < 0) {
      depth[edges[e]] = level + 1;
      *grew = 1;
    }
}

__global__ void kmeans(G const float *points, G const float *centres, G int *nearest, int n, int k, int dims) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float least = 1e30f;
  int best = 0;
  for (int c = 0; c < k; c++) {
    float distance = 0;
    for (int d = 0; d < dims; d++) {
      float delta = points[i * dims + d] - centres[c * dims + d];
      distance += delta * delta;
    }
    if (distance < least) least = distance, best = c;
  }
  nearest[i] = best;
}

__device__ float next_uniform(unsigned *state) {
  *state ^= *state << 13;
  *state ^= *state >> 17;
  *state ^= *state << 5;
  return (*state >> 21) * (1.0f / 2048);
}

// Coordinates have 11 bits, so the test is exact and the count does not depend on fused multiply-adds.
__global__ void monte_carlo(G int *hits, int samples) {
  unsigned state = (blockIdx.x * blockDim.x + threadIdx.x + 1) * 2654435761u;
  int inside = 0;
  for (int i = 0; i < samples; i++) {
    float x = next_uniform(&state), y = next_uniform(&state);
    if (x * x + y * y < 1.0f) inside++;
  }
  atomicAdd(hits, inside);
}
