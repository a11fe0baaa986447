from concurrent.futures import ThreadPoolExecutor

import numpy as np

from rollcall.recognition import registry, runtimes
from rollcall.vision import samples
from rollcall.vision.networks import OUTPUT_PX
from rollcall.vision.openvino_runtime import OpenVinoNetwork, Runtime


def test_any_batch_gives_the_same_results_while_larger_sizes_are_compiled(settings):
    prepared = runtimes.prepared(settings, *registry.configured_checkpoint(settings), None)
    images = np.tile(samples.fixed_views(OUTPUT_PX), (3, 1, 1, 1))
    wanted = np.tile(prepared.reference("output"), (3, 1))
    with ThreadPoolExecutor(2) as cores, ThreadPoolExecutor(4) as callers:
        network = OpenVinoNetwork(Runtime(prepared.folder, 2, cores), "output", "f32")

        def error(first):
            return np.abs(network(images[first:]) - wanted[first:]).max()

        compiling = callers.submit(network.compile_batches)
        errors = list(callers.map(error, range(len(images))))
        compiling.result()
        errors += callers.map(error, range(len(images)))
    assert max(errors) < 1e-4
