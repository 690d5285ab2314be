// The records of NumPy's short ways to arrange and multiply arrays.
#include <algorithm>
#include <numeric>

#include "tests_cpu/records/reference.h"

namespace tandem::testing {
namespace {

Shape withRank(const Shape& extents, size_t rank) {
  return joined(Coords(rank - std::min(rank, extents.size()), 1), extents);
}

OpRecord stackRecord(const std::string& name, size_t rank) {
  const auto calls = [](const Shape& extents, DataType type, Random& random) {
    return Calls{{{randomArray(extents, type, random), randomArray(extents, type, random)}}};
  };
  const auto reference = [=](const OpCall& call) -> Results {
    const Shape part = withRank(call.inputs[0].shape(), rank);
    const int axis = rank == 1 && part.size() > 1 ? 1 : 0;
    const Values parts[] = {elementsOf(call.inputs[0]), elementsOf(call.inputs[1])};
    Shape extents = part;
    extents[axis] *= 2;
    return {tabulate(extents, call.inputs[0].dataType(), [&](Coords at) {
      const int64_t which = at[axis] / part[axis];
      at[axis] %= part[axis];
      return parts[which][Table::placeOf(part, at)];
    })};
  };
  return {name, calls, reference};
}

Results swapAxes(const OpCall& call) {
  Shape extents = call.inputs[0].shape();
  const int first = axisOf(call.i[0], extents.size());
  const int second = axisOf(call.i[1], extents.size());
  std::swap(extents[first], extents[second]);
  return {gathered(call.inputs[0], extents, [&](Coords at) {
    std::swap(at[first], at[second]);
    return at;
  })};
}

Arguments windowArguments(const Coords& extents) {
  if (extents.empty()) return {};
  return {{std::min<int64_t>(extents.back(), 3), -1}, {std::min<int64_t>(extents[0], 2), 0}};
}

Results windows(const OpCall& call) {
  Shape extents = call.inputs[0].shape();
  const int axis = axisOf(call.i[1], extents.size());
  extents[axis] -= call.i[0] - 1;
  return {gathered(call.inputs[0], joined(extents, {call.i[0]}), [&](Coords at) {
    at[axis] += at.back();
    at.pop_back();
    return at;
  })};
}

Calls diagCalls(const Shape& extents, DataType type, Random& random) {
  const int64_t length = ShapeInfo(BOOL, extents).length();
  const NDArray x = randomArray(extents.size() == 2 ? extents : Shape{std::min<int64_t>(length, 40)}, type, random);
  return {{.inputs = {x}, .i = {0}}, {.inputs = {x}, .i = {1}}, {.inputs = {x}, .i = {-2}}};
}

Results diag(const OpCall& call) {
  const NDArray& x = call.inputs[0];
  const int64_t down = std::max<int64_t>(-call.i[0], 0);
  const int64_t across = std::max<int64_t>(call.i[0], 0);
  if (x.rankOf() == 2) {
    const int64_t length = std::max<int64_t>(std::min(x.sizeAt(0) - down, x.sizeAt(1) - across), 0);
    return {gathered(x, {length}, [&](const Coords& at) { return Coords{at[0] + down, at[0] + across}; })};
  }
  const int64_t side = x.lengthOf() + down + across;
  const Values values = elementsOf(x);
  return {tabulate({side, side}, x.dataType(),
                   [&](const Coords& at) { return at[1] - at[0] == call.i[0] ? values[at[0] - down] : 0; })};
}

// Their products and sums are exact in every dtype.
NDArray smallIntegers(const Shape& extents, DataType type, Random& random) {
  return drawn(extents, type, [&] { return below(random, 3); });
}

Calls dotCalls(const Shape& extents, DataType type, Random& random) {
  Shape left = extents;
  if (extents.size() == 0) return {{{smallIntegers({}, type, random), smallIntegers({2, 3}, type, random)}}};
  const int64_t length = left[left.size() - 1] = std::min<int64_t>(left[left.size() - 1], 60);
  Calls calls;
  for (const Shape& right : {Shape{length}, Shape{length, 2}, Shape{2, length, 3}})
    calls.push_back({{smallIntegers(left, type, random), smallIntegers(right, type, random)}});
  return calls;
}

Results dot(const OpCall& call) {
  if (call.inputs[0].rankOf() == 0)
    return {mapped(call, {}, commonType(call), [](Value a, Value b, Value) { return a * b; })};
  const Groups rows(call.inputs[0], {-1});
  const Groups columns(call.inputs[1], {call.inputs[1].rankOf() > 1 ? -2 : 0});
  Expected expected{joined(rows.shape(false), columns.shape(false)), commonType(call), {}};
  for (size_t n = 0; n < rows.count() * columns.count(); ++n) {
    const Values row = rows.values(n / columns.count());
    expected.values.push_back(
        std::inner_product(row.begin(), row.end(), columns.values(n % columns.count()).begin(), 0.0L));
  }
  return {expected};
}

Calls kronCalls(const Shape& extents, DataType type, Random& random) {
  return {{{smallIntegers(extents, type, random), smallIntegers({2}, type, random)}},
          {{smallIntegers({2, 1}, type, random), smallIntegers(extents, type, random)}}};
}

Results kron(const OpCall& call) {
  const size_t rank = std::max(call.inputs[0].rankOf(), call.inputs[1].rankOf());
  const Shape ofA = withRank(call.inputs[0].shape(), rank);
  const Shape ofB = withRank(call.inputs[1].shape(), rank);
  const Values a = elementsOf(call.inputs[0]);
  const Values b = elementsOf(call.inputs[1]);
  Shape extents = ofA;
  for (size_t axis = 0; axis < rank; ++axis) extents[axis] *= ofB[axis];
  return {tabulate(extents, commonType(call), [&](Coords inB) {
    Coords inA = inB;
    for (size_t axis = 0; axis < rank; ++axis) inA[axis] /= ofB[axis], inB[axis] %= ofB[axis];
    return a[Table::placeOf(ofA, inA)] * b[Table::placeOf(ofB, inB)];
  })};
}

}  // namespace

std::vector<OpRecord> arrangementRecords() {
  return {
      stackRecord("vstack", 2),
      stackRecord("hstack", 1),
      {"swapaxes", withIArgs([](const Coords& extents) { return extents.empty() ? Arguments() : Arguments{{0, -1}}; }),
       swapAxes},
      {"sliding_window_view", withIArgs(windowArguments), windows},
      {"diag", diagCalls, diag},
      {"dot", dotCalls, dot, kNumbers},
      {"kron", kronCalls, kron},
  };
}

}  // namespace tandem::testing
