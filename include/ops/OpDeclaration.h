#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include "../array/DataType.h"
#include "../array/selectors.h"
#include "Gradient.h"

namespace tandem {

/// How many values an input or argument takes. Optional ones follow the required ones, and ANY comes last.
enum class Arity : uint8_t { ONE, OPTIONAL, ANY };

/// How an op finds the one dtype of its operands.
enum class Promotion : uint8_t {
  NONE,     ///< Each input keeps its own.
  COMMON,   ///< NumPy 2's rule, under which scalars from the host are weak.
  FLOAT,    ///< COMMON, and then float64 in place of an integer or bool.
  WIDENED,  ///< COMMON, but an integer scalar that does not fit widens the dtype, and is no error.
};

enum class InputRole : uint8_t {
  OPERAND,     ///< Promoted, and made current where the helper runs.
  UNPROMOTED,  ///< Made current, but keeps its dtype, as indices do.
  PARAMETER,   ///< Neither: the op uses only its shape, or reads it with NDArray::e before it writes.
};

struct OpInput {
  std::string name;
  /// The dtypes that the helper accepts, which for an operand means after promotion.
  DataTypeSet types = TND_TYPE_SET(TND_ALL_TYPES);
  Arity arity = Arity::ONE;
  InputRole role = InputRole::OPERAND;
};

template <class T>
struct OpArgument {
  std::string name;
  /// A default makes the argument optional.
  std::optional<T> defaultValue{};
  Arity arity = Arity::ONE;
};

// GCC 12 leaves a symbol undefined if it first needs these defaults inside a declaration's braces.
static_assert(
    std::is_nothrow_default_constructible_v<std::tuple<OpArgument<double>, OpArgument<int64_t>, OpArgument<bool>,
                                                       OpArgument<DataType>, OpArgument<std::string>>>);

/// Bounds on the error of an op's float results, in units in the last place. 0 means exactly rounded.
struct Accuracy {
  double float32 = 0;
  double float64 = 0;
  /// A literal that says what the error is measured against, if not the result.
  std::string_view note{};
};

/// Everything about an op. Give the fields by name, as more may be added.
struct OpDeclaration {
  /// In snake_case.
  std::string name;
  std::vector<std::string> aliases{};
  /// One line.
  std::string doc{};
  /// The heading that it is listed under.
  std::string family{};
  Accuracy accuracy{};

  std::vector<OpInput> inputs{};
  std::vector<std::string> outputs{"z"};
  /// The one entry of `outputs` stands for as many as the shape function declares.
  bool anyOutputCount = false;
  std::vector<OpArgument<double>> tArgs{};
  std::vector<OpArgument<int64_t>> iArgs{};
  std::vector<OpArgument<bool>> bArgs{};
  std::vector<OpArgument<DataType>> dArgs{};
  std::vector<OpArgument<std::string>> sArgs{};
  /// The parameters of the functions that are generated for other languages, if not the required inputs and arguments
  /// followed by the optional ones. Each form names its parameters with their kinds, and those after a bar may be left
  /// out: "in.x i.num | t.base d.dtype".
  std::vector<std::string> forms{};

  Promotion promotion = Promotion::NONE;
  /// The helpers are right when an output is the very same view as an input. Otherwise they never see any overlap.
  bool inPlace = false;
  /// The helpers convert dtypes as they go, and read weak scalars on the host. Otherwise they get promoted copies, and
  /// outputs of the declared dtypes.
  bool convertsTypes = false;
  /// The shape function may give the outputs themselves, with Context::declareResult. If it always does, the op needs
  /// no helper.
  bool givesResults = false;

  /// Checks what is particular to the op, and calls Context::declareOutput for each output in turn.
  std::function<void(Context&)> shape{};
  /// The helpers compute the outputs. They run between prepare and register, and only if some output has elements.
  std::function<void(const Context&)> cpu{};
  /// Without one, a call on a device runs `cpu` and counts as a host fallback.
  std::function<void(const Context&)> cuda{};
  /// Without one, a gradient that would pass through the op is an error.
  Gradient gradient{};
};

}  // namespace tandem
