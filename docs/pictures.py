"""Draws the README's pictures: `python -m docs.pictures`."""

import csv
from pathlib import Path

from matplotlib.figure import Figure

from euchre_agents import make
from euchre_env import Table
from tests.app.browser import SOUTHS_MOVE, make_move, open_page, running_table, set_instant_pace

HERE = Path(__file__).parent
CHECKPOINTS = HERE.parent / "checkpoints"
STAGE_MARGIN = 0.004  # This is the 95% margin of a rating over 200,000 hands.


def hand():
    table = Table(seed=4)
    champion = make("champion")
    while not table.hand_is_over:
        table.step(champion(table.view()))
    table.replay().save(HERE / "hand.gif")


def is_worth_a_picture(page):
    cards_in_trick = page.locator("#middle > .card:not(.won, .lost)").count()
    shows_last_trick = page.locator("#last-trick .card").count() > 0
    playable_cards = page.locator("button.card:enabled").count()
    return cards_in_trick > 1 and shows_last_trick and playable_cards > 2


def browser_table():
    with running_table("--seed=5") as address, open_page(address, 1000, 750) as page:
        set_instant_pace(page)
        page.wait_for_selector(SOUTHS_MOVE)
        while not is_worth_a_picture(page):
            make_move(page, lambda: page.click(SOUTHS_MOVE))
        page.click("#hint")
        page.wait_for_selector(".advised")
        page.screenshot(path=HERE / "table.png", animations="disabled")


def learning_curve():
    stages = list(csv.DictReader((CHECKPOINTS / "champion-v2.csv").read_text().splitlines()))
    millions = [int(stage["hands"]) // 1_000_000 for stage in stages]
    figure = Figure(figsize=(7, 3.2), layout="constrained")
    axes = figure.subplots()
    for opponent in ("heuristic", "champion-v1"):
        points = [float(stage[opponent]) for stage in stages]
        axes.errorbar(millions, points, STAGE_MARGIN, marker="o", label=f"against {opponent}")
    axes.set(xscale="log", xlabel="millions of hands of training", ylabel="points a hand")
    axes.set_xticks(millions, map(str, millions))
    axes.minorticks_off()
    axes.set_ylim(bottom=0)
    axes.legend(loc="center right")
    figure.savefig(CHECKPOINTS / "champion-v2.png", dpi=110)


if __name__ == "__main__":
    hand()
    browser_table()
    learning_curve()
