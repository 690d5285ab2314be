// The windows that taper a signal before a transform, with PyTorch's conventions.
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/elementwise.h>
#include <tandem/ops/special.h>
#include <tandem/ops/specialForms.h>

#include <numbers>

#include "ops/declarable/common.h"
#include "ops/launchers/valueChecks.h"

namespace tandem::internal {
namespace {

// Only the Kaiser window declares beta.
struct Window {
  int64_t length = 0;
  bool periodic = true;
  double beta = 12;
  DataType dtype = DataType::FLOAT32;
};

// Takes each point's distance from the nearer end, from 0 to 1/2. So a window is exactly symmetric.
using Profile = NDArray (*)(const NDArray& distance, double beta);

NDArray hann(const NDArray& distance, double /*beta*/) { return ops::square(ops::sin(distance * std::numbers::pi)); }

NDArray blackman(const NDArray& distance, double beta) {
  const NDArray square = hann(distance, beta);
  return square * (0.36 + 0.64 * square);
}

// i0e leaves out the factor that would overflow.
NDArray kaiser(const NDArray& distance, double beta) {
  const NDArray root = 2 * ops::sqrt(distance * (1 - distance));
  return ops::i0e(beta * root) / ops::i0e(beta) *
         ops::exp(-std::abs(beta) * ops::square(1 - 2 * distance) / (1 + root));
}

OpDeclaration windowOp(const char* name, const char* what, Profile profile) {
  OpDeclaration op{
      .name = name,
      .doc = text(what,
                  " A periodic window, which suits transforms, is a symmetric one of one more point without its last."),
      .accuracy = {1, 8, "The ulp is that of 1."},
      .iArgs = {argument("length", &Window::length).required()},
      .bArgs = {argument("periodic", &Window::periodic)},
      .dArgs = {argument("dtype", &Window::dtype)},
      .shape =
          [](Context& call) {
            const auto& args = call.args<Window>();
            checkNotNegative(args.length, "length");
            if (!isFloat(args.dtype)) fail(Status::BAD_DATA_TYPE, "the dtype must be a float, not ", args.dtype);
            call.declareOutput({args.length}, args.dtype);
          },
      .kernel =
          [profile](const Context& call) {
            const auto& args = call.args<Window>();
            const int64_t span = args.length - (args.periodic ? 0 : 1);
            const NDArray j = ops::range(args.length);
            call.output(0).assign(args.length == 1 ? 1 : profile(ops::minimum(j, span - j) / span, args.beta));
          },
  };
  if (profile == kaiser) op.tArgs = {argument("beta", &Window::beta)};
  return op;
}

}  // namespace

void declareWindows(Declarations& family) {
  family.push_back(windowOp("hann_window", "The Hann window: a raised cosine.", hann));
  family.push_back(windowOp("hamming_window", "The Hamming window: a raised cosine that ends at 0.08.",
                            [](const NDArray& distance, double beta) { return 0.08 + 0.92 * hann(distance, beta); }));
  family.push_back(
      windowOp("blackman_window", "The Blackman window, which leaks less than Hann's and is wider.", blackman));
  family.push_back(windowOp("bartlett_window", "The Bartlett window: a triangle.",
                            [](const NDArray& distance, double /*beta*/) { return 2 * distance; }));
  family.push_back(windowOp("kaiser_window", "The Kaiser window. A larger beta makes it narrower.", kaiser));
}

}  // namespace tandem::internal
