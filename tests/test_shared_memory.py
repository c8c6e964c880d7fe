"""Buffers and pools that one process exports and another opens."""

import sys

import pytest

pytestmark = pytest.mark.usefixtures("others_may_leak")

INVALID_VALUE, INVALID_CONTEXT, INVALID_HANDLE, SYSTEM = 1, 201, 400, 304

# `child` runs the code in a new process, which has these definitions and the same `handle`.
PRELUDE = """
import os, resource, subprocess, sys
from ctypes import *
cuda, pointer, pool = CDLL("libcudart.so.13"), c_void_p(), c_void_p()
class Handle(Structure): _fields_ = [("bytes", c_ubyte * 64)]
handle = Handle.from_buffer_copy(bytes.fromhex(sys.argv[2]).ljust(64))
def ok(error): assert error == 0, error
def at(offset): return c_void_p(pointer.value + offset)
def fill(offset, value): ok(cuda.cudaMemset(at(offset), value, c_size_t(1)) or cuda.cudaDeviceSynchronize())
def read(offset, byte=c_ubyte()):
    ok(cuda.cudaMemcpy(byref(byte), at(offset), c_size_t(1), 4))
    return byte.value
def child(code, handle, files=()):
    command = [sys.executable, "-c", sys.argv[1] + code, sys.argv[1], bytes(handle).hex()]
    subprocess.run(command, check=True, pass_fds=files)
"""


def printed(heddle, code):
    done = heddle("run", sys.executable, "-u", "-c", PRELUDE + code, PRELUDE, "")
    return list(map(int, done.stdout.split()))


@pytest.mark.parametrize("size", [100, 5_000_001])
def test_a_buffer_is_shared_in_place_until_it_is_freed(heddle, size):
    code = f"""
for _ in range(2): ok(cuda.cudaMalloc(byref(pointer), c_size_t({size})))
fill(0, 7), fill({size - 1}, 8)
ok(cuda.cudaIpcGetMemHandle(byref(handle), pointer))
print(cuda.cudaIpcOpenMemHandle(byref(c_void_p()), handle, 1))
child('''
again = c_void_p()
ok(cuda.cudaIpcOpenMemHandle(byref(pointer), handle, 1) or cuda.cudaIpcOpenMemHandle(byref(again), handle, 1))
ok(cuda.cudaIpcCloseMemHandle(again))
print(read(0), read({size - 1}), cuda.cudaFree(pointer))
fill(50, 9)
print(cuda.cudaIpcCloseMemHandle(pointer), cuda.cudaIpcCloseMemHandle(pointer))''', handle)
print(read(0), read(50))
ok(cuda.cudaFree(pointer) or cuda.cudaMalloc(byref(pointer), c_size_t({size})))
ok(cuda.cudaIpcGetMemHandle(byref(Handle()), pointer))
child("print(*(cuda.cudaIpcOpenMemHandle(byref(pointer), each, 1) for each in [handle, Handle()]))", handle)
"""
    expected = [INVALID_CONTEXT, 7, 8, INVALID_VALUE, 0, INVALID_VALUE, 7, 9, INVALID_HANDLE, INVALID_VALUE]
    assert printed(heddle, code) == expected


def test_a_pool_is_shared_by_a_file_descriptor(heddle):
    code = """
file, other = c_int(), c_void_p()
ok(cuda.cudaMemPoolCreate(byref(pool), (c_int * 22)(1, 1, 1, 0)))
ok(cuda.cudaMemPoolExportToShareableHandle(byref(file), pool, 1, 0))
ok(cuda.cudaMallocFromPoolAsync(byref(pointer), c_size_t(3 << 20), pool, None))
ok(cuda.cudaMallocAsync(byref(other), c_size_t(4), None))
fill(1 << 20, 7)
print(cuda.cudaMemPoolExportPointer(byref(handle), other), cuda.cudaMemPoolExportPointer(byref(handle), pointer))
child(f'''
print(cuda.cudaMemPoolImportFromShareableHandle(byref(pool), c_void_p(1), 1, 0))
ok(cuda.cudaMemPoolImportFromShareableHandle(byref(pool), c_void_p({file.value}), 1, 0))
ok(cuda.cudaMemPoolImportPointer(byref(pointer), pool, byref(handle)))
print(read(1 << 20), cuda.cudaMallocFromPoolAsync(byref(c_void_p()), c_size_t(4), pool, None))
fill(0, 9)
ok(cuda.cudaFreeAsync(pointer, None) or cuda.cudaDeviceSynchronize())''', handle, [file.value])
print(read(0))
"""
    assert printed(heddle, code) == [INVALID_VALUE, 0, INVALID_VALUE, 7, INVALID_VALUE, 9]


def test_a_limit_on_files_stops_sharing_and_nothing_else(heddle):
    code = """
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
for size in [100, 2 << 20]:
    ok(cuda.cudaMalloc(byref(pointer), c_size_t(size)))
    fill(99, 7)
    print(cuda.cudaIpcGetMemHandle(byref(handle), pointer), read(99))
"""
    assert printed(heddle, code) == [SYSTEM, 7] * 2
