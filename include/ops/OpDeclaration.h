#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "../array/DataType.h"
#include "../array/selectors.h"
#include "FormulaRef.h"
#include "Gradient.h"
#include "OpArgument.h"

namespace tandem {

/// How an op finds the one dtype of its operands.
enum class Promotion : uint8_t {
  NONE,     ///< Each input keeps its own.
  COMMON,   ///< NumPy 2's rule, under which a plain number takes the dtype of the arrays beside it.
  FLOAT,    ///< COMMON, and then float64 in place of an integer or bool.
  WIDENED,  ///< COMMON, but a plain integer that does not fit widens the dtype, and is no error.
};

enum class InputRole : uint8_t {
  OPERAND,     ///< It is promoted, and prepared on the device where the kernel runs.
  UNPROMOTED,  ///< It is prepared, but keeps its dtype, as indices do.
  PARAMETER,   ///< It is neither: the op uses only its shape, or reads it with NDArray::e before it writes.
};

struct OpInput {
  std::string name;
  /// The dtypes that the op accepts, which for an operand means after promotion. By default, all real ones.
  DataTypeSet types = TND_TYPE_SET(TND_ALL_TYPES);
  /// Of several optional inputs, a caller gives the first ones. One of Arity::ANY comes last.
  Arity arity = Arity::ONE;
  InputRole role = InputRole::OPERAND;
  /// Set this if the kernel needs it dense in C order. It then gets a copy of any other array.
  bool contiguous = false;
};

/// Bounds on the error of an op's float results, in units in the last place (ulp). 0 means correctly rounded.
struct Accuracy {
  double float32 = 0;
  double float64 = 0;
  /// A string literal with full sentences, which say where the bound holds and what the ulp is taken of.
  std::string_view note{};
  /// The same for each part of an elementwise op's complex results.
  double complex64 = 0;
  double complex128 = 0;
};

/// What a composite returns: one array, or one for each output.
struct OpResults : std::vector<NDArray> {
  using vector::vector;
  OpResults(NDArray result) { push_back(std::move(result)); }
  OpResults(std::vector<NDArray> results) : vector(std::move(results)) {}
};

/// How an op computes. It follows from which fields of its declaration are set.
enum class OpKind : uint8_t {
  ELEMENTWISE,  ///< It has a `formula` of elements.
  KERNEL,       ///< It has a `shape`, and `cpu` or `kernel`; or a `formula` of rows.
  COMPOSITE,    ///< It has only a `composite`.
};

/// Everything about an op, built in or a user's. Set the fields by name and in this order; more may be added.
struct OpDeclaration {
  // What it is called

  /// In snake_case.
  std::string name;
  std::vector<std::string> aliases{};
  /// Plain sentences, of which the first names the result: "The square root of x."
  std::string doc{};
  /// The heading that the reference lists it under.
  std::string family{};
  Accuracy accuracy{};

  // What it takes and returns

  std::vector<OpInput> inputs{};
  std::vector<std::string> outputs{"z"};
  /// The one entry of `outputs` stands for as many as the call has.
  bool anyOutputCount = false;
  /// The arguments, by libnd4j's kinds. In each list the required ones come first, and one of Arity::ANY last.
  std::vector<OpArgument<double>> tArgs{};
  std::vector<OpArgument<int64_t>> iArgs{};
  std::vector<OpArgument<bool>> bArgs{};
  std::vector<OpArgument<DataType>> dArgs{};
  std::vector<OpArgument<std::string>> sArgs{};
  /// The typed calls of a built-in op take its inputs, and then the members of its argument struct in their order. Set
  /// this for another order, or for overloads. Each entry names the parameters, with the optional ones after a bar:
  /// "x widths | mode value". A name that two kinds share takes a prefix: "input:value", "tArg:value", "iArg:start".
  std::vector<std::string> signatures{};
  /// The same for C++ alone, where `out` follows the last parameter.
  std::vector<std::string> cppSignatures{};

  // What the framework does around it

  Promotion promotion = Promotion::NONE;
  /// Set this if the kernel supports an output that is the same view as an input. Any other overlap is removed by a
  /// copy.
  bool inPlace = false;
  /// Set this if the kernel needs its outputs dense in C order. It then writes any other through a temporary.
  bool contiguousOutputs = false;
  /// Set this if the op converts dtypes itself, and reads plain numbers on the host. Otherwise it gets promoted copies
  /// of its operands, and outputs of the declared dtypes.
  bool convertsTypes = false;
  /// Set this if a `formula` or `kernel` has no CUDA version. A call on a device then runs on the CPU.
  bool hostOnly = false;
  /// Set this if the outputs' shapes depend on the inputs' values. Only then may `shape` read them.
  bool valueDependentShape = false;
  /// Returns whether the kernel reads what the caller's output held, as matmul does for beta.
  std::function<bool(const Context&)> readsOut{};

  // Inference and checks

  /// Checks the shapes and the arguments, and calls Context::declareOutput for each output in turn. An elementwise op
  /// without one broadcasts its inputs. A composite without one is run on arrays that have no storage.
  std::function<void(Context&)> shape{};
  /// The dtype of an elementwise op's result, if it is not the promoted one.
  std::optional<DataType> resultType{};
  /// Set this if that is the dtype of a complex operand's parts, as for its absolute value.
  bool realResult = false;
  /// Throws if the inputs' values are invalid, as an index out of range is. It runs before anything is written.
  std::function<void(const Context&)> checkValues{};

  // The computation. Kernels run only if some output has elements.

  /// A function of elements or of rows, written once for both back ends: `formula<MyFormula>`. Yours gets the inputs,
  /// which broadcast, and then the tArgs.
  FormulaRef formula{};
  /// Kernels that write the outputs through raw pointers. The framework prepares the arrays before them and registers
  /// them afterwards. Without `cuda`, a call on a device runs `cpu` and counts as a host fallback.
  std::function<void(const Context&)> cpu{};
  std::function<void(const Context&)> cuda{};
  /// In place of those two, one function for both back ends. It writes the outputs by calling ops and by launching
  /// kernels, each of which prepares its own arrays.
  std::function<void(const Context&)> kernel{};
  /// Returns whether the formula or the kernel handles this call. If it does not, `composite` runs.
  std::function<bool(const Context&)> accepts{};
  /// Returns the outputs, computed with other ops and views. They may be views of the inputs.
  std::function<OpResults(const Context&)> composite{};

  /// Without a rule, a tape differentiates `composite`. With neither, a gradient through the op is an error.
  Gradient gradient{};
};

}  // namespace tandem
