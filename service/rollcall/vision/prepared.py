"""A folder of networks converted for this CPU, with the outputs that they must reproduce."""

import json
import logging
import threading
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rollcall.arrays import Floats, Pixels, unit
from rollcall.errors import SetupError
from rollcall.vision.networks import INPUT_PX, Networks
from rollcall.vision.openvino_runtime import OpenVinoNetwork, Runtime

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Prepared:
    folder: Path

    @property
    def references_path(self) -> Path:
        return self.folder / "references.npz"

    @property
    def precisions_path(self) -> Path:
        return self.folder / "precisions.json"

    def reference(self, name: str) -> Floats:
        """`projection`, `fingerprint`, or a network's stored output."""
        with self._intact(), np.load(self.references_path) as references:
            return np.asarray(references[name], np.float32)

    def load(self, cores: int) -> Networks:
        """Each network at its fastest precision that still reproduces torch's outputs.

        They work at once, and reach their full speed a few seconds later.
        """
        runtime = Runtime(self.folder, cores, ThreadPoolExecutor(cores, "network"))
        with self._intact(), np.load(self.references_path) as references:
            precisions = json.loads(self.precisions_path.read_text())
            networks = {
                name: _first_faithful(runtime, name, precisions[name], references)
                for name in INPUT_PX
            }
        threading.Thread(target=_compile_batches, args=[networks.values()], name="compile").start()
        return Networks(**networks)

    @contextmanager
    def _intact(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, RuntimeError, EOFError, zipfile.BadZipFile) as error:
            detail = f"The prepared networks are damaged. Delete {self.folder} and start again."
            raise SetupError("damaged_cache", detail) from error


def _compile_batches(networks: Iterable[OpenVinoNetwork]) -> None:
    for network in networks:
        network.compile_batches()


def _first_faithful(
    runtime: Runtime, name: str, precisions: list[str], references: Mapping[str, Pixels]
) -> OpenVinoNetwork:
    for precision in precisions:
        network = OpenVinoNetwork(runtime, name, precision)
        got, wanted = network(references[f"{name}_input"]), references[name].astype(np.float32)
        if name == "encode":
            faithful = (unit(got) * unit(wanted)).sum(axis=1).min() > 0.99
        else:
            faithful = np.abs(got - wanted).max() < 0.1 and np.abs(got - wanted).mean() < 0.005
        if faithful:
            return network
        _log.warning("The %s network strays from its reference in %s.", name, precision)
    raise SetupError(
        "unfaithful_network",
        f"The {name} network gives wrong results even in float32. Delete {runtime.folder} and "
        "start again; if that does not help, reinstall OpenVINO.",
    )
