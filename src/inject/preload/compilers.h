// Makes NVIDIA's run-time compilers, NVRTC and nvJitLink, give something with PTX in it when asked for a cubin.
#pragma once
#include "inject/binary.h"

// Redirects their entry points, if the file holds any. `bias` is how far from its linked addresses it was loaded.
// One that cannot be redirected gives real cubins, which are refused when they are loaded.
void compilers_patch(const Binary *binary, uintptr_t bias);
