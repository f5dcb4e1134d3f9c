"""Cuts greetings, introductions and line trouble from the text that is shown."""

import re
from collections.abc import Sequence

from callscope.results import Redacted
from callscope.text import unmasked_words

_LONGEST_SHOWN = 1000

_BE = r"(?:['’]s| is)"
_NAME_MASK = r"(?:\[(?:NAME|PII)\] ?)+"
# Without punctuation, an introduction ends where a clause begins.
_CLAUSE_START = (
    r"(?:i|i['’](?:m|ve|d)|we|we['’](?:re|ve)|my|our|your?|and|so|just|um|uh|can|could|it['’]s|there['’]s"
    r"|calling|ringing|about|regarding|with|the reason|to|is|do|how|sorry)\b"
)
_NAME_WORD = rf"(?!{_CLAUSE_START})[^\W\d][\w'’&-]*"
_COMPANY = rf"(?:calling |ringing |here |over )?(?:from|at|with) {_NAME_WORD}(?: {_NAME_WORD}){{0,4}}"
_INTRODUCTION_END = rf"(?=\s*[,.!;]|\s+{_CLAUSE_START}|$)"
_NOT_A_NAME = r"(?!(?:the|an?|not|\w+ing|\w+ed|stuck|still|due|missing|gone|down|back|wrong|urgent)\b)"

_INTRODUCTIONS = (
    rf"(?:my name{_BE}|this is|it{_BE}|i['’]m|i am) {_NAME_MASK}(?:here|speaking|again)?"
    rf"(?: ?{_COMPANY}{_INTRODUCTION_END})?",
    rf"my name{_BE} {_NAME_WORD}(?: {_NAME_WORD})?(?: {_COMPANY})?{_INTRODUCTION_END}",
    rf"(?:this is|it{_BE}) {_NOT_A_NAME}{_NAME_WORD}(?: {_NAME_WORD})? "
    rf"(?:{_COMPANY}|here|speaking){_INTRODUCTION_END}",
    r"this is (?-i:[A-Z][a-z]+(?: [A-Z][a-z]+)?)(?=[,.!])",
)
_LINE_TROUBLE = (
    r"(?:can|could|do) you (?:still )?hear me(?: (?:now|okay|ok|alright|all right|better))*",
    r"i (?:can['’]t|cannot|can barely|can hardly|couldn['’]t) hear you(?: very well)?",
    r"(?:you['’]re|you are|you were) (?:breaking|cutting) (?:up|out)(?: a (?:bit|little))?",
    r"(?:it['’]s a |this is a )(?:bad|terrible) line|the line['’]s (?:bad|terrible)",
    r"are you (?:still )?there|is that (?:any )?better(?=[?,.]| i\b|$)",
)
_PLEASANTRIES = (
    rf"(?:hi|hello|hey|hiya) {_NAME_WORD}(?= (?:um|uh|so|yeah|it{_BE} \w+ from|this is|my name|i['’]m calling)\b)",
    rf"(?:hi|hello|hey|hiya)(?: there| again| everyone)?(?:,? (?:{_NAME_MASK}|(?-i:[A-Z][a-z]+)(?=[,.!])))?",
    rf"good (?:morning|afternoon|evening|day)(?:,? (?:{_NAME_MASK}|everyone|(?-i:[A-Z][a-z]+)(?=[,.!])))?",
    r"(?:morning|afternoon|evening|well|right|sure|great|perfect|good|no|now|look|listen|sorry)(?=[,.!]| i\b| so\b)",
    r"how are you(?: doing)?(?: today)?|(?:i )?hope you['’]re (?:doing )?well",
    r"i['’]m (?:good|fine|well|okay)(?=,? thank|[,.!])",
    r"thank(?:s| you)(?: (?:so|very) much)?(?: for (?:taking my call|holding|waiting|asking))?(?! (?:for|to)\b)",
    r"(?:i['’]m )?sorry (?:to (?:bother|trouble|disturb) you|about that)",
    r"u[mh]+|erm?|oh|ah|hm+|mm+|mhm|yes|yeah|yep|okay|ok|alright|all right|so(?! (?:many|much|far)\b)|and|sir|ma['’]am",
    rf"{_NAME_MASK}(?=[,.!?]| (?:it{_BE}|this is|i|i['’]m)\b)",
)
_END = r"(?:(?<=[\] ])|(?![\w'’-]))[\s,.!?;:…–—-]*"
_OPENING = re.compile(
    rf"(?:(?>{'|'.join(_INTRODUCTIONS + _LINE_TROUBLE + _PLEASANTRIES)}){_END})+",
    re.IGNORECASE,
)
_ASIDE = re.compile(rf"\b(?:{'|'.join(_LINE_TROUBLE + _INTRODUCTIONS[:2])}|u[mh]+|erm){_END}", re.IGNORECASE)


def simplify(fragments: Sequence[Redacted], language: str = "en") -> Redacted:
    """Join the fragments and keep what matters. Text that is nothing but pleasantry stays."""
    whole = " ".join(" ".join(fragments).split())
    if len(whole) > _LONGEST_SHOWN:
        whole = whole[:_LONGEST_SHOWN].rsplit(" ", 1)[0] + "…"
    if language != "en":
        return Redacted(whole)  # "um" is a word in Portuguese and German.
    opening = _OPENING.match(whole)
    rest = _ASIDE.sub("", whole[opening.end() if opening else 0 :]).strip(" ,")
    return Redacted(rest if unmasked_words(rest) else whole)
