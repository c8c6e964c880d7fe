// A small path tracer: glass, metal and painted spheres in the evening sun. It is ordinary CUDA.
//
//   heddle run raytrace.cu picture.png [WIDTH [SAMPLES]]
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <vector>

#include "png.h"

#define BOTH __host__ __device__

struct Vec {
  float x, y, z;
};
BOTH Vec operator+(Vec a, Vec b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
BOTH Vec operator-(Vec a, Vec b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
BOTH Vec operator*(Vec a, Vec b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
BOTH Vec operator*(Vec a, float k) { return {a.x * k, a.y * k, a.z * k}; }
BOTH float dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
BOTH Vec cross(Vec a, Vec b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }
BOTH Vec unit(Vec a) { return a * (1 / sqrtf(dot(a, a))); }
BOTH Vec mix(Vec a, Vec b, float t) { return a + (b - a) * t; }

enum Material { PAINT, METAL, GLASS, FLOOR };
struct Sphere {
  Vec centre;
  float radius;
  Vec colour;
  Material material;
};
struct Ray {
  Vec origin, direction;
};

constexpr int SPHERES = 18, BOUNCES = 8;
constexpr float FAR = 1e9f, NEAR = 1e-3f;
__constant__ Sphere spheres[SPHERES];

struct Random {
  unsigned state;
  // From 0 to 1.
  __device__ float next() {
    state = state * 747796405u + 2891336453u;
    unsigned word = (state >> ((state >> 28) + 4) ^ state) * 277803737u;
    return (word >> 8) / 16777216.0f;
  }
  __device__ Vec in_ball() {
    while (true) {
      Vec point = Vec{next(), next(), next()} * 2 - Vec{1, 1, 1};
      if (dot(point, point) < 1) return point;
    }
  }
};

// Returns the distance to the nearest thing. `hit` becomes a sphere's number, or -1 for the floor.
__device__ float intersect(Ray ray, int &hit) {
  float nearest = ray.direction.y < 0 ? fminf(-ray.origin.y / ray.direction.y, FAR) : FAR;
  hit = -1;
  for (int i = 0; i < SPHERES; i++) {
    Vec to_centre = spheres[i].centre - ray.origin;
    float along = dot(to_centre, ray.direction);
    float gap = along * along - dot(to_centre, to_centre) + spheres[i].radius * spheres[i].radius;
    if (gap <= 0) continue;
    float half = sqrtf(gap), distance = along - half > NEAR ? along - half : along + half;
    if (distance > NEAR && distance < nearest) nearest = distance, hit = i;
  }
  return nearest;
}

__device__ Vec sky(Vec direction) {
  float height = fmaxf(direction.y, 0);
  return mix({1.0f, 0.72f, 0.5f}, {0.12f, 0.28f, 0.7f}, 1.15f * height / (height + 0.15f));
}

// The sun has some width, so shadows have soft edges.
__device__ Vec sunlight(Vec point, Vec normal, Random &random) {
  Vec to_sun = unit(Vec{-0.75f, 0.55f, 0.35f} + random.in_ball() * 0.07f);
  int blocker;
  if (dot(normal, to_sun) <= 0 || intersect({point, to_sun}, blocker) < FAR) return {0, 0, 0};
  return Vec{1.9f, 1.45f, 0.95f} * dot(normal, to_sun);
}

// Schlick's estimate of how much light a clear surface reflects.
__device__ float reflectance(float cosine) {
  float k = 1 - cosine;
  return 0.04f + 0.96f * k * k * k * k * k;
}

__device__ Vec trace(Ray ray, Random &random) {
  Vec light = {0, 0, 0}, filter = {1, 1, 1};
  for (int bounce = 0; bounce < BOUNCES; bounce++) {
    int hit;
    float distance = intersect(ray, hit);
    if (distance >= FAR) return light + filter * sky(ray.direction);

    Vec point = ray.origin + ray.direction * distance;
    Sphere thing = hit >= 0 ? spheres[hit] : Sphere{point - Vec{0, 1, 0}, 1, {0.62f, 0.6f, 0.56f}, FLOOR};
    if (hit < 0 && (int)(floorf(point.x) + floorf(point.z)) & 1) thing.colour = {0.16f, 0.19f, 0.24f};
    Vec normal = unit(point - thing.centre);
    bool inside = dot(normal, ray.direction) > 0;
    if (inside) normal = normal * -1;
    float cosine = -dot(normal, ray.direction);
    Vec next = ray.direction + normal * (2 * cosine);

    bool glances = random.next() < reflectance(cosine);
    if (thing.material == METAL) {
      filter = filter * thing.colour;
    } else if (thing.material == GLASS) {
      float ratio = inside ? 1.5f : 1 / 1.5f, rest = 1 - ratio * ratio * (1 - cosine * cosine);
      if (rest > 0 && !glances) next = ray.direction * ratio + normal * (ratio * cosine - sqrtf(rest));
    } else if (!glances) {
      filter = filter * thing.colour;
      light = light + filter * sunlight(point, normal, random);
      next = normal + unit(random.in_ball()) * 0.999f;
    }
    ray = {point, unit(next)};
  }
  return light;
}

// Squeezes bright light into range, as film does.
__device__ unsigned char develop(float x) {
  x = x * (2.51f * x + 0.03f) / (x * (2.43f * x + 0.59f) + 0.14f);
  return 255 * sqrtf(fminf(x, 1));
}

__global__ void render(uchar3 *pixels, int width, int height, int samples) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;

  Vec eye = {1.2f, 2.3f, 9.5f}, view = Vec{0, 0.65f, 0} - eye;
  Vec right = unit(cross(view, {0, 1, 0})), up = unit(cross(right, view));
  Random random = {(y * width + x) * 2654435761u};
  Vec sum = {0, 0, 0};
  for (int sample = 0; sample < samples; sample++) {
    float across = (x + random.next() - width / 2.0f) / width, down = (y + random.next() - height / 2.0f) / width;
    Vec lens = random.in_ball() * 0.06f; // Only things as far away as `view` are in focus.
    sum = sum + trace({eye + lens, unit(view + (right * across - up * down) * 8.2f - lens)}, random);
  }
  sum = sum * (0.7f / samples);
  pixels[y * width + x] = {develop(sum.x), develop(sum.y), develop(sum.z)};
}

static std::vector<Sphere> make_scene() {
  std::vector<Sphere> scene = {{{-2.05f, 1, -0.5f}, 1, {0.75f, 0.07f, 0.05f}, PAINT},
                               {{0, 1, 0.3f}, 1, {1, 1, 1}, GLASS},
                               {{2.05f, 1, -0.6f}, 1, {0.95f, 0.74f, 0.38f}, METAL}};
  for (int i = 0, ring = SPHERES - 3; i < ring; i++) {
    float angle = 6.2832f * i / ring, radius = 0.2f + 0.06f * (i % 3);
    auto channel = [&](float phase) { return 0.42f + 0.4f * cosf(2 * angle + phase); };
    Vec centre = {3.5f * cosf(angle), radius, 2.7f * sinf(angle) - 0.3f};
    scene.push_back({centre, radius, {channel(0), channel(2.1f), channel(4.2f)}, i % 4 == 1 ? METAL : PAINT});
  }
  return scene;
}

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "raytrace: %s\n", cudaGetErrorString(status));
  exit(1);
}

int main(int argc, char **argv) {
  const char *path = argc > 1 ? argv[1] : "raytrace.png";
  int width = argc > 2 ? atoi(argv[2]) : 960, height = width * 9 / 16, samples = argc > 3 ? atoi(argv[3]) : 64;
  if (width < 2 || width > 16384 || samples < 1) {
    fputs("usage: raytrace [PICTURE.png [WIDTH [SAMPLES]]], with a width from 2 to 16384\n", stderr);
    return 2;
  }

  uchar3 *pixels;
  check(cudaMallocManaged(&pixels, sizeof *pixels * width * height));
  check(cudaMemcpyToSymbol(spheres, make_scene().data(), sizeof spheres));
  auto start = std::chrono::steady_clock::now();
  render<<<dim3((width + 7) / 8, (height + 7) / 8), dim3(8, 8)>>>(pixels, width, height, samples);
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
  std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

  if (!write_png(path, pixels, width, height)) {
    perror(path);
    return 1;
  }
  printf("Traced %d x %d pixels, %d paths each, in %.1f s. Wrote %s\n", width, height, samples, time.count(), path);
  check(cudaFree(pixels));
}
