"""Finds the topics in a set of calls, and carries over the ids of those found before."""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import datetime
from itertools import count

import numpy as np

from callscope.analyses.meaning import centre_of
from callscope.analyses.topics.assignment import centres_of
from callscope.analyses.topics.clustering import JOINING, cluster
from callscope.analyses.topics.naming import name_phrases, name_topic
from callscope.analyses.topics.topic_set import Discovered, TopicSet, slug
from callscope.models.arrays import Floats
from callscope.models.bundle import Head
from callscope.results import Redacted

_EXAMPLES = 12
_SAME_TOPIC = 0.8
_MOST_TOPICS = 400


def discover(
    texts: Sequence[Redacted],
    vectors: Floats,
    before: TopicSet | None,
    head: Head,
    now: datetime,
    reserved: Collection[str] = (),
) -> TopicSet:
    """A topic that nobody has called about lately is kept, so that it has its id when it comes back.

    So is any in `reserved`, the ids that the user's rules name; and no new topic takes one of those.
    """
    groups = cluster(vectors, head.manifest.settings.get("joining", JOINING))
    centres = [centre_of(vectors[group]) for group in groups]
    old, old_centres = (before.topics, centres_of(before, head)) if before else ([], [])
    likeness = np.array([[new @ one for one in old_centres] for new in centres]).reshape(len(centres), len(old))
    heirs = _pair_off(likeness)

    everywhere = Counter(phrase for text in texts for phrase in name_phrases(text))
    ids, names = {*reserved, *(topic.id for topic in old)}, {topic.name for topic in old}
    topics = []
    for at, (group, centre) in enumerate(zip(groups, centres, strict=True)):
        typical = list(dict.fromkeys(texts[call] for call in group[np.argsort(-(vectors[group] @ centre))]))
        found = {"examples": typical[:_EXAMPLES], "centre": _rounded(centre)}
        if at in heirs:
            topics.append(old[heirs[at]].model_copy(update=found))
            continue
        names.add(name := name_topic([texts[call] for call in group], centre, everywhere, names, head))
        ids.add(own_id := next(one for n in count(1) if (one := slug(name) + f"_{n}" * (n > 1)) not in ids))
        topics.append(Discovered.model_validate(found | {"id": own_id, "name": name, "first_seen": now}))

    # An old topic that lies close to a new one without being paired has been absorbed by it.
    is_absorbed = likeness.max(axis=0, initial=0) >= _SAME_TOPIC
    for at, topic in enumerate(old):
        has_room = not is_absorbed[at] and len(topics) < _MOST_TOPICS
        if at not in heirs.values() and (has_room or topic.id in reserved):
            topics.append(topic.model_copy(update={"centre": _rounded(old_centres[at])}))
    return TopicSet(model=head.version, discovered_at=now, topics=topics)


def _pair_off(likeness: Floats) -> dict[int, int]:
    """New topics with old, the most alike first."""
    heirs: dict[int, int] = {}
    for new, old in sorted(np.argwhere(likeness >= _SAME_TOPIC).tolist(), key=lambda pair: -likeness[*pair]):
        if new not in heirs and old not in heirs.values():
            heirs[new] = old
    return heirs


def _rounded(centre: Floats) -> list[float]:
    return [round(value, 4) for value in centre.tolist()]
