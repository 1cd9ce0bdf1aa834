"""Runs self-play as on a GPU, with every launch repeated in Numba's CUDA simulator and compared."""

import numpy as np

from euchre_agents import make
from euchre_agents.devices import cuda, tensors
from euchre_agents.network.models import Model
from euchre_agents.network.torch_agent import TorchAgent
from euchre_agents.rollout.device_lineup import DeviceLineup
from euchre_training import TrainConfig
from euchre_training.defaults import completed
from euchre_training.selfplay.rewards import win
from euchre_training.selfplay.rollouts import CoPlayers, SelfPlay

checked, cpu_loop = set(), tensors.cpu_loop


def copy_of(argument):
    if not isinstance(argument, np.ndarray):
        return argument
    return np.frombuffer(bytearray(argument.tobytes()), argument.dtype).reshape(argument.shape)


def on_both(kernel):
    def run(rows, arguments):
        copies = tuple(map(copy_of, arguments))
        cuda.launch(kernel, rows, copies)
        cpu_loop(kernel)(rows, arguments)
        for on_cpu, on_gpu in zip(arguments, copies, strict=True):
            np.testing.assert_array_equal(on_cpu, on_gpu, kernel.__name__)
        checked.add(kernel.__name__)

    return run


tensors.cpu_loop, cuda.THREADS_PER_BLOCK, cuda.LEAST_BLOCKS = on_both, 4, 1
for inputs, guest in (("history", "heuristic"), ("observation", "novice")):
    config = TrainConfig(inputs=inputs, width=16, other_rules_share=0.7, guest_opponents_share=0.5)
    config = completed(config, None, cores=1)
    model, company = Model(config.architecture), [make(guest)] * 2 + [make("club")]
    guests = CoPlayers(company[0], company[1:], np.array([0.5, 1]))
    self_play = SelfPlay(config, model, guests, win, taught=False)
    self_play.lineup = DeviceLineup([TorchAgent(model), *company])
    self_play.play(0, slice(0, 5))
print(*sorted(checked))
