"""The many names that exports give to the same column or header line."""

import re
from collections.abc import Sequence

FACTS = ("id", "started_at", "direction", "language", "agent", "queue", "customer")

# In order of preference.
_NAMES = {
    "text": "text transcript utterance transcription transcripttext utterancetext messagetext content message "
    "sentence speech phrase dialogue dialog comment body words said",
    "speaker": "role participantrole speakerrole speakertype speaker speakerlabel speakername speakerid participant "
    "party side who from author sender channel name",
    "id": "callid contactid conversationid interactionid sessionid recordingid chatid transcriptid callnumber callno "
    "callreference callref call conversation filename file recording id",
    "order": "turn turnnumber turnindex turnno sequence seq",
    "start": "start starttime begin begintime beginoffset startoffset offset in timestamp time",
    "end": "end endtime endoffset stop stoptime finish out",
    "length": "duration length",
    "started_at": "startedat callstart callstarttime calldatetime datetime initiationtimestamp started startdate "
    "calldate date calltime",
    "direction": "direction calldirection initiationmethod",
    "language": "language languagecode lang locale",
    "agent": "agent agentname agentusername agentid advisor rep",
    "queue": "queue queuename queueid skill department team",
    "customer": "customer customerid customernumber customerphone callerid callernumber ani phone phonenumber caller "
    "customername",
}
_MEANINGS = {name: (meaning, rank) for meaning, names in _NAMES.items() for rank, name in enumerate(names.split())}
_UNIT = re.compile(r"(?:in)?(?:milliseconds|millis|msec|ms|seconds|secs?|s|utc|h*mmss)$")
_MILLISECONDS = re.compile(r"(?:milliseconds|millis|msec|ms)$")


def plain_name(header: str) -> str:
    return re.sub(r"[\W_]", "", header.lower())


def meaning_of(header: str) -> tuple[str, int] | None:
    name = plain_name(header[:60])
    return _MEANINGS.get(name) or _MEANINGS.get(_UNIT.sub("", name))


def find_columns(headers: Sequence[str]) -> dict[str, int]:
    """The position of the best column for each meaning."""
    known = [(found, position) for position, header in enumerate(headers) if (found := meaning_of(header))]
    return {meaning: position for (meaning, _), position in sorted(known, reverse=True)}


def counts_milliseconds(header: str) -> bool:
    return bool(_MILLISECONDS.search(plain_name(header)))
