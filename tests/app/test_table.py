"""The table in a browser, as a person uses it."""

from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from euchre_env import Table
from tests.app.browser import SOUTHS_MOVE, new_tab, open_browser, serving, set_instant_pace
from tests.helpers import SOUTH_MARCHES

BOTS = ("heuristic",) * 3
STICK = "[name=stick_the_dealer]"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with open_browser() as resource:
        yield resource


@pytest.fixture
def context(browser):
    with browser.new_context() as resource:
        yield resource


@contextmanager
def at_position(context, history, dealer=3, size=(1100, 800), seats=BOTS, **rules):
    """South holds the five best hearts, and the nine is turned."""
    with serving(seats=seats, seed=0, rules=rules) as (address, sitting):
        sitting._table = Table(rules, deal=SOUTH_MARCHES, dealer=dealer, history=history)
        yield new_tab(context, address, *size), sitting


def hand_of(page):
    return page.locator("#seat-0 [data-card]").evaluate_all("all => all.map(c => c.dataset.card)")


def tap_twice(page, first, second):
    """Slowly, and not counted as a double click, with the second on what has appeared."""
    page.clock.install(time=0)
    page.clock.pause_at(60)
    page.click(first)
    box = page.locator(second).first.bounding_box()
    page.clock.run_for(400)
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.wait_for_timeout(700)


def test_a_double_click_on_next_hand_does_not_bid(context):
    with at_position(context, ["pass"] * 8, dealer=2) as (page, sitting):
        tap_twice(page, "#next", "[data-action=pass]")
        assert (sitting._table.turn, sitting._table.history) == (0, [])


@pytest.mark.parametrize("counted", [False, True])
def test_a_double_click_on_a_winning_card_does_not_lead(context, counted):
    history = ["pass"] * 3 + ["call H", "9H", "9C", "9S", "9D"]
    with at_position(context, history, dealer=0) as (page, sitting):
        if counted:  # however slow the system allows it to be
            page.click("[data-action=QH]")
            page.wait_for_timeout(700)
            page.locator("[data-action=KH]").dispatch_event("click", {"detail": 2})
            page.wait_for_timeout(300)
        else:
            tap_twice(page, "[data-action=QH]", "#felt:has(.won) [data-action=KH]")
        assert sitting._table.history == [*history, "QH"]


def test_a_score_that_south_had_no_move_in_is_not_wiped_unasked(context):
    with at_position(context, ["alone H"], dealer=1) as (page, sitting):
        set_instant_pace(page)
        page.wait_for_selector("#next")
        asked, score = [], sitting._table.score
        page.on("dialog", lambda question: (asked.append(question.message), question.dismiss()))
        page.click("#new-game")
        page.click(STICK)
        expect(page.locator(STICK)).not_to_be_checked()
        assert (len(asked), sitting._table.score, any(score)) == (2, score, True)


def test_every_new_game_has_new_cards(context):
    with serving(seats=BOTS, seed=39) as (address, _):
        page, seen = new_tab(context, address), set()
        page.on("dialog", lambda question: question.accept())
        for control in ("#new-game", STICK, "#new-game"):
            seen.add(hand := frozenset(hand_of(page)))
            page.click(control)
            for _ in range(100):
                if frozenset(hand_of(page)) == hand:
                    page.wait_for_timeout(50)
            assert frozenset(hand_of(page)) not in seen


def test_a_second_tab_follows_and_gets_no_hint_for_another_position(context):
    with at_position(context, [], dealer=3) as (page, _):
        other = new_tab(context, page.url)
        other.route("**/api/state", lambda route: route.abort())
        set_instant_pace(page)
        page.click("[data-action='call H']")
        expect(page.locator("#status")).to_have_text("Your lead.")
        with other.expect_response("**/api/hint*"):
            other.click("#hint")
        other.wait_for_timeout(200)
        assert other.locator(".worth, .advised").count() == 0
        assert "Best" not in other.inner_text("#verdict")
        other.unroute("**/api/state")
        expect(other.locator("#status")).to_have_text("Your lead.")


def choose(page, sitting, act):
    page.once("dialog", lambda question: question.accept())
    with page.expect_response("**/api/game"):
        act()
    expect(page.locator("[name=target_score]")).to_have_value(
        str(sitting._table.rules.target_score)
    )


def test_a_choice_outlives_an_older_tab_an_empty_number_a_restart_a_port_and_a_rule(context):
    with serving(seats=BOTS) as (address, sitting):
        older, page = new_tab(context, address), new_tab(context, address)
        page.click("summary")
        page.fill("[name=target_score]", "")
        page.keyboard.press("Tab")
        expect(page.locator("[name=target_score]")).to_have_value("10")
        choose(page, sitting, lambda: page.check(STICK))
        older.click("summary")
        choose(older, sitting, lambda: older.check("[name=defend_alone]"))
        expect(older.locator(STICK)).to_be_checked()
        assert sitting._table.rules.stick_the_dealer
        older.close()
    expect(page.locator("#notice")).to_contain_text("does not answer")
    with serving(urlsplit(address).port, seats=BOTS) as (_, sitting):
        expect(page.locator("#notice")).to_be_hidden()
        assert sitting._table.rules.stick_the_dealer
    with serving(seats=BOTS, rules={"target_score": 7, "defend_alone": False}) as (
        address,
        sitting,
    ):
        expect(new_tab(context, address).locator(STICK)).to_be_checked()
        rules = sitting._table.rules
        assert (rules.stick_the_dealer, rules.target_score, rules.defend_alone) == (True, 7, False)


def test_a_remembered_rule_that_cannot_be_recorded_blocks_nothing(context, tmp_path):
    with serving(seats=BOTS) as (address, sitting):
        page = new_tab(context, address)
        page.click("summary")
        choose(page, sitting, lambda: page.check("[name=dealer_may_take_over]"))
    with serving(seats=BOTS, record=tmp_path) as (address, sitting):
        page = new_tab(context, address)
        expect(page.locator("#notice")).to_contain_text("remembered rule is off")
        page.click("summary")
        choose(page, sitting, lambda: page.click("[name=dealer_may_take_over]"))
        expect(page.locator("[name=dealer_may_take_over]")).not_to_be_checked()
        choose(page, sitting, lambda: page.check(STICK))
        assert sitting._table.rules.stick_the_dealer


@pytest.mark.parametrize(
    ("bids", "words"),
    [(["call H"], "You called ♥ and made a march"), (["pass", "call H"], "and was euchred")],
)
def test_the_end_of_a_hand_is_told_in_words_with_the_cards_as_played(context, bids, words):
    table = Table(deal=SOUTH_MARCHES, dealer=3, history=[*bids, "9D"])
    while not table.hand_is_over:
        table.step(table.legal[0])
    with at_position(context, table.history) as (page, _):
        expect(page.locator("#status")).to_contain_text(words)
        assert page.locator("#seat-3 [data-card='9H']").count() == 1
        assert page.locator("#seat-3 [data-card='9D']").count() == 0


def test_a_stuck_dealer_is_told_why(context):
    with at_position(context, ["pass"] * 7, dealer=0, stick_the_dealer=True) as (page, _):
        expect(page.locator("#status")).to_contain_text("Stick the dealer")


OUT_OF_PLACE = """() => [...document.querySelectorAll(
    '#seat-0 .card, #choices > *, .worth, .plate > *, #status, #verdict, #menu > *'
)].filter((part) => {
    const box = part.getBoundingClientRect(), words = document.createRange();
    words.selectNodeContents(part);
    const lines = new Set([...words.getClientRects()].map((line) => Math.round(line.top)));
    const broken = part.matches('.plate > *') && lines.size > 1;
    const outside = box.bottom > innerHeight || box.right > innerWidth;
    return broken || outside || box.top < 0 || box.left < 0;
}).map((part) => part.textContent)"""


@pytest.mark.parametrize(
    "history", [["pass"] * 7, ["pass"] * 3 + ["call H"], ["call H", "9H", "9C", "9S", "9D"]]
)
def test_all_that_south_needs_is_on_a_small_screen(context, history):
    with at_position(context, history, dealer=0, seats=["random-cards"] * 3) as (page, _):
        page.keyboard.press("h")
        page.wait_for_selector(".advised")
        for width, height in (
            (844, 390),
            (568, 320),
            (390, 720),
            (320, 568),
            (1280, 620),
            (1000, 750),
        ):
            page.set_viewport_size({"width": width, "height": height})
            assert page.evaluate(OUT_OF_PLACE) == [], (width, height)


def test_the_menu_and_the_keyboard(context):
    with at_position(context, []) as (page, sitting):
        asked = []
        page.on("dialog", lambda question: (asked.append(question.message), question.dismiss()))
        page.click("summary")
        page.keyboard.press("Escape")
        expect(page.locator(".sheet")).to_be_hidden()
        page.click("summary")
        page.click("[data-action=pass]")
        expect(page.locator(".sheet")).to_be_hidden()
        page.press("#hint", "Enter")
        page.wait_for_selector(".advised")
        expect(page.locator("#hint")).to_be_focused()
        assert sitting._table.history == []

        page.press(STICK, "Enter")
        page.wait_for_selector(SOUTHS_MOVE)
        expect(page.locator(STICK)).to_be_checked()
        assert not asked
