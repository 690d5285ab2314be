// einsum as views, sums and matrix products.
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/matrices.h>
#include <tandem/ops/reductions.h>
#include <tandem/ops/specialForms.h>

#include <algorithm>
#include <bitset>

#include "ops/declarable/Equation.h"
#include "ops/declarable/common.h"
#include "ops/launchers/arrays.h"

namespace tandem::internal {
namespace {

using LabelSet = std::bitset<Equation::kLabelCount>;

LabelSet setOf(const std::string& labels) {
  LabelSet set;
  for (const char label : labels) set[label] = true;
  return set;
}

// An array whose axes have distinct labels.
struct Term {
  // Axes with one label become their diagonal, and those of extent 1 go.
  static Term of(const NDArray& x, const std::string& labels) {
    std::string kept;
    Shape extents;
    Shape strides;
    for (int axis = 0; axis < x.rankOf(); ++axis) {
      if (x.sizeAt(axis) == 1) continue;
      if (kept.find(labels[axis]) == std::string::npos) {
        kept += labels[axis];
        extents.push_back(x.sizeAt(axis));
        strides.push_back(0);
      }
      strides[kept.find(labels[axis])] += x.strideAt(axis);
    }
    return {x.view(ShapeInfo::strided(x.dataType(), extents, strides), x.offset()), kept};
  }

  // The view with these axes, of which any that it lacks has extent 1.
  NDArray as(const std::string& order) const {
    Shape axes;
    AxisSet lacking;
    for (size_t i = 0; i < order.size(); ++i) {
      lacking[i] = labels.find(order[i]) == std::string::npos;
      if (!lacking[i]) axes.push_back(static_cast<int64_t>(labels.find(order[i])));
    }
    return unsqueezed(array.permute(axes), lacking);
  }

  // Those of its labels that are in the set, in memory order, so that merging their axes seldom needs a copy.
  std::string among(const LabelSet& set) const {
    std::string chosen = labels;
    std::erase_if(chosen, [&](char label) { return !set[label]; });
    std::ranges::stable_sort(chosen, {}, [&](char label) { return -std::abs(stridesOf(array)[labels.find(label)]); });
    return chosen;
  }

  NDArray array;
  std::string labels;
};

class Contraction {
 public:
  Contraction(const Equation& equation, const Context& call, const NDArray& out)
      : equation_(equation), out_(Term::of(out, equation.output)) {
    for (int i = 0; i < call.inputCount(); ++i) terms_.push_back(Term::of(call.input(i), equation.inputs[i]));
  }

  void run() {
    // A result is rounded to 16 bits only once.
    bool oneStep = terms_.size() <= 2;
    for (size_t i = 0; i < terms_.size(); ++i)
      oneStep = oneStep && (setOf(terms_[i].labels) & ~neededBeyond(i, i)).none();
    for (size_t i = 0; i < terms_.size(); ++i) {
      if (!oneStep) terms_[i].array = asType(terms_[i].array, computeTypeOf(out_.array.dataType()));
      sumAwayOwnLabels(i);
    }
    while (terms_.size() > 1) {
      const auto [first, second] = cheapestPair();
      terms_[first] = contract(terms_[first], terms_[second], neededBeyond(first, second));
      terms_.erase(terms_.begin() + static_cast<ptrdiff_t>(second));
    }
    if (terms_[0].array.dataBuffer() != out_.array.dataBuffer() || terms_.size() == equation_.inputs.size())
      out_.array.assign(terms_[0].as(out_.labels));
  }

 private:
  LabelSet neededBeyond(size_t first, size_t second) const {
    LabelSet needed = setOf(out_.labels);
    for (size_t i = 0; i < terms_.size(); ++i) {
      if (i != first && i != second) needed |= setOf(terms_[i].labels);
    }
    return needed;
  }

  double sizeOf(const LabelSet& set) const {
    double size = 1;
    for (size_t label = 0; label < set.size(); ++label)
      size *= set[label] ? static_cast<double>(equation_.extents[label]) : 1;
    return size;
  }

  int64_t lengthOf(const std::string& labels) const {
    return ShapeInfo(DataType::BOOL, equation_.shapeOf(labels)).length();
  }

  void sumAwayOwnLabels(size_t index) {
    auto& [array, labels] = terms_[index];
    const LabelSet needed = neededBeyond(index, index);
    Shape axes;
    for (int axis = 0; axis < array.rankOf(); ++axis) {
      if (!needed[labels[axis]]) axes.push_back(axis);
    }
    if (axes.size() == 0) return;
    array = asType(ops::reduce_sum(array, axes), array.dataType());
    std::erase_if(labels, [&](char label) { return !needed[label]; });
  }

  // Greedy: a pair that shares a label before an outer product, then the one that frees most memory, then the least
  // work.
  std::pair<size_t, size_t> cheapestPair() const {
    if (terms_.size() == 2) return {0, 1};
    std::optional<std::tuple<bool, double, double, size_t, size_t>> best;
    for (size_t second = 1; second < terms_.size(); ++second) {
      for (size_t first = 0; first < second; ++first) {
        const LabelSet a = setOf(terms_[first].labels);
        const LabelSet b = setOf(terms_[second].labels);
        const std::tuple cost((a & b).none(), sizeOf((a | b) & neededBeyond(first, second)) - sizeOf(a) - sizeOf(b),
                              sizeOf(a | b), first, second);
        best = std::min(best.value_or(cost), cost);
      }
    }
    return best ? std::pair(std::get<3>(*best), std::get<4>(*best)) : std::pair<size_t, size_t>();
  }

  Term contract(const Term& a, const Term& b, const LabelSet& needed) const {
    const LabelSet shared = setOf(a.labels) & setOf(b.labels);
    const std::string batch = a.among(shared & needed);
    const std::string summed = (a.array.lengthOf() >= b.array.lengthOf() ? a : b).among(shared & ~needed);
    const std::string rows = a.among(~shared);
    const std::string cols = b.among(~shared);
    const std::string labels = batch + rows + cols;
    const auto matrices = [&](int64_t height, int64_t width) {
      return replaceDims({height, width}, 0, 0, equation_.shapeOf(batch));
    };
    const Shape product = matrices(lengthOf(rows), lengthOf(cols));
    // The last step writes the output itself if it can.
    const bool isLast = terms_.size() == 2 && a.array.dataType() == out_.array.dataType();
    const NDArray result = isLast && (summed.empty() || stridesForReshape(out_.as(labels), product))
                               ? out_.as(labels)
                               : NDArrayFactory::empty(equation_.shapeOf(labels), a.array.dataType());
    if (summed.empty()) {
      ops::multiply(a.as(labels), b.as(labels), result);
    } else if (labels == batch && summed.size() == 1 && isFloat(result.dataType())) {
      ops::vecdot(a.as(batch + summed), b.as(batch + summed), -1, result);
    } else {
      ops::matmul(a.as(batch + rows + summed).reshape(matrices(lengthOf(rows), lengthOf(summed))),
                  b.as(batch + summed + cols).reshape(matrices(lengthOf(summed), lengthOf(cols))),
                  result.reshape(product));
    }
    return {result, labels};
  }

  const Equation& equation_;
  Term out_;
  std::vector<Term> terms_;
};

struct Einsum {
  std::string_view equation;
};

Equation equationOf(const Context& call) {
  std::vector<Shape> shapes(call.inputCount());
  for (int i = 0; i < call.inputCount(); ++i) shapes[i] = call.input(i).shape();
  return {call.args<Einsum>().equation, shapes};
}

void einsum(const Context& call, const NDArray& out) { Contraction(equationOf(call), call, out).run(); }

}  // namespace

void declareEinsum(Declarations& family) {
  family.push_back({
      .name = "einsum",
      .doc = "The sums of products that an equation in NumPy's notation describes, such as 'ij,jk->ik'. It may have an "
             "implicit output, ellipses and repeated labels. Operands are contracted in pairs, in a cheap order.",
      .accuracy = kProductAccuracy,
      .inputs = {{"operands", kAnyOrComplex, Arity::ANY}},
      .sArgs = {argument("equation", &Einsum::equation).required()},
      .signatures = {"equation operands"},
      .promotion = Promotion::COMMON,
      .shape =
          [](Context& call) {
            const Equation equation = equationOf(call);
            call.declareOutput(equation.shapeOf(equation.output), call.promotedType(), 'c');
          },
      .kernel = intoOutput<einsum>,
      .composite = intoNewOutput<einsum>,
  });
}

}  // namespace tandem::internal
