// Calls of any op through the C interface, the dialect's too: on views of every kind, with arguments by position and by
// name, into new or given outputs, with a tape or without.
#include <tandem/native/tandem_c.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <limits>

#include "tests_cpu/fuzz/fuzz.h"

namespace {

using namespace tandem;
using fuzzing::require;

constexpr double kInf = std::numeric_limits<double>::infinity();
// A size is small, or too large to allocate.
constexpr int64_t kIntegers[] = {0,  1, 2,  3,    4,         5,         -1,        -2,
                                 -3, 9, 33, -102, INT64_MAX, INT64_MIN, 1LL << 62, -(1LL << 62)};
constexpr double kReals[] = {0, 1,  2,      3,     -1,     -0.0, 0.5,   -2.5,
                             7, 40, 1e-300, 1e300, -1e300, kInf, -kInf, std::numeric_limits<double>::quiet_NaN()};
constexpr int32_t kTypes[] = {5, 6, 10, 9, 1, 3, 17, 7, 8, 11, 12, 13, 14, 30, 31, 2};
constexpr int64_t kExtents[] = {2, 3, 1, 0, 2, 3, 4, 17};
constexpr const char* kTexts[] = {"reflect", "symmetric", "constant", "ij,jk", "ii->i", "...a,a", ":i", "n.:", ""};

constexpr uint8_t kBools[] = {0, 1};

class Call : fuzzing::Decisions {
 public:
  using Decisions::Decisions;
  ~Call() {
    for (const tnd_array array : made_) require(tnd_array_release(array) == TND_OK);
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  void run() {
    static const std::vector<const DeclarableOp*> all = (OpRegistry::get("nd4j.identity"), OpRegistry::list());
    const OpDeclaration& declared = oneOf(all)->declaration();
    // Few calls of an op with many operands would pass its checks if each were chosen on its own.
    isOrderly_ = next() % 4 != 3;
    commonType_ = oneOf(std::span(kTypes, std::size(kTypes) - 1));
    commonExtent_ = oneOf(kExtents);
    tnd_op op = 0;
    require(tnd_op_find(declared.name.c_str(), &op) == TND_OK);
    std::vector<tnd_array> inputs(countFor(declared.inputs));
    for (tnd_array& input : inputs) input = array();
    const auto i = values(declared.iArgs, kIntegers, TND_ARG_INT);
    const auto t = values(declared.tArgs, kReals, TND_ARG_DOUBLE);
    const auto b = values(declared.bArgs, kBools, TND_ARG_BOOL);
    const auto d = values(declared.dArgs, kTypes, TND_ARG_DTYPE);
    const auto s = values(declared.sArgs, kTexts, TND_ARG_STRING);
    const tnd_args args{i.data(), t.data(), b.data(), d.data(), s.data(), count(i),
                        count(t), count(b), count(d), count(s), 0};

    const int64_t* const* infos = nullptr;
    int32_t outputCount = 0;
    if (!passes(tnd_op_output_shapes_named(op, inputs.data(), count(inputs), &args, named_.data(), count(named_),
                                           &infos, &outputCount)))
      return;
    std::vector<tnd_array> outputs;
    for (const int64_t* info : std::span(infos, outputCount)) {
      const ShapeInfo shape = ShapeInfo::parse(std::span(info, shape::shapeInfoLength(shape::rank(info))));
      if (shape.length() > fuzzing::kMaxElements) return;
      const int how = next() % 4;
      outputs.push_back(how < 2 ? 0 : how == 2 ? array(shape.extents()) : earlier());
    }
    const std::vector<tnd_array> given = outputs;
    const bool recorded = next() % 2 == 1;
    tnd_tape tape = 0;
    require(!recorded || tnd_tape_open(&tape) == TND_OK);
    std::vector<tnd_array> watched;
    std::ranges::copy_if(inputs, std::back_inserter(watched),
                         [&](tnd_array a) { return recorded && passes(tnd_tape_watch(tape, a)); });
    if (passes(tnd_op_execute_named(op, inputs.data(), count(inputs), outputs.data(), outputCount, &args, named_.data(),
                                    count(named_)))) {
      for (size_t o = 0; o < outputs.size(); ++o) {
        if (given[o] == 0) made_.push_back(outputs[o]);
      }
      if (recorded && !outputs.empty()) goBack(tape, outputs[next() % outputs.size()], watched);
    }
    require(!recorded || tnd_tape_close(tape) == TND_OK);
  }

 private:
  template <class T>
  static int32_t count(const std::vector<T>& items) {
    return static_cast<int32_t>(items.size());
  }

  static bool passes(int32_t status) {
    require(status != TND_KERNEL_FAILURE);
    return status == TND_OK;
  }

  template <class Entries>
  size_t countFor(const Entries& entries) {
    return entries.empty() ? 0
                           : std::max<int64_t>(std::ssize(entries) + oneOf(std::array{0, 0, -1, -2, -3, 1, 2, 5}), 0);
  }

  template <class Entry, class Value, size_t N>
  Value valueFor(const Entry& entry, const Value (&choices)[N]) {
    if constexpr (std::is_pointer_v<Value>) {
      if (!entry.choices.empty()) return entry.choices[next() % entry.choices.size()].c_str();
    }
    return oneOf(choices);
  }

  // Returns the arguments of one kind by position, or gives some of them by name.
  template <class Entry, class Value, size_t N>
  std::vector<Value> values(const std::vector<Entry>& entries, const Value (&choices)[N], int32_t kind) {
    const bool byName = next() % 2 == 0;
    std::vector<Value> positional(byName ? 0 : countFor(entries));
    for (size_t i = 0; i < positional.size(); ++i)
      positional[i] = valueFor(entries[std::min(i, entries.size() - 1)], choices);
    for (size_t i = 0; byName && i < entries.size(); ++i) {
      const int given = oneOf(std::array{0, 1, 1, 1, 2, 3});
      if (given == 0 || (i > 0 && entries[i].name == entries[i - 1].name)) continue;
      auto* const own = reinterpret_cast<Value*>(namedValues_.emplace_back().data());
      std::generate_n(own, given, [&] { return valueFor(entries[i], choices); });
      named_.push_back({entries[i].name.c_str(), kind, given, static_cast<const void*>(own)});
    }
    return positional;
  }

  tnd_array earlier() { return made_.empty() ? 0 : made_[next() % made_.size()]; }

  tnd_array array() {
    const int kind = next() % 8;
    if (kind == 7) return earlier();
    if (kind > 4) {
      tnd_array& scalar = made_.emplace_back();
      require((kind == 5 ? tnd_scalar_int(oneOf(kIntegers), &scalar) : tnd_scalar_float(oneOf(kReals), &scalar)) ==
              TND_OK);
      return scalar;
    }
    Shape extents;
    for (int axis = 0, rank = kind + (kind == 4 && next() % 4 == 3 ? 1 : 0); axis < rank; ++axis) {
      const int64_t extent = isOrderly_ && next() % 4 != 3 ? commonExtent_ : oneOf(kExtents);
      extents.push_back(std::min<int64_t>(extent, rank > 2 ? 4 : 17));
    }
    return array(extents);
  }

  // It lies in a block of its own size, so that any access beyond it is seen.
  tnd_array array(const Shape& extents) {
    const auto type = static_cast<DataType>(
        isOrderly_ && next() % 4 != 3 ? commonType_ : oneOf(std::span(kTypes, std::size(kTypes) - 1)));
    Shape strides = ShapeInfo(type, extents, next() % 2 == 0 ? 'c' : 'f').strides();
    int64_t offset = 0;
    int64_t length = 1;
    for (size_t axis = 0; axis < extents.size(); ++axis) {
      strides[axis] = std::min<int64_t>(strides[axis], 1 << 20) * oneOf(std::array{1, 1, 1, 1, 1, -1, 2, 0});
      const int64_t reach = std::clamp<int64_t>(extents[axis] - 1, 0, 1 << 20) * strides[axis];
      offset -= std::min<int64_t>(reach, 0);
      length += std::abs(reach);
    }
    if (length > 2 * fuzzing::kMaxElements) return 0;
    void* memory = std::malloc(length * sizeOf(type));
    const NDArray flat(DataBuffer::wrap(memory, length * sizeOf(type)), ShapeInfo(type, {length}));
    const int step = next();
    for (int64_t at = 0, which = next(); at < length; ++at, which += step) {
      const int64_t choice = which % (step < 128 ? 3 : 16);
      const int64_t integer = sizeOf(type) == 4 ? choice - 2 : kIntegers[choice];
      if (isFloat(type) || isComplex(type) || type == DataType::BOOL) {
        flat.p(at, kReals[choice]);
      } else {
        // Its low bytes, as p() refuses a value that does not fit.
        std::memcpy(static_cast<char*>(memory) + at * sizeOf(type), &integer, sizeOf(type));
      }
    }
    const ShapeInfo info = ShapeInfo::strided(type, extents, strides);
    require(tnd_array_wrap(memory, length * sizeOf(type), info.words(), shape::shapeInfoLength(info.rank()), offset, 0,
                           std::free, memory, &made_.emplace_back()) == TND_OK);
    return made_.back();
  }

  void goBack(tnd_tape tape, tnd_array target, const std::vector<tnd_array>& sources) {
    require(tnd_scalar_int(1, &made_.emplace_back()) == TND_OK);
    std::vector<tnd_array> gradients(sources.size());
    if (passes(tnd_tape_gradient(tape, target, made_.back(), sources.data(), count(sources), 0, gradients.data())))
      made_.insert(made_.end(), gradients.begin(), gradients.end());
  }

  bool isOrderly_ = false;
  int32_t commonType_ = 0;
  int64_t commonExtent_ = 0;
  std::vector<tnd_named_arg> named_;
  std::deque<std::array<int64_t, 3>> namedValues_;
  std::vector<tnd_array> made_;
};

}  // namespace

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const int64_t buffers = counters().liveBuffers;
  Call(std::span(data, size)).run();
  require(counters().liveBuffers == buffers);
  return 0;
}
