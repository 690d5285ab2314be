// Windows, short-time transforms and convolutions of signals.
#include <numbers>

#include "tests_cpu/records/complexValues.h"

namespace tandem::testing {
namespace {

// The profile takes a place from 0 to 1.
OpRecord window(const std::string& name, Value (*profile)(Value)) {
  return {name,
          [](const Shape& extents, DataType type, Random&) {
            const int64_t length = ShapeInfo(BOOL, extents).length() % 3000;
            return Calls{{.i = {length}, .b = {true}, .d = {type}}, {.i = {length}, .b = {false}, .d = {type}}};
          },
          [=](const OpCall& call) {
            const int64_t n = call.i[0];
            const auto at = [&](const Coords& j) {
              return n == 1 ? 1 : profile(Value(j[0]) / (n - (call.b[0] ? 0 : 1)));
            };
            return Results{within(tabulate({n}, call.d[0], at), name, Values(n, 1))};
          },
          kFloatSet,
          false,
          false,
          false};
}

Value turn(Value place) { return std::cos(2 * std::numbers::pi_v<Value> * place); }

constexpr int64_t kFrame = 8;
constexpr int64_t kHop = 3;

// Six points, so that it is padded.
NDArray anyWindow(DataType type, Random& random) {
  return drawn({6}, type, [&] { return (8 + below(random, 8)) / 16.0L; });
}
Complex windowAt(const ComplexTable& window, int64_t j) { return j < 1 || j > 6 ? Complex() : window[{j - 1}]; }

Calls stftCalls(const Shape& like, DataType type, Random& random) {
  Coords extents = coordsOf(signalsLike(like));
  extents.back() += kFrame;
  return {{.inputs = {randomArray(extents, type, random, false), anyWindow(type, random)}, .i = {kFrame, kHop, 6}},
          {.inputs = {randomArray(extents, complexTypeOf(type), random, false), anyWindow(type, random)},
           .i = {kFrame, kHop, 6},
           .b = {false, true}}};
}

Results stft(const OpCall& call) {
  const ComplexTable x(call.inputs[0]);
  const ComplexTable window(call.inputs[1]);
  const int64_t margin = call.b.empty() ? kFrame / 2 : 0;
  Coords extents = coordsOf(x.extents);
  const int64_t samples = std::exchange(extents.back(), kFrame);
  extents.push_back((samples + 2 * margin - kFrame) / kHop + 1);
  const ComplexTable frames(extents, [&](Coords at) {
    const int64_t j = at.end()[-2];
    const int64_t place = std::abs(at.back() * kHop + j - margin);
    at.pop_back();
    at.back() = std::min(place, 2 * (samples - 1) - place);
    return x[at] * windowAt(window, j);
  });
  const ComplexTable spectra = plainTransform(frames, static_cast<int>(extents.size()) - 2, kFrame, -1,
                                              call.b.empty() ? 1 : 1 / std::sqrt(Value(kFrame)));
  if (!isComplex(call.inputs[0].dataType())) extents.end()[-2] = kFrame / 2 + 1;
  const DataType type = complexTypeOf(call.inputs[0].dataType());
  return {ComplexTable(extents, [&](const Coords& at) {
            return spectra[at];
          }).within(type, 1 + 2 * declaredUlps("fft", type))};
}

Calls istftCalls(const Shape& like, DataType type, Random& random) {
  Coords extents = coordsOf(signalsLike(like));
  extents.push_back(1 + std::exchange(extents.back(), kFrame / 2 + 1));
  return {{.inputs = {randomArray(extents, complexTypeOf(type), random, false), anyWindow(type, random)},
           .i = {kFrame, kHop, 6}}};
}

Results istft(const OpCall& call) {
  const ComplexTable x(call.inputs[0]);
  const ComplexTable window(call.inputs[1]);
  Coords extents = coordsOf(x.extents);
  const int64_t count = extents.back();
  extents.pop_back();
  extents.back() = kHop * (count - 1);
  const ComplexTable signal(extents, [&](Coords at) {
    const int64_t place = at.back() + kFrame / 2;
    Value sum = 0;
    Value envelope = 0;
    for (at.push_back(0); at.back() < count; ++at.back()) {
      const int64_t j = place - at.back() * kHop;
      const Value weight = windowAt(window, j).real();
      envelope += weight * weight;
      for (int64_t& k = at.end()[-2] = 0; k <= kFrame / 2 && weight != 0; ++k)
        sum += weight * (2 * k % kFrame == 0 ? 1 : 2) *
               (x[at] * std::polar(1.0L / kFrame, 2 * std::numbers::pi_v<Value> * j * k / kFrame)).real();
    }
    return sum / envelope;
  });
  const DataType type = partTypeOf(call.inputs[0].dataType());
  return {signal.within(type, 3 + 2 * declaredUlps("fft", type))};
}

Calls convolutionCalls(const Shape& like, DataType type, Random& random) {
  const Shape extents = signalsLike(like);
  Calls calls;
  for (const char* mode : {"full", "same", "valid"}) {
    const DataType each = isFloat(type) && calls.size() % 2 == 1 ? complexTypeOf(type) : type;
    calls.push_back({.inputs = {randomArray(extents, each, random, false),
                                randomArray({3 + std::ssize(calls)}, each, random, false)},
                     .s = {mode, "direct"}});
  }
  if (isFloat(type)) calls.push_back({.inputs = calls[0].inputs, .s = {"same", "fft"}});
  return calls;
}

Results convolved(bool correlates, const OpCall& call) {
  const ComplexTable a(call.inputs[0]);
  const ComplexTable v(call.inputs[1]);
  const int64_t n = call.inputs[0].sizeAt(-1);
  const int64_t m = v.extents[0];
  const int64_t shorter = std::min(n, m);
  const int64_t first = call.s[0] == "full"    ? 0
                        : call.s[0] == "valid" ? shorter - 1
                                               : (shorter - (correlates && m > n ? 0 : 1)) / 2;
  Coords extents = coordsOf(a.extents);
  extents.back() = call.s[0] == "same" ? std::max(n, m) : n + m - 1 - 2 * first;
  const ComplexTable sums(extents, [&](Coords at) {
    const int64_t k = first + at.back();
    Complex sum;
    for (int64_t& j = at.back() = std::max<int64_t>(0, k - m + 1); j <= std::min(k, n - 1); ++j)
      sum += a[at] * (correlates ? std::conj(v[{m - 1 - k + j}]) : v[{k - j}]);
    return sum;
  });
  const DataType type = call.inputs[0].dataType();
  return {isInexact(type) ? sums.within(type, static_cast<double>(m), a.norm() * v.norm()) : sums.as(type)};
}

}  // namespace

std::vector<OpRecord> signalRecords() {
  constexpr DataTypeSet kTypes = kFloatSet.with({INT8, INT16, INT32, INT64});
  return {window("hann_window", [](Value x) { return (1 - turn(x)) / 2; }),
          window("hamming_window", [](Value x) { return 0.54L - 0.46L * turn(x); }),
          window("blackman_window", [](Value x) { return 0.42L - turn(x) / 2 + 0.08L * turn(2 * x); }),
          window("bartlett_window", [](Value x) { return 1 - std::abs(2 * x - 1); }),
          window("kaiser_window",
                 [](Value x) {
                   return std::cyl_bessel_i(0.0L, 24 * std::sqrt(x * (1 - x))) / std::cyl_bessel_i(0.0L, 12.0L);
                 }),
          {"stft", stftCalls, stft, kFloatSet, true, false, false},
          {"istft", istftCalls, istft, kFloatSet, true, false, false},
          {"convolve", convolutionCalls, std::bind_front(convolved, false), kTypes, true, false, false},
          {"correlate", convolutionCalls, std::bind_front(convolved, true), kTypes, true, false, false}};
}

}  // namespace tandem::testing
