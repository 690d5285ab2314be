// The short-time Fourier transform and its inverse, with PyTorch's conventions.
#include <tandem/ops/arithmetic.h>
#include <tandem/ops/creation.h>
#include <tandem/ops/fourier.h>
#include <tandem/ops/joining.h>
#include <tandem/ops/views.h>

#include "ops/declarable/common.h"
#include "ops/gradients/arrays.h"
#include "ops/launchers/fourier.h"
#include "ops/launchers/matrices.h"
#include "ops/launchers/signals.h"
#include "ops/launchers/valueChecks.h"

namespace tandem::internal {
namespace {

// Only stft declares padMode, and only istft the last two.
struct ShortTime {
  int64_t nFft = 0;
  std::optional<int64_t> hopLength;
  std::optional<int64_t> winLength;
  bool center = true;
  std::string_view padMode = "reflect";
  bool normalized = false;
  std::optional<bool> onesided;
  std::optional<int64_t> length;
  bool returnComplex = false;
};

// How a signal is cut into frames.
struct Framing {
  explicit Framing(const Context& call)
      : args(call.args<ShortTime>()),
        size(args.nFft),
        hop(args.hopLength.value_or(size / 4)),
        width(args.winLength.value_or(size)),
        margin(args.center ? size / 2 : 0),
        norm(args.normalized ? "ortho" : "backward") {
    if (size < 1 || size > kMaxFourierLength) fail(Status::BAD_PARAMS, "nFft must be from 1 to 2^30, not ", size);
    if (hop < 1) fail(Status::BAD_PARAMS, "hopLength must be positive, but is ", hop);
    if (width < 1 || width > size) fail(Status::BAD_PARAMS, "winLength must be from 1 to nFft ", size, ", not ", width);
    if (call.inputCount() > 1 && call.input(1).shape() != Shape{width})
      fail(Status::BAD_SHAPE, "window ", call.input(1).shape(), " must be a vector of winLength ", width);
  }

  // Returns the window, or ones, in the middle of a frame.
  NDArray window(const Context& call, DataType type) const {
    const bool isGiven = call.inputCount() > 1;
    const NDArray given = isGiven
                              ? asType(call.input(1), isComplex(call.input(1).dataType()) ? complexTypeOf(type) : type)
                              : ops::fill({width}, 1, type);
    return width == size ? given : ops::pad(given, {(size - width) / 2, (size - width + 1) / 2});
  }

  const ShortTime& args;
  int64_t size, hop, width, margin;
  std::string norm;
};

DataType realTypeOf(const Context& call) { return partTypeOf(complexTypeOf(call.promotedType())); }

bool keepsHalf(const Context& call) {
  const bool isReal = !isComplex(call.promotedType());
  if (!isReal && call.args<ShortTime>().onesided.value_or(false))
    fail(Status::BAD_PARAMS, "a complex signal or window has no one-sided spectrum");
  return call.args<ShortTime>().onesided.value_or(isReal);
}

void declareSpectrogram(Context& call) {
  const Framing framing(call);
  const NDArray& x = call.input(0);
  if (x.rankOf() == 0) fail(Status::BAD_RANK, "x must have an axis");
  const int64_t samples = x.sizeAt(-1);
  const std::string_view mode = framing.args.padMode;
  const int64_t needed = framing.margin == 0 || mode == "constant" ? 0
                         : mode == "replicate"                     ? 1
                                                                   : framing.margin + (mode == "reflect" ? 1 : 0);
  if (samples < needed || samples + 2 * framing.margin < framing.size)
    fail(Status::BAD_SHAPE, "x ", x.shape(), " is too short for frames of ", framing.size,
         framing.margin > 0 ? text(" and padMode '", mode, "'") : "");
  const Shape extents{keepsHalf(call) ? framing.size / 2 + 1 : framing.size,
                      (samples + 2 * framing.margin - framing.size) / framing.hop + 1};
  call.declareOutput(replaceDims(x.shape(), x.rankOf() - 1, 1, extents), complexTypeOf(call.promotedType()));
}

NDArray stft(const Context& call) {
  const Framing framing(call);
  NDArray x = call.input(0);
  if (const std::string_view mode = framing.args.padMode; framing.margin > 0) {
    x = paddedLines(x, framing.margin, framing.margin,
                    mode == "replicate"  ? "edge"
                    : mode == "circular" ? "wrap"
                                         : std::string(mode));
  }
  const NDArray frames =
      ops::sliding_window_view(x, framing.size).slice({Index::ellipsis(), Slice{.step = framing.hop}, Slice{}});
  const NDArray tapered = ops::multiply(frames, framing.window(call, realTypeOf(call)));
  return transposed(keepsHalf(call) ? ops::rfft(tapered, {}, -1, framing.norm)
                                    : ops::fft(tapered, {}, -1, framing.norm));
}

bool hasHalf(const Context& call) {
  return call.args<ShortTime>().onesided.value_or(call.input(0).sizeAt(-2) != call.args<ShortTime>().nFft);
}

// Returns how many samples the frames reach over.
int64_t spanOf(const Framing& framing, int64_t frames) {
  return checkedMulAdd(framing.hop, frames - 1, framing.size, "hopLength");
}

void declareSignal(Context& call) {
  const Framing framing(call);
  const NDArray& x = call.input(0);
  checkHasMatrices(x, "x");
  const int64_t rows = hasHalf(call) ? framing.size / 2 + 1 : framing.size;
  if (x.sizeAt(-2) != rows || x.sizeAt(-1) == 0)
    fail(Status::BAD_SHAPE, "x ", x.shape(), " must have ", rows, " frequencies, and a frame");
  if (framing.hop > framing.width)
    fail(Status::BAD_PARAMS, "hopLength ", framing.hop, " must not be above winLength ", framing.width);
  const bool isComplexSignal = framing.args.returnComplex;
  if (isComplexSignal && hasHalf(call)) fail(Status::BAD_PARAMS, "a one-sided spectrum is that of a real signal");
  if (!isComplexSignal && call.inputCount() > 1 && isComplex(call.input(1).dataType()))
    fail(Status::BAD_DATA_TYPE, "a complex window needs returnComplex");
  const int64_t length = framing.args.length.value_or(spanOf(framing, x.sizeAt(-1)) - 2 * framing.margin);
  checkNotNegative(length, "length");
  call.declareOutput(batchOf(x, {length}), isComplexSignal ? complexTypeOf(call.promotedType()) : realTypeOf(call));
}

// Adds up frames that start a hop apart. The pieces of one hop at one place in each do not overlap.
NDArray overlapAdded(const NDArray& frames, int64_t hop) {
  const int64_t count = frames.sizeAt(-2);
  const int64_t pieces = ceilDiv(frames.sizeAt(-1), hop);
  const NDArray sums = zeros(batchOf(frames, {count + pieces - 1, hop}), frames.dataType());
  for (int64_t piece = 0; piece < pieces; ++piece) {
    const NDArray part = frames.slice({Index::ellipsis(), Slice{piece * hop, (piece + 1) * hop}});
    sums.slice({Index::ellipsis(), Slice{piece, piece + count}, Slice{0, part.sizeAt(-1)}}) += part;
  }
  return sums.reshape(batchOf(frames, {(count + pieces - 1) * hop}));
}

NDArray istft(const Context& call) {
  const Framing framing(call);
  const NDArray spectra = transposed(asType(call.input(0), complexTypeOf(call.promotedType())));
  const NDArray window = framing.window(call, realTypeOf(call));
  const NDArray frames = framing.args.returnComplex ? ops::ifft(spectra, {}, -1, framing.norm)
                                                    : ops::irfft(spectra, framing.size, -1, framing.norm);
  const int64_t count = frames.sizeAt(-2);
  const int64_t span = spanOf(framing, count);
  const int64_t length = framing.args.length.value_or(span - 2 * framing.margin);
  const auto kept = [&](const NDArray& x) {
    return narrowed(overlapAdded(x, framing.hop), x.rankOf() - 2, framing.margin,
                    std::min(length, span - framing.margin));
  };
  const NDArray envelope = kept((window * window).broadcastTo({count, framing.size}));
  checkAtEachCall(envelope, [](const NDArray& sums) {
    if ((sums.abs() < 1e-11).any())
      fail(Status::BAD_INPUT, "the windows are 0 at some sample, which therefore cannot be restored");
  });
  return resized(kept(frames * window) / envelope, batchOf(frames, {length}));
}

OpDeclaration shortTimeOp(const char* name, const char* doc) {
  return {
      .name = name,
      .doc = doc,
      .accuracy = {.note = "That holds for each step but the transforms, which have the bound of fft."},
      .inputs = {{"x", kFloatsOrComplex}, {"window", kFloatsOrComplex, Arity::OPTIONAL}},
      .iArgs = {argument("nFft", &ShortTime::nFft).required(), argument("hopLength", &ShortTime::hopLength),
                argument("winLength", &ShortTime::winLength)},
      .bArgs = {argument("center", &ShortTime::center), argument("normalized", &ShortTime::normalized),
                argument("onesided", &ShortTime::onesided)},
      .promotion = Promotion::FLOAT,
      .convertsTypes = true,
  };
}

}  // namespace

void declareShortTime(Declarations& family) {
  OpDeclaration forward = shortTimeOp(
      "stft",
      "The spectra of frames of nFft samples along the last axis, with a row for each frequency and a column for each "
      "frame. By default frames are nFft / 4 apart, the window is ones, and a real signal keeps the frequencies of "
      "rfft. With `center`, x is padded so that frame t is centred on sample t hopLength.");
  forward.sArgs = {argument("padMode", &ShortTime::padMode).oneOf({"reflect", "constant", "replicate", "circular"})};
  forward.signatures = {"x nFft | hopLength winLength window center padMode normalized onesided"};
  forward.shape = declareSpectrogram;
  forward.composite = stft;
  family.push_back(forward);

  OpDeclaration inverse = shortTimeOp("istft",
                                      "The inverse of stft, cut or padded with zeros to any length "
                                      "that is given. Throws if no window covers some sample.");
  inverse.iArgs.push_back(argument("length", &ShortTime::length));
  inverse.bArgs.push_back(argument("returnComplex", &ShortTime::returnComplex));
  inverse.signatures = {"x nFft | hopLength winLength window center normalized onesided length returnComplex"};
  inverse.shape = declareSignal;
  inverse.composite = istft;
  family.push_back(inverse);
}

}  // namespace tandem::internal
