"""Rediscovers a store's topics, and brings its calls up to date with them."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from itertools import filterfalse
from pathlib import Path

from callscope.analyses.meaning import meanings
from callscope.analyses.topics.discovery import discover
from callscope.analyses.topics.reasons import Reason
from callscope.analyses.topics.topic_set import TopicSet
from callscope.analyses.topics.trends import spiking
from callscope.customisation import Customisation
from callscope.errors import CallscopeError
from callscope.intake.ledger import revise
from callscope.intake.sources import fingerprint
from callscope.pipeline import Pipeline
from callscope.readers.topic_rules import read_topic_rules
from callscope.results import Output, Redacted, Result
from callscope.stores.store import Store, customisation_of

DISCOVERED, FEWEST_CALLS = "topics/discovered", 20
# Clustering costs the square of this. Half are the latest calls, so that a new topic is not drowned by the past.
_MOST_CLUSTERED = 5000
_SHOWN_EXAMPLES = 3


class TooFewCallsError(CallscopeError):
    pass


class TopicSummary(Output):
    id: str
    name: str
    calls: int
    share: float
    is_new: bool
    is_spiking: bool
    examples: list[str]


def rediscover(reasons: Iterable[Reason], pipeline: Pipeline, store: Store) -> None:
    """Puts the new topics in force, in the store and in the pipeline."""
    usable = [
        (one.started_at.timestamp() if one.started_at else 0, fingerprint(one.id), one.text, one.id)
        for one in reasons
        if one.text
    ]
    if len(usable) < FEWEST_CALLS:
        raise TooFewCallsError(f"{len(usable)} calls say something in English; finding topics takes {FEWEST_CALLS}")
    latest = set(heapq.nlargest(_MOST_CLUSTERED // 2, usable))
    texts = [call[2] for call in heapq.nlargest(_MOST_CLUSTERED, usable, key=lambda call: (call in latest, call[1]))]
    head, held = pipeline.models["meaning"], customisation_of(store)
    rules = held.topic_rules.topics if held.topic_rules else ()
    reserved = {name for rule in rules for name in (rule.key, *rule.merge)}
    found = discover(texts, meanings(texts, head), held.topics, head, datetime.now(UTC), reserved)
    # A large store takes minutes to read, and a call that was erased meanwhile must not live on as an example.
    said_in = {text: call_id for _, _, text, call_id in usable}
    erased = {
        one for topic in found.topics for one in topic.examples if one in said_in and not store.get_call(said_in[one])
    }
    store.put_document(DISCOVERED, Customisation(topics=without_examples(found, erased.__contains__)).as_document())
    pipeline.customise(customisation_of(store))


def without_examples(found: TopicSet, is_unwanted: Callable[[Redacted], bool]) -> TopicSet:
    """Where none is left, the name must do for rebuilding the topic's centre."""
    topics = [
        topic.model_copy(update={"examples": [*filterfalse(is_unwanted, topic.examples)] or [topic.name]})
        for topic in found.topics
    ]
    return found.model_copy(update={"topics": topics})


def put_rules_in_force(path: Path, store: Store, name: str | None = None) -> None:
    found = customisation_of(store).topics
    rules = read_topic_rules(path, [topic.id for topic in found.topics] if found else [], name)
    store.put_document("topics/rules", Customisation(topic_rules=rules).as_document())


def retag(
    reasons: Iterable[Reason], pipeline: Pipeline, store: Store, has_time: Callable[[], bool] = lambda: True
) -> Iterator[Reason]:
    """Each call with its topic as it now is. Only those whose topic changed are written."""
    cards_read_topics = any(item.when.topic for card in pipeline.inspector.cards for item in card.items)

    def retagged(result: Result) -> Result:
        if cards_read_topics:
            return pipeline.score(result)
        return result.model_copy(update={"topic": pipeline.topic_of(result)})

    for reason in reasons:
        topic = pipeline.assigner.assign(reason.text) if has_time() else reason.topic
        if (topic and (topic.id, topic.name)) != (reason.topic and (reason.topic.id, reason.topic.name)):
            revise(store, reason.id, retagged)
        yield reason._replace(topic=topic)


def summarise(reasons: Iterable[Reason], pipeline: Pipeline) -> list[TopicSummary]:
    """The topics in force, the commonest first."""
    calls = [(one.started_at, one.topic.id if one.topic else None) for one in reasons]
    counts, spikes = Counter(topic for _, topic in calls), spiking([(at, topic) for at, topic in calls if at])
    found, rules = pipeline.customisation.topics, pipeline.customisation.topic_rules
    discovered = found.topics if found else []
    new = found.new_ids if found else set()
    examples: dict[str, list[str]] = {topic.id: list(topic.examples) for topic in discovered}
    for rule in rules.topics if rules else ():
        examples[rule.key] = list(rule.examples) or examples.get(next(iter(rule.merge), rule.key), [])
    summaries = [
        TopicSummary(
            id=key,
            name=name,
            calls=counts[key],
            share=round(counts[key] / max(len(calls), 1), 4),
            is_new=key in new,
            is_spiking=key in spikes,
            examples=examples[key][:_SHOWN_EXAMPLES],
        )
        for key, name in pipeline.assigner.names.items()
    ]
    return sorted(summaries, key=lambda one: -one.calls)
