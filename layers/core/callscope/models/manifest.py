"""The description that travels with a folder of models."""

import hashlib
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ValidationError

from callscope.errors import ModelError, describe
from callscope.models.calibration import Calibration

FORMAT_VERSION = 3
MANIFEST_FILE = "manifest.json"
ENCODER_FILE = "encoder.onnx"
TOKENIZER_FILE = "tokenizer.json"
CARD_FILE = "MODEL_CARD.md"
BASE_FOLDER = "base"

HeadName = Literal["roles", "redaction", "purpose", "salience", "conduct", "meaning", "graph", "lstm", "similarity"]


def words_file(head: HeadName) -> str:
    return f"{head}.words.npz"


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def refuse_if_taken(folder: Path) -> None:
    if (folder / MANIFEST_FILE).exists():
        raise ModelError(f"{folder} already holds a model; choose another folder")


class HeadManifest(BaseModel):
    encoder: str
    """The SHA-256 of the encoder, or the word vectors, that this head was trained on."""
    inputs: list[str]
    outputs: list[str]
    """The class that each output column stands for."""
    settings: dict[str, float] = {}
    metrics: dict[str, float] = {}
    masked_inputs: list[str] = []
    """Features that training never saw, which the network therefore ignores."""
    calibration: Calibration | None = None


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    base_encoder: str
    languages: list[str]
    data: dict[str, int]
    """How many calls each training file gave."""
    simulated_inputs: list[str] = []
    files: dict[str, str]
    first_export: str | None = None
    """Where the encoder's weights have been exported again, the SHA-256 of their first file.

    Heads go on naming that, so their versions, and all that a centre has tuned for those versions, stay in force.
    """
    heads: dict[HeadName, HeadManifest]

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Read the manifest and check every file against it."""
        try:
            text = (folder / MANIFEST_FILE).read_bytes()
            if _Versioned.model_validate_json(text).format_version > FORMAT_VERSION:
                raise ModelError(f"{folder} was made by a newer Callscope; upgrade to use it")
            manifest = cls.model_validate_json(text)
            damaged = [name for name, sha in manifest.files.items() if digest(folder / name) != sha]
        except OSError as error:
            raise ModelError(f"{folder} is not a model folder: {error.strerror}: {error.filename}") from None
        except ValidationError as error:
            raise ModelError(f"{folder / MANIFEST_FILE} is damaged: {describe(error)}") from None
        if damaged:
            raise ModelError(f"{folder / damaged[0]} does not match its manifest; copy or train it again")
        for name, head in manifest.heads.items():
            if f"{name}.onnx" not in manifest.files:
                raise ModelError(f"{folder} lacks the file of its {name} head")
            if head.encoder != manifest.encoder_of(name):
                raise ModelError(f"the {name} head in {folder} was trained for another encoder")
        return manifest

    def encoder_of(self, head: HeadName) -> str | None:
        """The hash by which that head must name the vectors that this folder gives it."""
        encoder = self.files.get(ENCODER_FILE)
        return self.files.get(words_file(head), encoder and (self.first_export or encoder))

    @property
    def file_names(self) -> set[str]:
        return {MANIFEST_FILE, CARD_FILE, *self.files}

    def write(self, folder: Path) -> None:
        (folder / MANIFEST_FILE).write_text(self.model_dump_json(indent=2) + "\n")


class _Versioned(BaseModel):
    format_version: int
