// Streams and events, in the driver API. Include <cuda.h>, not this.
#pragma once
