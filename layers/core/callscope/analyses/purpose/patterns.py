"""The paper's seven language patterns, on lower-case words without punctuation."""

import re
from collections.abc import Sequence

from callscope.results import PurposeKind, RedactedTurn
from callscope.text import words


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile(r"\b(?:" + "|".join(patterns) + r")\b")


_WE = r"(?:i|we)"
_SOFTENER = r"(?: (?:just|really|only|actually|also|still|was|were|am|are|do|um|uh))*"
_CALLING = r"(?:calling|ringing|phoning|reaching out|contacting you|getting in touch)"

_PHRASES: dict[PurposeKind, re.Pattern[str]] = {
    "call_purpose": _any_of(
        r"(?:reason|purpose) (?:for|of|why|that|i|i'm|we're)(?: \S+){0,3} (?:call|calling|called|ringing|rang)",
        rf"(?<!for ){_CALLING}(?: (?:you|back|today|up|in|just))* (?:about|because|regarding|to|in regards?|with)",
        rf"{_WE} (?:called|rang|phoned) (?:about|because|to)",
        rf"(?:that's|that is) why (?:i'm|i am|we're) {_CALLING}",
        r"(?:it's|it is|this is)(?: just)? (?:about|regarding|concerning) (?:my|your|our|the|a|an)",
        r"(?:quick|courtesy) call (?:about|to)",
    ),
    "desire": _any_of(
        rf"{_WE}{_SOFTENER} (?:need|needed|want|wanted|wanna|wish|would like|would love|like to|have to)",
        rf"{_WE}'d{_SOFTENER} (?:like|love)",
        rf"{_WE}(?:'m|'re)?{_SOFTENER} (?:hoping|looking|wondering|interested in|trying to|wanting|curious)",
        rf"(?:can|could|may) {_WE}(?: please)? (?:get|book|change|cancel|order|pay|check|add|return|update)",
        r"(?:can|could) you(?: please)? (?:help me (?:with|to)|send|tell me|check|cancel|change|reset)",
        r"how (?:do|can) i",
    ),
    "problem": _any_of(
        r"(?:having|have|got|there's|there is)(?: \S+){0,3} (?:problems?|issues?|trouble|hard time|error)",
        r"(?:not|isn't|aren't|stopped|doesn't|won't|didn't) (?:working|work|load|loading|open|start|update)",
        r"(?:hasn't|haven't|never|not|didn't) (?:arrived?|came|come|received?|turned up|been paid)",
        rf"{_WE}(?:'ve| have)? (?:lost|forgot|forgotten|(?:been|was|were|got) (?:over)?charged)",
        rf"{_WE} (?:can't|cannot|am unable to) (?:log|sign|get|access|find|use|open)",
        r"(?:is|was|are|were|been|it's|arrived) (?:broken|stolen|damaged|missing|declined|wrong|leaking)",
    ),
    "update": _any_of(
        r"(?:an|quick|some|good|bad) (?:update|news)",
        r"(?:let|letting) you know",
        r"(?:follow|following) up",
        r"(?:remind|inform|notify) you",
    ),
}
_PROMPT = _any_of(
    rf"how (?:can|may|could|might) {_WE} (?:help|assist|be of|direct)",
    rf"what (?:can|may) {_WE} (?:do for|help|assist)",
    r"what(?:'s| is| was| seems to be) (?:the|your) (?:problem|issue|trouble|matter|reason|query|question)",
    r"what(?:'s| is) (?:it|this|that|the call|your call) (?:about|regarding|concerning|for)",
    r"what(?:'s| is) (?:going on|happening|happened|wrong|up)",
    r"what (?:are you|were you) (?:calling|ringing)",
    r"what (?:brings you|do you need|would you like to do)",
    rf"^(?:can|may) {_WE} help",
)
_EMPTY_SIGNPOST = _any_of(
    r"(?:have|had|got|ask|ask you)(?: (?:a|some|one|quick|few|couple|of))* (?:questions?|query|something)$",
    r"(?:need|want|like|for|get)(?: (?:some|your|a|little|bit|of))* (?:help|assistance)(?: please)?$",
    r"(?:you can|you could|can you|could you) help(?: me)?(?: please| out)?$",
    r"(?:have|having|got)(?: (?:a|an|some|bit|of))* (?:problem|issue|trouble)$",
    r"(?:questions?|issue|problem|help) (?:about|on|with|regarding) (?:an?|my|your) (?:account|item|product)$",
)
_NOT_A_PURPOSE = _any_of(
    r"(?:speak|talk) (?:to|with)",
    r"(?:need|want|have) to (?:verify|confirm your|ask you|put you|transfer|go)",
    r"(?:need|get|have) your (?:\S+ ){0,2}(?:name|number|address|birth|id|email)",
    r"wrong number|can't hear|anything else|that's all|all i need(?:ed)?",
)
_GREETING = re.compile(r"(?:hi|hello|hey|hiya|good (?:morning|afternoon|evening))\b")
_LONG_GREETING_WORDS = 30
_GREETING_TURNS = 6


def _plain(text: str) -> str:
    return " ".join(words(text))


def is_prompt(text: str) -> bool:
    """Whether the text asks the other side why they are calling."""
    return bool(_PROMPT.search(_plain(text)))


def is_ruled_out(text: str) -> bool:
    """Whether the text only sounds like a purpose: a bare signpost, or the business of any call."""
    plain = _plain(text)
    return bool(_NOT_A_PURPOSE.search(plain) or (len(plain) < 80 and _EMPTY_SIGNPOST.search(plain)))


def kind_of(turn: RedactedTurn, earlier: Sequence[RedactedTurn]) -> PurposeKind:
    """The first pattern that `turn` fits, given the speech before it."""
    plain = _plain(turn.text)
    for kind, phrases in _PHRASES.items():
        if phrases.search(plain):
            return kind
    own = [before for before in earlier[-2:] if before.speaker == turn.speaker]
    if any(_EMPTY_SIGNPOST.search(_plain(before.text)) for before in own):
        return "continuation"
    if any(is_prompt(before.text) for before in earlier[-2:] if is_other_side(before, turn)):
        return "question_response"
    is_long = plain.count(" ") + 1 >= _LONG_GREETING_WORDS
    if is_long and len(earlier) < _GREETING_TURNS and _GREETING.match(plain):
        return "greeting"
    return "other"


def is_other_side(one: RedactedTurn, other: RedactedTurn) -> bool:
    return one.speaker != other.speaker or one.speaker == "unknown"
