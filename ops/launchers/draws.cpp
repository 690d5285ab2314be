#include "ops/launchers/draws.h"

#include "ops/helpers/index/random.h"
#include "ops/helpers/params/draws.h"
#include "ops/launchers/arrays.h"

namespace tandem::internal {
namespace {

double roundedTo(DataType type, const NDArray& number) {
  return type == DataType::FLOAT64    ? number.e<double>()
         : type == DataType::FLOAT32  ? number.e<float>()
         : type == DataType::BFLOAT16 ? float{number.e<bfloat16>()}
                                      : float{number.e<float16>()};
}

}  // namespace

bool drawsInOnePass(bool isNormal, RandomStream stream, const NDArray& first, const NDArray& second,
                    const NDArray& out) {
  if (LaunchContext::current().isCpu() || !first.isWeakScalar() || !second.isWeakScalar()) return false;
  // The bounds of uniform draws are rounded as the draws are.
  const DataType type = isNormal ? computeTypeOf(out.dataType()) : out.dataType();
  writeDense(out, out.dataType(), [&](const NDArray& to) {
    launch({&to}, {}, [&](const Launch& kernels) {
      kernels.run(DrawParams{isNormal, stream.seed, stream.counter, roundedTo(type, first), roundedTo(type, second),
                             to.dataType(), kernels.data(to), to.lengthOf()});
    });
  });
  return true;
}

}  // namespace tandem::internal
