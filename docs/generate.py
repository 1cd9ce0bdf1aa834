"""The reference's tables that are generated from the code."""

import inspect
import re
from dataclasses import fields
from functools import partial
from itertools import groupby
from math import prod

from euchre_agents.network.encoders.catalogue import ENCODERS, FEATURE_SEGMENTS
from euchre_env import ACTION_NAMES, CARD_NAMES
from euchre_evaluation.stats import FIGURES
from euchre_training import TrainConfig
from euchre_training.algorithm_settings import BUILT_IN_ALGORITHMS, load_algorithm
from euchre_training.algorithms.clone import Clone
from euchre_training.algorithms.ppo import Ppo
from euchre_training.algorithms.rollouts import Rollouts
from euchre_training.defaults import fill_auto_settings


def layout(segments):
    yield "entries", "segment", "shape", "meaning"
    start = 0
    for segment in segments:
        stop = start + prod(segment.shape)
        entries = f"{start}-{stop - 1}" if segment.shape else start
        shape = " x ".join(map(str, segment.shape)) or 1
        yield entries, f"`{segment.name}`", shape, segment.meaning
        start = stop


def actions():
    def group_of(action):
        """A card is grouped by its suit, and a bid by its first word."""
        name = ACTION_NAMES[action]
        return name[-1] if name in CARD_NAMES else name.split()[0]

    yield "ids", "actions"
    for _, group in groupby(range(len(ACTION_NAMES)), group_of):
        ids = list(group)
        span = f"{ids[0]}-{ids[-1]}" if len(ids) > 1 else ids[0]
        yield span, ", ".join(f"`{ACTION_NAMES[action]}`" for action in ids)


def settings(settings_class):
    """A setting's meaning is the docstring below its field."""
    yield "setting", "default", "meaning"
    source = inspect.getsource(settings_class)
    meanings = dict(re.findall(r'^ +(\w+): .*\n +"""(.*)"""', source, re.MULTILINE))
    for field in fields(settings_class):
        if field.name == "algorithm_settings":
            continue
        if re.search(rf"\b{field.name}: OrAuto", source):
            default = "`auto`"
        elif field.default is None or field.name == "rules":
            default = ""
        else:
            default = f"`{field.default}`"
        yield f"`{field.name}`", default, meanings[field.name]


def algorithm_defaults():
    names = ("init_share", "learning_rate", "batch_size", "hands_per_round")
    yield "`algorithm`", *(f"`{name}`" for name in names)
    for algorithm in BUILT_IN_ALGORITHMS:
        config = TrainConfig(algorithm=algorithm)
        config = fill_auto_settings(config, load_algorithm(algorithm), None, cores=2)
        yield f"`{algorithm}`", *(f"{getattr(config, name):g}" for name in names)


def style():
    yield "figure", "meaning"
    for name, figure in FIGURES.items():
        yield f"`{name}`", figure.meaning


TABLES = {
    "algorithm_defaults": algorithm_defaults,
    "observation": partial(layout, ENCODERS["observation"].segments),
    "inputs": partial(layout, ENCODERS["history"].segments),
    "features": partial(layout, FEATURE_SEGMENTS),
    "actions": actions,
    "style": style,
    "settings": partial(settings, TrainConfig),
    "rollouts": partial(settings, Rollouts.Settings),
    "ppo": partial(settings, Ppo.Settings),
    "clone": partial(settings, Clone.Settings),
}
