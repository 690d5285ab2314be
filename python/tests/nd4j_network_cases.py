"""Calls of the dialect's layers, losses and updaters, with results from plain loops and formulas."""

import itertools

import numpy as np
from nd4j_cases import case, noise, positive
from scipy.special import expit, log_softmax, softmax

X = noise(3, 4)
for name, wanted in {
    "sigmoid": expit(X),
    "tanh": np.tanh(X),
    "softplus": np.logaddexp(0, X),
    "softsign": X / (1 + abs(X)),
    "hardsigmoid": np.clip(0.2 * X + 0.5, 0, 1),
    "hardtanh": np.clip(X, -1, 1),
    "selu": 1.0507009873554805 * np.where(X > 0, X, 1.6732632423543772 * np.expm1(X)),
    "rationaltanh": 1.7159 * np.sign(X) * (1 - 1 / np.polyval([1.41645, 0, 1, 1, 1], abs(X) / 1.5)),
    "rectifiedtanh": np.tanh(X).clip(0),
    "crelu": np.hstack([X, -X]).clip(0),
    "identity": X,
    "cube": X**3,
    "elu": np.where(X > 0, X, np.expm1(X)),
    "lrelu": np.where(X > 0, X, X / 100),
    "softmax": softmax(X, 1),
    "log_softmax": log_softmax(X, 1),
}.items():
    case(name, [X], wanted)
case("relu", [X], X.clip(0.5), t=[0.5])
case("relu6", [4 * X], (4 * X).clip(0, 6), t=[0])
case("thresholdedrelu", [X], X * (X > 1), t=[1])
IMAGES = noise(2, 3, 6, 5)
case("prelu", [IMAGES, X[:, 0]], np.where(IMAGES < 0, IMAGES * X[:, :1, None], IMAGES), i=[2, 3])


def windows(x, size, stride, before, dilation, counts, fill=0.0):
    """[batch, channels, positions..., window...]"""
    result = np.full((*x.shape[:2], *counts, *size), fill)
    for position, offset in itertools.product(np.ndindex(*counts), np.ndindex(*size)):
        at = np.multiply(position, stride) - before + np.multiply(offset, dilation)
        if all(at >= 0) and all(at < x.shape[2:]):
            result[(..., *position, *offset)] = x[(..., *at)]
    return result


def channels_last(x):
    return np.moveaxis(x, 1, -1)


# The iArgs of a window, and what `windows` needs for it.
VALID = [3, 2, 2, 1, 1, 0, 1, 2, 0], ((3, 2), (2, 1), (1, 0), (1, 2), (3, 3))
SAME = [3, 2, 2, 1, 9, 9, 1, 1, 1], ((3, 2), (2, 1), (0, 0), (1, 1), (3, 5))
W, BIAS, DEPTHWISE, POINTWISE = noise(3, 2, 3, 4), noise(4), noise(3, 2, 3, 2), noise(1, 1, 6, 4)
for i, geometry in (VALID, SAME):
    patches, gaps = windows(IMAGES, *geometry), windows(IMAGES, *geometry, np.nan)
    plain = np.einsum("bcyxhw,hwco->boyx", patches, W)
    case("conv2d", [IMAGES, W, BIAS], plain + BIAS[:, None, None], i=i)
    case("conv2d", [channels_last(IMAGES), W.transpose(3, 2, 0, 1)], channels_last(plain), i=[*i, 1, 1])
    case("conv2d", [IMAGES, W.transpose(3, 0, 1, 2)], plain, i=[-1, -1, *i[2:], 0, 2])
    deep = np.einsum("bcyxhw,hwcm->bcmyx", patches, DEPTHWISE).reshape(2, 6, *geometry[-1])
    case("depthwise_conv2d", [IMAGES, DEPTHWISE], deep, i=i)
    separable = np.einsum("bcyx,co->boyx", deep, POINTWISE[0, 0]) + BIAS[:, None, None]
    case("sconv2d", [IMAGES, DEPTHWISE, POINTWISE, BIAS], separable, i=i, d_out_at=1)
    case("maxpool2d", [channels_last(IMAGES)], channels_last(np.nanmax(gaps, (4, 5))), i=[*i, 0, 1])
    case("avgpool2d", [IMAGES], np.nanmean(gaps, (4, 5)), i=[*i, 0])
    case("avgpool2d", [IMAGES], patches.mean((4, 5)), i=[*i, 1])
    case("pnormpool2d", [IMAGES], np.cbrt((abs(patches) ** 3).sum((4, 5))), i=[*i, 3])
    largest = np.nanmax(gaps, (4, 5))
    where = (IMAGES.reshape(2, 1, 1, 1, -1) == largest[..., None]).argmax(-1)
    case("max_pool_with_argmax", [IMAGES], (largest, where), i=i)
    # A convolution is a matrix, and these ops multiply by its transpose.
    basis = windows(np.eye(90).reshape(90, 3, 6, 5), *geometry)
    back = np.einsum("ncyxhw,hwco,boyx->bn", basis, W, plain).reshape(IMAGES.shape)
    case("conv2d_input_bp", [np.array(IMAGES.shape), W, plain], back, i=i, static=[0])
    case("deconv2d_tf", [np.array(IMAGES.shape), W, plain], back, i=i, static=[0])
    case("deconv2d", [plain, W], back if i[-1] else back[:, :, :5], i=i)
COLUMNS = windows(IMAGES, *VALID[1], 7.0).transpose(0, 1, 4, 5, 2, 3)
case("im2col", [IMAGES], COLUMNS, i=VALID[0], t=[7])
FOLDED = np.einsum("nyxhw,bchwyx->bcn", windows(np.eye(30).reshape(30, 1, 6, 5), *VALID[1])[:, 0], COLUMNS)
case("col2im", [COLUMNS], FOLDED.reshape(IMAGES.shape), i=[2, 1, 1, 0, 6, 5, 1, 2, 0])
case("pointwise_conv2d", [IMAGES, W[:1, :1]], np.einsum("bcyx,co->boyx", IMAGES, W[0, 0]))
CAUSAL = np.einsum("bcxw,wco->box", windows(IMAGES[..., 0], [2], [2], [3], [3], [3]), W[0])
case("conv1d", [IMAGES[..., 0], W[0]], CAUSAL, i=[2, 2, 0, 3, 2])
VOLUME, W3, CUBES = noise(1, 2, 4, 2, 3), noise(2, 1, 2, 2, 3), [2, 1, 2, 2, 1, 1, 0, 0, 0, 1, 1, 1, 0]
BLOCKS = (2, 1, 2), (2, 1, 1), 0, 1, (2, 2, 2)
CONVOLVED = np.einsum("bczyxdhw,dhwco->bozyx", windows(VOLUME, *BLOCKS), W3)
case("conv3dnew", [VOLUME, W3], CONVOLVED, i=CUBES)
BACK = np.einsum("nczyxdhw,dhwco,bozyx->bn", windows(np.eye(48).reshape(48, 2, 4, 2, 3), *BLOCKS), W3, CONVOLVED)
case("deconv3d", [CONVOLVED, W3], BACK.reshape(VOLUME.shape), i=CUBES)
case("maxpool3dnew", [VOLUME], windows(VOLUME, *BLOCKS).max((5, 6, 7)), i=[*CUBES, 0])
case("avgpool3dnew", [VOLUME], windows(VOLUME, *BLOCKS).mean((5, 6, 7)), i=[*CUBES, 0])
case("upsampling2d", [IMAGES], IMAGES.repeat(2, 1).repeat(3, 2), i=[2, 3], gradient_i=[0])
case("upsampling3d", [VOLUME], VOLUME.repeat(2, 2).repeat(3, 4), i=[2, 1, 3, 1], gradient_i=[1])
PATCHES = np.moveaxis(windows(IMAGES, *SAME[1], np.nan), 1, -1)
case("dilation2d", [channels_last(IMAGES), W[..., 0]], np.nanmax(PATCHES + W[..., 0], (3, 4)), i=[1] * 6 + [2, 1, 1])
case(
    "extract_image_patches",
    [channels_last(IMAGES)],
    np.nan_to_num(PATCHES).reshape(2, 3, 5, 18),
    i=[3, 2, 2, 1, 1, 1, 1],
)

DENSE = noise(4, 4)
case("xw_plus_b", [X, DENSE, BIAS], X @ DENSE.T + BIAS, i=[1])
case("relu_layer", [X, DENSE, BIAS], (X @ DENSE + BIAS).clip(0))
GAIN, SHIFT, SPREAD = noise(3, 1, 1), noise(3, 1, 1), positive(3, 1, 1)
PER_CHANNEL = [GAIN.ravel(), SHIFT.ravel()]
case("biasadd", [IMAGES, SHIFT.ravel()], IMAGES + SHIFT, b=[True])
STANDARD = (IMAGES - IMAGES.mean((1, 2), keepdims=True)) / IMAGES.std((1, 2), keepdims=True)
case("standardize", [IMAGES], STANDARD, i=[1, 2])
case("layer_norm", [IMAGES, *PER_CHANNEL], STANDARD * GAIN + SHIFT, i=[1, 2])
NORMED = (IMAGES - SHIFT) / np.sqrt(SPREAD + 0.1) * GAIN + SHIFT
case("batchnorm", [IMAGES, SHIFT.ravel(), SPREAD.ravel(), *PER_CHANNEL], NORMED, t=[0.1], i=[1, 1, 1], d_out_at=None)
MEAN, VARIANCE = IMAGES.mean((0, 2, 3), keepdims=True), IMAGES.var((0, 2, 3), keepdims=True)
TRAINED = (IMAGES - MEAN) / np.sqrt(VARIANCE + 1e-3) * GAIN + SHIFT
case("fused_batch_norm", [IMAGES, *PER_CHANNEL], (TRAINED, MEAN.ravel(), VARIANCE.ravel() * 60 / 59), i=[1, 1])
NEIGHBOURS = abs(np.subtract.outer(range(5), range(5))) <= 1
case("lrn", [IMAGES], IMAGES / (2 + 0.5 * IMAGES**2 @ NEIGHBOURS) ** 0.75, t=[2, 0.5, 0.75], i=[1])
case("dropout", [X], X, t=[1], i=[5])

QUERIES, KEYS, VALUES, MASK = noise(2, 3, 2), noise(2, 3, 4), noise(2, 3, 4), np.tri(2, 4, 2)
WEIGHTS = softmax(np.where(MASK[..., None], KEYS.mT @ QUERIES / np.sqrt(3), -np.inf), 1)
case("dot_product_attention", [QUERIES, KEYS, VALUES, MASK], (VALUES @ WEIGHTS, WEIGHTS), i=[1, 1], d_out_at=3)
WQ, WK, WV, WO = *noise(3, 2, 2, 3), noise(4, 5)
HEADS = [v @ VALUES @ softmax((k @ KEYS).mT @ (q @ QUERIES), 1) for q, k, v in zip(WQ, WK, WV, strict=True)]
case("multi_head_dot_product_attention", [QUERIES, KEYS, VALUES, WQ, WK, WV, WO], WO.T @ np.hstack(HEADS), i=[0, 0])

P, LABELS = expit(X), expit(noise(3, 4))
for name, (losses, arguments, more) in {
    "absolute_difference_loss": (abs(P - LABELS), [], []),
    "mean_sqerr_loss": ((P - LABELS) ** 2, [], []),
    "hinge_loss": ((1 - (2 * LABELS - 1) * P).clip(0), [], []),
    "cosine_distance_loss": (1 - (P * LABELS).sum(1, keepdims=True), [], [1]),
    "huber_loss": (np.where(abs(P - LABELS) < 0.2, (P - LABELS) ** 2 / 2, 0.2 * abs(P - LABELS) - 0.02), [0.2], []),
    "log_loss": (-LABELS * np.log(P + 0.1) - (1 - LABELS) * np.log(1.1 - P), [0.1], []),
    "sigm_cross_entropy_loss": (np.logaddexp(0, P) - P * (0.8 * LABELS + 0.1), [0.2], []),
    "softmax_cross_entropy_loss": (-((0.8 * LABELS + 0.05) * log_softmax(P, 1)).sum(1)[:, None], [0.2], []),
    "log_poisson_loss": (np.exp(P) - LABELS * (P + 1 - np.log(LABELS)) + np.log(2 * np.pi * LABELS) / 2, [], [1]),
    "mean_pairwssqerr_loss": (
        (((P - LABELS)[:, None] - (P - LABELS)[..., None]) ** 2).sum((1, 2))[:, None] / 6,
        [],
        [],
    ),
}.items():
    weights = np.array([[0.5], [0], [2]])
    terms = losses * weights
    for mode, wanted in enumerate([terms, terms.sum(), terms.mean() / weights.mean(), terms.mean() * 1.5]):
        # The count of weights that are not 0 has no derivative at 0.
        case(name, [P, weights, LABELS], wanted, t=arguments, i=[mode, *more], d_out_at=None if mode == 3 else -1)
case("softmax_cross_entropy_loss_with_logits", [X, LABELS], -(LABELS * log_softmax(X, 0)).sum(0), i=[0])
case("sparse_softmax_cross_entropy_loss_with_logits", [np.arange(3), X], -log_softmax(X, 1).diagonal())
case("weighted_cross_entropy_with_logits", [LABELS, X, BIAS], -LABELS * BIAS * np.log(P) - (1 - LABELS) * np.log(1 - P))
case("l2_loss", [X], (X**2).sum() / 2)

V, M, ADAM = positive(3, 4), noise(3, 4), {"t": [0.1, 0.9, 0.99, 0.01], "i": [2]}
V1, M1, RATE = 0.99 * V + 0.01 * X**2, 0.9 * M + 0.1 * X, 0.1 / (1 - 0.9**3)
case("sgd_updater", [X, np.array(0.1)], X / 10, static=[1])
case("apply_sgd", [M, X], M - X / 10, t=[0.1])
case("nesterovs_updater", [X, M], (0.1 * X - 0.9 * (0.9 * M - 0.1 * X), 0.9 * M - 0.1 * X), t=[0.1, 0.9])
case("ada_grad_updater", [X, V], (0.1 * X / (np.sqrt(V + X**2) + 0.01), V + X**2), t=[0.1, 0.01])
case("rms_prop_updater", [X, V], (0.1 * X / (np.sqrt(V1) + 0.01), V1), t=[0.1, 0.99, 0.01])
DELTA = X * np.sqrt((P + 0.01) / (V1 + 0.01))
case("ada_delta_updater", [X, V, P], (DELTA, V1, 0.99 * P + 0.01 * DELTA**2), t=[0.99, 0.01])
STEP, TOP, NORM = RATE * np.sqrt(1 - 0.99**3) * M1, np.maximum(P, V1), np.maximum(0.99 * V, abs(X))
case("adam_updater", [X, V, M], (STEP / (np.sqrt(V1) + 0.01), V1, M1), **ADAM)
case("ams_grad_updater", [X, V, M, P], (STEP / (np.sqrt(TOP) + 0.01), V1, M1, TOP), **ADAM)
case("nadam_updater", [X, V, M], (RATE * (0.9 * M1 + 0.1 * X) / (np.sqrt(V1) + 0.01), V1, M1), **ADAM)
case("ada_max_updater", [X, V, M], (RATE * M1 / NORM, NORM, M1), **ADAM)
