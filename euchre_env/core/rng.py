"""Counter-based randomness: every number is a hash of a key and a counter, with no state."""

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


@inlined
def fold_in(key: int, counter: int) -> int:
    """The `counter`th number of the stream `key`: 63 random bits, fit to be a key in turn."""
    mixed = np.uint64(key) + np.uint64(counter + 1) * _STRIDE
    mixed = (mixed ^ (mixed >> np.uint64(30))) * _FIRST_MULTIPLIER
    mixed = (mixed ^ (mixed >> np.uint64(27))) * _SECOND_MULTIPLIER
    return np.int64((mixed ^ (mixed >> np.uint64(31))) >> np.uint64(1))  # type: ignore[return-value]


@inlined
def random_bits(key: int, counter: int) -> int:
    """31 random bits."""
    return fold_in(key, counter) >> (KEY_BITS - RANDOM_BITS)


@inlined
def random_below(random_coin: int, count: int) -> int:
    """A number below `count`, from 31 random bits."""
    return (np.int64(random_coin) * count) >> RANDOM_BITS  # type: ignore[return-value]


@inlined
def uniform(key: int, counter: int) -> float:
    """A number strictly between 0 and 1."""
    return (random_bits(key, counter) + 0.5) / (1 << RANDOM_BITS)


def checked_seed(seed: object) -> int:
    return whole_number("seed", seed, 0, MAX_SEED)


def child_seed(seed: int, *path: int) -> int:
    """A seed for one purpose, whose numbers are unrelated to those of any other path."""
    words = np.random.SeedSequence(checked_seed(seed), spawn_key=path).generate_state(1, np.uint64)
    return int(words[0]) % 2**53  # exact in every JSON reader
