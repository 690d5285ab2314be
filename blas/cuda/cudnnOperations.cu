// Convolution and attention as cuDNN's operations.
#include <algorithm>

#include "blas/cuda/cudnn.h"
#include "ops/helpers/params/attention.h"
#include "ops/helpers/registry.h"

namespace tandem::internal::cudnn {
namespace {

using enum ConvolutionParams::Role;

// The names of one of cuDNN's three convolutions.
struct Names {
  Constant kind, alpha, beta, convolution;
  Constant operands[3];
};

// By the operand that they compute.
constexpr Names kNames[] = {
    {BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR,
     ATTR_OPERATION_CONVOLUTION_BWD_DATA_ALPHA,
     ATTR_OPERATION_CONVOLUTION_BWD_DATA_BETA,
     ATTR_OPERATION_CONVOLUTION_BWD_DATA_CONV_DESC,
     {ATTR_OPERATION_CONVOLUTION_BWD_DATA_DX, ATTR_OPERATION_CONVOLUTION_BWD_DATA_W,
      ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY}},
    {BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR,
     ATTR_OPERATION_CONVOLUTION_BWD_FILTER_ALPHA,
     ATTR_OPERATION_CONVOLUTION_BWD_FILTER_BETA,
     ATTR_OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC,
     {ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X, ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW,
      ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY}},
    {BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR,
     ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA,
     ATTR_OPERATION_CONVOLUTION_FORWARD_BETA,
     ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC,
     {ATTR_OPERATION_CONVOLUTION_FORWARD_X, ATTR_OPERATION_CONVOLUTION_FORWARD_W,
      ATTR_OPERATION_CONVOLUTION_FORWARD_Y}},
};

// cuDNN has 2 or 3 spatial axes, and derives the extents of y from the padding on both sides.
struct Sliding {
  explicit Sliding(const ConvolutionParams& p) {
    const auto isFlat = [](const ConvolutionParams::Operand& operand) { return operand.extents[1] == 1; };
    first = std::ranges::all_of(p.operands, isFlat) && p.windows[0].before == 0 ? 1 : 0;
    for (int axis = first; axis < kSpatialAxes; ++axis) {
      const Window& window = p.windows[axis];
      const int64_t least =
          window.positionOf(p.operands[Y].extents[axis + 1] - 1, 0) + window.reach() - p.operands[X].extents[axis + 1];
      // More engines take even padding. A transposed convolution may have an x that is too long for its y.
      fits &= least + window.stride > 0;
      strides.push_back(window.stride);
      dilations.push_back(window.dilation);
      before.push_back(window.before);
      after.push_back(std::clamp(window.before, least, least + window.stride - 1));
    }
  }

  // Its axes are in the order [batch, channels, ...], whatever their strides.
  Tensor tensorOf(const ConvolutionParams::Operand& operand, DataType type) const {
    Tensor tensor{operand.data, type, {operand.extents[0], operand.channels()}, {operand.strides[0], 1}};
    tensor.extents.insert(tensor.extents.end(), operand.extents + first + 1, operand.extents + 4);
    tensor.strides.insert(tensor.strides.end(), operand.strides + first + 1, operand.strides + 4);
    return tensor;
  }

  int first;
  bool fits = true;
  std::vector<int64_t> strides, dilations, before, after;
};

Descriptor describeConvolution(const ConvolutionParams& p, const Sliding& sliding,
                               const std::vector<Descriptor>& tensors) {
  const bool isWide = p.type == DataType::FLOAT64;
  const Names& names = kNames[p.result];
  Descriptor operation(names.kind);
  operation.set(names.convolution,
                Descriptor(BACKEND_CONVOLUTION_DESCRIPTOR)
                    .set(ATTR_CONVOLUTION_COMP_TYPE, TYPE_DATA_TYPE, isWide ? DATA_DOUBLE : DATA_FLOAT)
                    .set(ATTR_CONVOLUTION_CONV_MODE, TYPE_CONVOLUTION_MODE, CROSS_CORRELATION)
                    .set(ATTR_CONVOLUTION_SPATIAL_DIMS, TYPE_INT64, int64_t{kSpatialAxes - sliding.first})
                    .set(ATTR_CONVOLUTION_PRE_PADDINGS, TYPE_INT64, sliding.before)
                    .set(ATTR_CONVOLUTION_POST_PADDINGS, TYPE_INT64, sliding.after)
                    .set(ATTR_CONVOLUTION_DILATIONS, TYPE_INT64, sliding.dilations)
                    .set(ATTR_CONVOLUTION_FILTER_STRIDES, TYPE_INT64, sliding.strides)
                    .finalize());
  for (int role = 0; role < 3; ++role) operation.set(names.operands[role], tensors[role]);
  // The sums are added to a result that holds the bias, so that 16-bit floats are rounded once.
  for (const auto& [name, value] : {std::pair{names.alpha, 1.0}, {names.beta, p.bias != nullptr ? 1.0 : 0.0}})
    isWide ? operation.set(name, TYPE_DOUBLE, value) : operation.set(name, TYPE_FLOAT, static_cast<float>(value));
  return operation.finalize();
}

void attend(const LaunchContext& context, const AttentionParams& p) {
  bool fits = true;
  // [batch, heads, rows, columns], where each row is aligned to 16 bytes, and no axis is broadcast.
  const auto tensorOf = [&](const AttentionParams::Operand& operand, int64_t group, int64_t rows) {
    const int64_t* given = operand.strides;
    Tensor tensor{operand.data,
                  p.type,
                  {p.batch, p.heads * group, rows, p.keyWidth},
                  {given[0], given[group > 1 ? 2 : 1], given[3], 1}};
    fits &= reinterpret_cast<uintptr_t>(operand.data) % 16 == 0 &&
            (group == 1 || p.heads == 1 || given[1] == group * given[2]);
    for (int axis = 2; axis >= 0; --axis) {
      int64_t& stride = tensor.strides[axis];
      if (tensor.extents[axis] == 1) stride = tensor.extents[axis + 1] * tensor.strides[axis + 1];
      fits &= stride > 0 && stride % 8 == 0;
    }
    return tensor;
  };
  const auto scale = static_cast<float>(p.options.scale);
  const Operation operation{{tensorOf(p.q, p.group, p.queries),
                             tensorOf(p.k, 1, p.keys),
                             tensorOf(p.v, 1, p.keys),
                             tensorOf(p.out, p.group, p.queries),
                             {&scale, DataType::FLOAT32, {1, 1, 1, 1}, {1, 1, 1, 1}, true}},
                            {BACKEND_OPERATION_SDPA_FWD_DESCRIPTOR},
                            [](const std::vector<Descriptor>& tensors) -> Descriptor {
                              return Descriptor(BACKEND_OPERATION_SDPA_FWD_DESCRIPTOR)
                                  .set(ATTR_OPERATION_SDPA_FWD_QDESC, tensors[0])
                                  .set(ATTR_OPERATION_SDPA_FWD_KDESC, tensors[1])
                                  .set(ATTR_OPERATION_SDPA_FWD_VDESC, tensors[2])
                                  .set(ATTR_OPERATION_SDPA_FWD_ODESC, tensors[3])
                                  .set(ATTR_OPERATION_SDPA_FWD_SCALEDESC, tensors[4])
                                  .finalize();
                            }};
  *p.isDone = fits && run(context, operation);
}

}  // namespace

bool convolve(const LaunchContext& context, const ConvolutionParams& params,
              const std::function<void()>& fillWithBias) {
  const Sliding sliding(params);
  Operation operation{
      {},
      {kNames[params.result].kind, params.bias != nullptr ? 1 : 0},
      [&](const std::vector<Descriptor>& tensors) { return describeConvolution(params, sliding, tensors); },
      params.bias != nullptr ? fillWithBias : nullptr};
  for (const ConvolutionParams::Operand& operand : params.operands)
    operation.tensors.push_back(sliding.tensorOf(operand, params.type));
  for (const auto* values : {&sliding.strides, &sliding.dilations, &sliding.before, &sliding.after})
    operation.settings.insert(operation.settings.end(), values->begin(), values->end());
  return sliding.fits && run(context, operation);
}

TND_REGISTER_KERNEL(AttentionParams, attend);

}  // namespace tandem::internal::cudnn
