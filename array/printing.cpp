#include <tandem/array/NDArray.h>

#include <algorithm>
#include <mutex>
#include <ostream>
#include <string>
#include <vector>

#include "array/fail.h"
#include "array/floatText.h"
#include "array/lockAcrossForks.h"
#include "array/parts.h"
#include "array/typeTable.h"

namespace tandem {
namespace {

// A summary shortens only long axes, so many short ones can still ask for more text than memory holds.
constexpr size_t kMaxShownElements = size_t{1} << 22;
constexpr int64_t kGap = -1;

struct ProcessOptions {
  ProcessOptions() { internal::lockAcrossForks<ProcessOptions>(mutex); }

  std::mutex mutex;
  PrintOptions options;
};

ProcessOptions& process() {
  static auto* const instance = new ProcessOptions;
  return *instance;
}

void check(const PrintOptions& options) {
  if (options.precision < 0 || options.precision > 50)
    internal::fail(Status::BAD_PARAMS, "printing: the precision must be from 0 to 50, not ", options.precision);
  if (options.edgeItems < 1 || options.threshold < 0 || options.lineWidth < 0)
    internal::fail(Status::BAD_PARAMS, "printing: the edge items must be at least 1, and no option negative");
}

std::string exactText(const NDArray& array, int64_t index) {
  if (array.dataType() == DataType::BOOL) return array.e<bool>(index) ? "True" : "False";
  if (array.dataType() == DataType::UINT64) return std::to_string(array.e<uint64_t>(index));
  return std::to_string(array.e<int64_t>(index));
}

class Printer {
 public:
  Printer(const NDArray& array, const PrintOptions& options) : array_(array), options_(options) {
    collect(0, 0);
    if (internal::isInexact(array.dataType())) {
      words_ = formatted(internal::realPartOf(array), false);
      if (isComplex(array.dataType()))
        std::ranges::transform(words_, formatted(internal::imagPartOf(array), true), words_.begin(), std::plus());
      return;
    }
    size_t width = array.dataType() == DataType::BOOL ? 5 : 0;
    for (const int64_t index : shown_) width = std::max(width, words_.emplace_back(exactText(array, index)).size());
    for (std::string& word : words_) word.insert(0, width - word.size(), ' ');
  }

  std::string print(int axis = 0) {
    const std::string indent(axis + 1, ' ');
    const int axesBelow = array_.rankOf() - axis - 1;
    std::string text = "[";
    size_t column = indent.size();
    for (const int64_t position : positions(axis)) {
      const std::string item = position == kGap ? "..." : axesBelow > 0 ? print(axis + 1) : words_[next_++];
      if (position != 0 && axesBelow > 0) {
        text.append(axesBelow, '\n').append(indent);
      } else if (position != 0 && std::cmp_greater(++column + item.size() + array_.rankOf(), options_.lineWidth)) {
        text.erase(text.find_last_not_of(' ') + 1);
        text.append("\n").append(indent);
        column = indent.size();
      } else if (position != 0) {
        text += ' ';
      }
      text += item;
      column += item.size();
    }
    return text + ']';
  }

 private:
  std::vector<std::string> formatted(const NDArray& part, bool isImaginary) const {
    std::vector<double> values(shown_.size());
    std::ranges::transform(shown_, values.begin(), [&](int64_t index) { return part.e<double>(index); });
    return internal::formatFloats(values, part.dataType(), options_, isImaginary);
  }

  std::vector<int64_t> positions(int axis) const {
    const int64_t extent = array_.sizeAt(axis);
    const bool summarised = array_.lengthOf() > options_.threshold && extent - options_.edgeItems > options_.edgeItems;
    std::vector<int64_t> result;
    // One more than the limit is enough to be refused.
    for (int64_t position = 0; position < extent && result.size() <= kMaxShownElements + 1; ++position) {
      if (summarised && position == options_.edgeItems) {
        result.push_back(kGap);
        position = extent - options_.edgeItems;
      }
      result.push_back(position);
    }
    return result;
  }

  void collect(int axis, int64_t index) {
    if (axis < array_.rankOf()) {
      for (const int64_t position : positions(axis)) {
        if (position != kGap) collect(axis + 1, index * array_.sizeAt(axis) + position);
      }
    } else if (shown_.size() < kMaxShownElements) {
      shown_.push_back(index);
    } else {
      internal::fail(Status::BAD_SHAPE, "printing shape ", array_.shape(), " would show over ", kMaxShownElements,
                     " elements");
    }
  }

  const NDArray& array_;
  const PrintOptions& options_;
  std::vector<int64_t> shown_;
  std::vector<std::string> words_;
  size_t next_ = 0;
};

}  // namespace

PrintOptions printOptions() {
  const std::lock_guard lock(process().mutex);
  return process().options;
}

void setPrintOptions(const PrintOptions& options) {
  check(options);
  const std::lock_guard lock(process().mutex);
  process().options = options;
}

std::string NDArray::toString(const PrintOptions& options) const {
  check(options);
  if (isEmpty()) return "[]";
  if (rankOf() > 0) return Printer(*this, options).print();
  if (isComplex(dataType())) {
    return internal::formatComplex(internal::realPartOf(*this).e<double>(), internal::imagPartOf(*this).e<double>(),
                                   internal::partTypeOf(dataType()));
  }
  return isFloat(dataType()) ? internal::formatFloat(e<double>(), dataType()) : exactText(*this, 0);
}

std::ostream& operator<<(std::ostream& stream, const NDArray& array) { return stream << array.toString(); }

}  // namespace tandem
