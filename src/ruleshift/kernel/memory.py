"""Memory for kernels: structs laid over flat arrays, stack scratch, and aligned buffers."""

import operator
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin

from ruleshift.kernel.compiler import OPTIONS, Array, PartCompiler
from ruleshift.kernel.twins import declare, twin

CACHE_LINE = 64
PRIMITIVE = OPTIONS | {"forceinline": True, "pipeline_class": PartCompiler}


class Struct:
    """Named fields, fixed-size arrays among them, laid over the start of a flat array.

        TABLES = Struct([("width", np.int32), ("rays", np.uint64, (120, 8))])
        tables_of = TABLES.view          # kernels need a plain global name
        memory = TABLES.allocate()
        tables_of(memory).width = 8      # the same in Python and in a kernel

    A view costs nothing and is passed as one pointer, where each array argument takes seven words.
    """

    def __init__(self, fields: list[Any]) -> None:
        dtype = self.dtype = np.dtype((np.record, np.dtype(fields, align=True)))
        in_python = np.dtype((_record_class(dtype), dtype))
        record = ir.ArrayType(ir.IntType(8), dtype.itemsize).as_pointer()

        @twin(lambda b, address: b.bitcast(address, record), numba.from_dtype(dtype), types.Array)
        def view(array: Array) -> Any:
            return array.view(np.uint8)[: dtype.itemsize].view(in_python)[0]

        self.view: Callable[[Array], Any] = view

    def allocate(self) -> Array:
        """Zeroed bytes for one struct."""
        return aligned((self.dtype.itemsize,), np.uint8)


def _record_class(dtype: Any) -> type:
    """As np.record, whose attributes take six times as long."""

    def attribute(name: str) -> property:
        return property(operator.itemgetter(name), lambda own, value: own.__setitem__(name, value))

    attributes = {name: attribute(name) for name in dtype.names if not hasattr(np.void, name)}
    return type("Record", (np.void,), {"__slots__": (), **attributes})


def stack_array(length: int, dtype: Any) -> Callable[[], Array]:
    """Return a function that gives a kernel `length` uninitialised elements on its stack.

    The array lives until the kernel that asked for it returns.
    """
    array_type = types.Array(numba.from_dtype(np.dtype(dtype)), 1, "C")

    def reserve() -> Array:
        return np.empty(length, dtype)

    def build(context: Any, builder: Any, *_: Any) -> Any:
        element = context.get_data_type(array_type.dtype)
        size = context.get_constant(types.intp, context.get_abi_sizeof(element))
        array = context.make_array(array_type)(context, builder)
        data = cgutils.alloca_once(builder, element, size=length)
        data.align = CACHE_LINE
        shape = [context.get_constant(types.intp, length)]
        context.populate_array(
            array, data=data, shape=shape, strides=[size], itemsize=size, meminfo=None
        )
        return array._getvalue()

    declare(reserve, lambda _: array_type())
    lower_builtin(reserve)(build)
    return reserve


def aligned(shape: tuple[int, ...], dtype: Any) -> Array:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    skip = -memory.ctypes.data % CACHE_LINE
    return memory[skip : skip + size].view(dtype).reshape(shape)
