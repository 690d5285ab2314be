#include <tandem/array/shape.h>

#include <ostream>

#include "array/fail.h"
#include "array/layout.h"

namespace tandem {

using internal::fail;

void Shape::failRank() { fail(Status::BAD_RANK, "an array has at most ", kMaxRank, " axes"); }

std::ostream& operator<<(std::ostream& stream, const Shape& shape) {
  std::string listed;
  for (const int64_t value : shape) listed.append(listed.empty() ? "" : ",").append(std::to_string(value));
  return stream << '[' << listed << ']';
}

Shape shape::broadcast(const Shape& a, const Shape& b) {
  Shape result = a;
  if (!internal::broadcastInto(result, b)) fail(Status::BAD_SHAPE, a, " and ", b, " do not broadcast");
  return result;
}

int shape::normalizeAxis(int64_t axis, int rank) {
  if (axis < -rank || axis >= rank) fail(Status::BAD_PARAMS, "axis ", axis, " is out of range for rank ", rank);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

}  // namespace tandem
