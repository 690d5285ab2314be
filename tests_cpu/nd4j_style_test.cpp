// C++ in libnd4j's style. python/tests/test_nd4j.py checks what the ops compute.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <tandem/nd4j/nd4j.h>

#include <set>
#include <string>

namespace sd = tandem::nd4j;
using sd::NDArrayFactory;
using testing::ElementsAre;

TEST(Nd4jStyle, ThereIsAClassForEachOp) {
#define NAME_OF(NAME) std::string("nd4j.") + #NAME,
  const std::set<std::string> classes{TND_ND4J_OPS(NAME_OF)};
#undef NAME_OF
  const sd::ops::add loadsTheDialect;
  std::set<std::string> registered;
  for (const tandem::DeclarableOp* op : tandem::OpRegistry::list()) {
    if (op->name().starts_with("nd4j.")) registered.insert(op->name());
  }
  EXPECT_THAT(registered, testing::ContainerEq(classes));
}

TEST(Nd4jStyle, DataIsInMemoryOrder) {
  const auto x = NDArrayFactory::create<float>('f', {2, 3}, {1, 2, 3, 4, 5, 6});
  EXPECT_EQ(x.ordering(), 'f');
  EXPECT_THAT(x.toVector<float>(), ElementsAre(1, 3, 5, 2, 4, 6));
  EXPECT_THAT(NDArrayFactory::create<int>('c', {2, 1}, {1, 2}).toVector<int>(), ElementsAre(1, 2));
  EXPECT_EQ(NDArrayFactory::create('c', {2}, sd::DataType::DOUBLE).dataType(), tandem::DataType::FLOAT64);
  EXPECT_EQ(NDArrayFactory::create<float>({2.F}).rankOf(), 1);
  EXPECT_EQ(NDArrayFactory::create<float>(2.F).rankOf(), 0);
  EXPECT_TRUE(NDArrayFactory::empty<int>().isEmpty());
}

TEST(Nd4jStyle, OneListOfArgumentsIsOfTheKindOfItsType) {
  const auto x = NDArrayFactory::create<double>('c', {2, 2}, {1, 2, 3, 4});
  const sd::ops::reduce_sum op;
  EXPECT_THAT(op.evaluate({&x}, {1}).at(0)->toVector<double>(), ElementsAre(3, 7));
  EXPECT_EQ(op.evaluate({&x}, {1.}).at(0)->shape(), tandem::Shape({1, 1}));
  EXPECT_EQ(op.evaluate({&x, nullptr}, {true}).at(0)->shape(), tandem::Shape({1, 1}));
  EXPECT_EQ(op.evaluate({&x}, {}, {0}, {true}).at(0)->shape(), tandem::Shape({1, 2}));
  EXPECT_EQ(sd::ops::ones_as().evaluate({&x}, {sd::DataType::HALF}).at(0)->dataType(), tandem::DataType::FLOAT16);
}

TEST(Nd4jStyle, OutputsMayBeInputs) {
  const auto gradient = NDArrayFactory::create<float>({3, 4}), state = NDArrayFactory::create<float>({16, 9});
  EXPECT_EQ(sd::ops::ada_grad_updater().execute({&gradient, &state}, {&gradient, &state}, {5., 0.}), sd::Status::OK());
  EXPECT_THAT(state.toVector<float>(), ElementsAre(25, 25));
  sd::ops::square().evaluate({&gradient}, {}, {}, {}, {}, true);
  EXPECT_THAT(gradient.toVector<float>(), ElementsAre(9, 16));
  EXPECT_THROW(sd::ops::add().execute({&gradient}, {&state}), tandem::Error);
}

TEST(Nd4jStyle, ShapesAreInferredFromAxesInArrays) {
  const auto shapes =
      tandem::OpRegistry::get("nd4j.split")
          .outputShapes({NDArrayFactory::create<float>('c', {30, 40}), NDArrayFactory::create(1)}, {}, {2});
  ASSERT_EQ(shapes.size(), 2U);
  EXPECT_EQ(tandem::Shape(shapes[1].extents()), tandem::Shape({30, 20}));
}

// Java asks for the shapes of an op that has any number of outputs before it runs it.
TEST(Nd4jStyle, TheShapesOfGradientsAreInferred) {
  const auto expectShapes = [](const char* name, const std::vector<tandem::Shape>& shapes,
                               const std::vector<int64_t>& iArgs, tandem::List<bool> bArgs = {}) {
    std::vector<sd::NDArray> inputs;
    inputs.reserve(shapes.size());
    for (const tandem::Shape& shape : shapes) inputs.push_back(tandem::NDArrayFactory::ones(shape));
    const auto inferred = tandem::OpRegistry::get(name).outputShapes(inputs, {0.1}, iArgs, bArgs);
    ASSERT_EQ(inferred.size() + 1, shapes.size()) << name;
    for (size_t at = 0; at < inferred.size(); ++at)
      EXPECT_EQ(tandem::Shape(inferred[at].extents()), shapes[at]) << name;
  };
  for (const int64_t n : {2, 70}) {
    expectShapes("nd4j.multiply_bp", {{n, 3}, {3}, {n, 3}}, {});
    expectShapes("nd4j.concat_bp", {{n, 3}, {n, 1}, {n, 4}}, {1});
    expectShapes("nd4j.conv2d_bp", {{n, 1, 3, 3}, {2, 2, 1, 4}, {4}, {n, 4, 3, 3}}, {2, 2, 1, 1, 0, 0, 1, 1, 1});
    expectShapes("nd4j.batchnorm_bp", {{n, 3}, {3}, {3}, {n, 3}}, {0, 0});
    expectShapes("nd4j.layer_norm_bp", {{n, 3}, {3}, {n, 3}}, {1});
    expectShapes("nd4j.dot_product_attention_bp", {{n, 2, 3}, {n, 2, 3}, {n, 2, 3}, {n, 2, 3}}, {1});
    expectShapes("nd4j.lstmLayer_bp", {{3, n, 2}, {2, 4}, {1, 4}, {3, n, 1}}, {0, 0, 2, 0, 0},
                 {false, false, false, false, false, true, false, false});
  }
}

TEST(Nd4jStyle, AHugeResultsShapeTakesNoMemory) {
  constexpr int64_t kHuge = int64_t{1} << 50;
  const auto shape = tandem::NDArrayFactory::create<int64_t>({1}, {kHuge});
  const auto index = tandem::NDArrayFactory::create<int64_t>({1, 1}, {0});
  const auto update = tandem::NDArrayFactory::ones({1});
  EXPECT_EQ(tandem::OpRegistry::get("nd4j.scatter_nd").outputShapes({index, update, shape})[0].length(), kHuge);
  EXPECT_EQ(tandem::OpRegistry::get("nd4j.create").outputShapes({shape}, {}, {'f', 5})[0].length(), kHuge);
  EXPECT_EQ(tandem::OpRegistry::get("nd4j.tri").outputShapes({}, {}, {1 << 25, 1 << 25})[0].length(), kHuge);
}

TEST(Nd4jStyle, AUserCannotTakeTheNameOfAnOp) {
  const auto same = [](const tandem::Context& call) { return call.input(0); };
  EXPECT_THROW(tandem::OpRegistry::add({.name = "nd4j.relu", .inputs = {{"x"}}, .composite = same}), tandem::Error);
  EXPECT_EQ(tandem::OpRegistry::get("nd4j.relu").declaration().family, "libnd4j");
}
