#include "array/overlap.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>
#include <optional>
#include <vector>

#include "array/Coherence.h"
#include "array/DeviceCopies.h"
#include "array/layout.h"
#include "array/typeTable.h"

namespace tandem::internal {
namespace {

// Decides whether sum(step[i] * x[i]) == target for some 0 <= x[i] <= limit[i], by a depth-first search from the
// largest step that is pruned by the reach and the common divisor of the remaining terms.
class BoundedEquation {
 public:
  void add(int64_t step, int64_t limit) {
    if (step == 0 || limit == 0) return;
    auto* same =
        std::find_if(terms_.begin(), terms_.begin() + count_, [&](const Term& term) { return term.step == step; });
    if (same == terms_.begin() + count_) terms_[count_++] = {step, 0, 0, 0};
    same->limit += limit;
  }

  bool mayReach(int64_t target) {
    std::sort(terms_.begin(), terms_.begin() + count_, [](const Term& a, const Term& b) { return a.step < b.step; });
    int64_t reach = 0;
    int64_t divisor = 0;
    for (int i = 0; i < count_; ++i) {
      terms_[i].reachBelow = reach;
      reach += terms_[i].step * terms_[i].limit;
      terms_[i].divisor = divisor = std::gcd(divisor, terms_[i].step);
    }
    return target >= 0 && search(count_ - 1, target);
  }

 private:
  struct Term {
    int64_t step, limit, reachBelow, divisor;
  };

  bool search(int index, int64_t target) {
    if (index < 0) return target == 0;
    const Term& term = terms_[index];
    if (target % term.divisor != 0) return false;
    const int64_t fewest = std::max<int64_t>(0, (target - term.reachBelow + term.step - 1) / term.step);
    for (int64_t x = std::min(term.limit, target / term.step); x >= fewest; --x) {
      if (--budget_ < 0 || search(index - 1, target - x * term.step)) return true;
    }
    return false;
  }

  std::array<Term, 2 * kMaxRank + 1> terms_;
  int count_ = 0;
  int64_t budget_ = 1 << 18;
};

// The distance in bytes from a's element [0,...,0] to b's, if they lie in the same memory at all.
std::optional<int64_t> distance(const NDArray& a, const NDArray& b) {
  const DataBuffer& first = *a.dataBuffer();
  const DataBuffer& second = *b.dataBuffer();
  int64_t betweenBuffers = 0;
  if (&first != &second) {
    const intptr_t from = addressOf(first);
    const intptr_t to = addressOf(second);
    betweenBuffers = to - from;
    if (from == 0 || to == 0 || betweenBuffers >= first.bytes() || -betweenBuffers >= second.bytes())
      return std::nullopt;
  }
  return betweenBuffers + b.offset() * rowOf(b.dataType()).size - a.offset() * rowOf(a.dataType()).size;
}

// The place of an array that overlaps another, found by marking the bytes of those whose spans meet.
std::optional<size_t> anyThatOverlaps(List<const NDArray*> arrays) {
  struct Placed {
    // Null for exposed memory, which several buffers may share.
    const DataBuffer* buffer;
    intptr_t base;
    Region region;
    size_t index;

    intptr_t first() const { return base + region.first(); }
  };
  std::vector<Placed> all;
  for (size_t i = 0; i < arrays.size(); ++i) {
    if (arrays[i] == nullptr || arrays[i]->isEmpty()) continue;
    const DataBuffer& buffer = *arrays[i]->dataBuffer();
    all.push_back(
        {buffer.isExposed() ? nullptr : &buffer, buffer.isExposed() ? addressOf(buffer) : 0, Region(*arrays[i]), i});
  }
  std::ranges::sort(all, {},
                    [](const Placed& one) { return std::pair(reinterpret_cast<intptr_t>(one.buffer), one.first()); });
  for (auto group = all.begin(), end = group; group != all.end(); group = end) {
    intptr_t reach = group->first() + 1;
    for (; end != all.end() && end->buffer == group->buffer && end->first() < reach; ++end)
      reach = std::max(reach, end->first() + end->region.span());
    if (end - group == 1) continue;
    std::vector<bool> isTaken(reach - group->first());
    for (auto one = group; one != end; ++one) {
      bool meets = false;
      one->region.forEachRun([&](int64_t first, int64_t bytes) {
        const auto start = isTaken.begin() + (one->base + first - group->first());
        meets |= std::find(start, start + bytes, true) != start + bytes;
        std::fill_n(start, bytes, true);
      });
      if (meets) return one->index;
    }
  }
  return {};
}

}  // namespace

intptr_t addressOf(const DataBuffer& buffer) {
  return reinterpret_cast<intptr_t>(buffer.isExposedOnDevice() ? DeviceCopies::exposedAddress(buffer)
                                                               : Coherence::hostAddress(buffer));
}

bool overlapsItself(const NDArray& array) {
  if (shape::elementWiseStride(array.shapeInfo()) != 0 || array.isEmpty()) return false;
  const List<int64_t> extents = extentsOf(array);
  const List<int64_t> strides = stridesOf(array);
  // Two elements coincide if their coordinates first differ on some axis, by d > 0, and the later axes make up for it.
  for (size_t first = 0; first < extents.size(); ++first) {
    if (extents[first] == 1) continue;
    BoundedEquation equation;
    equation.add(std::abs(strides[first]), extents[first] - 2);
    int64_t target = -std::abs(strides[first]);
    for (size_t axis = first + 1; axis < extents.size(); ++axis) {
      equation.add(std::abs(strides[axis]), 2 * (extents[axis] - 1));
      target += std::abs(strides[axis]) * (extents[axis] - 1);
    }
    if (equation.mayReach(target)) return true;
  }
  return false;
}

bool overlap(const NDArray& a, const NDArray& b) {
  const std::optional<int64_t> gap = distance(a, b);
  if (!gap || a.isEmpty() || b.isEmpty()) return false;
  // A byte counted up from a's lowest must equal one counted down from b's highest.
  BoundedEquation equation;
  for (const NDArray* array : {&a, &b}) {
    const int size = rowOf(array->dataType()).size;
    equation.add(1, size - 1);
    for (int axis = 0; axis < array->rankOf(); ++axis) {
      const int64_t limit = extentsOf(*array)[axis] - 1;
      if (limit > 0) equation.add(std::abs(stridesOf(*array)[axis]) * size, limit);
    }
  }
  const int64_t lowest = reachOf(extentsOf(a), stridesOf(a)).lowest * rowOf(a.dataType()).size;
  const int64_t highest = (reachOf(extentsOf(b), stridesOf(b)).highest + 1) * rowOf(b.dataType()).size - 1;
  return equation.mayReach(*gap + highest - lowest);
}

std::optional<std::pair<size_t, size_t>> firstOverlap(List<const NDArray*> arrays) {
  constexpr size_t kFew = 64;
  const std::optional<size_t> suspect = arrays.size() > kFew ? anyThatOverlaps(arrays) : 0;
  if (!suspect) return {};
  for (size_t i = *suspect; i < arrays.size(); ++i) {
    for (size_t other = 0; other < arrays.size() && arrays[i] != nullptr; ++other) {
      if (other != i && arrays[other] != nullptr && overlap(*arrays[i], *arrays[other])) return std::minmax(i, other);
    }
  }
  return {};
}

bool sameElements(const NDArray& a, const NDArray& b) {
  if (distance(a, b) != 0 || rowOf(a.dataType()).size != rowOf(b.dataType()).size) return false;
  if (!sameValues(extentsOf(a), extentsOf(b))) return false;
  for (int axis = 0; axis < a.rankOf(); ++axis) {
    if (extentsOf(a)[axis] > 1 && stridesOf(a)[axis] != stridesOf(b)[axis]) return false;
  }
  return true;
}

}  // namespace tandem::internal
