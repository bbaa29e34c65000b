"""Decode a document that does not quite fit its struct, as hand-edited and converted files do not."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from streamer.sources.files.times import parse_time

T = TypeVar("T")

_SCALARS: dict[type[inspect.Type], type] = {inspect.IntType: int, inspect.FloatType: float, inspect.BoolType: bool}
_type_info: Callable[[type], inspect.Type] = cache(inspect.type_info)


def lenient(document: object, struct: type[T]) -> T | None:
    """Leave out each null or malformed field. A time or a number in another spelling is converted instead."""
    try:
        try:
            return msgspec.convert(document, struct)
        except msgspec.ValidationError:
            return msgspec.convert(_fitted(document, _type_info(struct)), struct)
    except (msgspec.ValidationError, UnicodeError, RecursionError):
        return None


def _fitted(value: Any, wanted: inspect.Type) -> Any:
    """The value in the form that the type asks for, or None if it has no such form."""
    match wanted, value:
        case _, None:
            return None
        case inspect.StructType(), dict():
            given = (each for each in wanted.fields if each.encode_name in value)
            return _without_nulls({each.encode_name: _fitted(value[each.encode_name], each.type) for each in given})
        case inspect.DictType(value_type=inspect.StrType()), dict():
            return {_label(key): _label(each) for key, each in value.items() if each is not None}
        case inspect.DictType(), dict():
            return _without_nulls({str(key): _fitted(each, wanted.value_type) for key, each in value.items()})
        case inspect.CollectionType(), list() | tuple():
            return [item for each in value if (item := _fitted(each, wanted.item_type)) is not None]
        case inspect.UnionType(), _:
            # 8080 stays a number where a port can be either.
            members = sorted(wanted.types, key=lambda each: isinstance(each, inspect.StrType) != isinstance(value, str))
            return next((fit for each in members if (fit := _fitted(value, each)) is not None), None)
        case inspect.StrType(), str() | int() | float():
            return str(value)  # a condition's `status: True` is "True"
        case inspect.DateTimeType(), _:
            return parse_time(value)
        case inspect.AnyType(), _:
            return value
        case inspect.LiteralType(), _:
            return value if value in wanted.values else None
    try:
        return msgspec.convert(value, _SCALARS.get(type(wanted)), strict=False)
    except msgspec.ValidationError:
        return None


def _without_nulls(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None}


def _label(value: object) -> str:
    """Hand-edited YAML leaves the quotes off labels such as `"1"` and `"true"`."""
    return str(value).lower() if isinstance(value, bool) else str(value)
