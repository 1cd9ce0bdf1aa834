"""How reports are drawn: their figures, their names, and a leaderboard on a phone."""

import pytest
from playwright.sync_api import expect

from euchre_app.reports.pages import report_page
from euchre_env.render.figures import fixed, plus_minus, signed
from euchre_env.render.report import HeatMap, LinePlot, report_text
from euchre_env.render.report.plots import save_picture
from euchre_evaluation import tournament
from euchre_evaluation.matches.names import short_names
from tests.app.phone import WIDTH, check_phone_layout, page_on_a_phone
from tests.evaluation.players import timid

WHITE = "rgb(255, 255, 255)"


def test_a_figure_that_rounds_to_zero_has_no_minus_sign():
    assert signed(-0.0004, (-0.0006, -0.0)) == "+0.000 [-0.001, +0.000]"
    assert plus_minus(-0.0004, (-0.0104, 0.0096)) == "+0.000 ±0.010"
    assert fixed(-0.04, 1) == "0.0"


@pytest.mark.parametrize(
    "expected",
    [
        {
            "runs/wide/snapshots/2000.safetensors": "…wide…2000…",
            "runs/wide/snapshots/4000.safetensors": "…wide…4000…",
            "runs/deep/snapshots/2000.safetensors": "…deep…2000…",
            "champion-v2@0.2": "champion-v2@0.2",
        },
        {
            "/srv/class/entries/ann/bot.py:act": "…ann/bot.py:act",
            "/srv/class/entries/bo/bot.py:act": "…bo/bot.py:act",
        },
        {
            "algorithm=examples/nfsp.py:NFSP,width=64": "…py:NFSP,width=64",
            "algorithm=examples/nfsp.py:NFSP,width=128": "…py:NFSP,width=128",
            "algorithm=ppo,width=64": "algorithm=ppo,width=64",
            "algorithm=ppo,width=128": "algorithm=ppo,width=128",
        },
        {
            "a" * 40 + "b" + "a" * 40: "aaaaaaaaaa…aaaaaaaaaa #1",
            "a" * 40 + "c" + "a" * 40: "aaaaaaaaaa…aaaaaaaaaa #2",
            "/" * 50: "//////////…//////////",
        },
    ],
    ids=["snapshots", "entries", "variants", "no words"],
)
def test_a_long_name_keeps_what_tells_it_apart(expected):
    assert short_names(expected) == expected


def test_names_stay_text_in_plots_and_pictures(tmp_path):
    name = "<script>$\\frac$ 中"
    plot = LinePlot({name: [(1, 0.1, (0, 0.2)), (2, 0.2, (0.1, 0.3))]}, "x", "y", name)
    page = report_page(name, [plot]).decode()
    assert "<script" not in page
    assert page.count("&lt;script&gt;$\\frac$ 中") == 4
    save_picture(HeatMap(name, [name], {name: [(0.1, (0, 0.2))]}), tmp_path / "map.png")
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")


def test_a_wide_heat_map_is_signs_in_a_terminal():
    row = [(1, (0.5, 1.5)), (-1, (-1.5, -0.5)), (1, (-1, 3)), (0, (0, 0)), None, (2, (1, 3))]
    text = report_text([HeatMap("Results", list("abcdef"), {"z": row})])
    assert "The columns are a, b, c, d, e, f." in text
    assert text.splitlines()[-1].split() == ["z", "+-==.", "+"]


def test_a_leaderboard_with_long_names_on_a_phone():
    def crashes(view):
        return 1 / 0

    agents = [timid(step) for step in range(8)]
    for step, agent in enumerate(agents):
        run = f"ppo-width256-entropy0.01-clipped-{'first' if step % 2 else 'second'}"
        agent.name = f"runs/{run}/seed-0/snapshots/{step // 2}000000.safetensors"
    agents[0].name = "W" * 80
    result = tournament([*agents, "random", crashes], hands=400, seed=0, threads=1)
    with page_on_a_phone(report_page("Leaderboard", result.report()).decode()) as page:
        assert [page.content().count(agent.name) for agent in agents] == [1] * len(agents)
        for row in page.locator(".figures").first.locator("tbody tr").all():
            lead = row.locator("td").nth(1).bounding_box()
            assert lead["x"] + lead["width"] <= WIDTH
        check_phone_layout(page)

        cells = page.eval_on_selector_all(
            ".heat td > div",
            "cells => cells.map(cell => [cell.innerText, getComputedStyle(cell).backgroundColor])",
        )
        matches = [match for row in result.cross_table().values() for match in row.values()]
        for (text, colour), match in zip(cells, matches, strict=True):
            if match:
                assert text.endswith(f"±{match.margin:.3f}")
                assert (colour == WHITE) == (match.ci[0] <= 0 <= match.ci[1])
        assert 0 < sum(colour == WHITE for _, colour in cells) < 9 * 8

        for heading in ("Disqualified", "Full names"):
            page.evaluate("scrollTo(0, 0)")
            expect(page.get_by_role("heading", name=heading)).not_to_be_in_viewport()
            page.get_by_role("link", name=heading).tap()
            expect(page.get_by_role("heading", name=heading)).to_be_in_viewport()
