#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "array/cuda/runtime.h"
#include "array/fail.h"
#include "array/typeTable.h"
#include "ops/helpers/cuda/RuntimeKernel.h"
#include "ops/helpers/cuda/fusedSource.h"

namespace tandem::internal::cuda {
namespace {

constexpr const char* kHelpers = R"(
using namespace tandem;

template <class T>
struct alignas(sizeof(T) * kLanes < 16 ? sizeof(T) * kLanes : 16) Lanes {
  T of[kLanes];
};

template <class T>
__device__ inline Lanes<T> loadLanes(uint64_t address, int64_t offset, int64_t stride, bool isWhole) {
  const T* from = reinterpret_cast<const T*>(address) + offset;
  if (isWhole) return *reinterpret_cast<const Lanes<T>*>(from);
  Lanes<T> lanes;
  TND_UNROLL
  for (int lane = 0; lane < kLanes; ++lane) lanes.of[lane] = from[lane * stride];
  return lanes;
}

template <class T>
__device__ inline void storeLanes(uint64_t address, int64_t offset, int64_t stride, bool isWhole, const Lanes<T>& lanes) {
  T* to = reinterpret_cast<T*>(address) + offset;
  if (isWhole) {
    *reinterpret_cast<Lanes<T>*>(to) = lanes;
    return;
  }
  TND_UNROLL
  for (int lane = 0; lane < kLanes; ++lane) to[lane * stride] = lanes.of[lane];
}

template <class T>
__device__ inline T scalarIn(uint64_t word) {
  return detail::bitCast<T>(static_cast<detail::BitsOf<T>>(word));
}
)";

std::string typeInSource(DataType type) {
  if (type == DataType::FLOAT32 || type == DataType::FLOAT64) return type == DataType::FLOAT32 ? "float" : "double";
  return text(type, isInteger(type) ? "_t" : "");
}

// A bool array may hold any bytes.
std::string storedTypeInSource(DataType type) { return typeInSource(type == DataType::BOOL ? DataType::UINT8 : type); }

std::string nameOfFormula(const KernelId& formula) {
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(formula.name().name(), nullptr, nullptr, nullptr), std::free);
  if (name == nullptr) throw std::bad_alloc();
  return name.get();
}

std::string includesFor(const FusedLoop& loop) {
  std::set<std::string> families{"ops/math/Formula.h"};
  for (const FusedLoop::Step& step : loop.steps) {
    if (step.formula == nullptr) continue;
    const std::string name = nameOfFormula(*step.formula);
    const std::string declaration = "\nstruct " + name.substr(name.rfind(':') + 1) + " :";
    for (const auto& [path, contents] : embeddedHeaders()) {
      if (std::string_view(path).starts_with("ops/math/formulas/") &&
          std::string_view(contents).find(declaration) != std::string_view::npos)
        families.insert(path);
    }
  }
  std::string lines = "#include <tandem/array/DataType.h>\n";
  for (const std::string& family : families) lines += "#include <" + family + ">\n";
  return lines;
}

// The arguments of loadLanes and storeLanes.
std::string placeOf(const FusedLoop::Operand& operand, size_t word, int lanes) {
  std::string offset = "0";
  bool staysAligned = operand.strides[0] == 1;
  for (size_t axis = 0; axis < operand.strides.size(); ++axis) {
    if (operand.strides[axis] != 0) offset += text(" + c", axis, " * ", operand.strides[axis]);
    staysAligned &= axis == 0 || operand.strides[axis] % lanes == 0;
  }
  return text("p.word[", word, "], ", offset, ", ", operand.strides[0], ", ", staysAligned ? "isAligned" : "false");
}

std::string linesOf(const FusedLoop& loop, const FusedLoop::Step& step) {
  const int first = step.results[0];
  const DataType type = loop.types[first];
  if (step.formula == nullptr)
    return text("      const auto v", first, " = convert<", typeInSource(type), ">(v", step.inputs[0], ");\n");
  const std::string formula = nameOfFormula(*step.formula);
  std::string lines = text("      const auto r", first, " = ", formula, isFloat(type) ? "::apply(" : "::applyInteger(");
  for (size_t i = 0; i < step.inputs.size(); ++i) lines += text(i > 0 ? ", v" : "v", step.inputs[i]);
  lines += ");\n";
  for (size_t o = 0; o < step.results.size(); ++o)
    lines += text("      const ", typeInSource(type), " v", step.results[o], " = math::outputOf<", formula, ", ", o,
                  ">(r", first, ");\n");
  return lines;
}

// A long body is bound by its arithmetic, and would only be compiled four times over.
int lanesFor(const FusedLoop& loop) {
  return loop.extents[0] % 4 == 0 && loop.steps.size() <= 48 && loop.length() >= 4096 ? 4 : 1;
}

}  // namespace

FusedSource::FusedSource(const FusedLoop& loop) : lanes(lanesFor(loop)), items(loop.length() / lanes) {
  const size_t firstScalar = loop.inputs.size() + loop.outputs.size();
  const size_t flag = firstScalar + loop.scalars.size();
  const char* index = items < (1 << 30) ? "uint32_t" : "uint64_t";
  std::string& out = code;
  out = text(includesFor(loop), "\nconstexpr int kLanes = ", lanes, ";\n", kHelpers);
  out += text("\nstruct Parameters {\n  uint64_t word[", flag + 1, "];\n};\n\n");
  out += text("extern \"C\" __global__ void __launch_bounds__(", kBlockThreads, ") fused(const Parameters p) {\n");
  out += text("  const bool isAligned = p.word[", flag, "] != 0;\n");
  for (size_t i = 0; i < loop.scalars.size(); ++i)
    out += text("  const auto v", loop.scalars[i], " = scalarIn<", typeInSource(loop.types[loop.scalars[i]]),
                ">(p.word[", firstScalar + i, "]);\n");
  out += text("  for (", index, " item = blockIdx.x * ", index, "{", kBlockThreads, "} + threadIdx.x; item < ", items,
              "; item += gridDim.x * ", index, "{", kBlockThreads, "}) {\n");
  int64_t inner = 1;
  for (size_t axis = 0; axis < loop.extents.size(); ++axis) {
    const int64_t extent = loop.extents[axis] / (axis == 0 ? lanes : 1);
    out += text("    const int64_t c", axis, " = int64_t(item / ", index, "{", inner, "}",
                axis + 1 < loop.extents.size() ? text(" % ", index, "{", extent, "}") : "",
                axis == 0 ? ") * kLanes;\n" : ");\n");
    inner *= extent;
  }
  for (size_t i = 0; i < loop.inputs.size(); ++i)
    out += text("    const auto in", i, " = loadLanes<", storedTypeInSource(loop.types[loop.inputs[i].value]), ">(",
                placeOf(loop.inputs[i], i, lanes), ");\n");
  for (size_t o = 0; o < loop.outputs.size(); ++o)
    out += text("    Lanes<", storedTypeInSource(loop.types[loop.outputs[o].value]), "> out", o, ";\n");
  out += "    TND_UNROLL\n    for (int lane = 0; lane < kLanes; ++lane) {\n";
  for (size_t i = 0; i < loop.inputs.size(); ++i)
    out += text("      const ", typeInSource(loop.types[loop.inputs[i].value]), " v", loop.inputs[i].value, " = in", i,
                ".of[lane];\n");
  for (const FusedLoop::Step& step : loop.steps) out += linesOf(loop, step);
  for (size_t o = 0; o < loop.outputs.size(); ++o)
    out += text("      out", o, ".of[lane] = v", loop.outputs[o].value, ";\n");
  out += "    }\n";
  for (size_t o = 0; o < loop.outputs.size(); ++o)
    out += text("    storeLanes(", placeOf(loop.outputs[o], loop.inputs.size() + o, lanes), ", out", o, ");\n");
  out += "  }\n}\n";
}

}  // namespace tandem::internal::cuda
