from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from callscope.analyses.quality.phrases import spans_of
from callscope.analyses.quality.stretches import stretches
from callscope.analyses.quality.verdicts import tally, verdict, with_review
from callscope.analyses.quality.weighing import Weighing
from callscope.analyses.quality.wording import find_wording
from callscope.results import QualityItem, Review
from tests.support import BILLING, call, turns

OPENING = [("agent", "good morning how can i help"), ("customer", "my kettle has stopped working")]
REPLACEMENT = """
- id: replacement
  examples:
    - i'll send you a replacement
    - we can get a new one out to you
    - i'm arranging a replacement for you now
    - let me post you another one
    - a new unit will be shipped to you
"""
LONG_START = (
    "right so i've been through the notes from the warehouse and the photos that you emailed over on monday and "
)


def test_the_built_in_card_finds_each_behaviour_with_its_turn(pipeline):
    lines = [
        ("agent", "good afternoon thanks for calling larch furniture"),
        ("agent", "my name is dana how can i help"),
        ("customer", "my sofa never turned up"),
        ("agent", "i'm really sorry to hear that"),
        ("agent", "can i take your order number and postcode"),
        ("customer", "it's five five one two"),
        ("agent", "bear with me a moment while i check"),
        ("agent", "it's coming on saturday"),
        ("agent", "is there anything else i can do for you"),
        ("customer", "no that's it"),
        ("agent", "have a lovely day goodbye"),
    ]
    quality = pipeline.analyze(call(lines)).quality
    assert {item.id: item.turn for item in quality.items} == {
        "greeting": 0,
        "introduction": 1,
        "empathy": 3,
        "verification": 4,
        "hold_notice": 6,
        "further_help": 8,
        "closing": 10,
        "rudeness": None,
    }
    assert (quality.score, quality.scorecard, quality.items[3].text) == (100, "built_in", lines[3][1])


def test_the_customers_courtesies_earn_the_agent_nothing_and_rudeness_fails(pipeline):
    lines = [
        ("customer", "good morning my name is sam i'm sorry to trouble you hold on a second my bill is wrong"),
        ("agent", "maybe if you'd bothered to read it you wouldn't be wasting my time"),
        ("customer", "how dare you goodbye"),
    ]
    quality = pipeline.analyze(call(lines)).quality
    assert [(item.id, item.result) for item in quality.items if item.found] == [("rudeness", "fail")]
    assert quality.score == 0


@pytest.mark.parametrize(
    ("said", "turn"),
    [
        ([("agent", "okay i will get a replacement sent out to you today")], 2),
        (
            [("agent", LONG_START + "i'll send you out a new one and the courier usually comes between nine and five")],
            2,
        ),
        ([("agent", "so i'm going to send"), ("customer", "mm hm"), ("agent", "you a replacement")], (2, 4)),
        ([("agent", "no problem i'll send you a replacement")], 2),
        ([("agent", "what colour is it"), ("customer", "blue and you'll send me a replacement")], None),
        ([("agent", "i can't send you a replacement")], None),
        ([("agent", "I'm afraid we won't be able to send you a replacement.")], None),
        ([("agent", LONG_START + "i don't think we can"), ("agent", "send you a replacement")], None),
        ([("agent", "our shops open at nine on sundays")], None),
    ],
)
def test_a_new_item_works_from_its_examples(inspect, said, turn):
    item = inspect(REPLACEMENT, OPENING + said)["replacement"]
    assert item.found == (turn is not None)
    if item.found:
        assert item.turn in (turn if isinstance(turn, tuple) else [turn])
        assert len(item.text.split()) < 20


def test_an_unusual_example_is_found_in_a_long_turn_among_many_usual_ones(inspect):
    card = REPLACEMENT + "    - the van will swap it on your doorstep"
    said = LONG_START + "the van will swap it on your doorstep"
    assert inspect(card, [*OPENING, ("agent", said)])["replacement"].result == "pass"


@given(st.floats(0, 1), st.floats(0, 1))
def test_its_turn_can_only_weaken_a_phrase_and_only_so_far(phrase, turn):
    weighing = Weighing(most_doubt=1.5)
    assert weighing.in_context(phrase, 0) - 1e-9 <= weighing.in_context(phrase, turn) <= phrase + 1e-9
    assert weighing.in_context(0.95, turn) > 0.8 > weighing.in_context(0.9, 0.5)


def test_a_model_that_names_no_weighing_keeps_the_strengths_that_its_thresholds_were_tuned_for():
    weighing = Weighing.of({"threshold": 0.34})
    assert weighing.in_context(weighing.blend(0.5, 0.75), turn=0.1) == pytest.approx(0.6)


def test_a_counter_example_takes_away_what_is_nearer_to_it(inspect):
    lines = [*OPENING, ("agent", "we already sent you a replacement last year")]
    assert inspect(REPLACEMENT + "  threshold: 0.1", lines)["replacement"].found
    card = REPLACEMENT + "  threshold: 0.1\n  counter_examples: [we already sent you a replacement last year]"
    with_counter = inspect(card, lines)["replacement"]
    assert with_counter.text != lines[-1][1]


@pytest.mark.parametrize(
    ("said", "result"),
    [
        (["Just so you know, you can cancel within 14 days. Okay?"], "pass"),
        (["you can um cancel with in", "fourteen days"], "pass"),
        (["you can counsel within fourteen days"], "unsure"),
        (["you can cancel within forty days"], "unsure"),
        (["you can not cancel within fourteen days"], "fail"),
        (["i never said you can cancel within fourteen days"], "fail"),
        (["cancellation is possible for two weeks"], "fail"),
    ],
)
def test_exact_wording_forgives_only_the_recognisers_spelling(inspect, said, result):
    card = "- {id: cooling_off, exact: You can cancel within 14 days., auto_fail: yes}"
    assert inspect(card, OPENING + [("agent", text) for text in said])["cooling_off"].result == result
    assert inspect.quality.auto_failed == (result == "fail")
    assert inspect.quality.needs_review == (result == "unsure")


@pytest.mark.parametrize(
    ("said", "found"),
    [
        ("I GUARANTEE it", True),
        ("don't be stupid", True),
        ("i can't guarantee it", False),
        ("the guarantees page", False),
    ],
)
def test_sensitive_words_are_whole_words_and_not_denied(inspect, said, found):
    card = "- {id: words, words: [guarantee, stupid], forbidden: yes}"
    assert inspect(card, [*OPENING, ("agent", said)])["words"].found == found


def test_place_order_speaker_and_weight(inspect):
    card = """
    - {id: early, exact: this call is recorded, where: opening, speaker: anyone}
    - {id: early_by_agent, exact: this call is recorded, where: opening}
    - {id: late, exact: your balance, where: closing}
    - {id: asks_first, exact: date of birth, before: balance, weight: 3}
    - {id: balance, exact: your balance, weight: 0}
    """
    filler = [("agent", "let me read you the next of the recent payments on there"), ("customer", "yes go on then")] * 6
    lines = [
        ("system", "this call is recorded"),
        *OPENING,
        ("agent", "your balance is low"),
        ("agent", "and your date of birth"),
    ]
    found = inspect(card, lines + filler)
    assert [name for name, item in found.items() if item.found] == ["early", "balance"]
    assert inspect.quality.score == pytest.approx(100 / 6, abs=0.1)
    assert inspect(card, [*lines[:3], lines[4], lines[3]])["asks_first"].result == "pass"


def test_conditions_decide_whether_an_item_applies(inspect):
    card = """
    - {id: by_queue, exact: hello there, when: {queue: [Card Payments]}}
    - {id: by_direction, exact: hello there, when: {direction: Outbound}}
    - {id: by_topic, exact: hello there, when: {topic: refunds}}
    - {id: said, exact: hello there, when: {customer_said: [you billed me twice, i have been double charged]}}
    - {id: unsaid, exact: hello there, when: {customer_said: i want to speak to your manager}}
    """
    found = inspect(card, BILLING, queue="card payments", direction="inbound")
    assert [name for name, item in found.items() if item.result != "not_applicable"] == ["by_queue", "said"]


def test_what_cannot_be_judged_is_said_and_not_failed(pipeline, inspect):
    unknown = pipeline.analyze(call([(None, text) for _, text in BILLING]))
    assert (unknown.quality, unknown.unavailable["quality"]) == (None, "it is not known which turns are the agent's")
    chinese = [("agent", "您好，本次通话将被录音，请问有什么可以帮您"), ("customer", "我想申请退款")]
    found = inspect("- greeting\n- {id: 录音, exact: 通话将被录音}", chinese)
    assert [(item.result, item.text) for item in found.values()] == [("unsure", None), ("pass", "通话将被录音")]


ITEMS = st.lists(st.tuples(st.floats(0, 1), st.booleans(), st.booleans(), st.integers(0, 5)), max_size=6)


@given(ITEMS)
def test_only_a_sure_failure_auto_fails_and_a_review_can_be_undone(rows):
    items = [
        QualityItem(
            id=str(at),
            found=chance >= 0.5,
            confidence=max(chance, 1 - chance),
            weight=weight,
            **terms,
            result=verdict(chance, **terms),
        )
        for at, (chance, forbidden, auto_fail, weight) in enumerate(rows)
        for terms in [{"forbidden": forbidden, "auto_fail": auto_fail}]
    ]
    quality = tally(items, "card", "1")
    assert quality.auto_failed == any(
        one.auto_fail and one.found == one.forbidden and one.confidence >= 0.85 for one in items
    )
    assert quality.score is None or 0 <= quality.score <= 100
    forgiven = with_review(quality, Review(verdicts={one.id: "pass" for one in items}))
    assert (forgiven.auto_failed, forgiven.needs_review, forgiven.score_before_review) == (False, False, quality.score)
    assert with_review(forgiven, None) == quality


@given(
    st.lists(
        st.sampled_from(["we", "will", "refund", "[NAME]", "Today,", "it.", "İyi", "退款"]), min_size=1, max_size=40
    ),
    st.data(),
)
def test_wording_is_found_however_speech_is_cut_and_quotes_come_from_it(said, data):
    cuts = sorted(data.draw(st.sets(st.integers(1, len(said)), max_size=5)) | {0, len(said)})
    (stretch,) = stretches(turns([("agent", " ".join(said[a:b])) for a, b in pairwise(cuts)]), "agent")
    first = data.draw(st.integers(0, len(said) - 1))
    assert any(
        hit.strength == 1 for hit in find_wording(stretch, [" ".join(said[first : first + 5])], "en", near=False)
    )
    assert all(stretch.quote(*span).replace(",", "") in " ".join(said).replace(",", "") for span in spans_of(stretch))
