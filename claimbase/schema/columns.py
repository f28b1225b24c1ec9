"""What a declaration says about a table and its columns. Polars is loaded late, since queries do without it."""

import ast
import inspect
from collections.abc import Iterator
from dataclasses import MISSING, dataclass, fields
from functools import cache, cached_property
from itertools import pairwise
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Annotated, Any, Literal, Union, get_args, get_origin

if TYPE_CHECKING:
    import polars as pl

_SQL_TYPES = {str: "VARCHAR", int: "INTEGER", float: "DOUBLE", bool: "BOOLEAN", tuple[str, ...]: "VARCHAR[]"}


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    type: str
    description: str
    nullable: bool = False
    allowed: tuple[str, ...] = ()
    references: str | None = None
    """The table whose key this column holds."""
    is_prose: bool = False
    """Text of any length, which is never loaded all at once."""
    is_correctable: bool = False
    is_phrase: bool = False
    """Copied from the claim's sentence."""
    is_incidental: bool = False
    """It says where or how a claim was found, and not what the paper claims, so `diff` passes over it."""
    default: object = None
    """What a row has if it was stored before the column existed, or if a person added it."""
    may_be_distant: bool = False
    """A phrase that may come from another sentence of the abstract."""


@dataclass(frozen=True)
class Table:
    name: str
    description: str
    columns: tuple[Column, ...]
    """The first is the key."""
    preview: tuple[str, ...]
    """The columns that say most about a row."""
    is_published: bool = True
    shown_as: str = ""
    """The key of its asset, where that is not its name."""

    @property
    def key(self) -> str:
        return self.columns[0].name

    @property
    def asset(self) -> str:
        """What the UI and all messages call it."""
        return self.shown_as or self.name

    @cached_property
    def schema(self) -> "pl.Schema":
        import polars as pl

        return pl.Schema({column.name: _polars_type(column.type) for column in self.columns})

    def conform(self, frame: "pl.DataFrame") -> "pl.DataFrame":
        """The declared columns of `frame`, in their order and types."""
        return frame.select(self.schema.names()).cast(self.schema)


@cache
def _polars_type(name: str) -> "pl.DataType":
    import polars as pl

    types = {"VARCHAR": pl.String, "INTEGER": pl.Int32, "BIGINT": pl.Int64, "DOUBLE": pl.Float64}
    types |= {"BOOLEAN": pl.Boolean, "DATE": pl.Date}
    return pl.List(_polars_type(name[:-2])) if name.endswith("[]") else types[name]()


def columns_of(record: type[Any]) -> Iterator[Column]:
    """Those that a dataclass declares with its fields' types, marks, defaults and docstrings."""
    body = next(node.body for node in ast.parse(inspect.getsource(record)).body if isinstance(node, ast.ClassDef))
    descriptions = {
        ast.unparse(field.target): ast.literal_eval(below.value)
        for field, below in pairwise(body)
        if isinstance(field, ast.AnnAssign) and isinstance(below, ast.Expr)
    }
    for field in fields(record):
        hint, *marks = get_args(field.type) if get_origin(field.type) is Annotated else [field.type]
        options = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
        allowed = get_args(options[0]) if get_origin(options[0]) is Literal else ()
        flags: dict[str, Any] = dict.fromkeys(map(str, marks), True)
        flags["default"] = None if field.default is MISSING else field.default
        sql_type = _SQL_TYPES[str if allowed else options[0]]
        yield Column(field.name, sql_type, descriptions[field.name], NoneType in options, allowed, **flags)
