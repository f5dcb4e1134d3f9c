"""The folder that a run's heads are added to."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from torch import Tensor, nn

from callscope.models.bundle import SHIPPED, load_encoder
from callscope.models.encoder import Embedder, Encoder
from callscope.models.layers import copy_onto
from callscope.models.manifest import (
    ENCODER_FILE,
    TOKENIZER_FILE,
    HeadManifest,
    HeadName,
    Manifest,
    digest,
    words_file,
)
from callscope.models.word_vectors import WordVectors
from callscope_training.export import export_head


class ModelFolder:
    """A folder that heads are added to. It carries its own encoder, so that it outlives the shipped one."""

    def __init__(self, path: Path) -> None:
        self.path, self.manifest = path, Manifest.read(path)
        self.is_wanted = True

    @classmethod
    @contextmanager
    def building(
        cls, out: Path, language: str, *, base: Path | None = None, with_encoder: bool = True
    ) -> Iterator[Self]:
        """Nothing appears at `out` unless the run ends well and the model is wanted. `base` gives its other heads."""
        shipped = Manifest.read(SHIPPED)
        files = {name: shipped.files[name] for name in (ENCODER_FILE, TOKENIZER_FILE) if with_encoder}
        origin = shipped.base_encoder if with_encoder else "word vectors"
        with tempfile.TemporaryDirectory() as scratch:
            (path := Path(scratch, "model")).mkdir()
            for name in files:
                shutil.copyfile(SHIPPED / name, path / name)
            manifest = Manifest(base_encoder=origin, languages=[language], data={}, files=files, heads={})
            manifest.first_export = shipped.first_export if with_encoder else None
            manifest.write(path)
            yield (folder := cls(path))
            if folder.is_wanted:
                copy_onto(path, base, out)

    @property
    def encoder(self) -> Encoder:
        return load_encoder(self.path, self.manifest)

    def add(
        self, name: HeadName, network: nn.Module, inputs: dict[str, Tensor], outputs: list[str], encoder: Embedder
    ) -> HeadManifest:
        export_head(network.cpu(), {key: one.cpu() for key, one in inputs.items()}, outputs, self.path / f"{name}.onnx")
        source = ENCODER_FILE
        if isinstance(encoder, WordVectors):
            encoder.save(self.path / (source := words_file(name)))
        self.manifest.files |= {file: digest(self.path / file) for file in (f"{name}.onnx", source)}
        entry = HeadManifest(encoder=self.manifest.encoder_of(name) or "", inputs=list(inputs), outputs=outputs)
        self.manifest.heads[name] = entry
        self.save()
        return entry

    def save(self, data: Mapping[str, int] | None = None) -> None:
        self.manifest.data |= data or {}
        self.manifest.write(self.path)
