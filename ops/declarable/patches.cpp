// Moving the pixels of images between their spatial axes and their channels.
#include <tandem/ops/convolution.h>
#include <tandem/ops/joining.h>
#include <tandem/ops/views.h>

#include "ops/declarable/images.h"
#include "ops/helpers/index/patches.h"

namespace tandem::internal {
namespace {

struct Patches {
  List<int64_t> outputSize, kernelSize, dilation, padding, stride;
};

// The patches of an image of this height and width.
struct Grid {
  Grid(const Patches& args, int64_t height, int64_t width) {
    const Windows windows = windowsOf({args.kernelSize, args.stride, args.padding, args.dilation}, 2);
    down = windows[1];
    across = windows[2];
    rows = windowCount(down, height, down.before);
    columns = windowCount(across, width, across.before);
  }

  int64_t taps() const { return down.taps * across.taps; }
  int64_t count() const { return checkedMulAdd(rows, columns, 0, "the number of patches"); }

  // Returns the view of a padded image that one tap of the window passes over.
  NDArray under(const NDArray& padded, int64_t tap) const {
    const auto sliceOf = [](const Window& window, int64_t own, int64_t outputs) {
      return Slice{own * window.dilation, own * window.dilation + (outputs - 1) * window.stride + 1, window.stride};
    };
    return padded.slice(
        {Index::ellipsis(), sliceOf(down, tap / across.taps, rows), sliceOf(across, tap % across.taps, columns)});
  }

  Window down, across;
  int64_t rows, columns;
};

Grid gridToUnfold(const Context& call) {
  checkImages(call.input(0), 2);
  return {call.args<Patches>(), call.input(0).sizeAt(-2), call.input(0).sizeAt(-1)};
}

Shape unfoldedShape(const Context& call) {
  const NDArray& x = call.input(0);
  const Grid grid = gridToUnfold(call);
  return replaceDims(x.shape(), x.rankOf() - 3, 3,
                     {checkedMulAdd(x.sizeAt(-3), grid.taps(), 0, "kernelSize"), grid.count()});
}

NDArray unfold(const Context& call) {
  const NDArray& x = call.input(0);
  const Grid grid = gridToUnfold(call);
  std::vector<int64_t> widths(static_cast<size_t>(x.rankOf() - 2) * 2);
  widths.insert(widths.end(), {grid.down.before, grid.down.before, grid.across.before, grid.across.before});
  const NDArray padded = grid.down.before + grid.across.before > 0 ? ops::pad(x, widths) : x;
  std::vector<NDArray> taps(grid.taps());
  for (int64_t tap = 0; tap < grid.taps(); ++tap) taps[tap] = grid.under(padded, tap);
  return ops::stack(taps, -3).reshape(unfoldedShape(call));
}

void unfoldBackward(const Context& call, Backward& grads) {
  const auto& args = call.args<Patches>();
  grads.give(0, ops::fold(grads.dOut(0), extentsOf(call.input(0)).last(2), args.kernelSize, args.dilation, args.padding,
                          args.stride));
}

Grid gridToFold(const Context& call) {
  const auto& args = call.args<Patches>();
  return {args, valueOnAxis(args.outputSize, 0, 2, "outputSize", 0, 1),
          valueOnAxis(args.outputSize, 1, 2, "outputSize", 0, 1)};
}

Shape foldedShape(const Context& call) {
  const NDArray& x = call.input(0);
  if (x.rankOf() != 2 && x.rankOf() != 3)
    fail(Status::BAD_RANK, "x must have 3 axes, or 2 without a batch, but has shape ", x.shape());
  const Grid grid = gridToFold(call);
  if (x.sizeAt(-2) % grid.taps() != 0 || x.sizeAt(-1) != grid.count())
    fail(Status::BAD_SHAPE, "x ", x.shape(), " must hold ", grid.count(), " patches, with ", grid.taps(),
         " elements for each channel");
  const List<int64_t> size = call.args<Patches>().outputSize;
  return replaceDims(x.shape(), x.rankOf() - 2, 2, {x.sizeAt(-2) / grid.taps(), size.front(), size.back()});
}

void fold(const Context& call) {
  const Grid grid = gridToFold(call);
  const NDArray x = denseAs(call.input(0), computeTypeOf(call.input(0).dataType()));
  writeDense(call.output(0), x.dataType(), [&](const NDArray& to) {
    launch({&to}, {&x}, [&](const Launch& kernels) {
      kernels.run(Fold{{x.dataType()},
                       grid.down,
                       grid.across,
                       to.sizeAt(-2),
                       to.sizeAt(-1),
                       grid.rows,
                       grid.columns,
                       kernels.data(x),
                       kernels.data(to)},
                  {to.lengthOf() / to.sizeAt(-1), to.sizeAt(-1)});
    });
  });
}

void foldBackward(const Context& call, Backward& grads) {
  const auto& args = call.args<Patches>();
  grads.give(0, ops::unfold(grads.dOut(0), args.kernelSize, args.dilation, args.padding, args.stride));
}

std::vector<OpArgument<int64_t>> patchArguments() {
  return {argument("kernelSize", &Patches::kernelSize).upTo(2).required(),
          argument("dilation", &Patches::dilation).upTo(2), argument("padding", &Patches::padding).upTo(2),
          argument("stride", &Patches::stride).upTo(2)};
}

struct Shuffle {
  int64_t factor = 1;
};

Shape shuffledShape(const Context& call) {
  const NDArray& x = call.input(0);
  const int64_t factor = valueOnAxis({call.args<Shuffle>().factor}, 0, 1, "factor", 0, 1);
  if (x.rankOf() < 3) fail(Status::BAD_RANK, "x must have at least 3 axes, but has shape ", x.shape());
  if (x.sizeAt(-3) % (factor * factor) != 0)
    fail(Status::BAD_SHAPE, "the channels of x ", x.shape(), " must be a multiple of ", factor * factor);
  return replaceDims(x.shape(), x.rankOf() - 3, 3,
                     {x.sizeAt(-3) / (factor * factor), checkedMulAdd(x.sizeAt(-2), factor, 0, "factor"),
                      checkedMulAdd(x.sizeAt(-1), factor, 0, "factor")});
}

NDArray pixelShuffle(const Context& call) {
  const NDArray& x = call.input(0);
  const int64_t factor = call.args<Shuffle>().factor;
  const Shape extents = shuffledShape(call);
  const NDArray squares = x.reshape({-1, extents.end()[-3], factor, factor, x.sizeAt(-2), x.sizeAt(-1)});
  if (!x.isContiguous() && x.strideAt(-3) == 1)
    return squares.permute({0, 4, 2, 5, 3, 1}).dup('c').permute({0, 5, 1, 2, 3, 4}).reshape(extents);
  // Each part has long rows, which one copy of the whole would not.
  return ops::stack(ops::unstack(squares.permute({0, 1, 4, 2, 5, 3}), -1), -1).reshape(extents);
}

auto declaring(Shape (*shapeOf)(const Context&)) {
  return [=](Context& call) { call.declareOutput(shapeOf(call), call.input(0).dataType(), 'c'); };
}

}  // namespace

void declarePatches(Declarations& family) {
  family.push_back({
      .name = "unfold",
      .doc = "The patches of x [batch, channels, height, width] under a sliding window, as [batch, channels * window, "
             "patches]. It is PyTorch's function of this name, and im2col elsewhere.",
      .inputs = {{"x", kFloats}},
      .iArgs = patchArguments(),
      .shape = declaring(unfoldedShape),
      .composite = unfold,
      .gradient = {unfoldBackward, Keep::NOTHING},
  });
  family.push_back({
      .name = "fold",
      .doc = "The images of outputSize that the patches in x add up to, where x is shaped as a result of unfold.",
      .accuracy = kProductAccuracy,
      .inputs = {{"x", kFloats}},
      .iArgs = patchArguments(),
      .shape = declaring(foldedShape),
      .kernel = fold,
      .gradient = {foldBackward, Keep::NOTHING},
  });
  auto& arguments = family.back().iArgs;
  arguments.insert(arguments.begin(), argument("outputSize", &Patches::outputSize).upTo(2).required());
  family.push_back({
      .name = "pixel_shuffle",
      .doc = "x [..., channels * factor^2, height, width] rearranged as [..., channels, height * factor, width * "
             "factor], as in PyTorch.",
      .inputs = {{"x"}},
      .iArgs = {argument("factor", &Shuffle::factor).required()},
      .shape = declaring(shuffledShape),
      .composite = pixelShuffle,
  });
}

}  // namespace tandem::internal
