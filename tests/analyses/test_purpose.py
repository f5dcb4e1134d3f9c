import pytest

from callscope.analyses.purpose.patterns import kind_of
from callscope.analyses.purpose.rules import purpose_by_rules
from callscope.analyses.purpose.scoring import Scores
from callscope.analyses.purpose.selection import MOST_UTTERANCES, PurposeSelector, Thresholds
from callscope.analyses.simplification import simplify
from tests.support import BILLING, call, turns

ASK = ("agent", "how can i help you")
LONG_GREETING = "hello " + "the men were round again about that wall by our gate " * 3


@pytest.mark.parametrize(
    ("kind", "lines"),
    [
        ("call_purpose", [("customer", "I'm calling about a letter you sent")]),
        ("desire", [("customer", "i'd like a new router")]),
        ("problem", [("customer", "my boiler's not working again")]),
        ("update", [("customer", "just letting you know we move out on friday")]),
        ("question_response", [ASK, ("customer", "the gate at the back keeps swinging open")]),
        ("continuation", [("customer", "i have a quick question"), ("customer", "do you take new patients")]),
        ("greeting", [("customer", LONG_GREETING)]),
    ],
)
def test_the_rule_model_knows_the_papers_seven_patterns(kind, lines):
    said = turns(lines)
    assert kind_of(said[-1], said[:-1]) == kind
    assert purpose_by_rules(said, "inbound") == len(said) - 1


@pytest.mark.parametrize(
    "line",
    [("customer", "i'm calling to ask a question"), ("customer", "i need some help"), ("agent", "i need your address")],
)
def test_the_rule_model_passes_over_empty_signposts(line):
    assert purpose_by_rules(turns([line]), "inbound") is None


def follow(lines, purposes, questions=(), thresholds=None):
    """The best turn after each utterance, given the scores by turn."""
    said, scored = turns(lines), []

    def score(turn, _):
        scored.append(at := next(at for at, one in enumerate(said) if one is turn))
        purpose = purposes.get(at, 0.01)
        question = 0.98 if at in questions else 0.0
        return Scores(purpose, question, 1 - purpose - question)

    selector = PurposeSelector(score, thresholds or Thresholds(signposted=0.7, plain=0.5, question_boost=1))
    best = []
    for turn in said:
        selector.add(turn)
        best.append(selector.best_turn)
    return best, scored


def test_the_best_so_far_is_replaced_only_by_a_better():
    lines = [("customer", f"statement {at}") for at in range(4)]
    assert follow(lines, {1: 0.6, 2: 0.9, 3: 0.8})[0] == [None, 1, 2, 2]


def test_a_question_boosts_only_the_other_sides_answer():
    assert follow([ASK, ("customer", "the gate")], {1: 0.4}, questions={0})[0][-1] == 1
    assert follow([ASK, ("agent", "the gate")], {1: 0.4}, questions={0})[0][-1] is None


def test_a_signpost_must_clear_a_higher_bar():
    assert follow([("customer", "i'm calling about that")], {0: 0.6})[0] == [None]
    assert follow([("customer", "the gate is loose")], {0: 0.6})[0] == [0]


def test_prompts_backchannels_and_late_turns_are_never_scored():
    lines = [("system", "press one"), ("customer", "mm hm"), *[("customer", "more talk")] * 100]
    assert follow(lines, {})[1] == list(range(2, 2 + MOST_UTTERANCES))
    assert follow([("customer", "the gate", 0), ("customer", "the fence", 200)], {0: 0.9, 1: 0.99})[0] == [0, 0]


def test_a_live_call_has_its_purpose_as_soon_as_it_is_said(pipeline):
    finished, selector = pipeline.analyze(call(BILLING)), pipeline.purpose_selector()
    seen = []
    for turn in finished.turns:
        selector.add(turn)
        seen.append(selector.purpose)
    assert seen == [None, *[finished.purpose] * 7]
    assert finished.purpose.text == "i was charged twice for my phone bill this month"


@pytest.mark.parametrize("direction", ["outbound", None])
@pytest.mark.parametrize("timed", [False, True])
def test_an_outbound_call_with_or_without_direction_and_times(pipeline, direction, timed):
    lines = [
        ("customer", "hello"),
        ("agent", "hi it's ola from greyfriars garage is now a good time"),
        ("customer", "yes go on"),
        ("agent", "your van failed its test on the rear brakes and we need your go ahead for the repair"),
        ("customer", "i want to know the price first"),
    ]
    lines = [(*line, 5 * at, 5 * at + 4) for at, line in enumerate(lines)] if timed else lines
    assert pipeline.analyze(call(lines, direction=direction)).purpose.turn == 3


def test_fragments_are_shown_together(pipeline):
    lines = [
        ASK,
        ("customer", "hi i'd like to cancel my"),
        ("agent", "mm hm"),
        ("customer", "gym membership"),
        ("agent", "what's your name"),
    ]
    purpose = pipeline.analyze(call(lines)).purpose
    assert (purpose.turns, purpose.text) == ([1, 3], "i'd like to cancel my gym membership")


def test_a_wrong_number_has_no_purpose(pipeline):
    lines = [
        ASK,
        ("customer", "is that the bakery"),
        ("agent", "no this is a bank"),
        ("customer", "sorry wrong number"),
    ]
    assert pipeline.analyze(call(lines)).purpose is None


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("Hi, good morning. My name is [NAME] and I need a refund.", "I need a refund."),
        ("hello can you hear me okay so um my card was declined", "my card was declined"),
        ("hi it's lewis from brightside energy i'm ringing about your meter", "i'm ringing about your meter"),
        ("Hi Dana, this is [NAME]. The oven, sorry, you're breaking up, won't heat.", "The oven, sorry, won't heat."),
        ("This is the third time my order is late.", "This is the third time my order is late."),
        ("it's leaking from underneath", "it's leaking from underneath"),
        ("No signal since Monday.", "No signal since Monday."),
        ("Hi-fi repairs, do you do those?", "Hi-fi repairs, do you do those?"),
        ("I can't hear people when they ring me.", "I can't hear people when they ring me."),
        ("Hello, good morning.", "Hello, good morning."),
    ],
)
def test_simplification_cuts_pleasantries_and_nothing_else(said, shown):
    assert simplify([said]) == shown


@pytest.mark.parametrize("seconds_apart", [1, 20])
def test_a_finished_call_is_scored_as_it_would_have_been_live(pipeline, seconds_apart):
    lines = [
        ASK,
        ("customer", "i was charged twice for my order"),
        *[("agent", "let me look"), ("customer", "yeah")] * 40,
    ]
    said = [turn.model_copy(update={"start": at * seconds_apart}) for at, turn in enumerate(turns(lines))]
    live, finished = pipeline.purpose_selector(), pipeline.purpose_selector().follow(said)
    for turn in said:
        live.add(turn)
    assert (finished.purpose, finished.scored_turns) == (live.purpose, live.scored_turns)
    assert len(live.scored_turns) == (30 if seconds_apart == 1 else 6)
