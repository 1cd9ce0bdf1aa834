from itertools import cycle

from playwright.sync_api import expect

from euchre_env.records import read_record
from tests.app.browser import SOUTHS_MOVE, make_move, open_page, running_table, set_instant_pace


def test_a_whole_game_by_mouse_and_keyboard_on_a_phone(tmp_path):
    with (
        running_table(
            "--seed=3", "--rule=target_score=5", "--record", tmp_path / "game.egn"
        ) as address,
        open_page(address, 360, 740) as page,
    ):
        problems = []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda sent: sent.url.startswith(address) or problems.append(sent.url))
        set_instant_pace(page)
        page.on("dialog", lambda question: question.accept())
        make_move(page, lambda: page.check("[name=stick_the_dealer]"))

        page.keyboard.press("h")
        expect(page.locator(".advised")).to_have_count(1, timeout=30_000)
        assert page.locator(".worth").count() == page.locator("[data-action]:enabled").count()

        presses = cycle(
            [
                lambda: page.click(SOUTHS_MOVE),
                lambda: page.keyboard.press("n" if page.is_visible("#next") else "1"),
                lambda: [page.keyboard.press(key) for key in ("ArrowRight", "Enter")],
            ]
        )
        reloaded = False
        while not page.is_visible("#again"):
            assert page.evaluate("document.documentElement.scrollWidth") <= 360
            if page.is_visible("#next") and not reloaded:
                assert page.locator(".seat [data-card]").count() == 20
                expect(page.locator("#verdict")).to_contain_text("cost", timeout=30_000)
                score, reloaded = page.inner_text("#score"), page.reload()
                expect(page.locator("#score")).to_have_text(score, use_inner_text=True)
                assert page.is_checked("[name=stick_the_dealer]")
            page.evaluate("document.activeElement.blur()")
            make_move(page, next(presses))

        record = read_record(tmp_path / "game.egn")
        assert record.final_score == list(map(int, page.locator("#score b").all_inner_texts()))
        assert record.rules.stick_the_dealer
        assert not problems

        with page.expect_popup() as popup:
            page.click("#review")
        review = popup.value
        expect(review.locator("h2").first).to_have_text("South's mistakes", timeout=120_000)
        assert review.locator(".deal").count() == len(record.deals)
        assert (
            review.evaluate("getComputedStyle(document.querySelector('.diagram')).display")
            == "grid"
        )
        review.set_viewport_size({"width": 320, "height": 568})
        assert review.evaluate("document.documentElement.scrollWidth") <= 320
