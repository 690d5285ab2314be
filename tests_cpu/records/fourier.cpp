// The Fourier transforms, against the sums that define them.
#include "tests_cpu/records/complexValues.h"

namespace tandem::testing {
namespace {

struct Transform {
  const char* name;
  int sign;
  bool isInverse;
  bool fromReal = false;
  bool toReal = false;

  bool hasManyAxes() const { return std::string_view(name).ends_with('n'); }
};

Calls transformCalls(const Transform& transform, const Shape& like, DataType type, Random& random) {
  Coords extents = coordsOf(signalsLike(like));
  extents.back() += transform.toReal ? 1 : 0;
  const NDArray real = randomArray(extents, type, random, false);
  const NDArray x = transform.fromReal ? real : randomArray(extents, complexTypeOf(type), random, false);
  const int64_t n = extents.back();
  if (x.isEmpty()) return {{.inputs = {x}, .i = {n}}};
  if (transform.hasManyAxes())
    return {{{x}},
            {.inputs = {real}, .i = {n + 3}, .s = {"ortho"}},
            {.inputs = {x}, .i = Coords(extents.size(), 3), .s = {"forward"}}};
  return {{{x}},
          {.inputs = {real}, .i = {n + 3}, .s = {"ortho"}},
          {.inputs = {x}, .i = {1 + extents[0] / 2, 0}, .s = {"forward"}}};
}

// The whole of a Hermitian line of length n, from its first half.
ComplexTable mirrored(const ComplexTable& half, int axis, int64_t n) {
  Coords extents = coordsOf(half.extents);
  const int64_t given = std::exchange(extents[axis], n);
  return {extents, [&](Coords at) {
            const int64_t k = std::exchange(at[axis], std::min(at[axis], n - at[axis]));
            const Complex z = at[axis] < given ? half[at] : Complex();
            return 2 * k % n == 0 ? z.real() : 2 * k > n ? std::conj(z) : z;
          }};
}

Results transformed(const Transform& transform, const OpCall& call) {
  ComplexTable x(call.inputs[0]);
  const int rank = call.inputs[0].rankOf();
  const int count = !transform.hasManyAxes() ? 1 : call.i.empty() ? rank : static_cast<int>(call.i.size());
  const std::string norm = call.s.empty() ? "backward" : call.s[0];
  double points = 1;
  int axis = 0;
  for (int step = 0; step < count; ++step) {
    axis = !transform.hasManyAxes() && call.i.size() > 1 ? axisOf(call.i[1], rank) : rank - count + step;
    const bool isHalved = transform.toReal && step + 1 == count;
    const int64_t n = !call.i.empty() ? call.i[step] : isHalved ? 2 * (x.extents[axis] - 1) : x.extents[axis];
    const Value scale = norm == "ortho"                               ? 1 / std::sqrt(Value(n))
                        : (norm == "backward") == transform.isInverse ? 1 / Value(n)
                                                                      : 1;
    x = plainTransform(isHalved ? mirrored(x, axis, n) : x, axis, n, transform.sign, scale);
    points *= static_cast<double>(n);
  }
  Coords extents = coordsOf(x.extents);
  if (transform.fromReal) extents[axis] = extents[axis] / 2 + 1;
  const DataType type = complexTypeOf(call.inputs[0].dataType());
  return {ComplexTable(extents, [&](const Coords& at) { return x[at]; })
              .within(transform.toReal ? partTypeOf(type) : type,
                      declaredUlps(transform.name, type) * std::sqrt(1 + std::log2(points)))};
}

OpRecord frequencies(const char* name, bool ofReal) {
  return {name,
          [](const Shape& extents, DataType type, Random&) {
            return Calls{{.t = {0.3}, .i = {1 + ShapeInfo(BOOL, extents).length()}, .d = {type}}};
          },
          [=](const OpCall& call) {
            const int64_t n = call.i[0];
            const auto at = [&](const Coords& k) {
              return (ofReal || 2 * k[0] < n ? k[0] : k[0] - n) / (Value(call.t[0]) * n);
            };
            return Results{within(tabulate({ofReal ? n / 2 + 1 : n}, call.d[0], at), name, {})};
          },
          kFloatSet};
}

OpRecord shift(const char* name, int direction) {
  return {name, withIArgs([](const Coords& extents) { return extents.empty() ? Arguments{{}} : Arguments{{}, {-1}}; }),
          [=](const OpCall& call) {
            const NDArray& x = call.inputs[0];
            return Results{gathered(x, x.shape(), [&](Coords at) {
              for (int axis = call.i.empty() ? 0 : x.rankOf() - 1; axis < x.rankOf(); ++axis)
                at[axis] = (at[axis] + x.sizeAt(axis) - direction * (x.sizeAt(axis) / 2)) % x.sizeAt(axis);
              return at;
            })};
          }};
}

}  // namespace

std::vector<OpRecord> fourierRecords() {
  std::vector<OpRecord> records{frequencies("fftfreq", false), frequencies("rfftfreq", true), shift("fftshift", 1),
                                shift("ifftshift", -1)};
  for (const Transform& transform : std::initializer_list<Transform>{{"fft", -1, false},
                                                                     {"ifft", 1, true},
                                                                     {"rfft", -1, false, true},
                                                                     {"irfft", 1, true, false, true},
                                                                     {"hfft", -1, false, false, true},
                                                                     {"ihfft", 1, true, true},
                                                                     {"fftn", -1, false},
                                                                     {"ifftn", 1, true},
                                                                     {"rfftn", -1, false, true},
                                                                     {"irfftn", 1, true, false, true}})
    records.push_back({transform.name, std::bind_front(transformCalls, transform),
                       std::bind_front(transformed, transform), kFloatSet, true, false, false});
  return records;
}

}  // namespace tandem::testing
