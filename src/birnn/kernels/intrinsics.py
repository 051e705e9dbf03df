"""The bridge between loops, which Numba compiles, and vector code, which is generated."""

from collections.abc import Callable
from ctypes import Structure, sizeof
from typing import Any, NamedTuple, TypeVar

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core.typing import templates
from numba.extending import intrinsic, lower_builtin, models, register_jitable, register_model

from birnn.kernels.cpu import LANES
from birnn.kernels.vector import INT64, Integer, Vector

Function = TypeVar("Function", bound=Callable[..., Any])


class Rows(NamedTuple):
    """A matrix of words."""

    address: Any
    stride: Any


class Span(NamedTuple):
    address: Any
    words: Any


class Static(types.Dummy):
    """The type of a Python value, such as a cell, that a kernel is specialised for."""

    def __init__(self, value: Any) -> None:
        self.value = value
        super().__init__(f"{value.name}{id(value)}")


register_model(Static)(models.OpaqueModel)


def static(value: Any) -> Callable[[], Any]:
    """A kernel function that returns `value`."""
    return intrinsic(lambda _: (Static(value)(), lambda context, *_: context.get_dummy_value()))


def static_attribute(name: str) -> Callable[[Any], Any]:
    """A kernel function from a static value to one that it holds."""
    return intrinsic(
        lambda _, owner: (
            Static(getattr(owner.value, name))(owner),
            lambda context, *_: context.get_dummy_value(),
        )
    )


def record_reader(record: type[Structure]) -> Callable[[int, int], Any]:
    """A kernel function from (address, index) to a record of an array."""
    kind = from_dtype(np.dtype(record))

    def emit(context: Any, builder: ir.IRBuilder, _: Any, arguments: Any) -> ir.Value:
        address, index = (Integer(builder, argument) for argument in arguments)
        return address.pointer(context.get_data_type(kind), index * (sizeof(record) // 4))

    return intrinsic(lambda _, address, index: (kind(types.int64, types.int64), emit))


@intrinsic
def address_of(_: Any, record: Any) -> Any:
    """A kernel function from a record to its address."""

    def emit(_: Any, builder: ir.IRBuilder, __: Any, arguments: Any) -> ir.Value:
        return (Integer(builder, builder.ptrtoint(arguments[0], INT64)) // 4).value

    return types.int64(record), emit


def kernel(function: Function) -> Function:
    """Let kernels call this function, which Numba compiles. It may not allocate or raise."""
    return register_jitable(_nrt=False, error_model="numpy", no_cfunc_wrapper=True)(function)


def generated(emit: Callable[..., Integer | int | None]) -> Callable[..., int]:
    """Let kernels call a function that writes instructions in place of the call.

    It is given static values as themselves, integers as `Integer`s, and `Rows` of `Integer`s.
    """

    class Typing(templates.AbstractTemplate):
        key = emit

        def generic(self, arguments: Any, _: Any) -> Any:
            return templates.signature(types.int64, *map(types.unliteral, arguments))

    def lower(_: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        def wrap(kind: Any, value: ir.Value) -> Any:
            if isinstance(kind, Static):
                return kind.value
            if isinstance(kind, types.BaseTuple):
                return Rows(*(Integer(builder, builder.extract_value(value, i)) for i in (0, 1)))
            return Integer(builder, value)

        result = emit(*map(wrap, signature.args, values))
        return result.value if isinstance(result, Integer) else INT64(int(result or 0))

    templates.infer_global(emit, types.Function(Typing))
    lower_builtin(emit, types.VarArg(types.Any))(lower)
    return emit  # type: ignore[return-value]


def attribute(name: str) -> Callable[[Any], int]:
    """A kernel function that reads an integer attribute of a static value."""
    return generated(lambda value: getattr(value, name))


@kernel
def skip(matrix: Rows, rows: int, columns: int) -> Rows:
    return Rows(matrix.address + rows * matrix.stride + columns, matrix.stride)


@kernel
def vectors_in(floats: int) -> int:
    return (floats + LANES - 1) // LANES


@generated
def integer_at(array: Integer, index: Integer) -> Integer:
    return Integer(array.builder, array.read(INT64, index * 2))


def _prefetcher(*, to_write: bool) -> Callable[[int, int], int]:
    def prefetch(address: Integer, count: Integer) -> None:
        with ((count + (LANES - 1)) // LANES).times() as index:
            address.prefetch(index * LANES, to_write=to_write)

    return generated(prefetch)


will_read, will_write = _prefetcher(to_write=False), _prefetcher(to_write=True)


@generated
def copy(target: Integer, source: Integer, count: Integer) -> None:
    """Rows are mostly too short to pay for a call to memcpy."""
    whole = count // LANES
    with whole.times() as index:
        target.store(source.load(index * LANES), index * LANES)
    rest, zero = count - whole * LANES, Vector.constant(count.builder, 0)
    with count.builder.if_then(rest.compare(">", 0)):
        target.store_first(rest, source.load_first(rest, whole * LANES, zero), whole * LANES)


@generated
def clear(target: Integer, count: Integer) -> None:
    target.fill(count, lambda _: Vector.constant(count.builder, 0))
