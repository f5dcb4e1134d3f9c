"""What a speaker's label says by itself."""

import re
from unicodedata import normalize

from callscope.results import Role

_ROLE_WORDS: dict[Role, str] = {
    "system": "system ivr bot chatbot recording announcement voicemail automated virtual",
    "agent": "agent rep representative advisor adviser operator csr support associate employee internal staff "
    "agente asesor conseiller berater atendente 客服 坐席",
    "customer": "customer cust caller client user member patient guest visitor external consumer "
    "cliente kunde 客户 用户 顾客",
}
_ROLES: dict[str, Role] = {word: role for role, known in _ROLE_WORDS.items() for word in known.split()}
_GENERIC = frozenset("spk speaker ch channel chan participant person voice unknown left right pii name".split())
_LETTERS = re.compile(r"[^\W\d_]+")


def named_role(label: str | None) -> Role:
    """The role in a label such as `AGENT`, `Caller 2` or `Dana (agent)`."""
    parts = _LETTERS.findall(normalize("NFKC", label or "").lower())
    if parts[:2] in (["customer", "service"], ["customer", "care"]):
        return "agent"
    found = {_ROLES.get(part) for part in parts}
    return next((role for role in _ROLE_WORDS if role in found), "unknown")


def is_generic(label: str) -> bool:
    """Whether the label is a recogniser's, such as `spk_0` or `Speaker B`."""
    parts = _LETTERS.findall(label.lower())
    return bool(parts) and parts[0] in _GENERIC


def name_words(label: str | None) -> set[str]:
    """The words of a label that may be a person's name."""
    parts = _LETTERS.findall((label or "").lower())
    return {part for part in parts if len(part) > 1 and part not in _ROLES and part not in _GENERIC}
