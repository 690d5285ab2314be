// Tests an op of your own. Link Tandem::testing. It needs no test framework, and works in any.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "../array/NDArray.h"
#include "OpDeclaration.h"

namespace tandem::testing {

/// The values of a random input.
struct Interval {
  double low;
  double high;
};

/// What checkOp must know of an op. Set the fields by name and in this order.
struct OpTest {
  /// The name that it is registered under.
  std::string op;
  /// One for each input. The last also serves the inputs after it.
  std::vector<Interval> ranges{{-2, 2}};
  std::vector<NamedArgument> arguments{};
  /// Returns the right outputs, from other ops or a plain loop. It runs on the CPU, and floats come to it as float64.
  std::function<OpResults(const std::vector<NDArray>& inputs)> reference{};
  /// The error that float32 and float64 results may have, in units in the last place, and that of 16-bit ones.
  double ulps = 8;
  double ulpsIn16Bits = 1;
  /// A smaller result is measured in the ulp of this number, which allows for terms that cancel. 0 allows for none.
  double scale = 1;
  /// Leaves out the shapes with fewer axes.
  int leastRank = 0;
  /// The shapes to try, in place of the usual ones, which include empty ones and one that is large enough for threads.
  std::vector<Shape> shapes{};
  /// Changes the random inputs, which all have the shape that is being tried, into what the op takes.
  std::function<void(std::vector<NDArray>& inputs)> adjustInputs{};
};

/// Runs the op on each dtype that it takes, each shape, strided and overlapping arrays, each instruction set, several
/// threads and a device, and checks its gradient by finite differences. Without a GPU, the device is the emulator.
///
/// It returns a report of what it checked and what it skipped. At the first fault it throws KERNEL_FAILURE, with a
/// message that describes the call. It changes the thread count and the instruction set meanwhile.
std::string checkOp(const OpTest& test);

}  // namespace tandem::testing
