// Every op's typed call, the registry, interceptors, profiles, the tape and the transforms of functions.
#pragma once

#include "../array/NDArrayFactory.h"
#include "Interceptor.h"
#include "NanCheck.h"
#include "OpRegistry.h"
#include "Optimizer.h"
#include "Profile.h"
#include "Tape.h"
#include "calls.h"
#include "compile.h"
#include "threads.h"
#include "transforms.h"
