import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from callscope.analyses.key_sentences.sentences import split_sentences
from callscope.analyses.key_sentences.textrank import DAMPING, K1, B, textrank
from tests.support import BILLING, call, turns


def by_the_papers_equations(sentences):
    count, mean_length = len(sentences), np.mean([len(sentence) for sentence in sentences])

    def bm25(document, query):
        total = 0
        for word in set(query):
            holders, frequency = sum(word in sentence for sentence in sentences), document.count(word)
            rarity = math.log(1 + (count - holders + 0.5) / (holders + 0.5))
            total += rarity * frequency * (K1 + 1) / (frequency + K1 * (1 - B + B * len(document) / mean_length))
        return total

    links = np.array([[bm25(sentences[i], sentences[j]) * (i != j) for j in range(count)] for i in range(count)])
    shares = links / np.maximum(links.sum(axis=0), 1e-12)
    return np.linalg.solve(np.eye(count) - DAMPING * shares, np.full(count, 1 - DAMPING))


@given(st.lists(st.lists(st.sampled_from("abcdefghij"), min_size=1, max_size=8), min_size=1, max_size=12))
def test_the_vectorised_ranking_equals_the_papers_equations(sentences):
    assert np.allclose(textrank(sentences), by_the_papers_equations(sentences), atol=0.01)


@given(st.lists(st.sampled_from(["and i", "So", "paid.", "bill", "Mr.", "x" * 70, "账单", "。", "why?"]), max_size=200))
def test_splitting_keeps_every_word_and_bounds_the_length(words):
    sentences = split_sentences(turns([("customer", " ".join(words))]))
    assert [c for s in sentences for c in s.text if c.isalnum()] == [c for c in "".join(words) if c.isalnum()]
    assert all(len(sentence.text) <= 260 for sentence in sentences)


def test_they_say_what_was_wanted_and_done_not_the_greeting_or_the_identity_check(pipeline):
    lines = [*BILLING[:6], ("customer", "will that cover the overdraft fee as well"), *BILLING[6:]]
    assert [sentence.turn for sentence in pipeline.analyze(call(lines)).key_sentences] == [1, 4, 5, 6]


def test_a_short_call_is_not_padded_with_pleasantries(pipeline):
    assert [sentence.turn for sentence in pipeline.analyze(call(BILLING)).key_sentences] == [1, 4, 5]


def test_a_near_repeat_is_not_picked(pipeline):
    lines = [*BILLING[:2], ("customer", "yes i was charged twice for the phone bill this month"), *BILLING[2:]]
    assert len({1, 2} & {sentence.turn for sentence in pipeline.analyze(call(lines)).key_sentences}) == 1


def test_english_fillers_are_not_cut_from_other_languages(pipeline):
    said = "Eu quero cancelar um pedido que fiz ontem."
    assert pipeline.analyze(call([("customer", said)], language="pt")).key_sentences[0].text == said


def test_chinese_is_segmented_and_ranked(pipeline):
    lines = [
        ("agent", "您好，很高兴为您服务。"),
        ("customer", "你好。我这个月的宽带费用被重复扣了两次，我想申请退款。"),
        ("agent", "好的，请稍等。"),
        ("agent", "我查到宽带费用确实重复扣费了，已经为您提交退款申请。"),
        ("customer", "退款什么时候可以到账？"),
        ("agent", "退款会在三个工作日内退回您的银行账户。"),
        ("customer", "谢谢，再见。"),
    ]
    result = pipeline.analyze(call(lines))
    assert result.language == "zh"
    assert [sentence.turn for sentence in result.key_sentences] == [1, 3, 4, 5]
    assert result.key_sentences[0].text == "我这个月的宽带费用被重复扣了两次，我想申请退款。"
