"""The networks on OpenVINO, one single-threaded stream for each core.

A batch is divided among the cores and run in a few fixed sizes. So no time goes to reshaping a
graph, and memory does not grow with the sizes of picture that a server has seen.
"""

import importlib
import math
import queue
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any, Self

import numpy as np

from rollcall.arrays import Floats, Pixels

# Sizes beside 1, the most useful first. The small networks run best from a core's own cache, and
# the encoder with its weights read seldom. Each of its sizes costs 55 MB, and a second to compile.
_BATCHES = {
    "propose": (),
    "refine": (32, 4),
    "output": (8, 2),
    "encode": (4, 2, 3),
    "liveness": (),
}


def import_quietly(name: str) -> ModuleType:
    """Import OpenVINO or NNCF without the module through which they report usage to Google."""
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    return importlib.import_module(name)


@dataclass(frozen=True)
class Runtime:
    folder: Path
    cores: int
    pool: ThreadPoolExecutor

    def graph_path(self, name: str, precision: str) -> Path:
        return self.folder / f"{name}-{'int8' if precision == 'int8' else 'float'}.xml"


@dataclass(frozen=True)
class _Request:
    """One core's means to run one size of batch, with views of its two buffers."""

    request: Any
    batch: Pixels
    results: Floats

    @classmethod
    def of(cls, compiled: Any) -> Self:
        request = compiled.create_infer_request()
        return cls(request, request.get_input_tensor().data, request.get_output_tensor().data)

    def run(self, batch: Pixels) -> Floats:
        """The results hold until the next run."""
        self.batch[:] = batch
        self.request.infer(share_outputs=True)
        return self.results


class OpenVinoNetwork:
    """It runs one image at a time until `compile_batches` has done its work."""

    def __init__(self, runtime: Runtime, name: str, precision: str) -> None:
        self._runtime, self._batches = runtime, _BATCHES[name]
        self._core = import_quietly("openvino").Core()
        self._graph = self._core.read_model(runtime.graph_path(name, precision))
        self._image, self._shape = (
            [side.get_length() for side in port.partial_shape[1:]]
            for port in (self._graph.input(), self._graph.output())
        )
        self._options = {
            "NUM_STREAMS": runtime.cores,
            "INFERENCE_NUM_THREADS": runtime.cores,
            "ENABLE_CPU_PINNING": False,
            # Left unset, OpenVINO picks a 16-bit type wherever the CPU has one.
            "INFERENCE_PRECISION_HINT": "bf16" if precision == "bf16" else "f32",
        }
        self._requests = {1: self._compile(1)}
        # Each core has its own requests, whichever thread is calling.
        self._idle: queue.SimpleQueue[int] = queue.SimpleQueue()
        for core in range(runtime.cores):
            self._idle.put(core)
        # OpenVINO's bindings can deadlock when two threads make a process's first tensors at once.
        self(np.zeros((1, *self._image), np.uint8))

    def compile_batches(self) -> None:
        """Add the larger sizes of batch. Other threads may use the network meanwhile."""
        for size in self._batches:
            if threading.main_thread().is_alive():  # A process that is ending would have to wait.
                self._requests = self._requests | {size: self._compile(size)}

    def __call__(self, batch: Pixels, /) -> Floats:
        results = np.empty((len(batch), *self._shape), np.float32)
        share = math.ceil(len(batch) / self._runtime.cores)
        helpers = [
            self._runtime.pool.submit(self._run, batch[at : at + share], results[at : at + share])
            for at in range(share, len(batch), share)
        ]
        self._run(batch[:share], results[:share])
        for helper in helpers:
            helper.result()
        return results

    def _compile(self, size: int) -> list[_Request]:
        (shaped := self._graph.clone()).reshape([size, *self._image])
        compiled = self._core.compile_model(shaped, "CPU", self._options)
        return [_Request.of(compiled) for _ in range(self._runtime.cores)]

    def _run(self, batch: Pixels, results: Floats) -> None:
        requests, core, at = self._requests, self._idle.get(), 0
        try:
            for size in sorted(requests, reverse=True):
                while len(batch) - at >= size:
                    part = slice(at, at := at + size)
                    results[part] = requests[size][core].run(batch[part])
        finally:
            self._idle.put(core)
