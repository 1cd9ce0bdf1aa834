"""Runs self-play as on a GPU, with every launch repeated in Numba's CUDA simulator and compared."""

import numpy as np

from euchre_agents import make
from euchre_agents.devices import cuda, tensors
from euchre_agents.network.torch_agent import TorchAgent
from euchre_agents.rollout.device_lineup import DeviceLineup
from tests.training.runs import set_up

checked_kernels = set()
real_cpu_loop = tensors.cpu_loop


def copy_of(argument):
    """Copy an array byte for byte, as `ndarray.copy` may skip the padding inside records."""
    if not isinstance(argument, np.ndarray):
        return argument
    return np.frombuffer(bytearray(argument.tobytes()), argument.dtype).reshape(argument.shape)


def compare_cpu_and_gpu(kernel):
    """Stands in for `cpu_loop`: the kernel runs on both, and must write the same."""

    def run(rows, arguments):
        copies = tuple(map(copy_of, arguments))
        cuda.launch(kernel, rows, copies)
        real_cpu_loop(kernel)(rows, arguments)
        for on_cpu, on_gpu in zip(arguments, copies, strict=True):
            np.testing.assert_array_equal(on_cpu, on_gpu, kernel.__name__)
        checked_kernels.add(kernel.__name__)

    return run


def play_a_few_hands(inputs, co_player):
    settings = {
        "inputs": inputs,
        "width": 16,
        "other_rules_share": 0.7,
        "guest_opponents_share": 0.5,
    }
    pool = [co_player, "club"]
    algorithm, self_play = set_up(3, pool=pool, **settings)
    network = TorchAgent(algorithm.learner.network)
    self_play._lineup = DeviceLineup([network, make("heuristic"), *map(make, pool)])
    algorithm.collect(self_play)


tensors.cpu_loop = compare_cpu_and_gpu
# The simulator starts a Python thread for each CUDA thread, so the launches are kept small.
cuda.THREADS_PER_BLOCK = 4
cuda.MIN_BLOCKS = 1
play_a_few_hands("history", "heuristic")
play_a_few_hands("observation", "novice")
print(*sorted(checked_kernels))
