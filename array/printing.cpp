#include <tandem/array/NDArray.h>

#include <algorithm>
#include <ostream>
#include <string>
#include <vector>

#include "array/fail.h"
#include "array/floatText.h"

namespace tandem {
namespace {

// NumPy's default print options.
constexpr int64_t kSummaryThreshold = 1000;
constexpr int64_t kEdgeItems = 3;
constexpr size_t kLineWidth = 75;
// A summary shortens only long axes, so many short ones can still ask for more text than memory holds.
constexpr size_t kMaxShownElements = size_t{1} << 22;
constexpr int64_t kGap = -1;

std::string exactText(const NDArray& array, int64_t index) {
  if (array.dataType() == DataType::BOOL) return array.e<bool>(index) ? "True" : "False";
  if (array.dataType() == DataType::UINT64) return std::to_string(array.e<uint64_t>(index));
  return std::to_string(array.e<int64_t>(index));
}

class Printer {
 public:
  explicit Printer(const NDArray& array) : array_(array) {
    collect(0, 0);
    if (isFloat(array.dataType())) {
      std::vector<double> values(shown_.size());
      std::ranges::transform(shown_, values.begin(), [&](int64_t index) { return array.e<double>(index); });
      words_ = internal::formatFloats(values, array.dataType());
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
      } else if (position != 0 && ++column + item.size() + array_.rankOf() > kLineWidth) {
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
  std::vector<int64_t> positions(int axis) const {
    const int64_t extent = array_.sizeAt(axis);
    const bool summarised = array_.lengthOf() > kSummaryThreshold && extent > 2 * kEdgeItems;
    std::vector<int64_t> result;
    for (int64_t position = 0; position < extent; ++position) {
      if (summarised && position == kEdgeItems) {
        result.push_back(kGap);
        position = extent - kEdgeItems;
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
  std::vector<int64_t> shown_;
  std::vector<std::string> words_;
  size_t next_ = 0;
};

}  // namespace

std::string NDArray::toString() const {
  if (isEmpty()) return "[]";
  if (rankOf() > 0) return Printer(*this).print();
  return isFloat(dataType()) ? internal::formatFloat(e<double>(), dataType()) : exactText(*this, 0);
}

std::ostream& operator<<(std::ostream& stream, const NDArray& array) { return stream << array.toString(); }

}  // namespace tandem
