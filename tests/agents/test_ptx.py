"""Every kernel compiles for an NVIDIA GPU. This needs the `cuda` extra, but no GPU.

Numba's CUDA simulator runs kernels as plain Python, so it accepts code that a GPU cannot run.
"""

import ast
from types import SimpleNamespace

import numba
import pytest
import torch

from euchre_agents import make
from euchre_agents.devices import tensors
from euchre_agents.network.architecture import Architecture
from euchre_agents.network.batches import encode_history
from euchre_agents.network.models import Model
from euchre_agents.network.torch_agent import TorchAgent
from euchre_agents.rollout.device_lineup import DeviceLineup
from euchre_agents.rollout.lineup import same_seats
from euchre_env import Table
from euchre_training import TrainConfig, train
from tests.helpers import ROOT, TINY

COMPUTE_CAPABILITY = (9, 0)


def kernels_in_the_source():
    """The names of the functions that the agents and the trainer pass to `launch`."""
    names = set()
    for path in [*ROOT.glob("agents/**/*.py"), *ROOT.glob("training/**/*.py")]:
        for node in ast.walk(ast.parse(path.read_bytes())):
            match node:
                case ast.Call(func=ast.Name(id="launch"), args=[ast.Name(id=name), *_]):
                    names.add(name)
    return names


def record_launches(folder, monkeypatch):
    """Train briefly on the CPU, and return each kernel launched with its arguments' types."""
    launches = set()
    cpu_loop = tensors.cpu_loop

    def recording_loop(kernel):
        def run(rows, arguments):
            launches.add((kernel, (numba.typeof(rows), numba.typeof(arguments))))
            cpu_loop(kernel)(rows, arguments)

        return run

    monkeypatch.setattr(tensors, "cpu_loop", recording_loop)
    # Torch runs a custom network on the CPU just as it runs every network on a GPU.
    network = f"{ROOT}/examples/custom_network.py:Residual"
    train(folder, TrainConfig(**TINY, hands=256, network=network))
    # Training uses this lineup only on a GPU.
    states = tensors.to_tensor(Table().states)
    DeviceLineup([make("heuristic")]).play(states, torch.from_numpy(same_seats(0, 1)))
    # These kernels serve only networks that sample or that read the history.
    views = Table().views()
    TorchAgent(Model(Architecture("mlp", "ranked", 1, 1, True))).at_temperature(1).act(views)
    encode_history(tensors.to_tensor(views.records))
    return launches


@pytest.mark.heavy
def test_every_kernel_compiles_to_ptx(tmp_path, monkeypatch):
    from numba.cuda import compile_ptx

    from euchre_agents.devices.cuda import grid_of

    launches = record_launches(tmp_path, monkeypatch)
    assert {kernel.__name__ for kernel, _ in launches} == kernels_in_the_source()
    # Numba asks the GPU for its compute capability when one compiled function calls another.
    device = SimpleNamespace(compute_capability=COMPUTE_CAPABILITY)
    monkeypatch.setattr("numba.cuda.dispatcher.get_current_device", lambda: device)
    for kernel, signature in launches:
        ptx, _ = compile_ptx(grid_of(kernel).py_func, signature, cc=COMPUTE_CAPABILITY)
        assert ".entry" in ptx, kernel.__name__
        # Numba's runtime, which allocates arrays, is not linked into our kernels.
        assert "NRT_" not in ptx, kernel.__name__
