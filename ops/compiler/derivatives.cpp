// Derivatives of functions. Forward mode needs no rules of its own: a pullback is linear in the gradients that it is
// given, so its own pullback is the product of the Jacobian and a tangent.
#include <tandem/array/NDArrayFactory.h>
#include <tandem/ops/Tape.h>
#include <tandem/ops/creation.h>

#include <algorithm>

#include "array/fail.h"
#include "ops/compiler/Pullback.h"
#include "ops/launchers/arrays.h"
#include "ops/transforms/Recording.h"
#include "ops/transforms/threadTapes.h"

namespace tandem {
namespace internal {

Pullback::Pullback(const char* user, const ArrayFunction& function, List<NDArray> at) : user_(user) {
  if (!function) fail(Status::BAD_ARGUMENTS, user, ": the function is empty");
  Tape tape;
  const std::shared_ptr<Recording> recording = activeRecordings().back();
  for (const NDArray& array : at) {
    if (!isInexact(array.dataType()))
      fail(Status::BAD_DATA_TYPE, user, ": only floats and complex numbers have derivatives, not ", array.dataType());
    tape.watch(sources_.emplace_back(array.dup()));
  }
  results_ = function(sources_);
  // This throws if one was written behind the tape's back.
  for (const NDArray& result : results_) recording->versionOf(result);
  recording_ = recording->copy();
}

Arrays Pullback::operator()(List<std::optional<NDArray>> gradients) const {
  if (gradients.size() != results_.size())
    fail(Status::BAD_ARGUMENTS, user_, ": takes ", results_.size(), " arrays here, but got ", gradients.size());
  Arrays targets;
  Arrays seeds;
  for (size_t i = 0; i < results_.size(); ++i) {
    const std::optional<NDArray>& gradient = gradients[i];
    const NDArray& result = results_[i];
    if (!gradient || !isInexact(result.dataType())) continue;
    if (!gradient->isSameShape(result))
      fail(Status::BAD_SHAPE, user_, ": array ", i, " must have shape ", result.shape(), ", not ", gradient->shape());
    targets.push_back(result);
    seeds.push_back(gradient->isWeakScalar() ? gradient->cast(result.dataType())
                                             : asType(*gradient, result.dataType()));
  }
  return recording_->copy()->gradient(targets, sources_, seeds);
}

Arrays Pullback::operator()(List<NDArray> gradients) const {
  return (*this)(std::vector<std::optional<NDArray>>(gradients.begin(), gradients.end()));
}

Pullback Pullback::transposed() const {
  Arrays zeros;
  for (const NDArray& result : results_) {
    if (isInexact(result.dataType())) zeros.push_back(ops::fill(result.shape(), 0, result.dataType()));
  }
  const auto linear = [&](const Arrays& given) {
    std::vector<std::optional<NDArray>> gradients;
    for (size_t next = 0; const NDArray& result : results_)
      gradients.push_back(isInexact(result.dataType()) ? std::optional(given[next++]) : std::nullopt);
    return (*this)(gradients);
  };
  return {user_, linear, zeros};
}

namespace {

// Returns what a linear map gives for each element of one of its arguments, with that argument's axes first.
Arrays imagesOfBasis(const Pullback& map, size_t argument) {
  const NDArray& like = map.results()[argument];
  const NDArray basis = ops::eye(like.lengthOf(), like.lengthOf(), 0, like.dataType());
  const auto image = [&](const Arrays& unit) {
    std::vector<std::optional<NDArray>> given(map.results().size());
    given[argument] = unit[0];
    return map(given);
  };
  Arrays images = vmap(image, {basis.reshape(replaceDims(like.shape(), 0, 0, {like.lengthOf()}))});
  for (NDArray& array : images) array = array.reshape(replaceDims(array.shape(), 0, 1, like.shape()));
  return images;
}

int64_t totalLengthOf(List<NDArray> arrays) {
  int64_t total = 0;
  for (const NDArray& array : arrays) total += array.lengthOf();
  return total;
}

}  // namespace
}  // namespace internal

using namespace internal;

std::pair<Arrays, ArrayFunction> vjp(const ArrayFunction& function, List<NDArray> at) {
  const auto pullback = std::make_shared<Pullback>("vjp", function, at);
  return {pullback->results(), [pullback](const Arrays& gradients) { return (*pullback)(gradients); }};
}

std::pair<Arrays, Arrays> jvp(const ArrayFunction& function, List<NDArray> at, List<NDArray> tangents) {
  const Pullback pullback("jvp", function, at);
  Arrays derivatives = pullback.transposed()(tangents);
  for (size_t i = 0; i < pullback.results().size(); ++i) {
    const NDArray& result = pullback.results()[i];
    if (!isInexact(result.dataType()))
      derivatives.insert(derivatives.begin() + static_cast<ptrdiff_t>(i), ops::zeros_as(result));
  }
  return {pullback.results(), derivatives};
}

Arrays jacobian(const ArrayFunction& function, List<NDArray> at) {
  const Pullback pullback("jacobian", function, at);
  const Arrays& results = pullback.results();
  for (const NDArray& result : results) {
    if (!isFloat(result.dataType()))
      fail(Status::BAD_DATA_TYPE, "jacobian: the results must be floats, not ", result.dataType());
  }
  // A function of complex numbers has two derivatives by each.
  if (std::ranges::any_of(at, isComplex, &NDArray::dataType))
    fail(Status::BAD_DATA_TYPE, "jacobian: the arguments must be real: give a complex one as its two parts");
  Arrays blocks(results.size() * at.size());
  // The shorter side is the batch.
  if (totalLengthOf(results) <= totalLengthOf(at)) {
    for (size_t r = 0; r < results.size(); ++r)
      std::ranges::move(imagesOfBasis(pullback, r), blocks.data() + r * at.size());
    return blocks;
  }
  const Pullback pushforward = pullback.transposed();
  for (size_t a = 0; a < at.size(); ++a) {
    const Arrays columns = imagesOfBasis(pushforward, a);
    for (size_t r = 0; r < results.size(); ++r)
      blocks[r * at.size() + a] = asType(withAxesLast(columns[r], allAxes(at[a].rankOf())), at[a].dataType());
  }
  return blocks;
}

Arrays hessian(const ArrayFunction& function, List<NDArray> at) {
  return jacobian([&](const Arrays& x) { return jacobian(function, x); }, at);
}

}  // namespace tandem
