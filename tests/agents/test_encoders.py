"""A network's inputs and action features mean what the manual says, and never change."""

import hashlib

import numpy as np
import pytest
import torch

from euchre_agents.devices.tensors import to_tensor
from euchre_agents.network.batches import allowed_action_slots, encode_batch
from euchre_agents.network.encoders.catalogue import ENCODERS, FEATURE_SEGMENTS
from euchre_env import Deal, Table, Views
from euchre_env.observation import layout_of
from tests.agents import reference_encoders as reference
from tests.helpers import SOUTH_MARCHES, positions

HISTORY_SEGMENTS = ENCODERS["history"].segments


@pytest.fixture(scope="module")
def views():
    return Views.of([table.view() for table in positions(400)])


@pytest.fixture(scope="module")
def varied_views():
    """Enough positions for every action feature to occur, with two hands too rare to be dealt."""
    five_trumps = Table(deal=SOUTH_MARCHES, dealer=3)
    deal = Deal(["AC KC AS KS AD", "9C TC JC QC 9S", "TS JS QS 9D TD", "JD QD KD TH JH"], "9H")
    aces_and_kings = Table(deal=deal, dealer=3)
    tables = [five_trumps, aces_and_kings, *positions(1500, seed=1)]
    return Views.of([table.view() for table in tables])


def encoded(views, inputs):
    """The encoding of `views`, each with all of its legal actions in the order of `View.legal`."""
    records = to_tensor(views.records)
    actions = allowed_action_slots(records, only_candidates=False)
    return encode_batch(ENCODERS[inputs], records, actions)


def by_segment(tensor, segments):
    """A tensor as an array of records, in which the last axis is split into named segments."""
    return tensor.contiguous().numpy().view(layout_of(segments))[..., 0]


def wrong_segments(found, expected):
    """The names of the segments in which a record differs from a dict. A missing one is zero."""
    wanted = np.zeros((), found.dtype)
    for name, entries in expected.items():
        wanted[name] = entries
    if found.tobytes() == wanted.tobytes():
        return []
    return [name for name in found.dtype.names if not np.array_equal(found[name], wanted[name])]


def test_every_action_feature_means_what_the_manual_says(varied_views):
    features = encoded(varied_views, "ranked").features
    for view, slots in zip(varied_views, by_segment(features, FEATURE_SEGMENTS), strict=True):
        for slot, action in enumerate(view.legal):
            if view.phase in ("play", "discard"):
                expected = reference.card_features(view, action)
            else:
                expected = reference.bid_features(view, action)
            assert not wrong_segments(slots[slot], expected), f"{action} in {view.to_json()}"

    # A feature that never occurred would have gone unchecked.
    assert features.flatten(0, 1).any(0).tolist() == [True] * 96


def test_every_input_means_what_the_manual_says(varied_views):
    inputs = by_segment(encoded(varied_views, "history").inputs, HISTORY_SEGMENTS)
    for view, found in zip(varied_views, inputs, strict=True):
        expected = reference.ranked_inputs(view) | reference.history_inputs(view)
        assert not wrong_segments(found, expected), view.to_json()
    assert all(inputs[segment.name].any() for segment in HISTORY_SEGMENTS)


def test_the_hints_and_features_of_one_trick():
    deal = Deal(["KC 9S TS QS KS", "QC AC JS AS 9D", "TD QD KD AD TH", "JH JD AH KH QH"], "9H")
    table = Table(deal=deal, dealer=3, history=["call H", "9H", "KC", "QC"])
    batch = encoded(table.views(), "history")

    # West, on North's right, neither won with the ace nor played the jack, ten or nine.
    inputs = by_segment(batch.inputs, HISTORY_SEGMENTS)[0]
    assert inputs["lacks_winner"].sum(1).tolist() == [0, 0, 1]
    assert inputs["lacks_lower"].sum(1).tolist() == [0, 0, 3]

    # North has no club. It may ruff its partner's king with its only trump, or throw a diamond.
    features = by_segment(batch.features, FEATURE_SEGMENTS)[0]
    ruff = features[table.legal.index("TH")]
    assert ruff["overtakes"]
    assert ruff["is_singleton"]
    assert ruff["may_ruff"].tolist() == [1, 0, 0]
    diamond = features[table.legal.index("TD")]
    assert not diamond["takes_lead"]
    assert diamond["ours"]
    assert not diamond["sure_ours"]


@pytest.mark.parametrize("new_suits", ["SCHD", "DHCS", "CSHD", "HDCS"])
def test_renaming_suits_within_their_colours_leaves_the_inputs_alone(new_suits):
    def rename(name):
        if name == "pass":
            return name
        return name[:-1] + new_suits["CSDH".index(name[-1])]

    differing = 0
    for table in positions(200):
        view = table.view()
        hands = [[rename(card) for card in hand] for hand in table.deal.hands]
        renamed = Table(
            view.rules,
            deal=Deal(hands, rename(view.upcard)),
            history=[rename(action) for action in table.history],
            dealer=view.dealer,
            score=view.score,
        )
        original_inputs = encoded(table.views(), "history").inputs
        renamed_inputs = encoded(renamed.views(), "history").inputs
        differing += not torch.equal(original_inputs, renamed_inputs)
    assert differing <= 4  # Two suits can tie in the key that orders them.


@pytest.mark.x86
@pytest.mark.parametrize(
    ("inputs", "digest"),
    [("ranked", "b2bbf4260b6f"), ("observation", "d4285f78861d"), ("history", "a119b35d4b75")],
)
def test_encoders_are_frozen(inputs, digest, views):
    """Stored networks depend on every entry. Other inputs are a new encoder."""
    content = encoded(views, inputs).inputs.numpy().tobytes()
    assert hashlib.sha256(content).hexdigest()[:12] == digest


@pytest.mark.x86
def test_features_and_outputs_are_frozen(views):
    batch = encoded(views, "ranked")
    content = batch.features.numpy().tobytes() + batch.output_indices.numpy().tobytes()
    assert hashlib.sha256(content).hexdigest()[:12] == "33643a6aecef"
