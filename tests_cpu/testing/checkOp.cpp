#include <dlfcn.h>
#include <tandem.h>
#include <tandem/ops/testing.h>

#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <random>
#include <set>

#include "array/fail.h"
#include "array/typeTable.h"
#include "tests_cpu/testing/compare.h"
#include "tests_cpu/testing/guarded.h"

namespace tandem::testing {
namespace {

using enum DataType;
using internal::fail;
using internal::isInexact;
using internal::text;
using Arrays = std::vector<NDArray>;

// A call with more elements than this gets fewer variations, and no finite differences.
constexpr int64_t kLarge = 2000;

std::vector<Shape> usualShapes() {
  return {{}, {1}, {7}, {5, 3}, {3, 70}, {2, 3, 37}, {0}, {0, 5}, {3, 0}, {130, 257}};
}

// The emulator lies beside the library, which holds the names of the dtypes.
void loadEmulator() {
  Dl_info library{};
  dladdr(nameOf(FLOAT32).data(), &library);
  dlopen(std::filesystem::path(library.dli_fname).replace_filename("libtandem_cuda_emulator.so").c_str(), RTLD_NOW);
}

NDArray inDouble(const NDArray& x) { return x.cast(isComplex(x.dataType()) ? COMPLEX128 : FLOAT64); }

// Puts the thread count and the instruction set back.
struct CpuSettings {
  CpuSettings() = default;
  CpuSettings(const CpuSettings&) = delete;
  CpuSettings& operator=(const CpuSettings&) = delete;
  ~CpuSettings() {
    setThreadCount(threads);
    const char* named = std::getenv("TANDEM_SIMD");
    useSimdTarget(named != nullptr && *named != '\0' ? named : simdTargets().back());
  }

  int threads = threadCount();
};

class OpChecker {
 public:
  explicit OpChecker(const OpTest& test) : test_(test), op_(OpRegistry::get(test.op)), declared_(op_.declaration()) {
    if (!test.reference || test.ranges.empty()) fail(Status::BAD_ARGUMENTS, "checkOp needs a reference and a range");
    if (LaunchContext::deviceCount() == 0) loadEmulator();
    contexts_ = {LaunchContext::cpu(), LaunchContext::cuda()};
  }

  std::string run() {
    const LaunchContext::Scope onCpu(LaunchContext::cpu());
    std::string types;
    for (const internal::TypeRow& row : internal::kTypeTable) {
      if (!takes(row.type)) continue;
      types += text(types.empty() ? "" : ", ", row.type);
      for (const Shape& extents : test_.shapes.empty() ? usualShapes() : test_.shapes) {
        if (std::cmp_greater_equal(extents.size(), test_.leastRank)) checkShape(extents, row.type);
      }
    }
    if (!hasSeenNumbers_)
      fail(Status::BAD_PARAMS, "checkOp: ", op_.name(),
           " gave no finite result to check: give it other ranges or shapes");
    if (!op_.hasGradient()) skipped_.insert("the gradient, as it has none");
    if (!op_.runsOnDevice()) skipped_.insert("a device kernel, as it has none");
    std::string report = text(op_.name(), ": ", calls_, " calls and ", gradients_, " gradients are right, in ", types,
                              ", on the CPU and on ", LaunchContext::deviceInfo(0).name, '.');
    for (const std::string& what : skipped_) report += " Skipped: " + what + '.';
    return report;
  }

 private:
  bool takes(DataType type) const {
    if (declared_.inputs.empty()) return type == FLOAT64;
    return declared_.inputs[0].types.contains(type) && (isInexact(type) || declared_.promotion != Promotion::FLOAT);
  }

  // Both parts of a complex number are in the range.
  NDArray uniform(const Shape& extents, Interval range, DataType like = FLOAT64) {
    if (isComplex(like)) {
      const NDArray real = uniform(extents, range);
      return ops::complex(real, uniform(extents, range));
    }
    std::vector<double> values(ShapeInfo(FLOAT64, extents).length());
    for (double& value : values)
      value = range.low + (range.high - range.low) * std::generate_canonical<double, 53>(random_);
    return NDArrayFactory::create<double>(extents, values);
  }

  // An input that does not take the dtype gets the widest that it does take.
  Arrays randomInputs(const Shape& extents, DataType wanted) {
    Arrays inputs;
    for (const OpInput& input : declared_.inputs) {
      DataType type = wanted;
      for (const internal::TypeRow& row : internal::kTypeTable) {
        if (!input.types.contains(wanted) && input.types.contains(row.type) &&
            ((row.kind != internal::TypeKind::UNSIGNED && !isComplex(row.type)) || type == wanted))
          type = row.type;
      }
      inputs.push_back(
          uniform(extents, test_.ranges[std::min(inputs.size(), test_.ranges.size() - 1)], type).cast(type));
    }
    if (test_.adjustInputs) test_.adjustInputs(inputs);
    return inputs;
  }

  Arrays referenceOf(Arrays inputs) const {
    const LaunchContext::Scope onCpu(LaunchContext::cpu());
    for (NDArray& input : inputs) input = isInexact(input.dataType()) ? inDouble(input) : input.dup();
    return test_.reference(inputs);
  }

  static NDArray laidOut(const NDArray& x, size_t layout) {
    if (x.isWeakScalar()) return x;
    const LaunchContext::Scope onCpu(LaunchContext::cpu());
    return guarded(x.shape(), x.dataType(), kLayouts[layout % std::size(kLayouts)]).assign(x);
  }

  // Runs one variation, and describes it if it fails. A device's faults show when it is waited for.
  template <class Action>
  void attempt(const std::string& what, const Arrays& inputs, const Action& action) {
    const LaunchContext context = LaunchContext::current();
    try {
      action();
      context.synchronize();
    } catch (const Error& error) {
      std::string operands;
      for (const NDArray& x : inputs)
        operands += text(operands.empty() ? "" : ", ", x.dataType(), ' ', x.shape(), " with strides ", x.strides());
      fail(Status::KERNEL_FAILURE, "checkOp: ", op_.name(), " of ", operands,
           context.isCpu() ? ", on the CPU, " : ", on the device, ", what, ": ", error.what());
    }
  }

  static void refuseIf(const std::string& subject, const std::string& fault) {
    if (!fault.empty()) fail(Status::KERNEL_FAILURE, subject, ": ", fault);
  }

  static void checkUnchanged(const Arrays& given, const Arrays& inputs) {
    for (size_t i = 0; i < given.size(); ++i) refuseIf(text("it changed input ", i), differenceOf(given[i], inputs[i]));
  }

  void compare(const Arrays& got, const Arrays& wanted) {
    if (got.size() != wanted.size())
      fail(Status::KERNEL_FAILURE, "it has ", got.size(), " outputs, and the reference ", wanted.size());
    for (size_t o = 0; o < got.size(); ++o) refuseIf(text("output ", o), errorOf(got[o], wanted[o], test_));
    ++calls_;
  }

  Arrays evaluate(const Arrays& inputs) const { return op_.evaluateNamed(inputs, test_.arguments); }

  // An op may refuse empty inputs, as a maximum does, if its reference does too.
  bool bothRefuse(const Arrays& inputs) const {
    const auto throws = [](const auto& action) {
      try {
        action();
        return false;
      } catch (const Error&) {
        return true;
      }
    };
    return std::ranges::any_of(inputs, &NDArray::isEmpty) && throws([&] { evaluate(inputs); }) &&
           throws([&] { referenceOf(inputs); });
  }

  void checkShape(const Shape& extents, DataType type) {
    const Arrays inputs = randomInputs(extents, type);
    if (bothRefuse(inputs)) return;
    const bool isLarge = ShapeInfo(BOOL, extents).length() > kLarge;
    Arrays wanted;
    Arrays first;
    attempt("into new arrays", inputs, [&] {
      Arrays copies;
      for (const NDArray& input : inputs) copies.push_back(laidOut(input, 0));
      first = evaluate(copies);
      checkUnchanged(copies, inputs);
      compare(first, wanted = referenceOf(inputs));
    });
    for (const NDArray& output : wanted) hasSeenNumbers_ |= ops::any(ops::isfinite(output)).e<bool>();
    checkCpuSettings(inputs, wanted, first, isLarge);
    for (const LaunchContext& context : contexts_) {
      const LaunchContext::Scope scope(context);
      attempt("into new arrays", inputs, [&] { compareWithFirst(evaluate(inputs), wanted, first); });
      for (size_t layout = 0; layout < (isLarge ? 2 : std::size(kLayouts)); ++layout)
        checkLayout(inputs, wanted, first, layout);
      if (isLarge) continue;
      checkAliasing(inputs, wanted, first);
      const bool checksGradient = op_.hasGradient() && (type == FLOAT32 || type == FLOAT64 || isComplex(type));
      if (checksGradient) checkGradient(inputs, inputs);
      checkBroadcasting(inputs, first, checksGradient);
    }
  }

  // An elementwise formula must also have the same bits everywhere.
  void compareWithFirst(const Arrays& got, const Arrays& wanted, const Arrays& first) {
    compare(got, wanted);
    if (op_.kind() == OpKind::ELEMENTWISE)
      refuseIf("its bits differ from those of the first call on the CPU", differenceOf(got[0], first[0]));
  }

  void checkCpuSettings(const Arrays& inputs, const Arrays& wanted, const Arrays& first, bool isLarge) {
    const CpuSettings before;
    for (const std::string_view target : simdTargets()) {
      useSimdTarget(target);
      attempt(text("with ", target), inputs, [&] { compareWithFirst(evaluate(inputs), wanted, first); });
    }
    for (int threads = 1; isLarge && threads <= 3; threads += 2) {
      setThreadCount(threads);
      attempt(text("with ", threads, " threads"), inputs, [&] { compareWithFirst(evaluate(inputs), wanted, first); });
    }
  }

  bool readsOutputs() {
    if (declared_.readsOut) skipped_.insert("given outputs, as it may read them");
    return declared_.readsOut != nullptr;
  }

  // With layout 0 all arrays are contiguous. With any other, each has its own.
  void checkLayout(const Arrays& inputs, const Arrays& wanted, const Arrays& first, size_t layout) {
    Arrays given;
    Arrays outputs;
    const auto next = [&] { return layout * (1 + given.size() + outputs.size()) % std::size(kLayouts); };
    for (const NDArray& input : inputs) given.push_back(laidOut(input, next()));
    for (const NDArray& like : first) outputs.push_back(guarded(like.shape(), like.dataType(), kLayouts[next()]));
    attempt(text("into an output with strides ", outputs.empty() ? Shape() : outputs[0].strides()), given, [&] {
      if (readsOutputs()) return compare(evaluate(given), wanted);
      op_.executeNamed(given, outputs, test_.arguments);
      compare(outputs, wanted);
      for (const Arrays* arrays : {&given, &outputs}) {
        for (const NDArray& x : *arrays) {
          if (!x.isWeakScalar() && firstDamagedGuard(x))
            fail(Status::KERNEL_FAILURE, "it wrote outside an array's elements");
        }
      }
      checkUnchanged(given, inputs);
    });
  }

  // The first output is an input itself, and then that input backwards.
  void checkAliasing(const Arrays& inputs, const Arrays& wanted, const Arrays& first) {
    for (size_t i = 0; i < inputs.size() && !first.empty() && !readsOutputs(); ++i) {
      if (inputs[i].shape() != first[0].shape() || inputs[i].dataType() != first[0].dataType()) continue;
      for (const bool isReversed : {false, true}) {
        if (isReversed && inputs[i].rankOf() == 0) continue;
        Arrays given = inputs;
        Arrays outputs{given[i] = inputs[i].dup()};
        if (isReversed) outputs[0] = outputs[0].slice({Slice{.step = -1}});
        for (size_t o = 1; o < first.size(); ++o)
          outputs.push_back(NDArrayFactory::empty(first[o].shape(), first[o].dataType()));
        attempt(text("into ", isReversed ? "a reversed view of " : "", "input ", i), given, [&] {
          op_.executeNamed(given, outputs, test_.arguments);
          compare(outputs, wanted);
        });
      }
    }
  }

  // If the op gives the same shapes for an input that has just one slice, it must broadcast that.
  void checkBroadcasting(const Arrays& inputs, const Arrays& first, bool checksGradient) {
    for (size_t i = 0; i < inputs.size() && inputs.size() > 1; ++i) {
      if (inputs[i].rankOf() == 0 || inputs[i].sizeAt(0) < 2) continue;
      Arrays given = inputs;
      Arrays spread = inputs;
      given[i] = inputs[i].slice({Slice{0, 1}});
      spread[i] = given[i].broadcastTo(inputs[i].shape());
      try {
        const auto isAlike = [](const ShapeInfo& info, const NDArray& x) { return Shape(info.extents()) == x.shape(); };
        if (!std::ranges::equal(op_.outputShapesNamed(given, test_.arguments), first, isAlike)) continue;
      } catch (const Error&) {
        continue;
      }
      attempt("whose shape function lets them broadcast", given,
              [&] { compare(evaluate(given), referenceOf(spread)); });
      if (checksGradient) checkGradient(given, spread);
    }
  }

  static NDArray weightedSum(const Arrays& arrays, const Arrays& weights) {
    NDArray sum = NDArrayFactory::scalar(0.0);
    for (size_t o = 0; o < arrays.size(); ++o) {
      if (isInexact(arrays[o].dataType())) sum = sum + ops::real(ops::reduce_sum(arrays[o] * ops::conj(weights[o])));
    }
    return sum;
  }

  // Compares the slope of a random sum of the outputs, along a random direction of one input, with the reference's
  // central difference. `spread` is the inputs as the reference gets them.
  void checkGradient(const Arrays& inputs, const Arrays& spread) {
    const Arrays outputs = referenceOf(spread);
    if (std::ranges::none_of(outputs, isInexact, &NDArray::dataType)) return;
    Arrays weights;
    for (const NDArray& output : outputs) weights.push_back(uniform(output.shape(), {0.5, 1.5}, output.dataType()));
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (!isInexact(inputs[i].dataType()) || inputs[i].isWeakScalar()) continue;
      Arrays given;
      for (const NDArray& input : inputs) given.push_back(laidOut(input, random_()));
      attempt("in the gradient of " + nameOfInput(i), given, [&] {
        const std::optional<NDArray> gradient = gradientOf(given, i, weights);
        if (!gradient) return;
        const LaunchContext::Scope onCpu(LaunchContext::cpu());
        const NDArray x = inDouble(inputs[i]);
        const NDArray direction = uniform(x.shape(), {-1, 1}, x.dataType()) * (ops::abs(x) + 1e-3);
        const auto lossAt = [&](double step) {
          Arrays moved = spread;
          moved[i] = (x + step * direction).broadcastTo(spread[i].shape());
          return weightedSum(referenceOf(moved), weights).e<double>();
        };
        const double wanted = (lossAt(1e-6) - lossAt(-1e-6)) / 2e-6;
        const double got = weightedSum({*gradient}, {direction}).e<double>();
        if (!std::isfinite(wanted))
          return static_cast<void>(skipped_.insert("gradients where the reference is not finite"));
        // The first term allows for the gradient's rounding errors, and the second for those of the difference.
        Arrays sizes;
        for (const NDArray& output : outputs) sizes.push_back(ops::abs(inDouble(output)) + test_.scale);
        const bool isDouble = gradient->dataType() == x.dataType();
        const double allowed = (isDouble ? 1e-6 : 1e-4) * ops::reduce_sum(ops::abs(*gradient * direction)).e<double>() +
                               (isDouble ? 1e-9 : 1e-7) * test_.ulps * weightedSum(sizes, weights).e<double>();
        if (!(std::abs(got - wanted) <= allowed))
          fail(Status::KERNEL_FAILURE, "its slope along a random direction is ", got, ", and finite differences give ",
               wanted);
        ++gradients_;
      });
    }
  }

  std::optional<NDArray> gradientOf(const Arrays& inputs, size_t index, const Arrays& weights) {
    Tape tape;
    tape.watch(inputs[index]);
    // The input takes part, so that the tape follows the target even where the op is constant.
    const NDArray target = weightedSum(evaluate(inputs), weights) + ops::real(ops::reduce_sum(inputs[index] * 0));
    try {
      return tape.gradient(target, {inputs[index]})[0];
    } catch (const Error& error) {
      if (std::string_view(error.what()).find("it has no gradient with respect to") == std::string_view::npos) throw;
      skipped_.insert("the gradient of " + nameOfInput(index) + ", as it has none");
      return std::nullopt;
    }
  }

  std::string nameOfInput(size_t index) const {
    return declared_.inputs[std::min(index, declared_.inputs.size() - 1)].name;
  }

  const OpTest& test_;
  const DeclarableOp& op_;
  const OpDeclaration& declared_;
  std::vector<LaunchContext> contexts_;
  std::mt19937_64 random_{1};
  int64_t calls_ = 0;
  int64_t gradients_ = 0;
  bool hasSeenNumbers_ = false;
  std::set<std::string> skipped_;
};

}  // namespace

std::string checkOp(const OpTest& test) { return OpChecker(test).run(); }

}  // namespace tandem::testing
