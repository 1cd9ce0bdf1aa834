"""One whole game from end to end: the real command, a real browser, the record and the review."""

import re
from itertools import cycle

from playwright.sync_api import expect

from euchre_env.records import read_record
from tests.app.browser import SOUTHS_MOVE, make_move, open_page, running_table, set_instant_pace

PHONE_WIDTH = 360
PAGE_WIDTH = "document.documentElement.scrollWidth"


def test_a_whole_game_by_mouse_and_keyboard_on_a_phone(tmp_path):
    options = ("--seed=3", "--rule=target_score=3", "--record", tmp_path / "game.egn")
    with running_table(*options) as address, open_page(address, PHONE_WIDTH, 740) as page:
        script_errors = []
        requested_urls = []
        page.on("pageerror", lambda error: script_errors.append(error))
        page.on("request", lambda request: requested_urls.append(request.url))
        page.on("dialog", lambda dialog: dialog.accept())
        page.clock.install()
        set_instant_pace(page)
        make_move(page, lambda: page.check("[name=stick_the_dealer]"))

        check_hint(page)
        play_to_the_end(page)

        expect(page.locator("#rating")).to_contain_text("too few hands", timeout=60_000)

        record = read_record(tmp_path / "game.egn")
        assert record.final_score == list(map(int, page.locator("#score b").all_inner_texts()))
        assert record.rules.stick_the_dealer
        assert script_errors == []
        assert [url for url in requested_urls if not url.startswith(address)] == []
        check_review(page, len(record.deals))


def check_hint(page):
    page.keyboard.press("h")
    expect(page.locator(".advised")).to_have_count(1, timeout=30_000)
    expect(page.locator("#verdict")).to_have_text(
        re.compile(r"(Pass|Order|Pick|Go|Call|Lead|Play)")
    )
    assert page.locator(".value").count() == page.locator("[data-action]:enabled").count()


def play_to_the_end(page):
    """Use the mouse, the shortcuts and the arrow keys in turn, and reload after the first hand."""

    def use_mouse():
        page.click(SOUTHS_MOVE)

    def use_shortcut():
        page.keyboard.press("n" if page.is_visible("#next") else "1")

    def use_arrow_keys():
        page.keyboard.press("ArrowRight")
        page.keyboard.press("Enter")

    inputs = cycle([use_mouse, use_shortcut, use_arrow_keys])
    reloaded = False
    while not page.is_visible("#again"):
        assert page.evaluate(PAGE_WIDTH) <= PHONE_WIDTH
        if page.is_visible("#next") and not reloaded:
            check_end_of_hand_and_reload(page)
            reloaded = True
        page.evaluate("document.activeElement.blur()")
        make_move(page, next(inputs))
        page.clock.fast_forward(500)  # The page ignores a second click or key until then.


def check_end_of_hand_and_reload(page):
    assert page.locator(".seat [data-card]").count() == 20
    expect(page.locator("#verdict")).to_contain_text(
        re.compile("costliest|no clear"), timeout=30_000
    )
    score = page.inner_text("#score")
    page.reload()
    expect(page.locator("#score")).to_have_text(score, use_inner_text=True)
    assert page.is_checked("[name=stick_the_dealer]")


def check_review(page, deals):
    with page.expect_popup() as popup:
        page.click("#review-hands")
    review = popup.value
    expect(review.locator("h2").first).to_have_text("Summary", timeout=120_000)
    assert review.locator(".deal").count() == deals
    # The content security policy must let the page's own style sheet apply.
    expect(review.locator(".diagram").first).to_have_css("display", "grid")
    review.set_viewport_size({"width": 320, "height": 568})
    assert review.evaluate(PAGE_WIDTH) <= 320
