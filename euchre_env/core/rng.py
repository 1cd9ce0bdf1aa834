"""Counter-based random numbers: each is a hash of a key and a counter, so there is no state.

The hash is SplitMix64. A key selects a stream of numbers, and the counter is an index into it.
A result can itself be used as a key, as with JAX's `fold_in`.
"""

import warnings

import numpy as np

from euchre_env._support.jit import inlined
from euchre_env.errors import whole_number

KEY_BITS = 63
RANDOM_BITS = 31
MAX_SEED = 2**KEY_BITS - 1

# The constants of SplitMix64.
_STRIDE = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MULTIPLIER = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MULTIPLIER = np.uint64(0x94D049BB133111EB)

# The hash overflows on purpose, which NumPy notes when it runs as plain Python.
warnings.filterwarnings("ignore", "overflow encountered", RuntimeWarning, __name__)


@inlined
def fold_in(key: int, counter: int) -> int:
    """Hash `key` and `counter` to 63 random bits, which can be used as a new key."""
    # The counter may be negative, and plain Python wraps only a NumPy integer around.
    mixed = np.uint64(key) + np.uint64(np.int64(counter + 1)) * _STRIDE
    mixed = (mixed ^ (mixed >> np.uint64(30))) * _FIRST_MULTIPLIER
    mixed = (mixed ^ (mixed >> np.uint64(27))) * _SECOND_MULTIPLIER
    mixed = mixed ^ (mixed >> np.uint64(31))
    # Dropping one bit keeps the result non-negative as a signed integer.
    return np.int64(mixed >> np.uint64(1))  # type: ignore[return-value]


@inlined
def random_bits(key: int, counter: int) -> int:
    """Hash `key` and `counter` to 31 random bits, which fit an int32."""
    return fold_in(key, counter) >> (KEY_BITS - RANDOM_BITS)


@inlined
def random_below(bits: int, count: int) -> int:
    """Map 31 random bits to an integer in `range(count)`, by multiplying and shifting."""
    return (np.int64(bits) * count) >> RANDOM_BITS  # type: ignore[return-value]


@inlined
def uniform(key: int, counter: int) -> float:
    """Hash `key` and `counter` to a uniform random float strictly between 0 and 1."""
    return (random_bits(key, counter) + 0.5) / (1 << RANDOM_BITS)


def checked_seed(seed: object) -> int:
    """Return `seed` as an int. Raise `EuchreError` unless it is an integer from 0 to `MAX_SEED`."""
    return whole_number("seed", seed, 0, MAX_SEED)


def child_seed(seed: int, *path: int) -> int:
    """Derive a seed from `seed` and the integers in `path`. Each path gives an independent seed."""
    sequence = np.random.SeedSequence(checked_seed(seed), spawn_key=path)
    word = int(sequence.generate_state(1, np.uint64)[0])
    return word % 2**53  # JSON readers that use floats still read 53 bits exactly.
