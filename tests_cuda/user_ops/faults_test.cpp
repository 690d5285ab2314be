// Each usual mistake in an op is caught, by checkOp or by the emulator, with a message that names it.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <tandem.h>
#include <tandem/ops/testing.h>

#include <cstdio>
#include <cstdlib>

#include "tests_cuda/user_ops/faults.h"

namespace tandem::testing {
namespace {

using enum DataType;
using Arrays = std::vector<NDArray>;
using ::testing::ContainsRegex;
using ::testing::ThrowsMessage;

// A right op, z = x + the reverse of y, for a test to spoil.
OpDeclaration rightOp() {
  return {
      .name = ::testing::UnitTest::GetInstance()->current_test_info()->name(),
      .inputs = {{"x", {FLOAT32, FLOAT64}}, {"y", {FLOAT32, FLOAT64}}},
      .promotion = Promotion::FLOAT,
      .shape =
          [](Context& call) {
            if (call.input(0).shape() != call.input(1).shape()) throw Error(Status::BAD_SHAPE, "the shapes differ");
            call.declareOutput(call.input(0).shape(), call.promotedType());
          },
      .cpu =
          [](const Context& call) {
            for (int64_t i = 0; i < call.output(0).lengthOf(); ++i)
              call.output(0).p(i, call.input(0).e<double>(i) + call.input(1).e<double>(-1 - i));
          },
  };
}

NDArray reversed(const NDArray& x) { return x.reshape({x.lengthOf()}).slice({Slice{.step = -1}}).reshape(x.shape()); }

std::string check(const OpDeclaration& op, Interval range = {-2, 2}) {
  return checkOp({.op = OpRegistry::add(op).name(),
                  .ranges = {range},
                  .reference = [](const Arrays& x) { return x[0] + reversed(x[1]); },
                  .shapes = {{}, {7}, {5, 3}, {0, 2}}});
}

void expectCaught(const OpDeclaration& op, const char* pattern) {
  EXPECT_THAT([&] { check(op); }, ThrowsMessage<Error>(ContainsRegex(pattern)));
}

// Does something more after the right helper.
OpDeclaration followedBy(const std::function<void(const Context&)>& mistake) {
  OpDeclaration op = rightOp();
  op.cpu = [mistake, right = op.cpu](const Context& call) {
    right(call);
    mistake(call);
  };
  return op;
}

TEST(CheckOp, PassesARightOpAndSaysWhatItSkipped) {
  EXPECT_THAT(check(rightOp()),
              ContainsRegex("in float32, float64, .*emulator. Skipped: a device kernel.* Skipped: the gradient"));
}

TEST(CheckOp, CatchesAnInaccurateResult) {
  expectCaught(followedBy([](const Context& call) { call.output(0).assign(call.output(0).cast(FLOAT32)); }),
               "float64 .*output 0: element .* ulps, of 8 allowed");
}

TEST(CheckOp, CatchesIgnoredStrides) {
  OpDeclaration op = rightOp();
  op.inputs[0].types = op.inputs[1].types = {FLOAT64};
  op.cpu = [](const Context& call) {
    for (int64_t i = 0; i < call.output(0).lengthOf(); ++i)
      call.output(0).p(i, call.input(0).bufferAsT<double>()[i] + call.input(1).e<double>(-1 - i));
  };
  expectCaught(op, "into an output with strides .*the reference has");
}

TEST(CheckOp, CatchesAnUnwrittenOutput) {
  OpDeclaration op = rightOp();
  op.cpu = [right = op.cpu](const Context& call) {
    if (!call.hasOut(0)) right(call);
  };
  expectCaught(op, "was not written");
}

TEST(CheckOp, CatchesAWriteBesideTheOutput) {
  expectCaught(followedBy([](const Context& call) {
                 if (call.output(0).offset() > 0) static_cast<char*>(call.output(0).buffer())[-1] = 0;
               }),
               "it wrote outside an array's elements");
}

TEST(CheckOp, CatchesAChangedInput) {
  expectCaught(followedBy([](const Context& call) { call.input(1).p(0, 7); }), "it changed input 1");
}

TEST(CheckOp, CatchesAFalseClaimToWorkInPlace) {
  OpDeclaration op = rightOp();
  op.inPlace = true;
  expectCaught(op, "into input 1: output 0");
}

TEST(CheckOp, CatchesAShapeFunctionThatChecksTooLittle) {
  OpDeclaration op = rightOp();
  op.shape = [](Context& call) { call.declareOutput(call.input(0).shape(), call.promotedType()); };
  expectCaught(op, "whose shape function lets them broadcast");
}

TEST(CheckOp, CatchesADeviceKernelThatDoesNothing) {
  OpDeclaration op = rightOp();
  op.cuda = [](const Context& /*call*/) {};
  expectCaught(op, "on the device, into new arrays: output 0");
}

TEST(CheckOp, CatchesAWrongGradient) {
  OpDeclaration op = rightOp();
  op.gradient = {[](const Context& /*call*/, Backward& grads) {
    grads.give(0, grads.dOut(0));
    grads.give(1, reversed(grads.dOut(0)) * 1.001);
  }};
  expectCaught(op, "in the gradient of y: its slope along a random direction");
}

TEST(CheckOp, RefusesToPassOnNothingButNans) {
  EXPECT_THAT([] { check(rightOp(), {NAN, NAN}); }, ThrowsMessage<Error>(ContainsRegex("no finite result")));
}

// A fault ends the use of the device, so it needs a process of its own.
[[noreturn]] void exitWithErrorOf(const char* mistake) {
  const DeclarableOp& op = OpRegistry::add({
      .name = "careless",
      .inputs = {{"x"}},
      .sArgs = {{"mistake"}},
      .shape = [](Context& call) { call.declareOutput(call.input(0).shape(), FLOAT32); },
      .cpu = [](const Context& /*call*/) {},
      .cuda = copyWithMistake,
  });
  try {
    const NDArray z = op.evaluateNamed({NDArrayFactory::ones({8})}, {{"mistake", mistake}}, LaunchContext::cuda())[0];
    std::_Exit(z.toVector<int>() == std::vector(8, 1) ? 0 : 2);
  } catch (const Error& error) {
    std::fputs(error.what(), stderr);
    std::_Exit(1);
  }
}

TEST(Emulator, NamesTheKernelAndTheOpOfAFault) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(exitWithErrorOf("none"), ::testing::ExitedWithCode(0), "");
  // Shared memory that is read before it is written gives a wrong result.
  EXPECT_EXIT(exitWithErrorOf("unset"), ::testing::ExitedWithCode(2), "");
  for (const auto& [mistake, words] : {
           std::pair("overrun", "the kernel copy<float, 1> of the op careless wrote out of bounds"),
#ifndef __clang__
           std::pair("overread", "the kernel copy<float, 0> of the op careless read out of bounds"),
#endif
           std::pair("null", "the kernel copy<float, 0> of the op careless used an invalid address"),
           std::pair("host",
                     "careless: cannot launch it: argument 1 of the kernel copy<float, 0> .* not in device memory"),
           std::pair("shared", "copy<float, 0> of the op careless wrote past its dynamic shared memory"),
           std::pair("threads", "careless: cannot launch it: invalid configuration"),
           std::pair("misaligned", "copyFour of the op careless made a misaligned access"),
           std::pair("shuffle", "shuffleInHalf of the op careless has threads that did not all reach"),
           std::pair("large", "countFromUnset<20000> of the op careless has more than 48 KiB"),
           std::pair("stack", "recurse of the op careless .* of stack"),
       }) {
    EXPECT_EXIT(exitWithErrorOf(mistake), ::testing::ExitedWithCode(1), words);
  }
}

}  // namespace
}  // namespace tandem::testing
