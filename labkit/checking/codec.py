"""JSON that can hold arrays. Unlike a pickle, reading it never runs code."""

import base64
import dataclasses
import json
from typing import Any

import numpy as np

from labkit.checking.landscape import Landscape

_DTYPES = {"b": "|b1", "i": "<i8", "u": "<i8", "f": "<f8"}


def encode(tree: object) -> bytes:
    return _ENCODER.encode(tree).encode()


def decode(data: bytes) -> Any:
    return _DECODER.decode(data.decode())


def _to_json(value: object) -> object:
    if isinstance(value, np.ndarray) and value.dtype.kind in _DTYPES:
        raw = np.asarray(value, _DTYPES[value.dtype.kind]).tobytes()
        return {"$array": [value.dtype.kind, value.shape, base64.b64encode(raw).decode()]}
    if isinstance(value, np.floating):
        return float(value)
    if isinstance(value, np.integer | np.bool_):
        return value.item()
    if isinstance(value, Landscape):
        return {"$landscape": vars(value)}
    if dataclasses.is_dataclass(value):
        return vars(value)
    raise TypeError(f"a {type(value).__name__} can't be stored as data")


def _from_json(fields: dict[str, Any]) -> object:
    if "$array" in fields:
        kind, shape, text = fields["$array"]
        return np.frombuffer(bytearray(base64.b64decode(text)), _DTYPES[kind]).reshape(shape)
    if "$landscape" in fields:
        return Landscape(**fields["$landscape"])
    return fields


_ENCODER = json.JSONEncoder(default=_to_json, separators=(",", ":"))
_DECODER = json.JSONDecoder(object_hook=_from_json)
