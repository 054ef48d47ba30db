"""Where the jobs of a sweep are done. Each way yields a job's key and its outcome as soon as it has them."""

from __future__ import annotations

import json
import pickle
import subprocess
import sys
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any

from ._jobs import Job, Outcome, perform
from ._native import VERSION

Outcomes = Generator[tuple[str, Outcome], None, None]


def in_processes(jobs: Sequence[Job], threads: int, processes: int) -> Outcomes:
    """A fresh interpreter for each job: a crash takes no other with it, and a script needs no guard."""
    here = str(Path(__file__).parent.parent)
    code = f"import sys; sys.path[0] = {here!r}; from ripplet._jobs import serve; serve()"
    children: set[subprocess.Popen[bytes]] = set()
    lock, is_over = threading.Lock(), threading.Event()

    def supervise(job: Job) -> Outcome:
        with lock:
            if is_over.is_set():
                return {}
            pipe = subprocess.PIPE
            child = subprocess.Popen([sys.executable, "-c", code], stdin=pipe, stdout=pipe, stderr=pipe)
            children.add(child)
        output, complaint = child.communicate(pickle.dumps((job.text, job.files, threads)))
        if child.returncode != 0:
            last = complaint.decode(errors="replace").strip().rpartition("\n")[2]
            return {"error": f"its process ended with the status {child.returncode} {last}".strip()}
        # Whatever Python printed as it started is on earlier lines.
        outcome: Outcome = json.loads(output.rpartition(b"\n")[2])
        return outcome

    with ThreadPoolExecutor(processes) as pool:
        try:
            keys = {pool.submit(supervise, job): job.key for job in jobs}
            for future in as_completed(keys):
                yield keys[future], future.result()
        finally:
            with lock:
                is_over.set()
                for child in children:
                    child.kill()


def on_cluster(jobs: Sequence[Job], threads: int, client: Any) -> Outcomes:
    """Dask does a job again elsewhere if its worker is lost."""
    import distributed

    # Scattered data would be lost with its worker. The result of a task is made again.
    files = {name: data for job in jobs for name, data in job.files.items()}
    sent = {name: client.submit(bytes, data) for name, data in files.items()}
    keys = {}
    try:
        for job in jobs:
            own = [sent[name] for name in job.files]
            future = client.submit(
                _perform, VERSION, job.text.encode(), "\0".join(job.files), threads, *own, pure=False
            )
            keys[future] = job.key
        done: Any = distributed.as_completed
        for future in done(keys, loop=client.loop):
            try:
                outcome = future.result()
            except Exception as error:  # noqa: BLE001  Whatever befalls one run, the rest go on.
                outcome = {"error": f"{type(error).__name__}: {error}"}
            yield keys[future], outcome
    finally:
        client.cancel([future for future in keys if not future.done()])


def _perform(version: str, text: bytes, names: str, threads: int, *contents: bytes) -> Outcome:
    if version != VERSION:
        return {"error": f"its worker has Ripplet {VERSION}, but the sweep is from {version}"}
    return perform(text.decode(), dict(zip(names.split("\0"), contents, strict=False)), threads)
