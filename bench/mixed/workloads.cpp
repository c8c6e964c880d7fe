// Sizes, launch shapes and inputs for the kernels in kernels.h.
#include "harness.h"
extern "C" {
#include "native.h"
}
using std::vector;

static int blocks(int n, int size) { return (n + size - 1) / size; }

// The harness compares numbers, so records are uploaded as floats and handed to their kernel as what they are.
template <class T, class M> static Memory<T> as(M memory) { return reinterpret_cast<Memory<T>>(memory); }

template <class T> static vector<T> random_below(size_t n, unsigned limit) {
  vector<T> v(n);
  for (T &x : v) x = next_random() % limit;
  return v;
}

struct Image {
  int width, height;
  vector<uint8_t> in, out;
  Memory<uint8_t> din, dout;
  Image(int width, int height, int channels = 1, int levels = 256)
      : width(width), height(height), in(random_below<uint8_t>(width * height * channels, levels)), out(width * height),
        din(upload(in)), dout(upload(out)) {}
  Shape grid(Shape block) const { return Shape(blocks(width, block.x), blocks(height, block.y)); }
};

static void run_heat3d(const char *name) {
  int n = 162;
  vector<double> in = random_below<double>(n * n * n, 1000), out(in.size());
  auto din = upload(in), dout = upload(out);
  Shape block(8, 8, 4), grid(blocks(n, 8), blocks(n, 8), blocks(n, 4));
  measure(
      name, dout, out, [&] { LAUNCH(heat3d, grid, block, din, dout, n, n, n, 0.1); },
      [&] { native_heat3d(in.data(), out.data(), n, 0.1); });
}

static void run_rgb_to_grey(const char *name) {
  Image m(4000, 3000, 3);
  Shape block(16, 16);
  measure(
      name, m.dout, m.out, [&] { LAUNCH(rgb_to_grey, m.grid(block), block, m.din, m.dout, m.width, m.height); },
      [&] { native_rgb_to_grey(m.in.data(), m.out.data(), m.width * m.height); });
}

static void run_box_blur(const char *name) {
  Image m(2500, 1500);
  Shape block(16, 16);
  int radius = BLUR_RADIUS;
  measure(
      name, m.dout, m.out, [&] { LAUNCH(box_blur, m.grid(block), block, m.din, m.dout, m.width, m.height, radius); },
      [&] { native_box_blur(m.in.data(), m.out.data(), m.width, m.height); });
}

static void run_sobel(const char *name) {
  Image m(3840, 2160);
  Shape block(32, 8);
  measure(
      name, m.dout, m.out, [&] { LAUNCH(sobel, m.grid(block), block, m.din, m.dout, m.width, m.height); },
      [&] { native_sobel(m.in.data(), m.out.data(), m.width, m.height); });
}

static void run_convolution(const char *name) {
  Image m(1920, 1080);
  Shape block(16, 16);
  measure(
      name, m.dout, m.out, [&] { LAUNCH(convolution, m.grid(block), block, m.din, m.dout, m.width, m.height); },
      [&] { native_convolution(m.in.data(), m.out.data(), m.width, m.height); });
}

static void run_median(const char *name) {
  Image m(640, 480);
  Shape block(16, 16);
  measure(
      name, m.dout, m.out, [&] { LAUNCH(median, m.grid(block), block, m.din, m.dout, m.width, m.height, 1); },
      [&] { native_median(m.in.data(), m.out.data(), m.width, m.height, 1); });
}

static void run_life(const char *name) {
  Image m(3000, 3000, 1, 2);
  Shape block(32, 8);
  measure(
      name, m.dout, m.out, [&] { LAUNCH(life, m.grid(block), block, m.din, m.dout, m.width, m.height); },
      [&] { native_life(m.in.data(), m.out.data(), m.width, m.height); });
}

static void run_max_pool(const char *name) {
  int planes = 384, size = 112, pooled = 56, total = planes * pooled * pooled;
  vector<float> in = random_floats(planes * size * size), out(total);
  auto din = upload(in), dout = upload(out);
  measure(
      name, dout, out, [&] { LAUNCH(max_pool, Shape(blocks(total, 512)), Shape(512), din, dout, size, pooled, total); },
      [&] { native_max_pool(in.data(), out.data(), planes, size, pooled); });
}

static void run_hash64(const char *name) {
  int n = 2000000, rounds = HASH_ROUNDS;
  vector<uint64_t> keys(n), hashes(n);
  for (uint64_t &key : keys) key = next_random() * 0x200000001ul;
  auto dkeys = upload(keys), dhashes = upload(hashes);
  measure(
      name, dhashes, hashes,
      [&] { LAUNCH(hash64, Shape(blocks(n, 256)), Shape(256), dkeys, dhashes, uint64_t(n), rounds); },
      [&] { native_hash64(keys.data(), hashes.data(), n); });
}

static void run_particles(const char *name) {
  int n = 1500000;
  vector<float> all = random_floats(n * sizeof(Particle) / sizeof(float), -1, 1);
  auto *records = reinterpret_cast<Particle *>(all.data());
  for (int i = 0; i < n; i++) records[i].y += 1, records[i].mass += 2;
  auto dall = upload(all);
  measure(
      name, dall, all, [&] { LAUNCH(particles, Shape(blocks(n, 256)), Shape(256), as<Particle>(dall), n, 0.01f); },
      [&] { native_particles(records, n, 0.01f); }, 1e-5);
}

static void run_bitonic(const char *name) {
  int n = 1 << 18;
  vector<int> in = random_below<int>(n, 1 << 30), keys(n);
  auto din = upload(in), dkeys = upload(keys);
  measure(
      name, dkeys, keys,
      [&] {
        LAUNCH(bitonic_shared, Shape(n / 512), Shape(512), din, dkeys, 2, 512);
        for (int k = 1024; k <= n; k <<= 1) {
          for (int j = k >> 1; j >= 512; j >>= 1) LAUNCH(bitonic_global, Shape(n / 256), Shape(256), dkeys, j, k);
          LAUNCH(bitonic_shared, Shape(n / 512), Shape(512), dkeys, dkeys, k, k);
        }
      },
      [&] { native_bitonic(in.data(), keys.data(), n); });
}

template <bool shuffles> static void run_scan(const char *name) {
  int n = 1 << 22, length = shuffles ? 256 : 512;
  vector<int> in = random_below<int>(n, 1000), out(n);
  auto din = upload(in), dout = upload(out);
  measure(
      name, dout, out,
      [&] {
        if (shuffles) LAUNCH(scan_shuffle, Shape(n / length), Shape(256), din, dout);
        else LAUNCH(scan_blelloch, Shape(n / length), Shape(256), din, dout);
      },
      [&] { native_scan(in.data(), out.data(), n, length); });
}

static void run_softmax(const char *name) {
  int rows = 4096, cols = 1000;
  vector<float> in = random_floats(rows * cols, -4, 4), out(in.size());
  auto din = upload(in), dout = upload(out);
  measure(
      name, dout, out, [&] { LAUNCH(softmax, Shape(rows / 4), Shape(128), din, dout, cols); },
      [&] { native_softmax(in.data(), out.data(), rows, cols); });
}

static void run_layer_norm(const char *name) {
  int rows = 4096, cols = 1536;
  vector<float> in = random_floats(rows * cols, -1, 2), gain = random_floats(cols), bias = random_floats(cols);
  vector<float> out(in.size());
  auto din = upload(in), dgain = upload(gain), dbias = upload(bias), dout = upload(out);
  measure(
      name, dout, out, [&] { LAUNCH(layer_norm, Shape(rows), Shape(256), din, dgain, dbias, dout, cols); },
      [&] { native_layer_norm(in.data(), gain.data(), bias.data(), out.data(), rows, cols); });
}

static void run_sgemm_registers(const char *name) {
  int n = 576;
  vector<float> a = random_floats(n * n), b = random_floats(n * n), c(n * n);
  auto da = upload(a), db = upload(b), dc = upload(c);
  measure(
      name, dc, c, [&] { LAUNCH(sgemm_registers, Shape(n / 64, n / 64), Shape(256), da, db, dc, n); },
      [&] { native_sgemm(a.data(), b.data(), c.data(), n); });
}

static void run_gelu(const char *name) {
  int n = 1 << 22;
  vector<float> in = random_floats(n, -3, 3), out(n);
  auto din = upload(in), dout = upload(out);
  measure(
      name, dout, out, [&] { LAUNCH(gelu, Shape(640), Shape(256), as<float4>(din), as<float4>(dout), n / 4); },
      [&] { native_gelu(in.data(), out.data(), n); });
}

// Small whole numbers keep every partial sum exact, in whatever order it is taken.
static void run_dot_product(const char *name) {
  int n = 1 << 23;
  vector<float> a = random_below<float>(n, 2), b = random_below<float>(n, 3), result(1), zero(1);
  auto da = upload(a), db = upload(b), dresult = upload(result);
  measure(
      name, dresult, result,
      [&] {
        write(dresult, zero);
        LAUNCH(dot_product, Shape(320), Shape(256), da, db, dresult, n);
      },
      [&] { result[0] = native_dot_product(a.data(), b.data(), n); });
}

static void run_matvec(const char *name) {
  int rows = 6000, cols = 2000;
  vector<float> matrix = random_floats(rows * cols), x = random_floats(cols), y(rows);
  auto dmatrix = upload(matrix), dx = upload(x), dy = upload(y);
  measure(
      name, dy, y, [&] { LAUNCH(matvec, Shape(blocks(rows, 128)), Shape(128), dmatrix, dx, dy, rows, cols); },
      [&] { native_matvec(matrix.data(), x.data(), y.data(), rows, cols); });
}

static void run_bfs(const char *name) {
  int nodes = 300000;
  vector<int> start(1), edges, unvisited(nodes, -1), depth(nodes), grew(1), zero(1);
  for (int node = 0; node < nodes; node++) {
    for (int k = 2 + next_random() % 9; k > 0; k--) edges.push_back(next_random() % nodes);
    start.push_back(edges.size());
  }
  unvisited[0] = 0;
  auto dstart = upload(start), dedges = upload(edges), ddepth = upload(depth), dgrew = upload(grew);
  measure(
      name, ddepth, depth,
      [&] {
        write(ddepth, unvisited);
        for (int level = 0; level == 0 || grew[0]; level++) {
          write(dgrew, zero);
          LAUNCH(bfs, Shape(blocks(nodes, 256)), Shape(256), dstart, dedges, ddepth, dgrew, nodes, level);
          read(grew, dgrew);
        }
      },
      [&] {
        depth = unvisited;
        for (int level = 0; native_bfs(start.data(), edges.data(), depth.data(), nodes, level);) level++;
      });
}

static void run_kmeans(const char *name) {
  int n = 250000, k = 24, dims = KMEANS_DIMS;
  vector<float> points = random_floats(n * dims), centres = random_floats(k * dims);
  vector<int> nearest(n);
  auto dpoints = upload(points), dcentres = upload(centres);
  auto dnearest = upload(nearest);
  measure(
      name, dnearest, nearest,
      [&] { LAUNCH(kmeans, Shape(blocks(n, 256)), Shape(256), dpoints, dcentres, dnearest, n, k, dims); },
      [&] { native_kmeans(points.data(), centres.data(), nearest.data(), n, k); }, 1e-4);
}

static void run_monte_carlo(const char *name) {
  int streams = 1 << 14, samples = 1000;
  vector<int> hits(1), zero(1);
  auto dhits = upload(hits);
  measure(
      name, dhits, hits,
      [&] {
        write(dhits, zero);
        LAUNCH(monte_carlo, Shape(streams / 128), Shape(128), dhits, samples);
      },
      [&] { hits[0] = native_monte_carlo(streams, samples); });
}

int main(int argc, char **argv) {
  static const Workload all[] = {
      {"heat3d", run_heat3d},
      {"rgb_to_grey", run_rgb_to_grey},
      {"box_blur", run_box_blur},
      {"sobel", run_sobel},
      {"convolution", run_convolution},
      {"median", run_median},
      {"life", run_life},
      {"max_pool", run_max_pool},
      {"hash64", run_hash64},
      {"particles", run_particles},
      {"bitonic", run_bitonic},
      {"scan_blelloch", run_scan<false>},
      {"scan_shuffle", run_scan<true>},
      {"softmax", run_softmax},
      {"layer_norm", run_layer_norm},
      {"sgemm_registers", run_sgemm_registers},
      {"gelu", run_gelu},
      {"dot_product", run_dot_product},
      {"matvec", run_matvec},
      {"bfs", run_bfs},
      {"kmeans", run_kmeans},
      {"monte_carlo", run_monte_carlo},
  };
  return run_workloads(all, argc, argv);
}
