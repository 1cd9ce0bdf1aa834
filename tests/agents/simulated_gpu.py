"""Runs self-play, with every kernel launch repeated in Numba's CUDA simulator and compared."""

import numpy as np

from euchre_agents import make
from euchre_agents.lineup import Lineup
from euchre_agents.network import cuda_launch, devices
from euchre_agents.network.model import Network
from euchre_training import TrainConfig
from euchre_training.selfplay import SelfPlay

checked, cpu_loop = set(), devices.cpu_loop


def copy_of(argument):
    if not isinstance(argument, np.ndarray):
        return argument
    return np.frombuffer(bytearray(argument.tobytes()), argument.dtype).reshape(argument.shape)


def on_both(kernel):
    def run(rows, arguments):
        copies = tuple(map(copy_of, arguments))
        cuda_launch.launch(kernel, rows, copies)
        cpu_loop(kernel)(rows, arguments)
        for on_cpu, on_gpu in zip(arguments, copies, strict=True):
            np.testing.assert_array_equal(on_cpu, on_gpu, kernel.__name__)
        checked.add(kernel.__name__)

    return run


devices.cpu_loop, cuda_launch.THREADS_PER_BLOCK = on_both, 4
for inputs, guest in (("ranked", "heuristic"), ("observation", "novice")):
    config = TrainConfig(
        inputs=inputs, width=16, other_rules_share=0.7, guest_opponents_share=0.5,
        rival_spread=0.01, rival_floor=0.1,
    )  # fmt: skip
    network = Network(config.architecture.build(), inputs)
    SelfPlay(config, Lineup([None, make(guest)])).play(network, 10, seed=0, taught=False)
print(*sorted(checked))
