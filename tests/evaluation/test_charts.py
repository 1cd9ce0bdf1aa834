"""Bidding charts: their deals, their answers, and their agreement with `advise`."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from euchre_agents import make
from euchre_agents.rollout.lazy import LazyLineup
from euchre_agents.rollout.lineup import Lineup
from euchre_agents.search.opponent_model import HEURISTIC_INDEX
from euchre_agents.search.position import Position
from euchre_app.reports.chart import chart_page
from euchre_env import EuchreError, Rules, Table, Views
from euchre_env._support.bits import to_set
from euchre_env.core.actions import PASS
from euchre_env.core.cards import parse_card, parse_cards
from euchre_env.core.state_arrays import try_step, views_at
from euchre_env.table import table_of_cards
from euchre_evaluation import advise, chart
from euchre_evaluation.coach.hand_classes import class_of, hand_classes
from euchre_evaluation.coach.judge import Judge
from euchre_evaluation.coach.passes import PassSampler
from euchre_evaluation.coach.position import read_position
from tests.app.browser import open_browser


@pytest.fixture(scope="module")
def stuck_chart():
    return chart(deals=60, rules=Rules(stick_the_dealer=True))


def answers(cells, **kind):
    fitting = [cell for cell in cells if all(getattr(cell, key) == kind[key] for key in kind)]
    return {cell.answers[0] for cell in fitting}


def test_a_chart_follows_the_hand_and_the_rules(stuck_chart):
    cells = stuck_chart.cells
    assert len({(cell.position, cell.round, cell.situation) for cell in cells}) == 24
    assert sum(cell.share for cell in cells) == pytest.approx(24)
    assert answers(cells, trumps=4, bowers="both", aces=2, round=1) == {"alone"}
    assert answers(cells, trumps=0, aces=2, round=1) == {"pass"}
    assert {len(cell.options) for cell in cells if (cell.position, cell.round) == (4, 2)} == {2}
    assert min(cell.trumps for cell in cells if (cell.position, cell.round) == (4, 1)) == 1


def test_at_nine_points_a_chart_never_says_alone():
    at_nine = chart(deals=2, score=(9, 3))
    assert {answer for cell in at_nine.cells for answer in cell.answers} == {"pass", "call"}
    _, body = chart_page(at_nine).decode().split("</style>")
    assert body.count("alone") == 0


@pytest.mark.parametrize(
    ("hand", "upcard", "passes", "bid"),
    [
        ("JH 9H AS TC 9D", "QH", 3, "call H"),
        ("JD TD 9D AS 9C", "KD", 0, "call D"),
        ("JH JD AS TS 9D", "QH", 3, "alone H"),
    ],
)
def test_a_box_says_alone_only_for_hands_that_should(stuck_chart, hand, upcard, passes, bid):
    records = read_position(hand, upcard, passes + 1, "p " * passes, (0, 0), stuck_chart.rules)
    assert stuck_chart.bid(Views(records.record)[0]) == bid


def test_round_two_weighs_every_suit(stuck_chart):
    hands = ["JD 9D KS QS TS", "9C TC JC QC KC", "9S JS AS TD QD", "AC KD AD TH JH"]
    table = Table(stuck_chart.rules, deal={"hands": hands, "upcard": "9H"}, dealer=3)
    for _ in range(4):
        table.step("pass")
    assert stuck_chart.bid(table.view()) == "call D"
    table.step("call D")
    with pytest.raises(EuchreError, match="only bids"):
        stuck_chart.bid(table.view())
    with pytest.raises(EuchreError, match="other rules"):
        stuck_chart.bid(Table().view())


@pytest.mark.parametrize(
    ("hand", "position", "suit", "aces"),
    [
        ("JD 9D KS QS TS", 1, 2, 1),
        ("JD 9D KS QS TC", 1, 2, 0),
        ("JD JH AS QS TS", 1, 2, 2),
        ("JD JH KS QS TS", 1, 3, 1),
        ("JD JH KS QS TC", 1, 3, 0),
        ("JD JH KS QS TC", 4, 3, 1),  # The dealer discards the club.
        ("JD JH KS QS AC", 4, 3, 1),  # The dealer keeps the ace or is two-suited, but not both.
        ("JD JH KS QD TC", 4, 3, 0),
    ],
)
def test_a_two_suited_hand_counts_an_ace_more(hand, position, suit, aces):
    assert class_of(to_set(parse_cards(hand)), parse_card("9H"), position, suit).aces == aces


def test_even_a_small_chart_agrees_with_advice_in_any_suit(stuck_chart):
    costs = []
    for game in range(48):
        passes = game % 8
        view = Table(stuck_chart.rules, seed=5, game=game, history=["pass"] * passes).view()
        position = (view.hand, view.upcard, passes % 4 + 1)
        advice = advise(*position, bid_round=view.round, rules=view.rules, deals=200)
        costs += [
            option.cost for option in advice.options if option.action == stuck_chart.bid(view)
        ]
    assert len(costs) == 48
    assert np.mean(costs) < 0.1


def test_a_second_answer_is_close_or_a_loner_that_suits_only_some_hands(stuck_chart):
    gaps = {1: [], 2: []}
    demoted = [cell for cell in stuck_chart.cells if cell.advised is not cell.options[0]]
    assert {cell.answers[1] for cell in demoted} == {"alone"}
    for cell in stuck_chart.cells:
        if cell.advised is cell.options[0]:
            gaps[len(cell.answers)].append(cell.options[1].win_cost)
    # At 0-0 a point is worth about 8% of the game.
    assert 0.005 < max(gaps[2]) < 0.01
    assert min(gaps[1]) > 0.005
    page = chart_page(stuck_chart).decode()
    assert len(re.findall(r"</b> or \w+<small>", page)) == len(gaps[2]) + len(demoted)
    assert "House rules: stick the dealer." in page


def test_a_chart_keeps_its_headings_and_links_in_view_on_a_phone(stuck_chart, tmp_path):
    (tmp_path / "chart.html").write_bytes(chart_page(stuck_chart))
    with open_browser() as browser:
        page = browser.new_page(viewport={"width": 320, "height": 568})
        page.goto((tmp_path / "chart.html").as_uri())
        grid = page.locator(".chart").nth(9)
        grid.locator("tr").last.scroll_into_view_if_needed()
        expect(grid.locator("h3")).to_be_in_viewport()
        expect(grid.get_by_text("no side ace")).to_be_in_viewport()
        expect(page.locator(".rare").first).to_have_css("opacity", "1")
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
        link = page.get_by_role("link", name="dealer").first
        expect(link).to_be_in_viewport(ratio=1)
        link.click()
        expect(page.locator("h2", has_text="Round 1, the dealer")).to_be_in_viewport()


def test_a_cells_deals_are_those_in_which_the_opponent_model_passes():
    """The table of passes gives the same hidden cards as weighting random deals does."""
    model = Judge(make("champion")).lookahead.model
    name = class_of(hand=0b1011_000000_000011, upcard=18, position=1, suit=2)
    hand_class = next(found for found in hand_classes() if found.name == name)
    hand_class = hand_class._replace(
        hand_indices=hand_class.hand_indices[:1], upcards=hand_class.upcards[:1]
    )
    sampled = (
        PassSampler(model, Rules(), (0, 0), 0, 1).sample(hand_class, 4000, seed=0).belief.states
    )
    assert {(len(view.history), view.seat) for view in Views(views_at(sampled, np.arange(9)))} == {
        (4, 0)
    }

    # These tables have the same hand for the bidder, and the other cards shuffled.
    random = np.random.default_rng(0)
    tables = []
    for deck in sampled["deck"].tolist() * 2:
        hidden = random.permutation(deck[5:20] + deck[21:]).tolist()
        tables.append(
            table_of_cards([*deck[:5], *hidden[:15], deck[20]], Rules(), 3, (0, 0)).states
        )
    plain = np.concatenate(tables)
    rows = np.arange(len(plain))
    passes = np.full(len(plain), PASS)
    by_kind = []
    for seat_model in model.by_seat(0):
        by_kind.append(seat_model.likelihoods(Views(views_at(plain, rows)), rows, passes))
        try_step(plain, rows, passes)
    partner, opponent = model.by_seat(0)[:2]
    weights = (by_kind[1] * by_kind[3]) @ opponent.prior * (by_kind[2] @ partner.prior)

    def hearts(states):
        return np.bitwise_count(states["hands"][:, 1:] >> 18)

    expected = np.average(hearts(plain), axis=0, weights=weights)
    assert hearts(sampled).mean(0) == pytest.approx(expected, abs=0.08)
    assert abs(hearts(plain).mean(0) - expected).max() > 0.3


def test_the_transposition_table_changes_no_result_and_the_stand_in_few():
    lookahead = Judge(make("champion")).lookahead
    agents = lookahead.model.lineup.agents
    agreement = []
    for game in range(12):
        table = Table(seed=2, game=game)
        for _ in range(game):
            table.step(table.legal[0] if table.history else table.legal[1])
        belief = lookahead.infer_belief(Position(table.views().records), 100, seed=0)
        plain, lazy, quick, bots = (
            lookahead.evaluate(belief, table.legal_ids, lineup=lineup).points
            for lineup in (
                None,
                LazyLineup(agents),
                LazyLineup(agents, HEURISTIC_INDEX),
                Lineup([agents[HEURISTIC_INDEX], *agents[1:]]),
            )
        )
        assert (lazy == plain).all()
        agreement.append([(quick == plain).mean(), (bots == plain).mean()])
    with_stand_in, with_bots_only = np.mean(agreement, axis=0)
    assert with_bots_only + 0.03 < with_stand_in < 1
