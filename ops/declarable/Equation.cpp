#include "ops/declarable/Equation.h"

#include <algorithm>
#include <optional>

#include "array/fail.h"

namespace tandem::internal {
namespace {

bool isLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

struct Subscripts {
  explicit Subscripts(std::string_view text) {
    for (; !text.empty(); text.remove_prefix(1)) {
      if (text.starts_with("...") && !ellipsis) {
        ellipsis = letters.size();
        text.remove_prefix(2);
      } else if (isLetter(text[0])) {
        letters += text[0];
      } else if (text[0] != ' ') {
        const bool prints = text[0] > ' ' && text[0] <= '~';
        fail(
            Status::BAD_PARAMS, "subscripts are letters and one ellipsis, but the equation has ",
            prints ? internal::text('\'', text[0], '\'') : internal::text("the byte ", +static_cast<uint8_t>(text[0])));
      }
    }
  }

  std::string labels(size_t unnamed) const {
    std::string all = letters;
    for (size_t distance = 1; distance <= unnamed; ++distance)
      all.insert(ellipsis.value_or(0), 1, static_cast<char>(distance));
    return all;
  }

  std::string letters;
  std::optional<size_t> ellipsis;
};

std::string nameOf(char label) { return isLetter(label) ? text('\'', label, '\'') : "an axis of the ellipsis"; }

}  // namespace

Equation::Equation(std::string_view text, const std::vector<Shape>& shapes) {
  if (shapes.size() > kMaxOperands)
    fail(Status::BAD_ARGUMENTS, shapes.size(), " operands are above the limit of ", kMaxOperands);
  const size_t arrow = text.find("->");
  std::string_view left = text.substr(0, arrow);
  if (const size_t count = std::ranges::count(left, ',') + 1; count != shapes.size())
    fail(Status::BAD_ARGUMENTS, "the equation has ", count, " operands, but got ", shapes.size());

  extents.fill(1);
  std::string named;
  size_t unnamed = 0;
  for (const Shape& shape : shapes) {
    const Subscripts subscripts(left.substr(0, left.find(',')));
    left.remove_prefix(std::min(left.find(','), left.size() - 1) + 1);
    const size_t count = subscripts.letters.size();
    if (count > shape.size() || (count < shape.size() && !subscripts.ellipsis))
      fail(Status::BAD_RANK, "operand ", inputs.size(), " has shape ", shape, ", but ", count, " subscripts");
    const std::string labels = subscripts.labels(shape.size() - count);
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      int64_t& extent = extents[labels[axis]];
      const int64_t earlier = labels.find(labels[axis]) < axis  ? shape[labels.find(labels[axis])]
                              : extent == 1 || shape[axis] == 1 ? shape[axis]
                                                                : extent;
      if (shape[axis] != earlier) {
        fail(Status::BAD_SHAPE, nameOf(labels[axis]), " has extent ", shape[axis], " in operand ", inputs.size(), " ",
             shape, ", but ", earlier, " before that");
      }
      if (extent == 1) extent = shape[axis];
    }
    named += subscripts.letters;
    unnamed = std::max(unnamed, shape.size() - count);
    inputs.push_back(labels);
  }

  // An implicit output has the ellipsis, and then the letters that occur once, in order.
  Subscripts result(arrow == std::string_view::npos ? "..." : text.substr(arrow + 2));
  for (char letter = 'A'; letter <= 'z' && arrow == std::string_view::npos; ++letter) {
    if (std::ranges::count(named, letter) == 1) result.letters += letter;
  }
  for (size_t i = 0; i < result.letters.size(); ++i) {
    const char letter = result.letters[i];
    if (named.find(letter) == std::string::npos)
      fail(Status::BAD_PARAMS, "no operand has the output's ", nameOf(letter));
    if (result.letters.find(letter) < i) fail(Status::BAD_PARAMS, "the output repeats ", nameOf(letter));
  }
  if (unnamed > 0 && !result.ellipsis)
    fail(Status::BAD_PARAMS, "the operands have an ellipsis, but the output has none");
  output = result.labels(unnamed);
}

Shape Equation::shapeOf(const std::string& labels) const {
  Shape shape;
  for (const char label : labels) shape.push_back(extents[label]);
  return shape;
}

}  // namespace tandem::internal
