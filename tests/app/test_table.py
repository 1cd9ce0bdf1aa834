"""The table in a browser, as a person uses it."""

from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from euchre_env import Rules, Table
from tests.app.browser import SOUTHS_MOVE, new_tab, open_browser, serving, set_instant_pace
from tests.helpers import SOUTH_MARCHES, play_out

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
    """Open the page after `history`. South was dealt the five best hearts, and the upcard is 9H."""
    with serving(seats=seats, seed=0, rules=rules) as (address, game):
        game._table = Table(rules, deal=SOUTH_MARCHES, dealer=dealer, history=history)
        yield new_tab(context, address, *size), game


def hand_of(page):
    return page.locator("#seat-0 [data-card]").evaluate_all("all => all.map(c => c.dataset.card)")


def dismiss_dialogs(page):
    """Answer no to every dialog from now on, and return the list that collects their questions."""
    questions = []

    def dismiss(dialog):
        questions.append(dialog.message)
        dialog.dismiss()

    page.on("dialog", dismiss)
    return questions


def pause_clock(page):
    """Stop the page's timers, so that no agent moves and time passes only when a test says so."""
    page.clock.install(time=0)
    page.clock.pause_at(60)


def tap_twice(page, first, second):
    """Click `first`, and 400 ms later `second`, in a way that does not count as a double click."""
    page.click(first)
    box = page.locator(second).first.bounding_box()
    page.clock.run_for(400)
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def move_later(page, press):
    """Call `press` once the time for a double click is over, and wait for the server's answer.

    The page sends its moves in order, so a stray move from before has then been made too.
    """
    page.clock.run_for(500)
    with page.expect_response("**/api/act"):
        press()


def test_a_double_click_on_next_hand_does_not_bid(context):
    with at_position(context, ["pass"] * 8, dealer=2) as (page, game):
        pause_clock(page)
        tap_twice(page, "#next", "[data-action=pass]")
        move_later(page, lambda: page.click("[data-action^=call]"))
        assert game._table.history[0].startswith("call")


@pytest.mark.parametrize("counted", [False, True])
def test_a_double_click_on_a_winning_card_does_not_lead(context, counted):
    history = ["pass"] * 3 + ["call H", "9H", "9C", "9S", "9D"]
    king = "#felt:has(.won) [data-action=KH]"
    with at_position(context, history, dealer=0) as (page, game):
        pause_clock(page)
        if counted:  # The system's double-click time may be longer than the page's own.
            page.click("[data-action=QH]")
            page.clock.run_for(700)
            page.locator(king).dispatch_event("click", {"detail": 2})
        else:
            tap_twice(page, "[data-action=QH]", king)
        move_later(page, lambda: page.click("[data-action=AH]"))
        assert game._table.history == [*history, "QH", "AH"]


def test_a_key_pressed_twice_makes_one_move(context):
    with at_position(context, ["pass"] * 3, dealer=0) as (page, game):
        pause_clock(page)
        page.keyboard.press("2")
        expect(page.locator("#status")).to_contain_text("discard")
        page.clock.run_for(400)
        page.keyboard.press("2")
        move_later(page, lambda: page.click("[data-action='9H']"))
        assert game._table.history == ["pass"] * 3 + ["call H", "9H"]


def test_a_key_works_again_once_the_time_for_a_double_click_is_over(context):
    with at_position(context, ["pass"] * 3, dealer=0) as (page, game):
        pause_clock(page)
        page.keyboard.press("2")
        expect(page.locator("#status")).to_contain_text("discard")
        move_later(page, lambda: page.keyboard.press("2"))
        assert len(game._table.history) == 5


@pytest.mark.parametrize("hint_arrives", ["before the click", "during the click"])
def test_a_card_clicked_just_after_hint_is_played(context, hint_arrives):
    with at_position(context, ["call H", "9D"]) as (page, _):
        pause_clock(page)
        box = page.locator("[data-action=AH]").bounding_box()
        middle = (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        if hint_arrives == "before the click":
            page.click("#hint")
            page.mouse.move(*middle)
            page.mouse.down()
        else:
            page.mouse.move(*middle)
            page.mouse.down()
            page.keyboard.press("h")
            page.wait_for_selector(".advised")
        page.mouse.up()
        expect(page.locator("#middle [data-card=AH]")).to_be_visible(timeout=5000)


def test_a_restart_is_announced_in_each_tab_until_the_first_move_in_any(context):
    with serving(seats=BOTS) as (address, _):
        page = new_tab(context, address)
        page.goto("about:blank")
        phone = new_tab(context, address, 390, 664)
    with serving(urlsplit(address).port, seats=BOTS) as (_, game):
        game._table = Table(deal=SOUTH_MARCHES, dealer=3)
        page.goto(address)
        for tab in (page, phone):
            expect(tab.locator("#notice")).to_contain_text("restarted, so this is a new game")
        notice = phone.locator("#notice").bounding_box()
        assert notice["y"] + notice["height"] <= phone.locator("#score").bounding_box()["y"]
        page.click("[data-action=pass]")
        for tab in (page, phone):
            expect(tab.locator("#notice")).to_be_hidden()


# This is true if an element is what is drawn at its corners and at its middle.
IS_UNCOVERED = """(part) => {
    const { left, right, top, bottom } = part.getBoundingClientRect();
    const points = [[left + 9, top + 9], [right - 9, bottom - 9], [(left + right) / 2, top + 9]];
    return points.every(([x, y]) => document.elementFromPoint(x, y) === part);
}"""


@pytest.mark.parametrize("size", [(1100, 800), (360, 640)])
def test_the_menus_error_is_in_view_and_goes_with_the_menu(context, size):
    with at_position(context, [], size=size) as (page, _):
        page.click("summary")
        page.fill("[name=target_score]", "0")
        page.keyboard.press("Tab")
        alert = page.locator("[role=alert]:visible")
        expect(alert).to_have_text("Points to win takes a whole number from 1 to 100.")
        assert alert.evaluate(IS_UNCOVERED)
        page.keyboard.press("Escape")
        expect(alert).to_have_count(0)


def test_the_review_has_the_hands_so_far_and_outlives_its_game(context):
    def open_review():
        with page.expect_popup() as popup:
            page.keyboard.press("r")
        return popup.value

    with at_position(context, ["pass"] * 7, dealer=0) as (page, _):
        expect(open_review().locator("body")).to_contain_text("No hand of this game is over yet.")
        page.click("[data-action=pass]")
        page.click("#next")
        expect(page.locator("#next")).to_be_hidden()
        review = open_review()
        expect(review.locator(".deal")).to_have_count(1)
        text = review.inner_text("body")

        page.once("dialog", lambda dialog: dialog.accept())
        with page.expect_response("**/api/game"):
            page.click("#new-game")
        review.reload()
        assert review.inner_text("body") == text
        review.goto(f"{page.url}api/review?game=1")
        expect(review.locator("h1")).to_have_text("No review")


def test_leaving_a_game_asks_first_even_if_south_has_made_no_move(context):
    with at_position(context, ["alone H"], dealer=1) as (page, game):
        set_instant_pace(page)
        page.wait_for_selector("#next")
        expect(page.locator("#verdict")).to_have_text("You sat this hand out.")
        score = game._table.score
        questions = dismiss_dialogs(page)
        page.click("#new-game")
        page.click(STICK)
        expect(page.locator(STICK)).not_to_be_checked()
        assert len(questions) == 2
        assert any(score)
        assert game._table.score == score


def test_every_new_game_has_new_cards(context):
    with serving(seats=BOTS, seed=39) as (address, _):
        page = new_tab(context, address)
        page.on("dialog", lambda dialog: dialog.accept())
        link = page.locator("#review")  # Its address has the game's id.
        hands = [hand_of(page)]
        for control in ("#new-game", STICK, "#new-game"):
            earlier_game = link.get_attribute("href")
            page.click(control)
            expect(link).not_to_have_attribute("href", earlier_game)
            hands.append(hand_of(page))
        assert len(set(map(frozenset, hands))) == len(hands)


def test_a_second_tab_follows_and_gets_no_hint_for_another_position(context):
    with at_position(context, [], dealer=3) as (page, _):
        other = new_tab(context, page.url)
        other.route("**/api/state", lambda route: route.abort())
        set_instant_pace(page)
        page.click("[data-action='call H']")
        expect(page.locator("#status")).to_have_text("Your lead.")
        with other.expect_response("**/api/hint*") as answer:
            other.click("#hint")
        assert answer.value.status == 409
        assert other.locator(".value, .advised").count() == 0
        assert other.inner_text("#verdict") == ""
        other.unroute("**/api/state")
        expect(other.locator("#status")).to_have_text("Your lead.")


def change_menu(page, game, change):
    """Call `change`, accept the new game, and wait until the menu shows its rules."""
    page.once("dialog", lambda dialog: dialog.accept())
    # A tab that is behind gets a conflict first, and tries again.
    with page.expect_response(lambda reply: reply.url.endswith("api/game") and reply.status != 409):
        change()
    target_score = str(game._table.rules.target_score)
    expect(page.locator("[name=target_score]")).to_have_value(target_score)


def test_menu_choices_are_remembered_across_tabs_restarts_and_ports(context):
    with serving(seats=BOTS) as (address, game):
        older = new_tab(context, address)
        page = new_tab(context, address)
        page.click("summary")
        page.fill("[name=target_score]", "")
        page.keyboard.press("Tab")
        expect(page.locator("[name=target_score]")).to_have_value("10")
        change_menu(page, game, lambda: page.check(STICK))
        older.click("summary")
        change_menu(older, game, lambda: older.click("[name=defend_alone]"))
        expect(older.locator(STICK)).to_be_checked()
        assert game._table.rules.stick_the_dealer
        older.close()
    expect(page.locator("#notice")).to_contain_text("does not answer")
    with serving(urlsplit(address).port, seats=BOTS) as (_, game):
        expect(page.locator("#notice")).to_contain_text("this is a new game")
        assert game._table.rules.stick_the_dealer
    command_line_rules = {"target_score": 7, "defend_alone": False}
    with serving(seats=BOTS, rules=command_line_rules) as (address, game):
        expect(new_tab(context, address).locator(STICK)).to_be_checked()
        assert game._table.rules == Rules(stick_the_dealer=True, **command_line_rules)


def test_a_remembered_rule_that_cannot_be_recorded_blocks_nothing(context, tmp_path):
    with serving(seats=BOTS) as (address, game):
        page = new_tab(context, address)
        page.click("summary")
        change_menu(page, game, lambda: page.check("[name=dealer_may_take_over]"))
    with serving(seats=BOTS, record=tmp_path) as (address, game):
        page = new_tab(context, address)
        expect(page.locator("#notice")).to_contain_text("remembered rule is off")
        page.click("summary")
        change_menu(page, game, lambda: page.click("[name=dealer_may_take_over]"))
        expect(page.locator("[name=dealer_may_take_over]")).not_to_be_checked()
        change_menu(page, game, lambda: page.check(STICK))
        assert game._table.rules.stick_the_dealer


@pytest.mark.parametrize(
    ("bids", "words"),
    [(["call H"], "You called ♥\ufe0e and made a march"), (["pass", "call H"], "and was euchred")],
)
def test_the_end_of_a_hand_is_told_in_words_with_the_cards_as_played(context, bids, words):
    table = Table(deal=SOUTH_MARCHES, dealer=3, history=[*bids, "9D"])
    while not table.hand_is_over:
        table.step(table.legal[0])
    with at_position(context, table.history) as (page, _):
        expect(page.locator("#status")).to_contain_text(words)
        assert page.locator("#seat-3 [data-card='9H']").count() == 1
        assert page.locator("#seat-3 [data-card='9D']").count() == 0
        expect(page.locator("#contract")).to_contain_text("You" if len(bids) == 1 else "West")
        page.keyboard.press("Enter")
        expect(page.locator("#contract")).to_contain_text("bidding")


def test_a_dealer_who_may_not_pass_is_told_why(context):
    with at_position(context, ["pass"] * 7, dealer=0, stick_the_dealer=True) as (page, _):
        expect(page.locator("#status")).to_contain_text("Stick the dealer")
        expect(page.locator("#contract")).to_contain_text("9♥\ufe0e turned down")


PHONES = [(844, 390), (390, 664), (320, 568)]
SMALL_SCREENS = [*PHONES, (568, 320), (1280, 620)]
SMALL_SCREENS += [(width, height) for width in (721, 800, 1000, 1001) for height in (741, 1000)]
# This script lists the parts that leave the window or are clipped, and the labels that wrap.
MISPLACED_PARTS = """(parts) => parts.filter((part) => {
    const text = document.createRange();
    text.selectNodeContents(part);
    const lineTops = new Set([...text.getClientRects()].map((line) => Math.round(line.top)));
    const wraps = part.matches('.plate > *') && lineTops.size > 1;
    const isClipped = part.matches('p') && part.scrollHeight > part.clientHeight + 2;
    const box = part.getBoundingClientRect();
    const fits = box.top > -1 && box.left > -1
        && box.bottom < innerHeight + 1 && box.right < innerWidth + 1;
    return wraps || isClipped || !fits;
}).map((part) => part.textContent)"""
# This script lists the parts that share some of the screen with the prompt.
UNDER_THE_PROMPT = """(parts) => parts.filter((part) => {
    const prompt = document.getElementById('prompt').getBoundingClientRect();
    const { left, right, top, bottom } = part.getBoundingClientRect();
    return left < prompt.right - 1 && right > prompt.left + 1
        && top < prompt.bottom - 1 && bottom > prompt.top + 1;
}).map((part) => part.textContent)"""
# This script lists the cards that their hint's label overlaps.
UNDER_THEIR_LABEL = """(labels) => labels.filter((label) => {
    const card = label.closest('.card').getBoundingClientRect();
    return label.getBoundingClientRect().bottom > card.top + 1;
}).map((label) => label.closest('.card').dataset.card)"""
WHOLE_TABLE = "#choices > *, .plate > *, #status, #menu > *, .card, #score, #contract, .trump"
LONG_REASON = "You are euchred about half the time if you call diamonds. " * 7


@pytest.mark.parametrize(
    "history", [["pass"] * 7, ["pass"] * 3 + ["call H"], ["call H", "9H", "9C", "9S", "9D"]]
)
def test_the_table_fits_a_small_screen_and_a_long_hint_hides_nothing(context, history):
    with at_position(context, history, dealer=0, seats=["random-cards"] * 3) as (page, game):
        for width, height in SMALL_SCREENS:
            page.set_viewport_size({"width": width, "height": height})
            assert page.locator(WHOLE_TABLE).evaluate_all(MISPLACED_PARTS) == [], (width, height)

        hint = game.hint() | {"reason": LONG_REASON}
        page.route("**/api/hint*", lambda route: route.fulfill(json=hint))
        for width, height in [*PHONES, (1000, 741)]:
            page.set_viewport_size({"width": width, "height": height})
            page.evaluate("document.getElementById('verdict').textContent = ''")
            page.keyboard.press("h")
            expect(page.locator("#verdict")).to_contain_text(LONG_REASON)
            needed = page.locator("#verdict, .value, [data-action]")
            assert needed.evaluate_all(MISPLACED_PARTS) == [], (width, height)
            others = page.locator(".plate, .card")
            assert others.evaluate_all(UNDER_THE_PROMPT) == [], (width, height)
            if (width, height) in PHONES:  # There a label is as wide as its card.
                labels = page.locator(".card .value")
                assert labels.evaluate_all(UNDER_THEIR_LABEL) == [], (width, height)


def test_the_cards_of_the_trick_keep_their_size_to_the_end_of_the_hand(context):
    with at_position(context, ["call H", "9H", "9C", "9S", "9D"], dealer=0) as (page, game):
        pause_clock(page)
        card = page.locator("#middle > .card").first

        def widths():
            for width, height in [*PHONES, (1000, 741)]:
                page.set_viewport_size({"width": width, "height": height})
                yield card.evaluate("card => card.offsetWidth")

        at_first = list(widths())
        play_out(game._table, lambda view: view.legal[0])
        page.reload()
        page.wait_for_selector("#next")
        assert list(widths()) == at_first
        assert min(at_first) > 40


def test_the_menu_and_the_keyboard(context):
    with at_position(context, []) as (page, game):
        questions = dismiss_dialogs(page)
        page.click("summary")
        page.keyboard.press("Escape")
        expect(page.locator(".sheet")).to_be_hidden()
        page.click("summary")
        page.click("[data-action=pass]")
        expect(page.locator(".sheet")).to_be_hidden()
        page.press("#hint", "Enter")
        page.wait_for_selector(".advised")
        expect(page.locator("#hint")).to_be_focused()
        assert game._table.history == []

        page.press(STICK, "Enter")
        page.wait_for_selector(SOUTHS_MOVE)
        expect(page.locator(STICK)).to_be_checked()
        assert not questions
