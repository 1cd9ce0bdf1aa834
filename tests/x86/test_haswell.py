"""`make test-x86` really runs on x86, and trains on the path without bfloat16."""

import platform
import subprocess
import sys

import pytest
import torch
from llvmlite.binding import get_host_cpu_name
from torch.nn.modules.module import register_module_forward_hook

from euchre_training import train
from tests.training.runs import tiny

pytestmark = [pytest.mark.heavy, pytest.mark.x86]


def test_numba_torch_and_child_processes_see_a_haswell():
    assert get_host_cpu_name() == "haswell"
    assert torch.backends.cpu.get_cpu_capability() == "AVX2"
    command = [sys.executable, "-c", "import platform; print(platform.machine())"]
    child_machine = subprocess.check_output(command, text=True).strip()
    assert child_machine == platform.machine() == "x86_64"


@pytest.mark.parametrize("algorithm", ["rollouts", "ppo"])
def test_training_computes_in_float32(tmp_path, algorithm):
    dtypes = set()

    def record_dtype(module, _, output):
        if isinstance(module, torch.nn.Linear):
            dtypes.add(output.dtype)

    with register_module_forward_hook(record_dtype):
        train(tmp_path, tiny(algorithm=algorithm))
    assert dtypes == {torch.float32}
