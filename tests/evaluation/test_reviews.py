"""What a review or a hint says, and whose mistakes it lists under which name."""

import json
import re
from dataclasses import replace
from html import unescape
from pathlib import Path

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from euchre_agents import make
from euchre_app.cli import app
from euchre_app.reports.review import review_page
from euchre_env import Deal, EuchreError, Rules, Table, read_record, write_record
from euchre_env.render.text import pretty
from euchre_evaluation import Reviews, advise, review, review_games, summarize
from euchre_evaluation.coach.decision import judge_decision
from euchre_evaluation.coach.judge import Judge
from euchre_evaluation.coach.names import player_names, select_games
from euchre_evaluation.coach.reasons.example import find_example
from tests.app.browser import open_browser
from tests.helpers import FIXTURES, SOUTH_MARCHES, play_out

PEOPLE = ["Ann", "Bo", "Cy", "Di"]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def record(path, players, history=("pass", "alone H"), **rules):
    """Save a hand in which South passes a lone march, and West goes alone without a trump."""
    table = Table(Rules(**rules), deal=SOUTH_MARCHES, dealer=3, history=history)
    write_record(path, [play_out(table, make("club"))], players)
    return read_record(path)


def run(*arguments):
    result = CliRunner().invoke(app, ["review", "--deals=40", *arguments])
    assert result.exit_code == 0, result.output
    return result


def text_of(page):
    body = page.split("</style>")[1]
    return unescape(re.sub("<[^>]+>", "", body)).replace("\ufe0e", "")


@pytest.fixture(scope="module")
def long_review():
    return review(read_record(FIXTURES / "game.egn"), deals=300)


def test_a_reason_gives_the_move_then_the_cause_and_then_the_figures():
    deal = Deal(["JD 9C TC 9D TD", "9S KC QC JC QH", "AS JH KH AH AC", "TS QS KD QD 9H"], "TH")
    history = ["pass", "call H", "TH", "9S", "AS", "TS"]
    views = Table(deal=deal, dealer=0, history=history).views()
    mistake = judge_decision(Judge(make("champion")), views, "JD", "Ann")
    assert mistake.cause == "trumped_partner"
    assert re.fullmatch(
        r"Throw the 9[♣♦]\. Your partner's A♠ is already winning, so keep the left bower for "
        r"a later trick\. The left bower costs \d\.\d\d ± 0\.\d\d points and cuts your chance of "
        r"winning by \d+\.\d%.*\.",
        mistake.reason,
    )


@pytest.mark.parametrize(
    ("hand", "history", "score", "start", "cause"),
    [
        ("9C TC 9S TS 9D", None, (0, 0), "Pass. You have no trumps", "called_too_light"),
        ("JS JC AS KS AD", "p p p p", (0, 0), "Go alone in spades. In spades", "missed_loner"),
        ("AH KH QH TH 9H", "order", (0, 0), "Lead the 9♥. Your choices are alike", None),
        ("AS 9C KS 9D TD", "p order / as 9s 9h ts / ac kc", (0, 0), "Play the 9♣. You", None),
    ],
)
def test_advice_has_a_reason_too(hand, history, score, start, cause):
    advice = advise(hand, "JH", 1, history=history, score=score, deals=300)
    assert advice.reason.startswith(start)
    assert advice.cause == cause
    assert start.strip() in str(advice)


def test_an_example_is_a_legal_deal_on_which_the_better_move_scores_more():
    judge = Judge(make("champion"), 60)
    examples = 0
    for game in range(30):
        table = Table(seed=3, game=game)
        for _ in range(game % 10):
            table.step(table.legal[0] if table.history else table.legal[1])
        evaluation = judge.evaluate(table.views())
        best, worst = evaluation.options[0], evaluation.options[-1]
        if worst.tied:
            continue
        example = find_example(evaluation, best, worst)
        view = table.view()
        assert set(example.hands[view.seat]) == set(view.hand)
        assert [line.action for line in example.lines] == [best.action, worst.action]
        assert example.lines[0].points > example.lines[1].points
        for line in example.lines:
            plays = [play for trick in line.tricks for play in trick][len(view.trick) :]
            assert all(card in [*example.hands[seat], view.upcard] for seat, card in plays)
            assert view.phase != "play" or plays[0] == (view.seat, line.action)
            assert len(line.tricks) == 5 - sum(view.tricks_won)
            assert line.winners[:-1] == [trick[0][0] for trick in line.tricks[1:]]
        examples += 1
    assert examples > 4


def test_a_mistake_without_a_named_cause_gets_a_deal_played_both_ways(long_review):
    unnamed = [item for item in long_review.worst_first(1) if item.mistake and not item.cause]
    assert re.match(r"Lead the Q♦\. .* if you lead the K♣.* The K♣ costs", unnamed[0].reason)
    page = review_page(Reviews([long_review], [1])).decode()
    lines = re.findall(r'<table class="line">.*?</table>', page, re.DOTALL)
    assert len(lines) == 2 * len(unnamed)
    assert all(line.count(' won"') == line.count("trick ") for line in lines)
    assert re.search(r"called \w+,\s+after \S+ was turned down", text_of(page))


def test_a_mistake_in_a_decided_game_is_not_said_to_cost_nothing():
    table = Table(Rules(target_score=100), deal=SOUTH_MARCHES, dealer=3, score=(90, 10))
    mistake = judge_decision(Judge(make("champion"), 200), table.views(), "call H", "Ann")
    assert "by under 0.1%" in mistake.reason


def test_the_habits_account_for_all_that_a_player_lost(long_review):
    west = summarize([long_review, long_review])[1]
    costs = {}
    for mistake in long_review.worst_first(1):
        if mistake.mistake:
            costs[mistake.cause] = costs.get(mistake.cause, 0) + 2 * mistake.win_cost
    assert None in costs
    assert {habit.cause: habit.win_cost for habit in west.habits} == pytest.approx(costs)
    lost = west.lost_in_bids + west.lost_in_leads + west.lost_in_other_cards
    assert sum(habit.cost for habit in west.habits) == pytest.approx(lost)

    figures = [f"{cost / 2:.1%}" for cost in sorted(costs.values(), reverse=True)]
    assert re.findall(r"[\d.]+%(?= )", str(west).split("habit")[1]) == figures
    page = review_page(Reviews([long_review] * 2, [1, 1])).decode()
    assert re.findall(r'<span class="aside"><b>([\d.]+%)', page) == figures


def test_the_ratings_explain_brackets_only_where_there_are_some(long_review):
    for games, has_brackets in ((1, False), (40, True)):
        text = str(summarize([long_review] * games)[1])
        assert ("[" in text) == ("Brackets" in text) == has_brackets


def test_on_a_phone_the_summary_fits_and_each_habit_leads_to_its_marked_mistake(long_review):
    reviews = Reviews([long_review] * 3, [1] * 3, worst=1)
    Path("page.html").write_bytes(review_page(reviews))
    with open_browser() as browser:
        page = browser.new_page(viewport={"width": 320, "height": 568})
        page.goto(Path("page.html").resolve().as_uri())
        overflows = "tables => tables.map((table) => table.scrollWidth - table.clientWidth)"
        assert page.locator(".scroll:has(.figures)").evaluate_all(overflows) == [0, 0, 0]
        page.get_by_text("All the rest").click()
        habits = reviews.summary[1].habits
        for item, habit in zip(page.locator(".habits li").all(), habits, strict=True):
            item.locator("a").first.click()
            deal = page.locator(".deal:target")
            expect(deal.locator("h2")).to_be_in_viewport()
            decisions = long_review.deals[habit.hands[0].deal - 1].decisions
            mistake = next(
                item
                for item in decisions
                if item.mistake and item.seat == 1 and item.cause == habit.cause
            )
            marked = deal.locator(".moves .wrong, .diagram .wrong").all_inner_texts()
            assert f"{pretty(mistake.played)}\ufe0e" in marked
            assert mistake.reason in deal.text_content().replace("\ufe0e", "")


def test_the_page_draws_each_mistake_once_after_the_summary(long_review):
    reviews = Reviews([long_review] * 2, [None, None])
    page = review_page(reviews).decode()
    mistakes = 2 * len(reviews.mistakes(1))
    assert mistakes > 20
    assert page.count('class="mistake"') == mistakes
    assert page.count("<small>better</small>") == page.count("<small>chosen</small>") == mistakes
    assert page.index("<h2>Summary") < page.index("<h2>Mistakes") < page.index('class="deal"')
    assert not re.search(
        r"\b[9TJQKA][CSDH]\b|\w_\w|=True", text_of(page).replace(str(FIXTURES), "")
    )
    assert "a defender may go alone" in page


@pytest.mark.parametrize(
    ("games", "rows"),
    [
        (
            [["You", "club", "club", "club"], ["You", "club", "pimc", "novice"]],
            {"You": 2, "club (West)": 1, "club (North)": 1, "club (East)": 1}
            | {"club": 1, "pimc": 1, "novice": 1},
        ),
        (
            [["Ann", "bot", "Cy", "bot"], ["bot", "ann ", "bot", "Cy"]],
            {"Ann": 2, "bot (West)": 1, "Cy": 2, "bot (East)": 1}
            | {"bot (South)": 1, "bot (North)": 1},
        ),
    ],
)
def test_one_person_is_one_row(games, rows):
    reviews = [review(record(f"{n}.egn", names), deals=2) for n, names in enumerate(games)]
    assert {total.player: total.games for total in summarize(reviews)} == rows


def test_names_differ_even_if_a_player_has_the_name_that_another_would_get():
    assert len(set(player_names(["Ann (West)", "Ann", "Ann", "Bo"]))) == 4


def test_players_named_after_other_seats_keep_their_own_mistakes():
    record("a.egn", ["West", "South", "East", "North"])
    record("b.egn", PEOPLE)
    result = run("a.egn", "b.egn", "--seat=south", "--html=page.html")
    assert "South chose alone ♥" in result.stdout
    assert "chose pass" not in result.stdout
    assert "Skipped b.egn" in result.stderr
    page = text_of(Path("page.html").read_text("utf-8"))
    assert "South: deal 1, round 1" in page
    assert "South called ♥ alone and was euchred" in page


def test_a_player_is_followed_from_seat_to_seat_and_games_without_them_are_skipped():
    record("a.egn", ["Eve", "Fay", "Gil", "Hal"])
    record("b.egn", PEOPLE)
    record("c.egn", ["Bo", "Ann", "Cy", "Di"])
    files = ("a.egn", "b.egn", "c.egn")
    result = run(*files, "--seat=bo", "--html=page.html")
    note = "Skipped a.egn: nobody in it is called bo."
    assert note in result.stderr
    page = text_of(Path("page.html").read_text("utf-8"))
    for text in (result.stdout, page):
        assert "Game 1: b.egn" in text
        assert "Game 2: c.egn" in text
    assert note in page
    games = json.loads(run(*files, "--seat=bo", "--json").stdout)["games"]
    worst = [game["decisions"][0] for game in games]
    assert [(item["seat"], item["player"]) for item in worst] == [(1, "Bo"), (0, "Bo")]
    assert [item["cause"] for item in worst] == ["called_too_light", "missed_loner"]


@pytest.mark.parametrize(("wanted", "cause"), [("Zed", "0 players"), ("bot", r"bot \(West\), bot")])
def test_a_player_who_is_nowhere_or_twice_is_refused(wanted, cause):
    game = record("a.egn", ["Ann", "bot", "Cy", "bot"])
    with pytest.raises(EuchreError, match=cause):
        select_games([game, replace(game, title="again")], wanted)
    assert select_games([game], "Bot (East)").seats == [3]


def test_worst_limits_the_page_too():
    record("a.egn", PEOPLE)
    for arguments, count in (((), 2), (("--worst=1",), 1)):
        text = run("a.egn", "--html=page.html", *arguments).stdout
        page = Path("page.html").read_text("utf-8")
        assert text.count("round 1: ") == count
        assert len(re.findall(r"</a>, round 1</h3>", page)) == count
        assert len(re.findall(r"<li>\w+, round 1, ", page.split("<details>")[0])) == count


def test_a_game_that_is_given_twice_counts_once():
    game = record("a.egn", PEOPLE)
    reviews = review_games([game, record("copy.egn", PEOPLE), game], deals=2)
    assert [total.games for total in reviews.summary] == [1] * 4
    assert reviews.notes[0] == "Skipped copy.egn: the same game was given before."


def test_a_record_that_starts_in_the_middle_of_a_game_says_so():
    table = Table(deal=SOUTH_MARCHES, dealer=3, score=(0, 7), history=["pass"] * 8)
    write_record("late.egn", [table], PEOPLE)
    assert "starting score 0-7" in run("late.egn", "--html=page.html").stdout
    assert "starts at 7" in Path("page.html").read_text("utf-8")


def test_one_game_reads_the_same_alone_and_among_reviews():
    game = record("a.egn", ["Ann", "You", "Cy", "Di"])
    text = str(review(game, deals=40))
    assert "You chose alone ♥" in text
    assert text == str(review_games([game], deals=40))


def test_reviewing_no_game_or_listing_no_mistake_is_refused():
    with pytest.raises(EuchreError, match="no game"):
        review_games([])
    with pytest.raises(EuchreError, match="worst must be"):
        review_games([record("a.egn", PEOPLE)], worst=0)
