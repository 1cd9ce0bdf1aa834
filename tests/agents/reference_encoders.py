"""A network's inputs and action features, worked out from a `View` as the manual defines them.

This is slow, plain Python over card names. It shares no code with the engine or the encoders.
Each function returns a dict from a segment's name to its entries.
"""

RANKS = "9TJQKA"
DECK = {rank + suit for rank in RANKS for suit in "CSDH"}
SAME_COLOUR = {"C": "S", "S": "C", "D": "H", "H": "D"}
PHASES = ["bid", "take_over", "discard", "defend", "play"]


def count(number, length):
    return [position < number for position in range(length)]


def marks(members, universe):
    return [item in members for item in universe]


class Suits:
    """The suits and the order of the cards under one trump."""

    def __init__(self, trump):
        self.trump = trump
        self.sides = [suit for suit in "CSDH" if suit != trump]
        bowers = ["J" + trump, "J" + SAME_COLOUR[trump]]
        self.cards = {trump: bowers + [rank + trump for rank in "AKQT9"]}
        for suit in self.sides:
            self.cards[suit] = [rank + suit for rank in "AKQJT9" if rank + suit not in bowers]

    def of(self, card):
        return self.trump if card in self.cards[self.trump] else card[1]

    def within(self, suit, cards):
        """Those of `cards` that are in a suit, from the highest down."""
        return [card for card in self.cards[suit] if card in cards]

    def above(self, card, cards):
        suit = self.cards[self.of(card)]
        return set(suit[: suit.index(card)]) & set(cards)

    def below(self, card, cards):
        suit = self.cards[self.of(card)]
        return set(suit[suit.index(card) + 1 :]) & set(cards)

    def beating(self, card, cards):
        ruffs = [] if self.of(card) == self.trump else self.within(self.trump, cards)
        return self.above(card, cards) | set(ruffs)

    def best(self, trick):
        """The seat and the card that are winning a list of such pairs."""
        best_seat, best_card = trick[0]
        for seat, card in trick[1:]:
            if self.beating(best_card, [card]):
                best_seat, best_card = seat, card
        return best_seat, best_card


class Knowledge:
    """What the observer can work out about the cards."""

    def __init__(self, view):
        self.view = view
        self.suits = Suits(view.trump or view.upcard[1])
        self.seats = [(view.seat + distance) % 4 for distance in range(4)]
        self.others = self.seats[1:]
        self.partner = self.seats[2]
        self.players = 4 - len(view.sitting_out)

        plays = [(seat, card) for seat, phase, card in view.history if phase == "play"]
        starts = range(0, len(plays), self.players)
        self.tricks = [plays[start : start + self.players] for start in starts]
        self.finished_tricks = [trick for trick in self.tricks if len(trick) == self.players]
        self.played = {card for _, card in plays}

        self.upcard_was_taken = any(phase == "discard" for _, phase, _ in view.history)
        self.unseen = DECK - set(view.hand) - self.played - {view.discard}
        if not self.upcard_was_taken:
            self.unseen -= {view.upcard}

    def is_ours(self, seat):
        return seat in (self.view.seat, self.partner)

    def may_hold(self, seat):
        cards = {card for card in self.unseen if self.suits.of(card) not in self.view.voids[seat]}
        return cards if seat == self.view.dealer else cards - {self.view.upcard}

    def later_seats(self):
        """The seats that play after the observer in the current trick."""
        done = [seat for seat, _ in self.view.trick] + self.view.sitting_out
        return [seat for seat in self.others if seat not in done]


def card_features(view, card):
    known = Knowledge(view)
    suits = known.suits
    suit = suits.of(card)
    held = suits.within(suit, view.hand)
    rest = set(view.hand) - {card}
    bosses_left = [other for other in rest if not suits.above(other, known.unseen)]
    side_suits_left = {suits.of(other) for other in rest} - {view.trump}
    features = {
        "is_trump": suit == view.trump,
        "is_next": suit == SAME_COLOUR[view.trump],
        "is_upcard": card == view.upcard,
        "rank": marks([suits.cards[suit].index(card)], range(7)),
        "is_boss": not suits.above(card, known.unseen),
        "unseen_above": count(len(suits.above(card, known.unseen)), 4),
        "unseen_below": count(len(suits.below(card, known.unseen)), 4),
        "own_above": count(len(suits.above(card, held)), 2),
        "own_below": count(len(suits.below(card, held)), 2),
        "is_singleton": held == [card],
        "suit_gone": count(len(suits.within(suit, known.played)), 3),
        "best_is_boss": not suits.above(held[0], known.unseen),
        "best_is_guarded": len(held) > 1 and len(suits.above(held[0], known.unseen)) == 1,
        "trumps_left": count(len(suits.within(view.trump, rest)), 3),
        "bosses_left": count(len(bosses_left), 3),
        "side_suits_left": count(len(side_suits_left), 3),
        "trumps_out": count(len(suits.within(view.trump, known.unseen)), 2),
        "we_made": known.is_ours(view.maker),
        "partner_made": view.maker == known.partner,
        "is_discard": view.phase == "discard",
    }
    if view.phase == "play":
        features |= _trick_features(view, card, known)
    return features


def _trick_features(view, card, known):
    suits = known.suits

    def takes_lead(choice):
        return bool(view.trick) and suits.best([*view.trick, (view.seat, choice)])[1] == choice

    trick = [*view.trick, (view.seat, card)]
    led_suit = suits.of(trick[0][1])
    best_seat, best_card = suits.best(trick)
    ours = known.is_ours(best_seat)
    threats = {seat: suits.beating(best_card, known.may_hold(seat)) for seat in known.later_seats()}
    toppers = [seat for seat in threats if suits.within(led_suit, threats[seat])]
    ruffers = [seat for seat in threats if threats[seat] - set(suits.cards[led_suit])]
    void_ruffers = [seat for seat in ruffers if not suits.within(led_suit, known.may_hold(seat))]
    sure_ours = ours and not any(threats[seat] for seat in threats if seat != known.partner)
    sure_theirs = not ours and not threats.get(known.partner)
    lower_winners = [other for other in suits.below(card, view.legal) if takes_lead(other)]
    return {
        "leads": not view.trick,
        "follows": bool(view.trick) and suits.of(card) == led_suit,
        "takes_lead": takes_lead(card),
        "is_cheapest": takes_lead(card) and not lower_winners,
        "overtakes": takes_lead(card) and suits.best(view.trick)[0] == known.partner,
        "ours": ours,
        "ends_trick": not known.later_seats(),
        "may_top": marks(toppers, known.others),
        "may_ruff": marks(ruffers, known.others),
        "will_ruff": marks(void_ruffers, known.others),
        "sure_ours": sure_ours,
        "sure_theirs": sure_theirs,
        "our_third": sure_ours and view.tricks_won[view.seat % 2] == 2,
        "their_third": sure_theirs and view.tricks_won[(view.seat + 1) % 2] == 2,
        "saves_march": sure_ours and view.tricks_won[(view.maker + 1) % 2] == 0,
    }


def bid_features(view, bid):
    if bid == "pass":
        return {"passes": True}
    kind, trump = bid.split()
    suits = Suits(trump)
    distance_to_dealer = (view.dealer - view.seat) % 4
    upcard_is_on_offer = view.round == 1 and view.phase != "defend"

    def weakness(card):
        """Side cards go first, by rank and then by suit. Trumps go from the lowest up."""
        if suits.of(card) == trump:
            return 1, -suits.cards[trump].index(card), 0
        return 0, RANKS.index(card[0]), "CSDH".index(card[1])

    hand = list(view.hand)
    if upcard_is_on_offer and view.seat == view.dealer:
        hand.append(view.upcard)
        hand.remove(min(hand, key=weakness))
    side_cards = [card for card in hand if suits.of(card) != trump]
    ace_suits = {suit for rank, suit in side_cards if rank == "A"}
    king_suits = {suit for rank, suit in side_cards if rank == "K"}
    return {
        "alone": kind == "alone",
        "next": trump == SAME_COLOUR[view.upcard[1]],
        "trump_ranks": marks(hand, suits.cards[trump]),
        "trumps": count(len(hand) - len(side_cards), 5),
        "aces": count(len(ace_suits), 3),
        "next_ace": SAME_COLOUR[trump] in ace_suits,
        "backed_kings": count(len(king_suits & ace_suits), 2),
        "other_kings": count(len(king_suits - ace_suits), 2),
        "losers": count(sum(rank in "9TJQ" for rank, _ in side_cards), 4),
        "voids": count(sum(not suits.within(suit, hand) for suit in suits.sides), 3),
        "partner_takes_upcard": upcard_is_on_offer and distance_to_dealer == 2 and kind == "call",
        "opponent_takes_upcard": upcard_is_on_offer and distance_to_dealer in (1, 3),
    }


class Rows:
    """Rows of four suits and of 24 cards, in the canonical order."""

    def __init__(self, known):
        view = known.view
        self.suits = known.suits
        anchor = self.suits.trump

        def sort_key(suit):
            is_led = bool(view.trick) and self.suits.of(view.trick[0][1]) == suit
            held = marks(view.hand, self.suits.cards[suit])
            played = marks(known.played, self.suits.cards[suit])
            return is_led, held, played, view.upcard[1] == suit

        # If the two suits tie, the pairing of clubs with diamonds and spades with hearts decides.
        other_colour = {"C": "DH", "S": "HD", "D": "CS", "H": "SC"}[anchor]
        self.suit_order = [anchor, SAME_COLOUR[anchor]]
        self.suit_order += sorted(other_colour, key=sort_key, reverse=True)
        self.in_play = known.unseen | set(view.hand) | {card for _, card in view.trick}
        if view.phase == "bid":
            self.in_play = DECK

    def by_suit(self, suits):
        return marks(suits, self.suit_order)

    def by_absolute_rank(self, cards):
        return [card in cards for suit in self.suit_order for card in self.suits.cards[suit]]

    def by_relative_rank(self, cards):
        promoted = []
        for card in cards:
            rank = len(self.suits.above(card, self.in_play))
            promoted.append(self.suits.cards[self.suits.of(card)][rank])
        return self.by_absolute_rank(promoted)


def played_by(seat, plays):
    return [item for player, item in plays if player == seat]


def ranked_inputs(view):
    known = Knowledge(view)
    suits = known.suits
    rows = Rows(known)
    teams = [view.seat % 2, (view.seat + 1) % 2]
    finished_plays = [play for trick in known.finished_tricks for play in trick]
    if view.discard:
        finished_plays.append((view.seat, view.discard))
    suits_led = [(trick[0][0], suits.of(trick[0][1])) for trick in known.finished_tricks]
    points_needed = [view.rules.target_score - view.score[team] for team in teams]
    inputs = {
        "hand": rows.by_relative_rank(view.hand),
        "unseen": rows.by_relative_rank(known.unseen),
        "trick": [rows.by_relative_rank(played_by(seat, view.trick)) for seat in known.others],
        "dealer_holds": rows.by_relative_rank(known.unseen & {view.upcard})[:7],
        "hand_by_power": rows.by_absolute_rank(view.hand),
        "played_by": [
            rows.by_absolute_rank(played_by(seat, finished_plays)) for seat in known.seats
        ],
        "length": [count(len(suits.within(suit, view.hand)), 3) for suit in rows.suit_order],
        "has_led": [rows.by_suit(played_by(seat, suits_led)) for seat in known.seats],
        "voids": [rows.by_suit(view.voids[seat]) for seat in known.others],
        "upcard_rank": marks([view.upcard[0]], RANKS),
        "upcard_suit": rows.by_suit([view.upcard[1]]),
        "second_round": view.round == 2,
        "phase": marks([view.phase], PHASES),
        "dealer": marks([view.dealer], known.seats),
        "maker": marks([view.maker], known.seats),
        "sitting_out": marks(view.sitting_out, known.others),
        "tricks_won": [count(view.tricks_won[team], 4) for team in teams],
        "nearness": [count(10 - needed, 9) for needed in points_needed],
        "lone_march_extra": view.rules.lone_march_points - 4,
        "stick_the_dealer": view.rules.stick_the_dealer,
        "makers_lose": view.rules.euchre_penalty == "makers_lose",
        "dealer_may_take_over": view.rules.dealer_may_take_over,
        "defend_alone": view.rules.defend_alone,
        "canadian_loner": view.rules.canadian_loner,
        "lead_left_of_loner": view.rules.loner_lead == "left_of_loner",
    }
    if view.phase == "play":
        inputs["to_play"] = count(len(known.later_seats()), 3)
    if view.trick:
        best_seat, best_card = suits.best(view.trick)
        inputs["would_win"] = rows.by_relative_rank(suits.beating(best_card, view.legal))
        inputs["led_suit"] = rows.by_suit([suits.of(view.trick[0][1])])
        inputs["winning_seat"] = marks([best_seat], known.others)
    return inputs


def history_inputs(view):
    """The segments that `history` adds to `ranked`."""
    known = Knowledge(view)
    suits = known.suits
    rows = Rows(known)
    took_lead = {seat: set() for seat in known.seats}
    lacks_lower = {seat: set() for seat in known.seats}
    lacks_winner = {seat: set() for seat in known.seats}
    ruffers = set()
    for trick in known.tricks:
        led_suit = suits.of(trick[0][1])
        for position, (seat, card) in enumerate(trick[1:], 1):
            best_seat, best_card = suits.best(trick[:position])
            possible = known.may_hold(seat)
            winners = suits.beating(best_card, possible)
            if suits.beating(best_card, [card]):
                took_lead[seat].add(card)
                lacks = lacks_lower if position == known.players - 1 else lacks_winner
                lacks[seat] |= suits.below(card, winners)
                if suits.of(card) != led_suit:
                    ruffers.add(seat)
                continue
            lacks_lower[seat] |= suits.below(card, possible)
            if suits.of(card) == led_suit:
                winners = set(suits.within(led_suit, winners))
            if best_seat % 2 != seat % 2:
                lacks_winner[seat] |= winners

    suit_played = []
    for number in range(4):
        trick = known.finished_tricks[number] if number < len(known.finished_tricks) else []
        suits_played = [(seat, suits.of(card)) for seat, card in trick]
        suit_played.append([rows.by_suit(played_by(seat, suits_played)) for seat in known.seats])
    leads = [trick[0] for trick in known.tricks]
    return {
        "led": [rows.by_absolute_rank(played_by(seat, leads)) for seat in known.seats],
        "took_lead": [rows.by_absolute_rank(took_lead[seat]) for seat in known.others],
        "suit_played": suit_played,
        "ruffed": marks(ruffers, known.others),
        "lacks_lower": [rows.by_relative_rank(lacks_lower[seat]) for seat in known.others],
        "lacks_winner": [rows.by_relative_rank(lacks_winner[seat]) for seat in known.others],
    }
