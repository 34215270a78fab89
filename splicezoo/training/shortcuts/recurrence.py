"""The time loops of LSTM and GRU layers, and their gradients, with the batch as the innermost axis.

TensorFlow spends far longer on dispatching a small layer's steps than on their arithmetic. Here a step is one
matrix product, of `weights` with the rows [input, hidden state, 1], that gives four blocks of gates: input,
forget, candidate and output for an LSTM; update, reset, and the candidate's two halves for a GRU.
The first axis of `weights` is the direction, and the second direction runs backwards.
"""

import numpy as np

from splicezoo.compiled import vectorised
from splicezoo.genome.bases import Floats

_MAX_SMALL = 128
"""Up to this many weights, a call to BLAS costs more than the product."""
_HALF, _ONE, _SATURATED = np.float32(0.5), np.float32(1), np.float32(7.9)
# A rational function in x squared that gives tanh to float32's precision. The coefficients are Eigen's.
_ABOVE = np.array(
    [-2.760768e-16, 2.000188e-13, -8.604672e-11, 5.122297e-8, 1.4857224e-5, 6.3726193e-4, 4.8935246e-3], "f"
)
_BELOW = np.array([1.1982584e-6, 1.1853471e-4, 2.2684346e-3, 4.8935252e-3], "f")


def forward(x: Floats, weights: Floats, lstm: bool) -> tuple[Floats, Floats, Floats, Floats]:
    """From (time, channel, batch) to (time, direction and unit, batch), and what `backward` needs."""
    (steps, _, batch), (directions, outputs, rows) = x.shape, weights.shape
    units = outputs // 4
    y = np.empty((steps, directions * units, batch), np.float32)
    stacked = np.empty((directions, steps + 1, rows, batch), np.float32)
    gates = np.empty((directions, steps, outputs, batch), np.float32)
    cells = np.empty((directions, steps + 1, units * batch), np.float32)
    _forward(x.reshape(steps, -1), weights, lstm, y.reshape(steps, directions, -1), stacked, gates, cells)
    return y, stacked, gates, cells


def backward(
    dy: Floats, weights: Floats, lstm: bool, stacked: Floats, gates: Floats, cells: Floats
) -> tuple[Floats, Floats]:
    """The gradients of `x` and of `weights`."""
    (steps, _, batch), (directions, outputs, rows) = dy.shape, weights.shape
    dx, dweights = np.zeros((steps, rows - outputs // 4 - 1, batch), np.float32), np.zeros_like(weights)
    _backward(dy.reshape(steps, directions, -1), weights, lstm, stacked, gates, cells, dx.reshape(steps, -1), dweights)
    return dx, dweights


@vectorised
def _forward(x: Floats, weights: Floats, lstm: bool, y: Floats, stacked: Floats, gates: Floats, cells: Floats) -> None:
    steps, inputs = x.shape
    size = cells.shape[2]
    for direction in range(len(weights)):
        flat, cell = stacked[direction].reshape(steps + 1, -1), cells[direction]
        flat[0] = cell[0] = 0
        for step in range(steps):
            time = steps - 1 - step if direction else step
            _copy(x[time], flat[step])
            flat[step, inputs + size :] = 1
            _mix(weights[direction], stacked[direction, step], gates[direction, step])
            gate, hidden = gates[direction, step].reshape(4, size), y[time, direction]
            if lstm:
                _lstm(gate, cell[step], cell[step + 1], hidden)
            else:
                _gru(gate, flat[step, inputs:], hidden)
            _copy(hidden, flat[step + 1, inputs:])


@vectorised
def _backward(
    dy: Floats, weights: Floats, lstm: bool, stacked: Floats, gates: Floats, cells: Floats, dx: Floats, dweights: Floats
) -> None:
    steps, inputs = dx.shape
    size = cells.shape[2]
    dgates = np.empty_like(gates[0, 0])
    dgate = dgates.reshape(4, size)
    for direction in range(len(weights)):
        dstacked, carried = np.zeros_like(stacked[0, 0]), np.zeros(size, np.float32)
        dflat, cell, transposed = dstacked.reshape(-1), cells[direction], weights[direction].T.copy()
        for step in range(steps - 1, -1, -1):
            time = steps - 1 - step if direction else step
            gate, dhidden = gates[direction, step].reshape(4, size), dflat[inputs:]
            _add(dy[time, direction], dhidden)
            if lstm:
                _lstm_gradient(gate, cell[step], cell[step + 1], dhidden, carried, dgate)
            else:
                _gru_gradient(gate, stacked[direction, step].reshape(-1)[inputs:], dhidden, carried, dgate)
            _mix(transposed, dgates, dstacked)
            _add_products(dgates, stacked[direction, step], dweights[direction])
            _add(dflat[:inputs], dx[time])


@vectorised
def _lstm(gate: Floats, before: Floats, cell: Floats, hidden: Floats) -> None:
    for block in (0, 1, 3):
        for k in range(len(hidden)):
            gate[block, k] = _sigmoid(gate[block, k])
    for k in range(len(hidden)):
        gate[2, k] = _tanh(gate[2, k])
    for k in range(len(hidden)):
        cell[k] = gate[1, k] * before[k] + gate[0, k] * gate[2, k]
        hidden[k] = gate[3, k] * _tanh(cell[k])


@vectorised
def _lstm_gradient(gate: Floats, before: Floats, cell: Floats, dhidden: Floats, dcell: Floats, dgate: Floats) -> None:
    for k in range(len(dcell)):
        squashed, output = _tanh(cell[k]), gate[3, k]
        dgate[3, k] = dhidden[k] * squashed * output * (_ONE - output)
        dcell[k] += dhidden[k] * output * (_ONE - squashed * squashed)
    for k in range(len(dcell)):
        entering, candidate, change = gate[0, k], gate[2, k], dcell[k]
        dgate[0, k] = change * candidate * entering * (_ONE - entering)
        dgate[2, k] = change * entering * (_ONE - candidate * candidate)
    for k in range(len(dcell)):
        dcell[k] *= gate[1, k]
        dgate[1, k] = dcell[k] * before[k] * (_ONE - gate[1, k])


@vectorised
def _gru(gate: Floats, before: Floats, hidden: Floats) -> None:
    for block in (0, 1):
        for k in range(len(hidden)):
            gate[block, k] = _sigmoid(gate[block, k])
    for k in range(len(hidden)):
        gate[2, k] = _tanh(gate[2, k] + gate[1, k] * gate[3, k])
    for k in range(len(hidden)):
        hidden[k] = gate[2, k] + gate[0, k] * (before[k] - gate[2, k])


@vectorised
def _gru_gradient(gate: Floats, before: Floats, dhidden: Floats, dkept: Floats, dgate: Floats) -> None:
    for k in range(len(dkept)):
        change, update, candidate = dhidden[k] + dkept[k], gate[0, k], gate[2, k]
        dgate[0, k] = change * (before[k] - candidate) * update * (_ONE - update)
        dgate[2, k] = change * (_ONE - update) * (_ONE - candidate * candidate)
        dkept[k] = change * update
    for k in range(len(dkept)):
        dgate[3, k] = dgate[2, k] * gate[1, k]
    for k in range(len(dkept)):
        dgate[1, k] = dgate[3, k] * gate[3, k] * (_ONE - gate[1, k])


@vectorised
def _tanh(x: np.float32) -> np.float32:
    x = _SATURATED if x > _SATURATED else -_SATURATED if x < -_SATURATED else x
    square, above, below = x * x, _ABOVE[0], _BELOW[0]
    for index in range(1, 7):
        above = above * square + _ABOVE[index]
    for index in range(1, 4):
        below = below * square + _BELOW[index]
    return np.float32(x * above / below)


@vectorised
def _sigmoid(x: np.float32) -> np.float32:
    return _HALF * _tanh(_HALF * x) + _HALF


@vectorised
def _mix(weights: Floats, x: Floats, y: Floats) -> None:
    """y = weights @ x"""
    if weights.size > _MAX_SMALL:
        np.dot(weights, x, y)
        return
    for row in range(len(y)):
        for k in range(x.shape[1]):
            y[row, k] = weights[row, 0] * x[0, k]
        for column in range(1, len(x)):
            weight = weights[row, column]
            for k in range(x.shape[1]):
                y[row, k] += weight * x[column, k]


@vectorised
def _add_products(x: Floats, y: Floats, sums: Floats) -> None:
    """sums += x @ y.T"""
    if sums.size > _MAX_SMALL:
        _add(np.dot(x, y.T).reshape(-1), sums.reshape(-1))
        return
    for row in range(len(x)):
        for column in range(len(y)):
            total = np.float32(0)
            for k in range(x.shape[1]):
                total += x[row, k] * y[column, k]
            sums[row, column] += total


# Plain loops, as Numba's slice assignments do not use vector instructions.
@vectorised
def _copy(source: Floats, target: Floats) -> None:
    for k in range(len(source)):
        target[k] = source[k]


@vectorised
def _add(source: Floats, target: Floats) -> None:
    for k in range(len(source)):
        target[k] += source[k]
