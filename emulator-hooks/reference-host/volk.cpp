// Distributions ship volk as source, which this compiles.
#define VOLK_IMPLEMENTATION
#include <volk.h>
