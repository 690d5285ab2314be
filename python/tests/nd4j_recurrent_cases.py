"""Calls of the dialect's recurrent layers, with results from a loop over each example's steps."""

import numpy as np
from nd4j_cases import case, noise
from scipy.special import expit

# Three steps of three examples. The input and the state both have two features.
X, H0, C0, LENGTHS, WHOLE = noise(3, 3, 2), noise(3, 2), noise(3, 2), np.array([2, 3, 0]), [range(3)] * 3
FORWARD, BACKWARD = [range(n) for n in LENGTHS], [range(n)[::-1] for n in LENGTHS]


def run(cell, steps, *first):
    """Returns the sequence of each array that the cell returns, and the last of the first ones, which are its state."""
    sequences, last = {}, [state.copy() for state in first]
    for example, times in enumerate(steps):
        for time in times:
            for k, value in enumerate(cell(X[time, example], *(state[example] for state in last))):
                sequences.setdefault(k, np.zeros_like(X))[time, example] = value
            for k, state in enumerate(last):
                state[example] = sequences[k][time, example]
    return list(sequences.values()), last


RNN = [noise(2, 2), noise(2, 2), noise(4)]
(AHEAD,), (LAST,) = run(rnn := lambda x, h: [np.tanh(x @ RNN[0] + h @ RNN[1] + RNN[2][:2] + RNN[2][2:])], FORWARD, H0)
(BACK,), (FIRST,) = run(rnn, BACKWARD, C0)
case("static_rnn", [X, *RNN, H0, LENGTHS], (AHEAD, LAST))
case("dynamic_rnn", [X.swapaxes(0, 1), *RNN, H0, LENGTHS], (AHEAD.swapaxes(0, 1), LAST))
case("static_bidirectional_rnn", [X, *RNN, *RNN, H0, C0, LENGTHS], (np.dstack([AHEAD, BACK]), LAST, FIRST))
case("dynamic_bidirectional_rnn", [X, *RNN, *RNN, H0, C0, LENGTHS], (AHEAD, BACK, LAST, FIRST), i=[1])

GRU = [noise(2, 6), noise(2, 6), noise(6)]


def gru(x, h):
    (xr, xu, xc), (hr, hu, hc) = np.split(x @ GRU[0] + GRU[2], 3), np.split(h @ GRU[1], 3)
    return [h + expit(-xu - hu) * (np.tanh(xc + expit(xr + hr) * hc) - h)]


case("gru", [X, H0, *GRU], run(gru, WHOLE, H0)[0][0])
WRU, WC = noise(4, 4), noise(4, 2)
R, U = np.split(expit(np.hstack([X[0], H0]) @ WRU + RNN[2]), 2, 1)
C = np.tanh(np.hstack([X[0], R * H0]) @ WC + H0[0])
case("gruCell", [X[0], H0, WRU, WC, RNN[2], H0[0]], (R, U, C, U * H0 + (1 - U) * C))


def sru(x, c):
    z, f, r = np.split(x @ GRU[0] + np.r_[0, 0, RNN[2]], 3)
    c = z + expit(f) * (c - z)
    return c, x + expit(r) * (np.tanh(c) - x)


(CELLS, HIDDEN), (CELLS_BACK, HIDDEN_BACK) = run(sru, WHOLE, C0)[0], run(sru, [range(3)[::-1]] * 3, C0)[0]
case("sruCell", [X[0], C0, GRU[0], RNN[2]], (HIDDEN[0], CELLS[0]))
case("sru", [X.transpose(1, 2, 0), GRU[0].T, RNN[2], C0], (HIDDEN.transpose(1, 2, 0), CELLS.transpose(1, 2, 0)))
BOTH = np.where([True, False], HIDDEN, HIDDEN_BACK), np.where([True, False], CELLS, CELLS_BACK)
case("sru_bi", [X, GRU[0][:, [0, 2, 4, 1, 3, 5]], RNN[2], C0], BOTH)

WX, WR, B, PEEP = noise(2, 8), noise(2, 8), noise(8), noise(3, 2)


def lstm(x, h, c, forget_bias=0, squash=np.tanh, projection=None):
    i, f, z, o = np.split(x @ WX + h @ WR + B, 4)
    i, f, z = expit(i + c * PEEP[0]), expit(f + c * PEEP[1] + forget_bias), np.tanh(z)
    c = np.clip(f * c + i * z, -0.9, 0.9)
    o = expit(o + c * PEEP[2])
    return o * squash(c) @ (np.eye(2) if projection is None else projection), c, i, f, o, z, squash(c)


def layer(steps):
    sequences, last = run(lambda *state: lstm(*state, squash=lambda c: 2 * np.tanh(c / 4)), steps, H0, C0)
    return sequences[0], *(state * (LENGTHS > 0)[:, None] for state in last)


ONE_WAY = [X, WX, WR, B, LENGTHS, H0, C0, PEEP.ravel()]
TWO_WAYS = [X, *(array if array is LENGTHS else np.stack([array, array]) for array in ONE_WAY[1:])]
SETTINGS = {"t": [0.9, 2, 0.25], "b": [True] * 8}
(ALL, H_LAST, C_LAST), ENDS = layer(FORWARD), layer([range(2, 2 - n, -1) for n in LENGTHS])
STACKED = [np.stack(pair) for pair in zip(layer(FORWARD), layer(BACKWARD), strict=True)]
case(
    "lstmLayer",
    [X.transpose(1, 2, 0), *ONE_WAY[1:]],
    (ALL.transpose(1, 2, 0), H_LAST, C_LAST),
    i=[2, 0, 2, 0, 6],
    **SETTINGS,
)
case("lstmLayer", ONE_WAY, ENDS, i=[0, 1, 2, 0, 6], **SETTINGS)
case("lstmLayer", TWO_WAYS, (STACKED[0].sum(0), *STACKED[1:]), i=[0, 2, 2, 0, 6], d_out_at=None, **SETTINGS)
case("lstmLayer", TWO_WAYS, (np.dstack(STACKED[0]), *STACKED[1:]), i=[0, 3, 2, 0, 6], d_out_at=None, **SETTINGS)
case("lstmLayer", TWO_WAYS, (STACKED[0].swapaxes(0, 1), *STACKED[1:]), i=[3, 4, 2, 0, 6], **SETTINGS)
PLAIN = run(lstm, WHOLE, H0, C0)[0]
case(
    "lstmLayerCell",
    [X[0], WX, WR, B, H0, C0, PEEP.ravel()],
    (PLAIN[0][0], PLAIN[1][0]),
    t=[0.9],
    i=[2, 0, 0],
    b=[True] * 2,
)

ORDER = [0, 1, 4, 5, 2, 3, 6, 7]
BLOCK = [C0, H0, np.vstack([WX, WR])[:, ORDER], *PEEP, B[ORDER]]
GATES = np.array(run(lambda *state: lstm(*state, forget_bias=1), WHOLE, H0, C0)[0])[[2, 1, 3, 4, 5, 6, 0]]
case("lstmBlockCell", [X[0], *BLOCK], tuple(GATES[:, 0]), t=[1, 0.9], i=[1])
case("lstmBlock", [np.array(3), X.transpose(1, 2, 0), *BLOCK], tuple(GATES.transpose(0, 2, 3, 1)), t=[1, 0.9], i=[1, 1])
PROJECTED = np.array(run(lambda *state: lstm(*state, forget_bias=1, projection=RNN[0]), WHOLE, H0, C0)[0][:2])
case("lstmCell", [X[0], H0, C0, WX, WR, PEEP.ravel(), RNN[0], B], tuple(PROJECTED[:, 0]), t=[0.9, 0, 1], i=[1, 1])
case("lstm", [X, H0, C0, WX, WR, PEEP.ravel(), RNN[0], B], tuple(PROJECTED), t=[0.9, 0, 1], i=[1, 1])
