"""The results of a sweep."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._world import Series


@dataclass(frozen=True, eq=False)
class Run:
    """One run of a sweep."""

    values: dict[str, Any]
    """The value of each swept key."""
    probes: Series
    """`time` and each probe's column, after every step. Empty if it failed."""
    state_hash: str | None
    """Of its last state, as in report.json."""
    error: str | None
    """Why it failed, if it did."""
    warnings: list[str]
    """What went wrong without stopping it."""
    was_cached: bool
    """Whether an earlier sweep had done it."""


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """A row for each run: the swept values, each probe's last value, `state_hash` and `error`.

    `table["name"]` is a column, and `pandas.DataFrame(table.columns)` all of them. A loop over it gives the runs.
    """

    runs: list[Run]
    """With the whole history of each probe."""

    @property
    def columns(self) -> dict[str, NDArray[Any]]:
        """By name. A failed run has NaN for its probes."""
        keys = dict.fromkeys(key for run in self.runs for key in run.values)
        probes = dict.fromkeys(name for run in self.runs for name in run.probes if name != "time")
        columns: dict[str, list[Any]] = {
            name: [run.probes.get(name, [np.nan])[-1] for run in self.runs] for name in probes
        }
        columns = {f"probe.{k}" if k in ("state_hash", "error") else k: v for k, v in columns.items()}
        columns["state_hash"] = [run.state_hash for run in self.runs]
        columns["error"] = [run.error for run in self.runs]
        swept = {key: [run.values[key] for run in self.runs] for key in keys}
        return {name: _column(values) for name, values in (swept | columns | swept).items()}

    def __len__(self) -> int:
        return len(self.runs)

    def __iter__(self) -> Iterator[Run]:
        return iter(self.runs)

    def __contains__(self, column: object) -> bool:
        return column in self.columns

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self.columns[column]

    def __repr__(self) -> str:
        cells = [[name, *map(_cell, values)] for name, values in self.columns.items()]
        padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in cells]
        return "\n".join("  ".join(row).rstrip() for row in zip(*padded, strict=True))


def _column(values: list[Any]) -> NDArray[Any]:
    """One entry for each run, even where a value is a list."""
    if all(isinstance(value, int | float | np.number) for value in values):
        return np.array(values)
    return np.fromiter(values, dtype=object, count=len(values))


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    return "" if value is None else str(value).partition("\n")[0]
