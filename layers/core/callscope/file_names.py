"""What differs between the names of one call's files, and nothing else."""

import re
from pathlib import PurePosixPath

_EXTENSIONS = re.compile(
    r"(?:\.(?:gz|jsonl?|ndjson|vtt|srt|txt|[ct]sv|xls[xm]|vcon|wav|mp[34]|m4a|flac|ogg|transcript|cc))+$", re.IGNORECASE
)
_COPY_MARK = re.compile(r"^redacted[-_]|[-_.](?:redacted|unredacted|raw)$", re.IGNORECASE)
_COPY_FOLDERS = {"redacted", "unredacted", "raw", "subtitles"}


def is_file_name(text: str) -> bool:
    return bool(_EXTENSIONS.search(text))


def shared_path(path: str) -> PurePosixPath:
    """The path that a recording has in common with its raw, redacted and subtitle transcripts."""
    *folders, name = _EXTENSIONS.sub("", path).split("/")
    kept = [folder for folder in folders if folder.lower() not in _COPY_FOLDERS]
    return PurePosixPath("/".join(_COPY_MARK.sub("", part) for part in (*kept, name)))
