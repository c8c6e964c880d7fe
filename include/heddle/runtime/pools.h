// Stream-ordered allocation, and sharing memory between processes, in the runtime API. Include <cuda_runtime_api.h>,
// not this.
#pragma once
