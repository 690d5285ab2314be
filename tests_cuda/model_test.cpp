// Random host reads and writes, device ops, views and streams, against a model that also knows which transfers are due.
#include <memory>
#include <set>

#include "tests_cpu/support/layouts.h"
#include "tests_cuda/device.h"

namespace tandem::testing {
namespace {

constexpr int kHost = -1;
constexpr int64_t kSide = 6;

struct Tracked {
  NDArray array = counting({kSide, kSide}, DataType::INT32);
  std::vector<long double> values = elementsOf(array);
  std::set<int> current{kHost};
};

// A view, and where its elements are in the model.
struct Part {
  Tracked& of;
  NDArray view;

  std::vector<int64_t> places() const {
    std::vector<int64_t> offsets = offsetsOf(view);
    for (int64_t& offset : offsets) offset += view.offset();
    return offsets;
  }

  std::vector<long double> values() const {
    std::vector<long double> picked;
    for (const int64_t place : places()) picked.push_back(of.values[place]);
    return picked;
  }
};

class Model {
 public:
  explicit Model(uint64_t seed) : random_(seed) {
    for (auto& stream : streams_) stream = std::make_unique<Stream>(anyDevice());
  }

  void step() {
    const int64_t choice = pick(20);
    Tracked& tracked = arrays_[pick(3)];
    if (choice < 12) {
      compute(tracked);
    } else if (choice < 15) {
      const Part part = anyPart(tracked, 1 + pick(kSide));
      need(tracked, kHost);
      EXPECT_TRUE(holds(part.view, part.values()));
    } else if (choice < 18) {
      writeOnHost(tracked, choice == 17);
    } else if (choice == 18) {
      tracked = Tracked();
    } else {
      streams_[pick(3)] = std::make_unique<Stream>(anyDevice());
    }
    EXPECT_EQ(transfers_.count(), due_);
  }

 private:
  int64_t pick(int64_t count) { return below(random_, count); }
  int anyDevice() { return static_cast<int>(pick(std::min(LaunchContext::deviceCount(), 2))); }

  LaunchContext anyContext() {
    const int64_t choice = pick(6);
    return choice == 0  ? LaunchContext::cpu()
           : choice < 3 ? LaunchContext::cuda(anyDevice())
                        : LaunchContext(*streams_[choice - 3]);
  }

  Part anyPart(Tracked& tracked, int64_t rows) {
    const int64_t first = pick(kSide - rows + 1);
    const NDArray turned = pick(2) == 0 ? tracked.array : tracked.array.transpose();
    return {tracked, turned.slice({Slice{first, first + rows}, Slice{.step = pick(2) == 0 ? 1 : -1}})};
  }

  // A copy that is not current comes from the host's if that is, and otherwise from a device.
  void need(Tracked& tracked, int place) {
    const bool isOnHost = tracked.current.contains(kHost);
    if (!tracked.current.insert(place).second) return;
    due_.first += isOnHost ? 1 : 0;
    due_.second += place == kHost ? 1 : 0;
  }

  void writeOnHost(Tracked& tracked, bool mapped) {
    const int64_t place = pick(kSide * kSide);
    const auto value = static_cast<int32_t>(pick(100));
    if (mapped) {
      static_cast<int32_t*>(tracked.array.dataBuffer()->map(true))[place] = value;
      tracked.array.dataBuffer()->unmap();
    } else {
      tracked.array.p(place, value);
    }
    need(tracked, kHost);
    tracked.values[place] = value;
    tracked.current = {kHost};
  }

  void compute(Tracked& target) {
    const int64_t rows = pick(2) == 0 ? kSide : 1 + pick(kSide);
    const Part out = anyPart(target, rows);
    const auto anyInput = [&] {
      Tracked& source = arrays_[pick(3)];
      return &source == &target ? out : anyPart(source, rows);
    };
    const Part x = anyInput();
    const Part y = anyInput();
    const LaunchContext context = anyContext();
    const bool byHand = !context.isCpu() && pick(3) == 0;
    on(context, [&] {
      if (byHand) return incrementByHand(x.view, out.view);
      ops::subtract(x.view, y.view, out.view);
    });

    need(x.of, context.device());
    if (!byHand) need(y.of, context.device());
    // Only the library knows that it writes every element.
    if (rows < kSide || byHand) need(target, context.device());
    const std::vector<long double> a = x.values();
    const std::vector<long double> b = y.values();
    for (size_t i = 0; const int64_t place : out.places()) {
      target.values[place] = static_cast<int32_t>(static_cast<int64_t>(byHand ? a[i] + 1 : a[i] - b[i]));
      ++i;
    }
    target.current = {context.device()};
  }

  Random random_;
  Tracked arrays_[3];
  std::unique_ptr<Stream> streams_[3];
  Transfers transfers_;
  Counts due_;
};

TEST(CoherenceModel, GivesTheValuesAndMakesTheTransfersOfTheReference) {
  for (uint64_t seed = 0; seed < 40; ++seed) {
    Model model(seed);
    for (int step = 0; step < 500; ++step) {
      model.step();
      ASSERT_FALSE(HasFailure()) << "seed " << seed << ", step " << step;
    }
  }
}

}  // namespace
}  // namespace tandem::testing
