"""Runs a scene with many values."""

import itertools
import json
import os
import warnings
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from ._bake import Progress
from ._errors import InputError, SceneWarning
from ._jobs import Outcome, Packer
from ._pools import in_processes, on_cluster
from ._scene import Scene, opened, overridden
from ._table import Run, Table
from ._values import StrPath


def sweep(
    scene: Scene | StrPath,
    values: Mapping[str, Any],
    *,
    out: StrPath | None = None,
    client: Any = None,
    processes: int | None = None,
    threads: int = 1,
    progress: Progress | None = None,
) -> Table:
    """Runs a scene to its end with every combination of `values`, and returns what its probes read.

    `sweep("floating", {"fluid.water.viscosity": [0.001, 1], "body.raft.density": [300, 600]})` is four
    runs. Each has `threads` threads. They go to local `processes`, by default enough to fill the cores,
    or to the workers of a `dask.distributed.Client`. The files that the scene names go with them.

    A finished run is kept in `out`, by default ripplet-out/SCENE-sweep, and is not repeated while its
    values and files stay the same. A failed run has an `error` and a `SceneWarning`, and the rest go on.
    `progress` is called with the runs that are done and the runs in all.
    """
    if threads < 1 or (processes is not None and processes < 1):
        raise InputError("`threads` and `processes` must be 1 or more")
    base, packer = opened(scene), Packer()
    lists = [_choices(key, own) for key, own in values.items()]
    rows = [dict(zip(values, row, strict=True)) for row in itertools.product(*lists)]
    jobs = [packer.pack(overridden(base, row)) for row in rows]
    folder = Path("ripplet-out", f"{base.name()}-sweep") if out is None else Path(out)
    folder.mkdir(parents=True, exist_ok=True)

    distinct = {job.key: job for job in jobs}
    cached = {key: outcome for key in distinct if (outcome := _load(folder / f"{key}.json"))}
    outcomes, due = dict(cached), [job for key, job in distinct.items() if key not in cached]
    processes = processes or max(_cores() // threads, 1)
    pool = in_processes(due, threads, processes) if client is None else on_cluster(due, threads, client)
    if progress and cached:
        progress(len(cached), len(distinct))
    with closing(pool):
        for key, outcome in pool:
            outcomes[key] = outcome
            if "error" not in outcome:
                _store(folder / f"{key}.json", outcome)
            if progress:
                progress(len(outcomes), len(distinct))

    runs = [_run(row, outcomes[job.key], job.key in cached) for row, job in zip(rows, jobs, strict=True)]
    for run in runs:
        if run.error:
            warnings.warn(f"the run with {run.values} failed: {run.error}", SceneWarning, stacklevel=2)
    for text in dict.fromkeys(text for run in runs for text in run.warnings):
        warnings.warn(text, SceneWarning, stacklevel=2)
    return Table(runs)


def _choices(key: str, values: Iterable[object]) -> list[object]:
    is_list = isinstance(values, Iterable) and not isinstance(values, str | bytes | Mapping)
    choices = list(values) if is_list else []
    if not choices:
        raise InputError(f"{key}: expected a list of one value or more to try, found {values!r}")
    return [own.tolist() if isinstance(own, np.generic | np.ndarray) else own for own in choices]


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _load(path: Path) -> Outcome | None:
    try:
        stored = json.loads(path.read_bytes())
        return {
            "state_hash": stored["state_hash"],
            "warnings": stored["warnings"],
            "probes": stored["probes"],
        }
    except (OSError, ValueError, KeyError, TypeError):
        return None  # It is run again.


def _store(path: Path, outcome: Outcome) -> None:
    partial = path.with_suffix(f".{os.getpid()}.partial")
    partial.write_text(json.dumps(outcome))
    partial.replace(path)


def _run(values: dict[str, object], outcome: Outcome, was_cached: bool) -> Run:
    return Run(
        values=values,
        probes={name: np.array(series) for name, series in outcome.get("probes", {}).items()},
        state_hash=outcome.get("state_hash"),
        error=outcome.get("error"),
        warnings=outcome.get("warnings", []),
        was_cached=was_cached,
    )
