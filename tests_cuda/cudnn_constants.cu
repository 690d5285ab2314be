// It compiles only if Tandem's numbers for cuDNN's constants are those of cuDNN's own header.
#include <cudnn.h>

#include "blas/cuda/cudnnApi.h"

#define TND_COMPARE(name, value) static_assert(int{CUDNN_##name} == (value), #name);
TND_CUDNN_CONSTANTS(TND_COMPARE)
