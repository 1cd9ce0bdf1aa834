"""Fills the manual's generated tables from the code: `make docs`."""

import inspect
import re
from dataclasses import fields
from functools import partial
from itertools import groupby
from math import prod
from pathlib import Path

from euchre_agents.network.encoders.catalogue import ENCODERS, FEATURE_SEGMENTS
from euchre_env import ACTION_NAMES
from euchre_training import TrainConfig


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
    yield "ids", "actions"
    for _, run in groupby(enumerate(ACTION_NAMES), lambda pair: pair[1][:-2] or pair[1][-1]):
        ids, names = zip(*run, strict=True)
        yield f"{ids[0]}-{ids[-1]}" if ids[1:] else ids[0], ", ".join(f"`{name}`" for name in names)


def settings():
    yield "setting", "default", "meaning"
    source = inspect.getsource(TrainConfig)
    meanings = dict(re.findall(r'^    (\w+): .*\n    """(.*)"""', source, re.MULTILINE))
    for field in fields(TrainConfig):
        default = "" if field.default is None or field.name == "rules" else f"`{field.default}`"
        default = "`auto`" if re.search(rf"\b{field.name}: Open", source) else default
        yield f"`{field.name}`", default, meanings[field.name]


TABLES = {
    "observation": partial(layout, ENCODERS["observation"].segments),
    "inputs": partial(layout, ENCODERS["history"].segments),
    "features": partial(layout, FEATURE_SEGMENTS),
    "actions": actions,
    "settings": settings,
}


def filled(text):
    def table(marker):
        header, *rows = TABLES[marker[1]]()
        lines = [
            "| " + " | ".join(map(str, row)) + " |"
            for row in (header, ["---"] * len(header), *rows)
        ]
        return "\n".join([f"<!-- table: {marker[1]} -->", *lines, "<!-- end -->"])

    return re.sub(r"<!-- table: (\w+) -->.*?<!-- end -->", table, text, flags=re.DOTALL)


if __name__ == "__main__":
    for page in Path(__file__).parent.glob("*.md"):
        page.write_text(filled(page.read_text("utf-8")), "utf-8")
