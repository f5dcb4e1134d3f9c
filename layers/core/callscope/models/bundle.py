"""Loading the heads that the pipeline runs."""

import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from callscope.models.encoder import Encoder
from callscope.models.manifest import HeadManifest, HeadName, Manifest
from callscope.models.runtime import Graph

SHIPPED = Path(__file__).parent / "shipped"


@dataclass(frozen=True)
class Head:
    """A small network and the encoder whose vectors it reads."""

    graph: Graph
    encoder: Encoder
    manifest: HeadManifest
    languages: list[str]
    version: str


Models = dict[HeadName, Head]


def load_folder(folder: Path) -> Models:
    manifest = Manifest.read(folder)
    encoder = Encoder(folder)
    models: Models = {}
    for name, head in manifest.heads.items():
        identity = f"{head.encoder} {manifest.files[f'{name}.onnx']} {sorted(head.settings.items())}"
        version = hashlib.sha256(identity.encode()).hexdigest()[:12]
        models[name] = Head(Graph(folder / f"{name}.onnx"), encoder, head, manifest.languages, version)
    return models


@cache
def _shipped() -> Models:
    return load_folder(SHIPPED)


def load_models(folder: Path | None = None) -> Models:
    """The shipped heads, replaced by any that `folder` holds."""
    return _shipped() | (load_folder(folder) if folder else {})
