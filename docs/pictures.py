"""Draws the README's pictures: `python -m docs.pictures`."""

import json
from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image

from euchre_agents import make
from euchre_env import Table
from euchre_env.render.image import render_image
from tests.app.browser import SOUTHS_MOVE, make_move, open_page, running_table, set_instant_pace

HERE = Path(__file__).parent
CHECKPOINTS = HERE.parent / "checkpoints"


def hand():
    table, champion = Table(seed=4), make("champion")
    frames = [Image.fromarray(render_image(table))]
    while not table.hand_is_over:
        table.step(champion(table.view()))
        frames.append(Image.fromarray(render_image(table)))
    palette = frames[len(frames) // 2].quantize(128, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(HERE / "hand.gif", save_all=True, append_images=rest, duration=800, loop=0)


def browser_table():
    with running_table("--seed=5") as address, open_page(address, 1000, 750) as page:
        set_instant_pace(page)
        page.wait_for_selector(SOUTHS_MOVE)
        while not (
            page.locator("#middle > .card:not(.won, .lost)").count() > 1
            and page.locator("#last-trick .card").count()
            and page.locator("button.card:enabled").count() > 1
        ):
            make_move(page, lambda: page.click(SOUTHS_MOVE))
        page.click("#hint")
        page.wait_for_selector(".advised")
        page.screenshot(path=HERE / "table.png", animations="disabled")


def learning_curve():
    figure = Figure(figsize=(7, 3.2), layout="constrained")
    axes, before = figure.subplots(), 0
    for stage in ("first", "second"):
        lines = (CHECKPOINTS / f"champion-v1-{stage}.jsonl").read_text().splitlines()
        reports = list(map(json.loads, lines))
        hands = [(before + report["hands"]) / 1e6 for report in reports]
        axes.plot(hands, [report["points_per_hand"] for report in reports], label=f"{stage} stage")
        low, high = zip(*(report["points_per_hand_ci"] for report in reports), strict=True)
        axes.fill_between(hands, low, high, alpha=0.2)
        before += reports[-1]["hands"]
    axes.set(xlabel="million hands of training", ylabel="points a hand against heuristic")
    axes.set_ylim(bottom=0)
    axes.legend(loc="lower right")
    figure.savefig(CHECKPOINTS / "champion-v1.png", dpi=110)


if __name__ == "__main__":
    hand()
    browser_table()
    learning_curve()
