// A loop is one op, so that it is one node of a trace and one of a tape. Its kernel replays the compiled body, and its
// gradient is another loop, which runs the other way.
#include <tandem/array/NDArrayFactory.h>
#include <tandem/ops/compile.h>
#include <tandem/ops/creation.h>
#include <tandem/ops/specialForms.h>

#include <algorithm>
#include <complex>

#include "array/fail.h"
#include "array/layout.h"
#include "ops/compiler/Pullback.h"
#include "ops/compiler/RecordedFunction.h"
#include "ops/compiler/hostSteps.h"
#include "ops/dispatch/callWith.h"
#include "ops/gradients/arrays.h"
#include "ops/launchers/arrays.h"
#include "ops/schema/UnlistedOps.h"

namespace tandem {
namespace internal {
namespace {

// The op's inputs are the carried arrays, the sliced ones and the captured ones. Its outputs are the last carried
// arrays, and then the stacked ones.
struct Loop {
  std::shared_ptr<const RecordedFunction> body;
  size_t carried;
  size_t sliced;
  int64_t length;
  bool isReversed;
  /// It stacks what is carried into each step, in place of the body's other results.
  bool stacksCarried = false;
  detail::CompiledFunction step{};

  const std::vector<View>& results() const { return body->graph().results; }
};

Arrays run(const Loop& loop, List<NDArray> inputs);

Arrays inputsOf(const Context& call) {
  Arrays inputs(call.inputCount());
  for (int i = 0; i < call.inputCount(); ++i) inputs[i] = call.input(i);
  return inputs;
}

void declareOutputs(const Loop& loop, Context& call) {
  const List<View> results = loop.results();
  for (const View& view : results.first(loop.carried)) call.declareOutput(view.info.extents(), view.type(), 'c');
  for (const View& view : loop.stacksCarried ? results.first(loop.carried) : results.subspan(loop.carried))
    call.declareOutput(replaceDims(view.info.extents(), 0, 0, {loop.length}), view.type(), 'c');
}

void runSteps(const Loop& loop, const Context& call) {
  const Untraced untraced;
  Arrays inputs = inputsOf(call);
  const auto carried = static_cast<int>(loop.carried);
  const detail::CompiledFunction::Body body = [&](const Arrays& given, detail::Form& /*form*/) {
    Arrays results = loop.body->run(given, loop.carried);
    if (loop.stacksCarried) results.resize(loop.carried);
    return results;
  };
  for (int64_t count = 0; count < loop.length; ++count) {
    checkForInterrupt();
    const int64_t at = loop.isReversed ? loop.length - 1 - count : count;
    for (int i = 0; i < carried; ++i) {
      if (loop.stacksCarried) call.output(carried + i).slice({at}).assign(inputs[i]);
      // The body may update a carried array in place, if nothing else has it.
      if (loop.body->writes(i) && !(isOwned(inputs[i]) && inputs[i].isContiguous())) inputs[i] = inputs[i].dup('c');
    }
    for (size_t i = loop.carried; i < loop.carried + loop.sliced; ++i)
      inputs[i] = call.input(static_cast<int>(i)).slice({at});
    detail::Form form;
    Arrays results = loop.step.call(inputs, form, body);
    for (int o = 0; o < std::ssize(results); ++o) {
      if (o >= carried) call.output(o).slice({at}).assign(results[o]);
      if (o < carried) inputs[o] = results[o].isWeakScalar() ? results[o].dup() : std::move(results[o]);
    }
  }
  for (int o = 0; o < carried; ++o) call.output(o).assign(inputs[o]);
}

// The gradient of a loop carries that of each carried float, and the sum so far of that of each captured array. It
// slices what the loop carried and sliced, and the gradients of what the loop stacked.
class LoopGradient {
 public:
  LoopGradient(const Loop& loop, const Context& call, Backward& grads)
      : loop_(loop), grads_(grads), inputs_(inputsOf(call)) {
    for (size_t i = 0; i < inputs_.size(); ++i) {
      const bool isNeeded = i < loop.carried ? isInexact(inputs_[i].dataType()) : grads.needs(static_cast<int>(i));
      if (isNeeded) (isSliced(i) ? stacked_ : carried_).push_back(i);
    }
    for (int o = static_cast<int>(loop.carried); o < call.outputCount(); ++o) {
      if (grads.hasDOut(o)) weighted_.push_back(o);
    }
  }

  void give() const {
    Arrays init;
    for (const size_t i : carried_) {
      const NDArray& input = inputs_[i];
      init.push_back(i < loop_.carried ? grads_.dOut(static_cast<int>(i))
                                       : zeros(input.shape(), computeTypeOf(input.dataType())));
    }
    // What was carried is computed again, so that a loop whose gradient is never taken keeps nothing.
    const Arrays outputs =
        run({loop_.body, loop_.carried, loop_.sliced, loop_.length, loop_.isReversed, true}, inputs_);
    Arrays xs(outputs.begin() + static_cast<ptrdiff_t>(loop_.carried), outputs.end());
    for (size_t i = loop_.carried; isSliced(i); ++i) xs.push_back(inputs_[i]);
    for (const int o : weighted_) xs.push_back(grads_.dOut(o));
    const Arrays gradients =
        scan([&](const Arrays& given) { return step(given); }, init, xs, loop_.length, !loop_.isReversed);
    size_t next = 0;
    for (const auto* some : {&carried_, &stacked_}) {
      for (const size_t i : *some) grads_.give(static_cast<int>(i), gradients[next++]);
    }
  }

 private:
  bool isSliced(size_t input) const { return input >= loop_.carried && input < loop_.carried + loop_.sliced; }

  Arrays step(const Arrays& given) const {
    const List<NDArray> slices = std::span(given).subspan(carried_.size());
    const size_t argumentCount = loop_.carried + loop_.sliced;
    Arrays inputs = inputs_;
    std::ranges::copy(slices.first(argumentCount), inputs.begin());
    std::vector<size_t> varied = carried_;
    varied.insert(varied.end(), stacked_.begin(), stacked_.end());
    Arrays at;
    for (const size_t i : varied) at.push_back(inputs[i]);
    const auto body = [&](const Arrays& copies) {
      for (size_t k = 0; k < varied.size(); ++k) inputs[varied[k]] = copies[k];
      Arrays results = loop_.body->run(inputs);
      if (loop_.stacksCarried) {
        results.resize(loop_.carried);
        results.insert(results.end(), inputs.begin(), inputs.begin() + static_cast<ptrdiff_t>(loop_.carried));
      }
      return results;
    };
    const Pullback pullback("scan", body, at);
    std::vector<std::optional<NDArray>> dResults(pullback.results().size());
    for (size_t k = 0; k < carried_.size() && carried_[k] < loop_.carried; ++k) dResults[carried_[k]] = given[k];
    for (size_t k = 0; k < weighted_.size(); ++k) dResults[weighted_[k]] = slices[argumentCount + k];
    Arrays gradients = pullback(dResults);
    for (size_t k = 0; k < carried_.size(); ++k) {
      if (carried_[k] >= loop_.carried) gradients[k] = given[k] + gradients[k];
    }
    return gradients;
  }

  const Loop& loop_;
  Backward& grads_;
  Arrays inputs_;
  // The inputs whose gradients are carried, those whose gradients are stacked, and the stacked outputs that have one.
  std::vector<size_t> carried_;
  std::vector<size_t> stacked_;
  std::vector<int> weighted_;
};

Arrays run(const Loop& loop, List<NDArray> inputs) {
  const auto op = UnlistedOps::make({
      .name = "scan",
      .inputs = {{.name = "x", .types = TND_TYPE_SET(TND_ALL_AND_COMPLEX_TYPES), .arity = Arity::ANY}},
      .anyOutputCount = true,
      .shape = [loop](Context& call) { declareOutputs(loop, call); },
      .kernel = [loop](const Context& call) { runSteps(loop, call); },
      .gradient = {[loop](const Context& call, Backward& grads) { LoopGradient(loop, call, grads).give(); },
                   Keep::INPUTS},
  });
  return op->evaluate(inputs);
}

// All the steps' draws are taken first, in their order, so that the gradient can have them again.
Arrays drawsOfAllSteps(const std::vector<Node>& steps, int64_t length, bool isReversed) {
  Arrays tables;
  for (const Node& step : steps) {
    for (const View& view : step.writes)
      tables.push_back(NDArrayFactory::empty(replaceDims(view.info.extents(), 0, 0, {length}), view.type()));
  }
  const auto fill = [=](const Arrays& all) {
    for (int64_t count = 0; count < length; ++count) {
      for (size_t next = 0; const Node& step : steps) {
        Arrays rows(step.writes.size());
        for (NDArray& row : rows) row = all[next++].slice({isReversed ? length - 1 - count : count});
        step.hostStep(rows);
      }
    }
  };
  if (!tables.empty()) takeDrawsAtEachCall(fill, tables);
  return tables;
}

void checkCarried(const RecordedFunction& body, List<NDArray> init, bool checksTypes) {
  const std::vector<View>& results = body.graph().results;
  if (results.size() < init.size())
    fail(Status::BAD_ARGUMENTS, "scan: the body takes ", init.size(), " carried arrays, but returns only ",
         results.size());
  for (size_t i = 0; i < init.size() && checksTypes; ++i) {
    if (results[i].type() == init[i].dataType() && sameValues(results[i].info.extents(), extentsOf(init[i]))) continue;
    fail(Status::BAD_SHAPE, "scan: carried array ", i, " goes in as ", init[i].dataType(), ' ', init[i].shape(),
         ", but comes out as ", results[i].type(), ' ', Shape(results[i].info.extents()));
  }
}

}  // namespace
}  // namespace internal

using namespace internal;

Arrays scan(const ArrayFunction& body, List<NDArray> init, List<NDArray> xs, int64_t length, bool reverse) {
  const int64_t steps = xs.empty() ? length : commonLengthOf("scan", xs);
  if (steps < 0) fail(Status::BAD_ARGUMENTS, "scan: needs arrays to go along, or a length that is not negative");
  if (length >= 0 && length != steps)
    fail(Status::BAD_SHAPE, "scan: the length is ", length, ", but the arrays' is ", steps);
  Arrays inputs(init.begin(), init.end());
  for (const NDArray& x : xs) inputs.push_back(exampleSliceOf(x, reverse));
  // A plain number takes the dtype that the first step gives it.
  if (std::ranges::any_of(init, &NDArray::isWeakScalar)) {
    const RecordedFunction first("scan", body, inputs);
    checkCarried(first, init, false);
    for (size_t i = 0; i < init.size(); ++i) {
      const View& result = first.graph().results[i];
      if (init[i].isWeakScalar()) inputs[i] = ops::fill(result.info.extents(), init[i], result.type());
    }
  }
  const auto recorded = std::make_shared<RecordedFunction>("scan", body, inputs);
  checkCarried(*recorded, std::span(inputs).first(init.size()), true);
  std::ranges::copy(xs, inputs.begin() + std::ssize(init));
  for (NDArray& draws : drawsOfAllSteps(recorded->drawSteps(), steps, reverse)) inputs.push_back(std::move(draws));
  const size_t sliced = inputs.size() - init.size();
  for (NDArray& captured : recorded->takeCaptured()) inputs.push_back(std::move(captured));
  return run({recorded, init.size(), sliced, steps, reverse}, inputs);
}

Arrays foriLoop(int64_t lower, int64_t upper, const std::function<Arrays(const NDArray&, const Arrays&)>& body,
                List<NDArray> init) {
  int64_t length = 0;
  if (upper > lower && __builtin_sub_overflow(upper, lower, &length))
    fail(Status::BAD_PARAMS, "foriLoop: it has too many steps");
  // The count is carried last, so that a long loop needs no memory for it.
  const auto step = [&](const Arrays& given) {
    // Tracing runs the body, which must not see an i that the loop does not have.
    if (length == 0) return given;
    const NDArray next = given.back() + 1;
    Arrays results = body(given.back(), {given.begin(), given.end() - 1});
    if (results.size() != init.size())
      fail(Status::BAD_ARGUMENTS, "foriLoop: the body takes ", init.size(), " arrays, but returns ", results.size());
    results.push_back(next);
    return results;
  };
  Arrays carried(init.begin(), init.end());
  carried.push_back(NDArrayFactory::scalar(lower));
  Arrays results = scan(step, carried, {}, length);
  results.pop_back();
  return results;
}

}  // namespace tandem
