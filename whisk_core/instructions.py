"""Single processor instructions that numba has no name for. LLVM finds the best form of each on any machine."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LINE = 64  # bytes that the processor fetches at once


def aligned(rows: int, columns: int, dtype: Any) -> np.ndarray:
    """An empty table that starts where a line does. A vector instruction that straddles two lines takes double."""
    size = rows * columns * np.dtype(dtype).itemsize
    room = np.empty(size + LINE, np.uint8)
    return room[-room.ctypes.data % LINE :][:size].view(dtype).reshape(rows, columns)


def _popcount(_typing: Any, word: Any) -> Any:
    """How many of a word's bits are set."""
    return word(word), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


def _either(_typing: Any, condition: Any, chosen: Any, otherwise: Any) -> Any:
    """`chosen if condition else otherwise`, without the jump that the processor would guess wrong."""

    def build(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        choice = builder.select(*arguments)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return chosen(types.boolean, chosen, chosen), build


def _prefetch(_typing: Any, array: Any, byte: Any) -> Any:
    """Start bringing this byte of an array into the cache, and go on. A place outside the array does no harm."""

    def build(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        place = cgutils.pointer_add(builder, data, arguments[1], cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        for_reading, into_all_caches, as_data = map(cgutils.int32_t, (0, 3, 1))
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [place, for_reading, into_all_caches, as_data])

    return types.void(array, types.intp), build


popcount: Any = intrinsic(_popcount)
either: Any = intrinsic(_either)
prefetch: Any = intrinsic(_prefetch)
