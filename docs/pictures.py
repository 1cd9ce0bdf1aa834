"""Draws the README's pictures: `python -m docs.pictures`."""

import csv
from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image

from euchre_agents import make
from euchre_env import Table
from euchre_env.render.image import render_image
from tests.app.browser import SOUTHS_MOVE, make_move, open_page, running_table, set_instant_pace

HERE = Path(__file__).parent
CHECKPOINTS = HERE.parent / "checkpoints"
STAGE_MARGIN = 0.004  # of 200,000 hands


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
            and page.locator("button.card:enabled").count() > 2
        ):
            make_move(page, lambda: page.click(SOUTHS_MOVE))
        page.click("#hint")
        page.wait_for_selector(".advised")
        page.screenshot(path=HERE / "table.png", animations="disabled")


def learning_curve():
    stages = list(csv.DictReader((CHECKPOINTS / "champion-v2.csv").read_text().splitlines()))
    minutes = [int(stage["core_minutes"]) for stage in stages]
    figure = Figure(figsize=(7, 3.2), layout="constrained")
    axes = figure.subplots()
    for opponent in ("heuristic", "champion-v1"):
        points = [float(stage[opponent]) for stage in stages]
        axes.errorbar(minutes, points, STAGE_MARGIN, marker="o", label=f"against {opponent}")
    axes.set(xscale="log", xlabel="core-minutes of training", ylabel="points a hand")
    axes.set_xticks(minutes, map(str, minutes))
    axes.minorticks_off()
    axes.set_ylim(bottom=0)
    axes.legend(loc="center right")
    figure.savefig(CHECKPOINTS / "champion-v2.png", dpi=110)


if __name__ == "__main__":
    hand()
    browser_table()
    learning_curve()
