"""JSON that holds arrays, tuples, sets and any keys. Unlike a pickle, reading it runs no code."""

import binascii
import dataclasses
import json
import pkgutil
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from types import FunctionType
from typing import Any

import numpy as np

_DTYPES = {
    kind: np.dtype(name) for kind, name in zip("biuf", ("|b1", "<i8", "<i8", "<f8"), strict=True)
}
_PLAIN = (str, int, float, type(None))
_WHOLE = (np.integer, np.bool_)


@dataclasses.dataclass(frozen=True, eq=False)
class GivenFunction:
    """A function of the given code, or a `partial` of one, as it is read back from data."""

    name: str  # "module:name", which is looked up only when it is called
    args: list[Any]
    keywords: dict[str, Any]

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return pkgutil.resolve_name(self.name)(*self.args, *args, **self.keywords | keywords)


def _to_base64(numbers: bytes) -> str:
    return binascii.b2a_base64(numbers, newline=False).decode()


def encode(tree: object, keep: Callable[[bytes], object] = _to_base64) -> bytes:
    """`keep` takes an array's bytes, and returns what stands for them in the JSON."""
    return _ENCODER.encode(_to_json(tree, keep)).encode()


def decode(data: bytes, fetch: Callable[[Any], bytes] = binascii.a2b_base64) -> Any:
    """`fetch` undoes `keep`."""

    def read(fields: dict[str, Any]) -> object:
        if len(fields) == 1:
            [(tag, stored)] = fields.items()
            if tag == "$array":
                kind, shape, numbers = stored
                return np.frombuffer(bytearray(fetch(numbers)), _DTYPES[kind]).reshape(shape)
            if tag in _READERS:
                return _READERS[tag](stored)
        return fields

    return json.JSONDecoder(object_hook=read).decode(data.decode())


def _to_json(value: Any, keep: Callable[[bytes], object]) -> object:
    if isinstance(value, _PLAIN):
        return value
    if isinstance(value, np.ndarray) and (kind := value.dtype.kind) in _DTYPES:
        return {"$array": [kind, value.shape, keep(np.asarray(value, _DTYPES[kind]).tobytes())]}
    if isinstance(value, list):
        return _items(value, keep)
    if isinstance(value, dict):
        is_counter = isinstance(value, Counter)
        if not is_counter and all(isinstance(key, str) and key[:1] != "$" for key in value):
            return {key: _to_json(item, keep) for key, item in value.items()}
        pairs = [_items(pair, keep) for pair in value.items()]
        return {"$counter" if is_counter else "$dict": pairs}
    if isinstance(value, tuple):
        return {"$tuple": _items(value, keep)}
    if isinstance(value, _WHOLE):
        return value.item()
    if isinstance(value, np.floating):
        return float(value)
    if isinstance(value, (set, frozenset)):
        return {"$set": _items(sorted(value, key=repr), keep)}
    if isinstance(value, np.ndarray) and value.dtype.kind == "U":
        return {"$texts": value.tolist()}
    if isinstance(value, (GivenFunction, partial, FunctionType)):
        return {"$function": _to_json(vars(_by_name(value)), keep)}
    if dataclasses.is_dataclass(value):  # its sequences are read back as lists
        return {
            key: (_items if isinstance(item, tuple) else _to_json)(item, keep)
            for key, item in vars(value).items()
        }
    raise TypeError(f"a {type(value).__name__} can't be stored as data")


def _items(items: Iterable[Any], keep: Callable[[bytes], object]) -> list[object]:
    return [item if isinstance(item, _PLAIN) else _to_json(item, keep) for item in items]


def _by_name(value: Any) -> GivenFunction:
    if isinstance(value, GivenFunction):
        return value
    bound = partial(value)
    name = getattr(bound.func, "__qualname__", "<unnamed>")
    if "<" in name:
        raise TypeError("a lambda or a nested function can't be stored as data")
    return GivenFunction(f"{bound.func.__module__}:{name}", list(bound.args), bound.keywords)


_READERS: dict[str, Any] = {
    "$texts": lambda texts: np.array(texts, dtype=str),
    "$tuple": tuple,
    "$set": set,
    "$dict": dict,
    "$counter": lambda pairs: Counter(dict(pairs)),
    "$function": lambda fields: GivenFunction(**fields),
}
_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False)
