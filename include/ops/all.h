// Every op's typed call, the registry, interceptors and the tape.
#pragma once

#include "../array/NDArrayFactory.h"
#include "Interceptor.h"
#include "OpRegistry.h"
#include "Tape.h"
#include "calls.h"
#include "threads.h"
