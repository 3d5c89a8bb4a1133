# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators, allow-subclassing-any
"""Vectors for numba: of 16 floats, and tiles of four such. LLVM maps them onto whatever registers the processor has.

Arrays are contiguous, indices count floats from their start, and nothing is bounds-checked. Where a number meets a
vector, or a vector a tile, it is repeated to fit.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, models, overload, register_model

from eva_jury.core.jit import inlined

LANES = 16
ROWS = 4
TILE = ROWS * LANES
# So much of a tile that four such fit the registers.
PIECE = TILE if "+avx512f" in (config.CPU_FEATURES or get_host_cpu_features()) else LANES
_INDEX = ir.IntType(32)


class Lanes(types.Type):
    def __init__(self, count):
        self.count = count
        super().__init__(f"Lanes{count}")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager, kind):
        super().__init__(manager, kind, ir.VectorType(ir.FloatType(), kind.count))


def _address(context, builder, signature, args, kind):
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), context.get_value_type(kind).as_pointer())


def _repeated(context, builder, value, kind, count):
    if not isinstance(kind, Lanes):
        number = context.cast(builder, value, kind, types.float32)
        value = builder.insert_element(ir.VectorType(ir.FloatType(), 1)(ir.Undefined), number, _INDEX(0))
    order = [lane % value.type.count for lane in range(count)]
    return builder.shuffle_vector(value, value, ir.VectorType(_INDEX, count)(order))


def _loader(kind):
    @intrinsic
    def read(_, array, index):
        def emit(context, builder, signature, args):
            return builder.load(_address(context, builder, signature, args, kind), align=4)

        return kind(array, types.intp), emit

    return read


def _zeros(kind):
    @intrinsic
    def zeros(_):
        return kind(), lambda context, *_: context.get_constant_null(kind)

    return zeros


load, load_piece, load_tile = (_loader(Lanes(count)) for count in (LANES, PIECE, TILE))
zero, zero_piece, zero_tile = (_zeros(Lanes(count)) for count in (LANES, PIECE, TILE))


@intrinsic
def store(_, array, index, value):
    def emit(context, builder, signature, args):
        builder.store(args[2], _address(context, builder, signature, args, value), align=4)

    return types.void(array, types.intp, value), emit


@intrinsic
def total(_, value):
    def emit(context, builder, signature, args):
        vector, count = args[0], value.count
        while count := count // 2:
            halves = (ir.VectorType(_INDEX, count)(list(range(first, first + count))) for first in (0, count))
            vector = builder.fadd(*(builder.shuffle_vector(vector, vector, half) for half in halves))
        return builder.extract_element(vector, _INDEX(0))

    return types.float32(value), emit


@intrinsic
def rough_inverse(_, value):
    """Within 5% of 1 / x for positive x, by negating the exponent. It costs far less than a division."""

    def emit(context, builder, signature, args):
        integers = ir.VectorType(_INDEX, value.count)
        bits = builder.sub(integers([0x7EF311C7] * value.count), builder.bitcast(args[0], integers))
        return builder.bitcast(bits, args[0].type)

    return value(value), emit


@intrinsic
def _clipped(_, value):
    """To ±4.345; NaN too. Clipping the bits as integers keeps the multiply-add units free."""

    def emit(context, builder, signature, args):
        floats, integers = args[0].type, ir.VectorType(_INDEX, value.count)
        bits = builder.bitcast(args[0], integers)
        for compare, limit in ((builder.icmp_signed, 4.345), (builder.icmp_unsigned, -4.345)):
            bound = builder.bitcast(floats([limit] * value.count), integers)
            bits = builder.select(compare("<", bits, bound), bits, bound)
        return builder.bitcast(bits, floats)

    return value(value), emit


@inlined
def tanh_fraction(value: Any, factor: float) -> Any:
    """`factor` × tanh as a top and a bottom, fitted to be within 2e-4 everywhere, and within 1e-5 where |x| < 2."""
    x = _clipped(value)
    square = x * x
    top = (0.056766121 * factor * square + 7.590040358 * factor) * square + 71.59858572 * factor
    return x * top, (square + 31.45284956) * square + 71.59902625


@inlined
def tanh(value: Any) -> Any:
    top, bottom = tanh_fraction(value, 1.0)
    return top / bottom


def _define(instruction, *operators):
    @intrinsic
    def apply(_, a, b):
        count = max(kind.count for kind in (a, b) if isinstance(kind, Lanes))

        def emit(context, builder, signature, args):
            operands = (_repeated(context, builder, *each, count) for each in zip(args, (a, b), strict=True))
            return getattr(builder, instruction)(*operands, flags=["contract"])

        return Lanes(count)(a, b), emit

    for each in operators:
        overload(each)(lambda a, b: (lambda a, b: apply(a, b)) if Lanes in (type(a), type(b)) else None)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub)
_define("fmul", operator.mul)
_define("fdiv", operator.truediv)
