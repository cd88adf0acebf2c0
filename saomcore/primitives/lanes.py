"""Eight floats that compiled code treats as one value.

An actor has a dozen or so distinct options, too few for the compiler to vectorise a loop over them. With
this type a rule is written as if for one option and runs on eight at a time, in whatever vector instructions
the processor has. Comparisons give 1.0 or 0.0. The named functions also take NumPy arrays from Python.
"""

import math
import operator
from collections.abc import Callable
from itertools import product
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 8
Lanes: TypeAlias = Any

_FLOATS = ir.VectorType(ir.DoubleType(), WIDTH)
_INTEGERS = ir.VectorType(ir.IntType(64), WIDTH)
_INDICES = ir.VectorType(ir.IntType(32), WIDTH)
_FUSE = ("contract",)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


_LANES = _LanesType()


def _constant(value: float, vector: Any = _FLOATS) -> Any:
    return ir.Constant(vector, [value] * WIDTH)


def _widen(context: Any, builder: Any, value: Any, numba_type: Any) -> Any:
    if numba_type == _LANES:
        return value
    scalar = context.cast(builder, value, numba_type, types.float64)
    first = builder.insert_element(_constant(0.0), scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _constant(0, _INDICES))


def _define(function: Any, arity: int, emit: Callable[..., Any], *, result: Any = _LANES) -> None:
    """Compile `function` to `emit(builder, *vectors)`; numbers among its arguments fill all lanes."""
    scalars_too = function.__module__ == __name__

    def result_type(*arguments: Any) -> Any:
        numeric = all(isinstance(argument, _LanesType | types.Number) for argument in arguments)
        return result if numeric and (scalars_too or _LANES in arguments) else None

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pairs = zip(arguments, signature.args, strict=True)
        return emit(builder, *(_widen(context, builder, *pair) for pair in pairs))

    typers = (lambda a: result_type(a), lambda a, b: result_type(a, b), lambda a, b, c: result_type(a, b, c))
    type_callable(function)(lambda context: typers[arity - 1])
    for kinds in product((_LanesType, types.Number), repeat=arity):
        if scalars_too or _LanesType in kinds:
            lower_builtin(function, *kinds)(lower)


def _call_llvm(name: str) -> Callable[..., Any]:
    def emit(builder: Any, vector: Any) -> Any:
        signature = ir.FunctionType(_FLOATS, [_FLOATS])
        function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{WIDTH}f64")
        return builder.call(function, [vector])

    return emit


def _compare(relation: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.uitofp(builder.fcmp_ordered(relation, a, b), _FLOATS)


def _pick(relation: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(relation, a, b), a, b)


def _reduce(combine: Callable[..., Any]) -> Callable[..., Any]:
    def emit(builder: Any, vector: Any) -> Any:
        for distance in (4, 2, 1):
            partners = ir.Constant(_INDICES, [lane ^ distance for lane in range(WIDTH)])
            vector = combine(builder, vector, builder.shuffle_vector(vector, vector, partners))
        return builder.extract_element(vector, ir.IntType(32)(0))

    return emit


def _emit_running_total(builder: Any, vector: Any) -> Any:
    for distance in (1, 2, 4):
        earlier = [lane - distance if lane >= distance else WIDTH for lane in range(WIDTH)]
        shifted = builder.shuffle_vector(vector, _constant(0.0), ir.Constant(_INDICES, earlier))
        vector = builder.fadd(vector, shifted)
    return vector


def _emit_exp(builder: Any, exponent: Any) -> Any:
    """exp(x) = 2^k exp(r) with a small r, to a relative error under 1e-13, for x within ±700."""

    def multiply_add(a: Any, b: Any, c: Any) -> Any:
        return builder.fadd(builder.fmul(a, b, flags=_FUSE), c, flags=_FUSE)

    exponent = _pick(">")(builder, exponent, _constant(-700.0))
    # Adding 1.5 * 2^52 rounds to a whole number and leaves it in the lowest bits.
    rounder = _constant(1.5 * 2**52)
    shifted = multiply_add(exponent, _constant(1 / math.log(2)), rounder)
    remainder = multiply_add(builder.fsub(shifted, rounder), _constant(-math.log(2)), exponent)
    # Folding the series in pairs keeps the chain of dependent operations short.
    parts, power = [_constant(1 / math.factorial(degree)) for degree in range(12)], remainder
    while len(parts) > 1:
        folded = [multiply_add(parts[k + 1], power, parts[k]) for k in range(0, len(parts) - 1, 2)]
        parts, power = folded + parts[2 * len(folded) :], builder.fmul(power, power)
    biased = builder.add(builder.bitcast(shifted, _INTEGERS), _constant(1023, _INTEGERS))
    return builder.fmul(parts[0], builder.bitcast(builder.shl(biased, _constant(52, _INTEGERS)), _FLOATS))


def fill(value: float) -> Lanes:
    """The same number in every lane."""
    return np.float64(value)


def sqrt(value: Lanes) -> Lanes:
    return np.sqrt(value)


def exp(value: Lanes) -> Lanes:
    return np.exp(value)


def minimum(a: Lanes, b: Lanes) -> Lanes:
    return np.minimum(a, b)


def maximum(a: Lanes, b: Lanes) -> Lanes:
    return np.maximum(a, b)


def where(positive: Lanes, then: Lanes, otherwise: Lanes) -> Lanes:
    return np.where(positive > 0, then, otherwise)


def total(value: Lanes) -> float:
    return float(np.sum(value))


def running_total(value: Lanes) -> Lanes:
    return np.cumsum(value)


def largest(value: Lanes) -> float:
    return float(np.max(value))


_define(operator.add, 2, lambda builder, a, b: builder.fadd(a, b, flags=_FUSE))
_define(operator.sub, 2, lambda builder, a, b: builder.fsub(a, b, flags=_FUSE))
_define(operator.mul, 2, lambda builder, a, b: builder.fmul(a, b, flags=_FUSE))
_define(operator.neg, 1, lambda builder, a: builder.fneg(a))
_define(operator.lt, 2, _compare("<"))
_define(operator.gt, 2, _compare(">"))
_define(operator.eq, 2, _compare("=="))
_define(abs, 1, _call_llvm("fabs"))
_define(fill, 1, lambda builder, a: a)
_define(sqrt, 1, _call_llvm("sqrt"))
_define(exp, 1, _emit_exp)
_define(minimum, 2, _pick("<"))
_define(maximum, 2, _pick(">"))
_define(where, 3, lambda builder, a, b, c: builder.select(builder.fcmp_ordered(">", a, _constant(0.0)), b, c))
_define(running_total, 1, _emit_running_total)
_define(total, 1, _reduce(lambda builder, a, b: builder.fadd(a, b)), result=types.float64)
_define(largest, 1, _reduce(_pick(">")), result=types.float64)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> tuple[Any, Any]:
    """A pointer to the lanes, and their type in memory."""
    table = context.make_array(signature.args[0])(context, builder, arguments[0])
    pointer = cgutils.get_item_pointer(context, builder, signature.args[0], table, arguments[1:3])
    vector = {types.float64: _FLOATS, types.int32: _INDICES}[signature.args[0].dtype]
    return builder.bitcast(pointer, vector.as_pointer()), vector


@intrinsic
def load(typing: Any, table: Any, row: Any, column: Any) -> Any:
    """`table[row, column : column + WIDTH]`, of a float64 or int32 table."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer, vector = _address(context, builder, signature, arguments)
        value = builder.load(pointer, align=4, typ=vector)
        return value if vector is _FLOATS else builder.sitofp(value, _FLOATS)

    return _LANES(table, types.intp, types.intp), emit


@intrinsic
def store(typing: Any, table: Any, row: Any, column: Any, value: Any) -> Any:
    """`table[row, column : column + WIDTH] = value`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer, vector = _address(context, builder, signature, arguments)
        value = _widen(context, builder, arguments[3], signature.args[3])
        builder.store(value if vector is _FLOATS else builder.fptosi(value, vector), pointer, align=4)
        return context.get_dummy_value()

    return types.void(table, types.intp, types.intp, value), emit


@intrinsic
def gather(typing: Any, values: Any, indices: Any) -> Any:
    """`values[indices[:WIDTH]]`, for unsigned indices."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        source, positions = (
            context.make_array(kind)(context, builder, array).data
            for kind, array in zip(signature.args, arguments, strict=True)
        )
        vector = _constant(0.0)
        for lane in map(ir.IntType(32), range(WIDTH)):
            position = builder.zext(builder.load(builder.gep(positions, [lane])), ir.IntType(64))
            vector = builder.insert_element(vector, builder.load(builder.gep(source, [position])), lane)
        return vector

    return _LANES(values, indices), emit
