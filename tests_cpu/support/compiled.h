// Checks that compiled functions give the eager bits, on whichever context is current.
#pragma once

#include "tests_cpu/support/records.h"

namespace tandem::testing {

/// Returns the number before a word in the first line of an explanation, such as "replayed".
int64_t countIn(const std::string& explanation, const std::string& word);

/// Runs a random program, which has views, writes in place, mixed dtypes and a gradient, both eagerly and compiled, on
/// several sets of arrays of up to about `length` elements. Returns the explanation.
std::string checkRandomProgram(uint64_t seed, int64_t length, int statements = 16);

/// Traces an op's first call, and replays it on the values of the second too.
void checkOpCompiled(const OpRecord& record, const OpCall& first, const OpCall& second, bool withGradients);
/// Does that for each op's record, with and without its gradient.
void checkEveryOpCompiled(List<DataType> types);

}  // namespace tandem::testing
