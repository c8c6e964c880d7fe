// Stream-ordered allocation, and sharing memory between processes, in the driver API. Include <cuda.h>, not this.
#pragma once
