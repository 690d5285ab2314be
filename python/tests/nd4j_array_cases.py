"""Calls of the dialect's ops on arrays, with results from NumPy and SciPy."""

import numpy as np
from nd4j_cases import case, noise, positive
from scipy import linalg, special

i8, i32, f32 = np.int8, np.int32, np.float32
X, Y, CUBE, A, B = noise(3, 4), noise(4), noise(2, 3, 4), positive(3, 4), positive(4)
for name, wanted in {
    "add": A + B,
    "subtract": A - B,
    "multiply": A * B,
    "divide": A / B,
    "realdiv": A / B,
    "floordiv": A // B,
    "floormod": A % B,
    "mod": A % B,
    "Pow": A**B,
    "reversesubtract": B - A,
    "reversedivide": B / A,
    "squaredsubtract": (A - B) ** 2,
    "assign": 0 * A + B,
    "maximum": np.maximum(A, B),
    "minimum": np.minimum(A, B),
    "tf_atan2": np.arctan2(A, B),
    "igamma": special.gammainc(A, B),
    "igammac": special.gammaincc(A, B),
    "equals": A == B,
    "not_equals": A != B,
    "less": A < B,
    "less_equal": A <= B,
    "greater": A > B,
    "greater_equal": A >= B,
}.items():
    case(name, [A, B], wanted)
for name, wanted in {
    "divide": [-3, 2],
    "floordiv": [-3, 2],
    "truncatediv": [-3, 2],
    "mod": [-1, 1],
    "floormod": [1, 1],
    "bitwise_and": [0, 3],
    "bitwise_or": [-5, 7],
    "bitwise_xor": [-5, 4],
    "shift_bits": [-28, 56],
    "rshift_bits": [-2, 0],
    "cyclic_shift_bits": [-25, 56],
    "cyclic_rshift_bits": [126, -32],
}.items():
    case(name, [i8([-7, 7]), i8([2, 3])], i8(wanted), d_out_at=None)
case("multiply", [i32([3, 5]), np.array(0.5)], i32([1, 2]), d_out_at=None)
case("reversemod", [np.array([2.5, 3.5]), np.array(7.5)], np.array([1.0, 1]))
case("divide_no_nan", [Y, np.array([0.0, 2, 0, 2])], Y * [0, 0.5, 0, 0.5])
for name, function in {"and": np.logical_and, "or": np.logical_or, "xor": np.logical_xor}.items():
    case("boolean_" + name, [X > 0, A > 2], function(X > 0, A > 2))
case("boolean_not", [X > 0], X <= 0)
for name, function in {"Floor": np.floor, "rint": np.rint, "square": np.square, "Log1p": np.log1p}.items():
    case(name, [A], function(A))
case("lgamma", [A], special.gammaln(A))
case("digamma", [[-2, 0, 1.5]], np.array([np.inf, np.inf, special.digamma(1.5)]))
case("Pow_bp", [-2.0, 2.0, 1.0], (-4.0, 0.0))
case("zeta", [A + 1, B], special.zeta(A + 1, B))
case("polygamma", [np.arange(4.0), B], special.polygamma(range(4), B))
case("betainc", [A, A + 1, A / 4], special.betainc(A, A + 1, A / 4))
case("toggle_bits", [i8([0, 5]), i32([-1])], (i8([-1, -6]), i32([0])))
case("bits_hamming_distance", [i32([-1, 6]), i32([0, 3])], 34)
case("axpy", [X, A], 2 * X + A, t=[2])
case("clipbyvalue", [X], X.clip(-1, 0.5), t=[-1, 0.5])
case("compare_and_bitpack", [X, 0.5], np.uint8(X > 0.5))
case("fake_quant_with_min_max_vars", [X], np.rint(X.clip(-1, 2)), t=[-0.9, 2.1], i=[2])
case("fake_quant_with_min_max_vars_per_channel", [X, -B, 2 * B], np.rint((X / B).clip(-1, 2)) * B, i=[2])

for name, function in {
    "sum": np.sum,
    "prod": np.prod,
    "mean": np.mean,
    "max": np.max,
    "min": np.min,
    "variance": np.var,
    "stdev": np.std,
    "norm1": lambda x, **where: abs(x).sum(**where),
    "norm2": lambda x, **where: np.sqrt((x * x).sum(**where)),
    "sqnorm": lambda x, **where: (x * x).sum(**where),
    "norm_max": lambda x, **where: abs(x).max(**where),
    "logsumexp": special.logsumexp,
}.items():
    case("reduce_" + name, [CUBE], function(CUBE, axis=(0, 2), keepdims=True), i=[-1, 0], t=[1])
    case("reduce_" + name, [CUBE, [1]], function(CUBE, axis=1), static=[1], d_out_at=1)
case("reduce_stdev", [CUBE], CUBE.std(ddof=1), b=[False, True])
case("reduce_sum", [i32([1, 2])], i32(3), d_out_at=None)
case("reduce_max", [np.zeros((2, 0))], np.full(2, -np.inf), i=[1], d_out_at=None)
case("reduce_max_bp", [np.ones(2), 3.0], np.array([3.0, 0]))
case("maximum_bp", [1.0, 1.0, 3.0], (3.0, 3.0))
case("reduce_dot_bp", [X, A, Y], (A * Y, X * Y), i=[0])
case("argmax", [CUBE], CUBE.swapaxes(0, 1).reshape(3, 8).argmax(1), i=[0, 2])
case("argmin", [CUBE], i32(CUBE.argmin()), d=["int32"])
case("argamax", [X], abs(X).argmax(1, keepdims=True), i=[1], b=[True])
case("argamin", [X, 0], abs(X).argmin(0), static=[1])
case("ismax", [X], (X.max(0) == X) * 1.0, i=[0])
case("cumsum", [CUBE], CUBE.reshape(2, 12).cumsum(1).reshape(2, 3, 4) - CUBE, i=[1, 0, 1, 2])
case("cumprod", [X], X[::-1].cumprod(0)[::-1], i=[0, 1, 0])
case("clipbynorm", [X], X * np.minimum(1, 2 / np.linalg.norm(X, axis=0)), t=[2], i=[0])
case("clipbyavgnorm", [X], X * 0.12 / np.linalg.norm(X), t=[0.01])
case("clip_by_global_norm", [[3.0], [4.0]], (np.array([1.5]), np.array([2.0]), 5.0), t=[2.5])
case("moments", [X], (X.mean(0), X.var(0)), i=[0])
case("normalize_moments", [3.0, X.sum(0), (X * X).sum(0)], (X.mean(0) + 1, X.var(0)), t=[1])
case("sufficient_statistics", [X, [0]], (3.0, X.sum(0), (X * X).sum(0)), static=[1])
case("zero_fraction", [i32([0, 1, 2, 3])], 0.25)
case("percentile", [X], np.percentile(X, 40, 1, method="higher"), t=[40, 1], i=[1])
case("top_k", [[2.0, 1, 3]], (np.array([3.0, 2]), np.array([2, 0])), i=[2])
case("top_k", [[2.0, 1, 3], 2], (np.array([2.0, 3]), np.array([0, 2])), b=[False], static=[1])
case("in_top_k", [X, [0, 1, 2]], X.diagonal() > np.median(X, 1), i=[2])
case("nth_element", [X, 1], np.sort(X)[:, -2], i=[1], static=[1])
case("is_non_decreasing", [[1, 1, 2]], True)
case("is_strictly_increasing", [[1, 1, 2]], False)
case("unique", [[5, 2, 5]], (np.array([5, 2]), np.array([0, 1, 0])), static=True)
case("unique_with_counts", [[5, 2, 5]], (np.array([5, 2]), np.array([0, 1, 0]), np.array([2, 1])), static=True)
case("listdiff", [[5, 2, 7], [2]], (np.array([5, 7]), np.array([0, 2])), static=True)
case("bincount", [[1, 1, 4]], i32([0, 2, 0]), i=[0, 3], static=True)
case("bincount", [[1, 1, 2], [0.5, 1, 2], 4, 9], np.array([0, 1.5, 2, 0]), static=True)
case("confusion_matrix", [[0, 1, 1], [1, 1, 1]], np.array([[0, 1], [0, 2]]), static=True)
case("histogram", [X], np.histogram(X, 3)[0], i=[3])
case("histogram_fixed_width", [X, [-1.0, 1]], np.histogram(X.clip(-1, 1), 4, (-1, 1))[0], i=[4], static=[1])

ROWS, UPDATES = np.array([2, 0, 2, 2, 2]), noise(5, 4)
for name, function in {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "max": np.maximum,
    "min": np.minimum,
}.items():
    function.at(wanted := X.copy(), ROWS, UPDATES)
    case("scatter_" + name, [X, ROWS, UPDATES], wanted)
case("scatter_min", [np.uint8([0, 9]), [0, 1], np.uint8([5, 5])], np.uint8([0, 5]))
case("scatter_upd", [X, ROWS, UPDATES], np.stack([UPDATES[1], X[1], UPDATES[4]]))
AT, PLACED = [[0, 1], [2, 3]], np.array([[0, 5.0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 7]])
case("scatter_nd", [AT, [5.0, 7], [3, 4]], PLACED, static=[2])
case("scatter_nd_add", [X, AT, [5.0, 7]], X + PLACED)
case("scatter_nd_sub", [X, AT, [5.0, 7]], X - PLACED)
case("scatter_nd_update", [X, AT, [5.0, 7]], np.where(PLACED, PLACED, X))
for name, (function, sorted_gap, gap) in {
    "sum": (np.sum, 0, 0),
    "mean": (np.mean, 0, 0),
    "prod": (np.prod, 1, 1),
    "max": (np.max, 0, np.finfo(float).min),
    "min": (np.min, 0, np.finfo(float).max),
    "sqrt_n": (lambda x, axis: x.sum(axis) / 2, None, 0),
}.items():
    wanted = np.stack([UPDATES[1], np.full(4, gap), function(UPDATES[ROWS == 2], 0)])
    case("unsorted_segment_" + name, [UPDATES, ROWS], wanted, i=[3])
    if sorted_gap is not None:
        wanted = np.stack([UPDATES[0], np.full(4, sorted_gap), function(UPDATES[1:], 0)])
        case("segment_" + name, [UPDATES, np.sort(ROWS)], wanted, static=True)

case("slice", [CUBE], CUBE[1:, :2, 1:3], i=[1, 0, 1, -1, 2, 2])
case("strided_slice", [CUBE], CUBE[1, ..., None, ::-2], i=[8, 2, 8, 4, 1, 1, 0, 0, 0, 2, 0, 0, 0, 1, 1, 1, -2])
case("strided_slice", [X, [1], [3]], X[1:], i=[0] * 5, static=[1, 2], d_out_at=1)
case("gather", [CUBE], CUBE[:, [2, 0]], i=[1, 2, 0])
case("gather", [CUBE, f32([[3], [1]]), -1], CUBE[..., [[3], [1]]], static=[2])
case("gather_nd", [X, AT], X[[0, 2], [1, 3]])
case("embedding_lookup", [X, ROWS], X[ROWS], i=[0])
case("reverse_sequence", [X[:2], [2, 4]], np.stack([X[0, [1, 0, 2, 3]], X[1, ::-1]]), i=[1, 0])
case("select", [[True, False, True], X, A], np.stack([X[0], A[1], X[2]]))
case("Where", [X > 0], np.argwhere(X > 0), static=True)
case("where_np", [X > 0], np.nonzero(X > 0), static=True)
case("where_np", [[False, True, True], [1, 2, 3], [7, 8, 9]], np.array([1, 7, 8]), static=True)
case("choose", [X], (X[X > 1], (X > 1).sum()), t=[1], i=[3], static=True)
case("dynamic_partition", [X, [1, 0, 1]], (X[1:2], X[::2]), i=[2], static=True)
case("dynamic_stitch", [[1], [0, 2], X[1:2], X[::2]], X, static=True)
case("invert_permutation", [i32([2, 0, 1])], i32([1, 2, 0]), static=True)
case("concat", [X, A, -1], np.hstack([X, A]), b=[True], static=[2], d_out_at=2)
case("concat", [1.0, np.zeros((0, 3)), Y], np.r_[1, Y], i=[0], d_out_at=None)
case("stack", [X, A], np.stack([X, A], 1), i=[1])
case("parallel_stack", [X, A], np.stack([X, A]))
case("unstack", [X], tuple(X.T), i=[1])
case("split", [1, X], tuple(np.hsplit(X, 2)), i=[2], static=[0])
case("split_v", [X, [1, 3]], (X[:, :1], X[:, 1:]), i=[1], static=[1])
case("flatten", [X, Y], np.r_[X.ravel("F"), Y], i=[102])
case("mergeadd", [X, A], X + A)
case("mergeavg", [X, A], (X + A) / 2)
case("mergemax", [X, A], np.maximum(X, A))
case("mergemaxindex", [X, A], i32(A > X))
case("pad", [X, [[0, 1], [2, 3]]], np.pad(X, [[0, 1], [2, 3]], constant_values=7), i=[0], t=[7], static=[1])
case("mirror_pad", [X, AT], np.pad(X, AT, "symmetric"), i=[1], static=[1])
case("tile", [X, [2, 3]], np.tile(X, (2, 3)), static=[1])
case("tile_to_shape", [Y], np.tile(Y, (3, 2)), i=[3, 8])
case("repeat", [X], X.repeat([2, 0, 1], 0), i=[2, 0, 1, 0])
case("roll", [X], np.roll(X, -5), i=[-5])
case("roll", [X, [1, 2], [0, 1]], np.roll(X, (1, 2), (0, 1)), static=[1, 2])
IMAGE, MARGINS = noise(2, 3, 4, 2), [[1, 0], [0, 0]]
PARTS = [np.pad(IMAGE, [[0, 0], *MARGINS, [0, 0]])[:, y::2, x::2] for y, x in np.ndindex(2, 2)]
case("space_to_batch", [IMAGE, MARGINS], np.vstack(PARTS), i=[2], static=[1])
case("space_to_batch_nd", [IMAGE, [2, 2], MARGINS], np.vstack(PARTS), static=[1, 2])
case("batch_to_space", [np.vstack(PARTS), MARGINS], IMAGE, i=[2], static=[1])
case("batch_to_space_nd", [np.vstack(PARTS), [2, 2], MARGINS], IMAGE, static=[1, 2])
case("space_to_depth", [IMAGE[:, 1:]], np.concatenate(PARTS, 3)[:, 1:], i=[2, 1])
case("depth_to_space", [np.concatenate(PARTS, 3)[:, 1:]], IMAGE[:, 1:], i=[2, 1])

case("reshape", [X], X.reshape(2, 6), i=[-99, 2, -1])
case("reshapeas", [X, X.T], X.reshape(4, 3))
case("flatten_2d", [CUBE], CUBE.reshape(6, 4), i=[-1])
case("permute", [CUBE, [1, 2, 0]], CUBE.transpose(1, 2, 0), static=[1])
case("transpose", [CUBE], CUBE.T)
case("squeeze", [X[None, :, None]], X[None], i=[1, 2])
case("expand_dims", [X], X[..., None], i=[-1])
case("broadcast_to", [Y, [3, 4]], 0 * X + Y, static=[1])
case("reverse", [X], X[:, ::-1], i=[1])
case("reverse", [X], X)
case("order", [X], X, i=[1])
case("identity_n", [X, ROWS], (X, ROWS))
case("stop_gradient", [X], X)
case("rank", [X], i32(2))
case("size", [X], 12)
case("size_at", [X], 4, i=[-1])
case("shape_of", [X], np.array([3, 4]))
case("shapes_of", [X, Y], (np.array([3, 4]), np.array([4])))
case("broadcast_dynamic_shape", [i32([3, 1]), i32([4])], i32([3, 4]), static=[0, 1])
case("evaluate_reduction_shape", [[2, 3], [1]], np.array([2, 1]), b=[False, True], static=[0, 1])
case("cast", [A], i8(A), i=[7])
for name in ("float16", "float32", "double", "int32", "int64", "uint32", "uint64"):
    case("to_" + name, [A], A.astype(name))
case("bitcast", [X], X.view(i32).reshape(3, 4, 2), i=[9])
case("bitcast", [i8([[1, 0, 0, 1]])], i32([2**24 + 1]), i=[9])
case("create", [[2]], i32([0, 0]), i=[99, 9], static=[0])
case("fill", [[2]], f32([3, 3]), t=[3], static=[0])
case("fill_as", [X], 0 * X + 0.1, t=[0.1])
case("zeros_as", [X], 0 * X)
case("ones_as", [Y], i32([1] * 4), d=["int32"])
case("range", [], i32([1, 3]), i=[1, 5, 2])
case("range", [2.5], np.arange(2.5), static=[0])
case("lin_space", [], f32([1, 1.5, 2]), t=[1, 2], i=[3])
case("eye", [], np.eye(2, 3, dtype=f32)[None], i=[-99, 2, 3, 1])
case("tri", [], np.tri(3, 4, 1, f32), i=[3, 4, 1])
case("onehot", [[1, -1]], f32([[3, 3], [2, 3]]), i=[0, 2], t=[2, 3])
case("sequence_mask", [[1, 2]], np.tri(2, 3, dtype=bool), i=[3], static=True)
case("meshgrid", [Y, B[:2]], tuple(np.meshgrid(Y, B[:2])))

SQUARE, RIGHT = X @ X.T + np.eye(3), noise(3, 2)
case("matmul", [X, RIGHT], 2 * RIGHT.T @ X, i=[1, 0, 1], t=[2])
case("tensormmul", [CUBE, X.T], np.einsum("abc,cb->a", CUBE, X.T), i=[2, 1, 2, 2, 1, 0])
case("cross", [X.T, A.T], np.cross(X.T, A.T))
case("trace", [CUBE], np.trace(CUBE, 0, 1, 2))
case("diag", [X], np.diag(X.ravel()).reshape(3, 4, 3, 4))
case("diag", [X[:1]], np.diag(X[0]))
case("diag_part", [np.multiply.outer(X, X)], X * X)
case("matrix_diag_part", [CUBE], CUBE.diagonal(0, 1, 2))
case("matrix_set_diag", [X, Y[:3]], np.where(np.eye(3, 4), Y, X))
case("matrix_diag", [X], X[..., None] * np.eye(4))
case("matrix_band_part", [X], np.tril(X, 1), i=[-1, 1])
case("triu", [X], np.triu(X, 1), i=[1])
case("cholesky", [SQUARE], np.linalg.cholesky(SQUARE))
case("matrix_inverse", [SQUARE], np.linalg.inv(SQUARE))
case("matrix_determinant", [SQUARE], np.linalg.det(SQUARE))
case("log_matrix_determinant", [-SQUARE], np.log(np.linalg.det(SQUARE)))
case("logdet", [SQUARE], np.log(np.linalg.det(SQUARE)))
case("lu", [[[1.0, 2], [2, 2]]], (np.array([[2, 2], [0.5, 1]]), i32([1, 0])))
case("qr", [X.T], tuple(np.linalg.qr(X.T)))
case("svd", [X], np.linalg.svdvals(X), i=[0, 0, 16])
case("solve", [X[:, :3], RIGHT], np.linalg.solve(X[:, :3].T, RIGHT), b=[True])
case("triangular_solve", [SQUARE, RIGHT], linalg.solve_triangular(SQUARE, RIGHT, lower=True))
case("lstsq", [X.T, A.T], np.linalg.lstsq(X.T, A.T)[0])
