"""What the stores hold. A change to these shapes needs a new `FORMAT_VERSION`, and old data must still open."""

from datetime import datetime
from typing import Literal

from callscope.errors import StoreError
from callscope.intake.sources import as_version
from callscope.results import Output, Purpose, RedactedTurn, Result, Review, SafeFacts, Survey, Topic

FORMAT_VERSION = 3

IdOrigin = Literal["platform", "location", "declared"]


def check_format(version: int, what: str) -> None:
    if version > FORMAT_VERSION:
        raise StoreError(f"{what} was written by a newer Callscope (format {version}); upgrade to open it")


class Origin(Output):
    """Which file a result came from, for choosing between copies."""

    file: str
    folder: str
    place: str | None
    version: str
    arrived_at: datetime
    id_origin: IdOrigin
    quality: tuple[int, ...]


class StoredCall(Output):
    result: Result
    origin: Origin
    revision: int = 0
    """Counts writes, so that two writers cannot undo each other."""


class StoredFacts(Output):
    """A contact record, survey or review, kept under the name of the call that it describes."""

    name: str
    sender: str
    """A sender's record replaces its own earlier one, and no other's."""
    folder: str
    version: str
    updated_at: datetime
    facts: SafeFacts
    survey: Survey | None = None
    review: Review | None = None

    @property
    def precedence(self) -> str:
        return self.version


class FileOutcome(Output):
    """What became of a file, or of one piece of a large one."""

    file: str
    source: str
    version: str
    arrived_at: datetime
    piece: int = 0
    pieces: int = 1
    analyzed: int = 0
    contact_records: int = 0
    imported: int = 0
    """Rows of surveys or reviews, or one for a scorecard or other setting."""
    skipped: int = 0
    rejected: int = 0
    state: Literal["queued", "failed", "done"] = "done"
    """`failed` when something other than the file was at fault, so that it is worth trying again."""
    reasons: list[str] = []

    @property
    def precedence(self) -> str:
        """A repeated event that is queued or fails must not hide that this version was done."""
        return f"{self.version}.{int(self.state == 'done')}"


class Tombstone(Output):
    """What is left of an erased call or customer, so that they are not taken in again."""

    key: str
    """A hash of the call's name, or of the customer's hash."""
    erased_at: datetime
    sketch: str = ""
    """Tells the call from another with its name. Without one, the name is enough."""

    @property
    def precedence(self) -> str:
        return as_version(int(self.erased_at.timestamp() * 1e6))


class LiveTurn(Output):
    key: str
    part_of: str | None = None
    """The key of the whole turn that will replace this early piece of it."""
    label: str | None
    """The role, or a keyed hash of a label that names none."""
    order: float
    turn: RedactedTurn


class LiveSummary(SafeFacts):
    """A call that has no final transcript yet."""

    id: str
    state: Literal["in_progress", "ended", "replaced"] = "in_progress"
    language: str | None = None
    purpose: Purpose | None = None
    topic: Topic | None = None
    updated_at: datetime | None = None


class LiveRecord(LiveSummary):
    turns: list[LiveTurn] = []
    """Only the opening, in which the purpose is looked for."""
    names: list[str] = []
    """Keyed hashes of the words masked as names, so that a later mention is masked too."""
    is_published: bool = True
    revision: int = 0
