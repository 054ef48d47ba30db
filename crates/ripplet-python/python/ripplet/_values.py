"""Python's values as TOML, and arrays as bytes."""

import json
import os
from collections.abc import Mapping, Sequence
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import InputError

Floats = NDArray[np.float32]
StrPath = str | os.PathLike[str]


def as_toml(value: object, key: str) -> str:
    """A value in line. A table leaves out what is `None`."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Integral):
        return str(value)
    if isinstance(value, Real):
        return repr(float(value))
    if isinstance(value, str | os.PathLike):
        return json.dumps(os.fspath(value), ensure_ascii=False).replace("\x7f", "\\u007f")
    if isinstance(value, Mapping):
        given = {str(name): own for name, own in value.items() if own is not None}
        pairs = (f"{as_toml(name, key)} = {as_toml(own, f'{key}.{name}')}" for name, own in given.items())
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, Sequence) and not isinstance(value, bytes):
        return f"[{', '.join(as_toml(own, key) for own in value)}]"
    raise InputError(f"{key}: expected a number, a text, a list or a dict, found {type(value).__name__}")


def as_rows(values: ArrayLike, width: int, name: str) -> Floats:
    """One row, or many, of so many numbers."""
    try:
        # What is too large for 32 bits becomes infinite, and the engine then names it.
        with np.errstate(over="ignore"):
            rows = np.asarray(values, dtype=np.float32)
    except (TypeError, ValueError) as error:
        raise InputError(f"`{name}` must be an array of numbers: {error}") from None
    if rows.ndim not in (1, 2) or rows.shape[-1] != width:
        raise InputError(f"`{name}` must have the shape ({width},) or (n, {width}), but has {rows.shape}")
    return rows.reshape(-1, width)
