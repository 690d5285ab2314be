// The parts of complex numbers, general eigenproblems, and the exponential of a matrix.
#include "tests_cpu/records/complexValues.h"

namespace tandem::testing {
namespace {

Calls realAndComplex(const Shape& extents, DataType type, Random& random) {
  return {{{randomArray(extents, type, random)}}, {{randomArray(extents, complexTypeOf(type), random)}}};
}

OpRecord ofEach(const char* name, bool isReal, Complex (*function)(Complex)) {
  return {name,
          realAndComplex,
          [=](const OpCall& call) {
            const ComplexTable x(call.inputs[0]);
            const DataType type = call.inputs[0].dataType();
            const Expected exact = ComplexTable(x.extents, [&](const Coords& at) {
                                     return function(x[at]);
                                   }).as(isReal ? partTypeOf(type) : type);
            return Results{declaredUlps(name, type) > 0 ? within(exact, name, {}) : exact};
          },
          kFloatSet,
          false,
          false,
          declaredUlps(name, FLOAT32) == 0};
}

Results fromParts(const OpCall& call) {
  const Shape extents = shape::broadcast(call.inputs[0].shape(), call.inputs[1].shape());
  const Table real(call.inputs[0].broadcastTo(extents));
  const Table imag(call.inputs[1].broadcastTo(extents));
  return {ComplexTable(extents, [&](const Coords& at) {
            return Complex(real[at], imag[at]);
          }).as(complexTypeOf(commonType(call)))};
}

Calls squareMatrices(const Shape& extents, DataType type, Random& random) {
  Coords shape = coordsOf(signalsLike(extents));
  const int64_t n = shape.back() = 1 + (shape.back() - 1) % 6;
  shape.push_back(n);
  Calls calls;
  // The diagonal keeps the eigenvalues apart.
  for (const DataType each : {type, complexTypeOf(type)})
    calls.push_back({{(randomArray(shape, each, random, false) / 16 + ops::diag(ops::range(n)) / 2).cast(each)}});
  return calls;
}

ComplexTable product(const ComplexTable& a, const ComplexTable& b) {
  return {b.extents, [&](const Coords& at) {
            Complex sum;
            Coords left = at;
            Coords right = at;
            for (left.back() = 0; left.back() < a.extents[a.extents.size() - 1]; ++left.back()) {
              right.end()[-2] = left.back();
              sum += a[left] * b[right];
            }
            return sum;
          }};
}

// The series, by Horner's rule.
Results matrixExp(const OpCall& call) {
  const ComplexTable a(call.inputs[0]);
  ComplexTable sum = a;
  for (int k = 40; k > 0; --k) {
    const ComplexTable next = product(a, sum);
    sum = {a.extents, [&](const Coords& at) { return next[at] / Value(k) + Value(at.back() == at.end()[-2] ? 1 : 0); }};
  }
  const DataType type = call.inputs[0].dataType();
  return {sum.within(type, declaredUlps("matrix_exp", type))};
}

// The sums of the eigenvalues' first n powers, which fix them, are the traces of the matrix's.
::testing::AssertionResult areEigenpairs(const ComplexTable& a, const std::vector<NDArray>& got) {
  const ComplexTable values(got[0]);
  const int64_t n = got[0].sizeAt(-1);
  const Value bound =
      std::ldexp(declaredUlps("eig", got[0].dataType()) * n, got[0].dataType() == COMPLEX64 ? -23 : -52);
  const auto sums = [&](const ComplexTable& of, const std::function<Complex(Coords)>& term) {
    return ComplexTable(of.extents,
                        [&](Coords at) {
                          Complex sum;
                          for (at.back() = 0; at.back() < n; ++at.back()) sum += term(at);
                          return sum;
                        })
        .norm();
  };
  const auto entry = [](Coords at, int64_t row) { return at.insert(at.end() - 1, row), at; };
  ComplexTable power = a;
  for (int k = 1; k <= n; ++k, power = product(a, power)) {
    if (!(sums(values, [&](const Coords& at) { return std::pow(values[at], k) - power[entry(at, at.back())]; }) <=
          bound * k * n * power.norm()))
      return ::testing::AssertionFailure() << "the eigenvalues to the power " << k << " miss the trace";
  }
  if (got.size() == 1) return ::testing::AssertionSuccess();
  const ComplexTable vectors(got[1]);
  const ComplexTable image = product(a, vectors);
  const ComplexTable residual(a.extents, [&](Coords at) {
    const Complex moved = image[at];
    const Complex own = vectors[at];
    at.erase(at.end() - 2);
    return moved - own * values[at];
  });
  const ComplexTable excess(values.extents, [&](const Coords& at) {
    Value sum = -1;
    for (int64_t row = 0; row < n; ++row) sum += std::norm(vectors[entry(at, row)]);
    return sum;
  });
  return ::testing::AssertionResult(residual.norm() <= bound * a.norm() && excess.norm() <= bound * vectors.norm())
         << "a v is off by " << residual.norm() << ", and the lengths by " << excess.norm();
}

OpRecord eigenRecord(const char* name, bool withVectors) {
  const auto reference = [=](const OpCall& call) {
    const NDArray& a = call.inputs[0];
    Coords extents = coordsOf(a.shape());
    extents.pop_back();
    const DataType type = complexTypeOf(a.dataType());
    Results results{
        {.extents = extents, .type = type, .values = {}, .property = std::bind_front(areEigenpairs, ComplexTable(a))}};
    if (withVectors) results.push_back({a.shape(), type, {}});
    return results;
  };
  return {name, squareMatrices, reference, kFloatSet, true, false, false};
}

}  // namespace

std::vector<OpRecord> complexRecords() {
  return {ofEach("real", true, [](Complex z) { return z; }),
          ofEach("imag", true, [](Complex z) { return Complex(z.imag()); }),
          ofEach("conj", false, [](Complex z) { return std::conj(z); }),
          ofEach("angle", true, [](Complex z) { return Complex(std::arg(z)); }),
          {"complex", fewBinaryCalls, fromParts, kFloatSet},
          {"matrix_exp", squareMatrices, matrixExp, kFloatSet, true, false, false},
          eigenRecord("eig", true),
          eigenRecord("eigvals", false)};
}

}  // namespace tandem::testing
