#include <set>
#include <thread>

#include "examples/minilm.h"
#include "tests_cpu/support/OpLog.h"
#include "tests_cpu/support/checks.h"

namespace tandem::testing {
namespace {

using Lines = std::vector<std::string>;

// One layer, with 24 features.
using minilm::Encoder;

Encoder tinyEncoder() {
  std::map<std::string, NDArray> weights;
  for (const std::string name : {"word", "position", "token_type"})
    weights["embeddings." + name + "_embeddings.weight"] = NDArrayFactory::ones({10, 24});
  const std::string layer = "encoder.layer.0.";
  for (const std::string& name : {std::string("embeddings."), layer + "attention.output.", layer + "output."})
    weights[name + "LayerNorm.weight"] = weights[name + "LayerNorm.bias"] = NDArrayFactory::ones({24});
  for (const char* name : {"attention.self.query", "attention.self.key", "attention.self.value",
                           "attention.output.dense", "intermediate.dense", "output.dense"}) {
    weights[layer + name + ".weight"] = NDArrayFactory::ones({24, 24});
    weights[layer + name + ".bias"] = NDArrayFactory::ones({24});
  }
  return Encoder(std::move(weights));
}

TEST(Interceptor, ListsEveryOpAndViewThatMiniLmRuns) {
  const Encoder encoder = tinyEncoder();
  const NDArray ids = counting({2, 5}, DataType::INT64);
  OpLog log;
  encoder(ids);

  Lines wanted{"gather [2,5,24]",     "view [5,24]",  "view [24]",    "add [5,24]", "add [2,5,24]",
               "layer_norm [2,5,24]", "equals [2,5]", "select [2,5]", "cast [2,5]"};
  const Lines dense{"linear [2,5,24]"};
  const Lines byHead{"view [2,5,12,2]", "view [2,12,5,2]"};
  const Lines normalise{"layer_norm [2,5,24]"};
  for (const Lines& part : {dense, byHead, dense, byHead,
                            Lines{"matmul [2,12,5,5]", "view [2,1,1,5]", "add [2,12,5,5]", "softmax [2,12,5,5]"}, dense,
                            byHead, byHead, Lines{"matmul [2,12,5,2]"}, dense, normalise, dense, dense, normalise}) {
    wanted.insert(wanted.end(), part.begin(), part.end());
  }
  // C++ leaves the order of a call's operands open.
  EXPECT_EQ(std::multiset(log.outermost.begin(), log.outermost.end()), std::multiset(wanted.begin(), wanted.end()));
  EXPECT_EQ(log.outermost.front(), wanted.front());
  EXPECT_EQ(log.outermost.back(), wanted.back());
}

TEST(Interceptor, HearsOfWhatACompositeDoesAndLeavesTheTapeWorking) {
  const NDArray x = counting({2, 2});
  Tape tape;
  tape.watch(x);
  NDArray trace;
  {
    OpLog log;
    trace = ops::trace(x);
    EXPECT_EQ(log.outermost, Lines{"trace []"});
    EXPECT_EQ(log.nested, (Lines{"view [2]", "reduce_sum []"}));
  }
  EXPECT_TRUE(holds(tape.gradient(trace, {x})[0], {1, 0, 0, 1}));
}

// Runs a function of each call in place of passing it on.
class Hook final : public Interceptor {
 public:
  explicit Hook(std::function<void(InterceptedCall&)> action) : action_(std::move(action)) {}

 private:
  void onCall(InterceptedCall& call) override { action_(call); }

  std::function<void(InterceptedCall&)> action_;
};

TEST(Interceptor, HearsOnlyItsOwnThreadAndNotItsOwnOps) {
  const NDArray x = counting({3});
  OpLog older;
  int heard = 0;
  const Hook newer([&](InterceptedCall& call) {
    ++heard;
    call.proceed();
    ops::isnan(call.context().output(0));
  });
  ops::exp(x);
  std::thread([&] { ops::log(x); }).join();
  EXPECT_EQ(heard, 1);
  EXPECT_EQ(older.outermost, (Lines{"exp [3]", "isnan [3]"}));
}

TEST(Interceptor, MustRunEachCallOnce) {
  const NDArray x = counting({3});
  {
    const Hook never([](InterceptedCall&) {});
    EXPECT_ERROR(KERNEL_FAILURE, "exp: an interceptor returned, though the call has not run", ops::exp(x));
  }
  {
    const Hook twice([](InterceptedCall& call) {
      call.proceed();
      call.proceed();
    });
    EXPECT_ERROR(KERNEL_FAILURE, "exp: an interceptor tried to run the call twice", ops::exp(x));
  }
  EXPECT_TRUE(holds(x + 1, {1, 2, 3}));
}

}  // namespace
}  // namespace tandem::testing
