"""A Parquet file's footer, which is in Thrift's compact protocol. No Parquet library of ours lets one be edited."""

import io
from collections.abc import Iterator
from typing import Any

Struct = dict[int, list[Any]]
"""The type and the value of each field, by its number in parquet.thrift."""

_TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _DOUBLE, _BINARY, _LIST, _SET, _MAP, _STRUCT = range(1, 13)
_LONG_LIST = 15


def decode(footer: bytes) -> Struct:
    source = io.BytesIO(footer).read

    def number() -> int:
        value = shift = 0
        while (byte := source(1)[0]) > 127:
            value, shift = value | (byte & 127) << shift, shift + 7
        return value | byte << shift

    def value_of(kind: int) -> Any:
        if _I16 <= kind <= _I64:
            return (zigzag := number()) >> 1 ^ -(zigzag & 1)
        if kind == _STRUCT:
            fields, field = {}, 0
            while header := source(1)[0]:
                field = field + (header >> 4) if header >> 4 else value_of(_I16)
                fields[field] = [header & 15, value_of(header & 15) if header & 15 > _FALSE else None]
            return fields
        if kind == _LIST:
            size, of_items = divmod(source(1)[0], 16)
            return [of_items, [value_of(of_items) for _ in range(number() if size == _LONG_LIST else size)]]
        return source(number() if kind == _BINARY else 8 if kind == _DOUBLE else 1)

    return dict(value_of(_STRUCT))


def encode(footer: Struct) -> bytes:
    written = bytearray()

    def put(kind: int, value: Any) -> None:
        if _I16 <= kind <= _I64:
            written.extend(_number(value << 1 ^ value >> 63))
        elif kind == _STRUCT:
            before = 0
            for field, (of_field, content) in value.items():
                written.extend([(field - before) << 4 | of_field] if field - before < 16 else [of_field, 2 * field])
                if of_field > _FALSE:
                    put(of_field, content)
                before = field
            written.append(0)
        elif kind == _LIST:
            of_items, items = value
            written.append(min(len(items), _LONG_LIST) << 4 | of_items)
            written.extend(_number(len(items)) if len(items) >= _LONG_LIST else ())
            for item in items:
                put(of_items, item)
        else:
            written.extend(bytes(_number(len(value))) + value if kind == _BINARY else value)

    put(_STRUCT, footer)
    return bytes(written)


def _number(value: int) -> Iterator[int]:
    while value > 127:
        yield value & 127 | 128
        value >>= 7
    yield value
