// Many files include this header without calling the driver API, which is not emulated.
#pragma once

#include "cuda_runtime.h"
