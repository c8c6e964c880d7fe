"""Has a bug on purpose: 32 threads write to 31 elements.

heddle check python fill.py
"""

import cupy

SOURCE = """
extern "C" __global__ void fill(int *x) {
  x[threadIdx.x] = 1;
}
"""

x = cupy.empty(31, dtype=cupy.int32)
cupy.RawKernel(SOURCE, "fill")((1,), (32,), (x,))
print(x.get())
