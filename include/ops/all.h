// Every op's typed call, the registry, interceptors, profiles and the tape.
#pragma once

#include "../array/NDArrayFactory.h"
#include "Interceptor.h"
#include "NanCheck.h"
#include "OpRegistry.h"
#include "Optimizer.h"
#include "Profile.h"
#include "Tape.h"
#include "calls.h"
#include "threads.h"
