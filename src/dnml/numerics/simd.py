"""Several numbers as one value, for kernels.

A loop over a few groups is too short for the compiler to vectorise, and a chain of loops over rows goes through memory
at every link. Lanes stay in registers, and LLVM maps them to whatever vector instructions the machine has.
They take + - * / with each other and with numbers. Nothing checks bounds: arrays are padded to whole lanes.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import extending, types
from numpy.typing import DTypeLike, NDArray

from dnml.arrays import Floats
from dnml.numerics.kernel import kernel

WIDTH = 8
"""Lanes across the groups of one row."""
BLOCK = 32
"""Lanes of double precision across the rows of one column."""
NEGLIGIBLE = -36.0
"""e^-36 is below the rounding error of a sum that holds a 1."""

_numba: Any = extending


def padded(values: NDArray[np.floating], dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """(rows, k) with zero columns up to a multiple of the width."""
    rows, k = values.shape
    wide = zeros(rows, k, dtype)
    wide[:, :k] = values
    return wide


def zeros(rows: int, k: int, dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """Padded, and aligned so that no group of lanes straddles two cache lines."""
    width = -(-k // WIDTH) * WIDTH
    room = np.zeros(rows * width + 16, dtype)
    skip = -room.ctypes.data % 64 // room.itemsize
    return room[skip : skip + rows * width].reshape(rows, width)


@kernel
def scratch(cells: int) -> Floats:
    """Flat and aligned likewise, but made inside a kernel and not cleared."""
    room = np.empty(cells + 8)
    skip = -np.int64(room.ctypes.data) % 64 // 8
    return room[skip : skip + cells]


class _Lanes(types.Type):
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"dnml_lanes_{count}_{dtype}")


_numba.register_model(_Lanes)(
    lambda manager, kind: _numba.models.PrimitiveModel(
        manager, kind, ir.VectorType(manager.lookup(kind.dtype).get_value_type(), kind.count)
    )
)
_ANY_ARGUMENTS = cast(Any, types.VarArg)(types.Any)
_A_BLOCK = _Lanes(types.float64, BLOCK)


class _Emitter:
    """One call while it is being compiled."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.context, self.do, self.kinds, self.values = context, builder, signature.args, values
        self.result = signature.return_type

    def number(self, position: int, kind: Any = types.intp) -> Any:
        return self.context.cast(self.do, self.values[position], self.kinds[position], kind)

    def lanes(self, position: int) -> Any:
        """That argument, spread over the result's lanes if it is a number."""
        if isinstance(self.kinds[position], _Lanes):
            return self.values[position]
        empty = ir.Constant(self.context.get_value_type(self.result), None)
        first = self.do.insert_element(empty, self.number(position, self.result.dtype), ir.IntType(32)(0))
        return self.picked(first, [0] * self.result.count)

    def picked(self, vector: Any, lanes: Any) -> Any:
        return self.do.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), len(lanes))(list(lanes)))

    def address(self, kind: _Lanes, is_block: bool) -> Any:
        array = self.context.make_array(self.kinds[0])(self.context, self.do, self.values[0])
        row = self.number(1)
        start = self.do.mul(row, row.type(BLOCK) if is_block else self.do.extract_value(array.shape, 1))
        start = start if is_block else self.do.add(start, self.number(2))
        return self.do.bitcast(self.do.gep(array.data, [start]), self.context.get_value_type(kind).as_pointer())

    def larger(self, a: Any, b: Any) -> Any:
        return self.do.select(self.do.fcmp_ordered(">", a, b), a, b)

    def reduced(self, combine: Callable[[Any, Any], Any]) -> Any:
        vector = self.values[0]
        while half := vector.type.count // 2:
            vector = combine(self.picked(vector, range(half)), self.picked(vector, range(half, 2 * half)))
        return self.do.extract_element(vector, ir.IntType(32)(0))

    def polynomial(self, x: Any, coefficients: list[float]) -> Any:
        value = _all(x, coefficients[-1])
        for coefficient in coefficients[-2::-1]:
            value = self.do.fadd(self.do.fmul(value, x), _all(x, coefficient))
        return value


def _all(like: Any, number: float) -> Any:
    return like.type([number] * like.type.count)


def _operation(result: Callable[..., Any]) -> Callable[[Callable[[_Emitter], Any]], Callable[..., Any]]:
    """Makes a function for kernels. `result` gives its type from its arguments' types, or None if they do not suit."""

    def define(emit: Callable[[_Emitter], Any]) -> Callable[..., Any]:
        def name(*arguments: Any) -> Any:
            raise TypeError(f"{emit.__name__} works only inside a kernel")

        _register(name, result, emit, _ANY_ARGUMENTS)
        return name

    return define


def _register(name: Any, result: Callable[..., Any], emit: Callable[[_Emitter], Any], *accepted: Any) -> None:
    _numba.type_callable(name)(lambda context: result)
    _numba.lower_builtin(name, *accepted)(lambda *call: emit(_Emitter(*call)))


def _of(array: Any) -> _Lanes | None:
    return _Lanes(array.dtype, WIDTH) if (array.ndim, array.layout) == (2, "C") else None


def _blocks_of(array: Any) -> _Lanes | None:
    return _A_BLOCK if (array.dtype, array.layout) == (types.float64, "C") else None


def _common(a: Any, b: Any) -> _Lanes | None:
    lanes = {kind for kind in (a, b) if not isinstance(kind, types.Number)}
    return kind if len(lanes) == 1 and isinstance(kind := lanes.pop(), _Lanes) else None


@_operation(lambda array, row, column: _of(array))
def load(call: _Emitter) -> Any:
    """array[row, column : column + WIDTH]."""
    return call.do.load(call.address(call.result, False), align=4)


@_operation(lambda array, row, column, value: types.none if value == _of(array) else None)
def store(call: _Emitter) -> Any:
    call.do.store(call.values[3], call.address(call.kinds[3], False), align=4)
    return call.context.get_dummy_value()


@_operation(lambda array, number: _of(array))
def spread(call: _Emitter) -> Any:
    """One number in every lane, as `load` would give it from this array."""
    return call.lanes(1)


@_operation(lambda array, index: _blocks_of(array))
def load_block(call: _Emitter) -> Any:
    """array.reshape(-1, BLOCK)[index]."""
    return call.do.load(call.address(_A_BLOCK, True), align=8)


@_operation(lambda array, index, value: types.none if value == _blocks_of(array) else None)
def store_block(call: _Emitter) -> Any:
    call.do.store(call.values[2], call.address(_A_BLOCK, True), align=8)
    return call.context.get_dummy_value()


@_operation(lambda number: _A_BLOCK)
def spread_block(call: _Emitter) -> Any:
    return call.lanes(0)


@_operation(lambda sums, a, b: sums if a == b == _A_BLOCK else None)
def add_products(call: _Emitter) -> Any:
    """WIDTH partial sums, with the products of two blocks added to them."""
    sums, a, b = call.values
    for first in range(0, BLOCK, WIDTH):
        part = range(first, first + WIDTH)
        sums = call.do.fadd(sums, call.do.fmul(call.picked(a, part), call.picked(b, part)))
    return sums


@_operation(lambda value: value.dtype)
def total(call: _Emitter) -> Any:
    return call.reduced(call.do.fadd)


@_operation(lambda value: value.dtype)
def largest(call: _Emitter) -> Any:
    return call.reduced(call.larger)


@_operation(_common)
def larger(call: _Emitter) -> Any:
    """The second, where either is NaN."""
    return call.larger(call.lanes(0), call.lanes(1))


@_operation(lambda value: value)
def is_positive(call: _Emitter) -> Any:
    """1 or 0."""
    (x,) = call.values
    return call.do.select(call.do.fcmp_ordered(">", x, _all(x, 0.0)), _all(x, 1.0), _all(x, 0.0))


@_operation(lambda gap: gap)
def exp_of_gap(call: _Emitter) -> Any:
    """e^gap to within 1e-13 for a gap of at most 0. It is exactly 0 from NEGLIGIBLE down, and for NaN."""
    (gap,) = call.values
    value = call.polynomial(gap, [1 / math.factorial(power) / 64**power for power in range(8)])
    for _ in range(6):
        value = call.do.fmul(value, value)
    return call.do.select(call.do.fcmp_ordered(">", gap, _all(gap, NEGLIGIBLE)), value, _all(gap, 0.0))


@_operation(lambda value: value if value.dtype == types.float64 else None)
def log(call: _Emitter) -> Any:
    """For finite values from 1e-300 up. The mantissa's logarithm is a series for 2 atanh((m - 1) / (m + 1))."""
    do, (x,) = call.do, call.values
    bits = do.bitcast(x, ir.VectorType(ir.IntType(64), x.type.count))
    exponent = do.ashr(do.sub(bits, _all(bits, int(np.float64(0.5**0.5).view(np.int64)))), _all(bits, 52))
    mantissa = do.bitcast(do.sub(bits, do.shl(exponent, _all(bits, 52))), x.type)
    ratio = do.fdiv(do.fsub(mantissa, _all(x, 1.0)), do.fadd(mantissa, _all(x, 1.0)))
    series = do.fmul(ratio, call.polynomial(do.fmul(ratio, ratio), [2 / odd for odd in range(1, 19, 2)]))
    whole = do.sitofp(do.trunc(exponent, ir.VectorType(ir.IntType(32), x.type.count)), x.type)
    return do.fadd(do.fmul(whole, _all(x, math.log(2))), series)


def _arithmetic(name: str, instruction: str) -> None:
    def emit(call: _Emitter) -> Any:
        return getattr(call.do, instruction)(call.lanes(0), call.lanes(1))

    for operation in (getattr(operator, name), getattr(operator, f"i{name}")):
        _register(operation, _common, emit, _Lanes, _Lanes)
        for accepted in ((_Lanes, types.Number), (types.Number, _Lanes)):
            _numba.lower_builtin(operation, *accepted)(lambda *call: emit(_Emitter(*call)))


_arithmetic("add", "fadd")
_arithmetic("sub", "fsub")
_arithmetic("mul", "fmul")
_arithmetic("truediv", "fdiv")
