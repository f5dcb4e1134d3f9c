from hypothesis import given
from hypothesis import strategies as st

from callscope.analyses.talk import measure_talk
from tests.support import turns


def test_figures_for_a_small_call():
    talk = measure_talk(
        turns(
            [
                ("agent", "word " * 20, 0, 10),
                ("customer", "mm hm", 2, 4),
                ("customer", "word " * 6, 8, 12),
                ("agent", "word " * 4, 18, 20),
            ]
        )
    )
    assert (talk.duration_seconds, talk.silence_seconds, talk.longest_silence_seconds) == (20, 6, 6)
    assert talk.agent.model_dump() == {
        "talk_seconds": 12,
        "talk_share": 0.667,
        "words_per_minute": 120,
        "interruptions": 0,
    }
    assert talk.customer.model_dump() == {
        "talk_seconds": 6,
        "talk_share": 0.333,
        "words_per_minute": 80,
        "interruptions": 1,
    }


def test_missing_times_give_no_figure_rather_than_zero():
    assert measure_talk(turns([("agent", "hello")])) is None
    chat = measure_talk(turns([("agent", "hello", 0), ("customer", "hi", 30)]))
    assert (chat.duration_seconds, chat.silence_seconds, chat.agent) == (30, None, None)


@given(st.lists(st.tuples(st.sampled_from(["agent", "customer"]), st.integers(0, 99), st.integers(1, 20)), min_size=1))
def test_talk_time_is_the_time_covered_however_turns_overlap(spans):
    talk = measure_talk(turns([(side, "words", start, start + length) for side, start, length in spans]))
    covered = {second for side, start, length in spans if side == "agent" for second in range(start, start + length)}
    assert talk.agent.talk_seconds == len(covered)
    assert abs(talk.agent.talk_share + talk.customer.talk_share - 1) < 0.002
    assert talk.silence_seconds + talk.agent.talk_seconds <= talk.duration_seconds
