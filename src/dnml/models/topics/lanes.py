"""Eight single-precision numbers as one value, for kernels.

A loop over five or ten topics is too short for the compiler to vectorise. Rows are therefore padded to a multiple of
eight, and LLVM maps these operations to whatever vector instructions the machine has.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numpy.typing import NDArray

WIDTH = 8
Singles = NDArray[np.float32]

_numba: Any = extending
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)


def padded(values: NDArray[np.floating]) -> Singles:
    """(rows, k) with zero columns up to a multiple of the width."""
    rows, k = values.shape
    wide = zeros(rows, k)
    wide[:, :k] = values
    return wide


def zeros(rows: int, k: int) -> Singles:
    """Padded, and aligned so that no group of lanes straddles two cache lines."""
    width = -(-k // WIDTH) * WIDTH
    room = np.zeros(rows * width + 16, np.float32)
    skip = -room.ctypes.data % 64 // 4
    return room[skip : skip + rows * width].reshape(rows, width)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("dnml_lanes")


_LANES: Any = _LanesType()
_numba.register_model(_LanesType)(lambda manager, kind: _numba.models.PrimitiveModel(manager, kind, _VECTOR))


def _intrinsic(typing: Callable[..., Any]) -> Callable[..., Any]:
    return _numba.intrinsic(typing)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    row, column = (context.cast(builder, arguments[i], signature.args[i], types.intp) for i in (1, 2))
    offset = builder.add(builder.mul(row, builder.extract_value(array.shape, 1)), column)
    return builder.bitcast(builder.gep(array.data, [offset]), _VECTOR.as_pointer())


def _shuffled(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(ir.IntType(32), WIDTH), order))


def _is_matrix(array: Any) -> bool:
    return (array.dtype, array.ndim, array.layout) == (types.float32, 2, "C")


@_intrinsic
def load(typing: Any, array: Any, row: Any, column: Any) -> Any:
    """array[row, column : column + 8]."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return (_LANES(array, row, column), emit) if _is_matrix(array) else None


@_intrinsic
def store(typing: Any, array: Any, row: Any, column: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=4)
        return context.get_dummy_value()

    return (types.none(array, row, column, value), emit) if _is_matrix(array) else None


@_intrinsic
def spread(typing: Any, number: Any) -> Any:
    """One number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        single = context.cast(builder, arguments[0], number, types.float32)
        first = builder.insert_element(ir.Constant(_VECTOR, None), single, ir.IntType(32)(0))
        return _shuffled(builder, first, [0] * WIDTH)

    return _LANES(number), emit


@_intrinsic
def total(typing: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = arguments[0]
        for step in (4, 2, 1):
            vector = builder.fadd(vector, _shuffled(builder, vector, [lane ^ step for lane in range(WIDTH)]))
        return builder.extract_element(vector, ir.IntType(32)(0))

    return types.float32(value), emit


@_intrinsic
def larger(typing: Any, a: Any, b: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *arguments), *arguments)

    return _LANES(a, b), emit


def _define(operation: Callable[[Any, Any], Any], instruction: str) -> None:
    @_intrinsic
    def apply(typing: Any, a: Any, b: Any) -> Any:
        return _LANES(a, b), lambda context, builder, signature, arguments: getattr(builder, instruction)(*arguments)

    _numba.overload(operation)(lambda a, b: (lambda a, b: apply(a, b)) if a == b == _LANES else None)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
