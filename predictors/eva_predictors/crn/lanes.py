# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators, allow-subclassing-any
"""A vector of 16 floats for numba, in two halves of 8. LLVM maps it onto whatever registers the processor has.

Arrays are contiguous, indices count floats from their start, and nothing is bounds-checked.
"""

import operator
from functools import partial

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

HALF = 8
LANES = 2 * HALF
_WHOLE = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)
_HALF = ir.VectorType(ir.FloatType(), HALF)


class Lanes(types.Type):
    def __init__(self):
        super().__init__("Lanes")


lanes = Lanes()


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager, kind):
        super().__init__(manager, kind, _WHOLE)


def _address(context, builder, signature, args, vector):
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), vector.as_pointer())


def _pick(builder, first, second, order):
    return builder.shuffle_vector(first, second, ir.VectorType(ir.IntType(32), len(order))(list(order)))


def _constant(value):
    return _WHOLE([float(value)] * LANES)


@intrinsic
def load(_, array, index):
    def emit(context, builder, signature, args):
        return builder.load(_address(context, builder, signature, args, _WHOLE), align=4)

    return lanes(array, types.intp), emit


@intrinsic
def store(_, array, index, value):
    def emit(context, builder, signature, args):
        builder.store(args[2], _address(context, builder, signature, args, _WHOLE), align=4)

    return types.void(array, types.intp, lanes), emit


@intrinsic
def load_halves(_, array, low, high):
    """Eight floats from each of two places, which may be the same."""

    def emit(context, builder, signature, args):
        low, high = (_address(context, builder, signature, (args[0], index), _HALF) for index in args[1:])
        return _pick(builder, builder.load(low, align=4), builder.load(high, align=4), range(LANES))

    return lanes(array, types.intp, types.intp), emit


@intrinsic
def store_halves(_, array, low, high, value):
    def emit(context, builder, signature, args):
        for index, order in ((args[1], range(HALF)), (args[2], range(HALF, LANES))):
            place = _address(context, builder, signature, (args[0], index), _HALF)
            builder.store(_pick(builder, args[3], args[3], order), place, align=4)

    return types.void(array, types.intp, types.intp, lanes), emit


@intrinsic
def splat(_, value):
    def emit(context, builder, signature, args):
        first = builder.insert_element(_WHOLE(ir.Undefined), args[0], ir.IntType(32)(0))
        return _pick(builder, first, first, [0] * LANES)

    return lanes(types.float32), emit


@intrinsic
def total(_, value):
    def emit(context, builder, signature, args):
        result = ir.FloatType()(0.0)
        for lane in range(LANES):
            result = builder.fadd(result, builder.extract_element(args[0], ir.IntType(32)(lane)))
        return result

    return types.float32(lanes), emit


@intrinsic
def tanh(_, value):
    """A fitted (5, 4) rational function: within 2e-4 everywhere, and within 1e-5 where |x| < 2. NaN gives ±1."""

    def emit(context, builder, signature, args):
        add, mul = (partial(operation, flags=["contract"]) for operation in (builder.fadd, builder.fmul))
        # Clipping the bits as integers keeps the multiply-add units free.
        bits = builder.bitcast(args[0], _INTEGERS)
        for compare, limit in ((builder.icmp_signed, 4.345), (builder.icmp_unsigned, -4.345)):
            bound = builder.bitcast(_constant(limit), _INTEGERS)
            bits = builder.select(compare("<", bits, bound), bits, bound)
        x = builder.bitcast(bits, _WHOLE)
        square = builder.fmul(x, x)
        bottom = add(mul(add(square, _constant(31.45284956)), square), _constant(71.59902625))
        quotient = builder.fdiv(add(square, _constant(11.63462974)), bottom)
        return mul(x, add(mul(quotient, _constant(5.804584094)), _constant(0.056766121)))

    return lanes(lanes), emit


def _define(instruction, *operators):
    @intrinsic
    def apply(_, a, b):
        return lanes(lanes, lanes), lambda c, builder, s, args: getattr(builder, instruction)(*args, flags=["contract"])

    for each in operators:
        overload(each)(lambda a, b: (lambda a, b: apply(a, b)) if a == b == lanes else None)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub)
_define("fmul", operator.mul)
