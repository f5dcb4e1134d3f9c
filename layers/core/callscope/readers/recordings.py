"""Adds pitch and loudness to a call's turns from its stereo recording."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from callscope import limits
from callscope.calls import Call, Contour, Turn
from callscope.contours import contour
from callscope.errors import InputError
from callscope.extras import need_extra

_RATE = 8000
_FRAME, _STEP = 512, 160  # The paper's 64 ms frames, every 20 ms.
_LOWEST_HERTZ, _HIGHEST_HERTZ = 60, 500
_SILENT_DECIBELS = -60.0
_SPEECH_RANGE_DECIBELS = 30.0

_Samples = NDArray[np.float32]


def need_audio_extra() -> None:
    need_extra("audio", ["librosa"], "reading recordings")


def with_voice(call: Call, recording: Path) -> Call:
    """Each speaker is measured on the channel that is the louder during their turns."""
    need_audio_extra()
    import soundfile

    timed = {at: turn for at, turn in enumerate(call.turns) if turn.start is not None and (turn.end or 0) > turn.start}
    if not timed:
        raise InputError("the transcript has no start and end times to find its turns in the recording")
    try:
        with soundfile.SoundFile(recording) as sound:
            if sound.channels != 2:
                raise InputError("the recording is not stereo, with one side on each channel")
            if sound.frames > limits.RECORDING_SECONDS * sound.samplerate:
                raise InputError(f"the recording is over the limit of {limits.RECORDING_SECONDS // 3600} hours")
            # Read twice, a turn at a time, so that the recording is never held whole.
            energy: dict[str | None, _Samples] = defaultdict(lambda: np.zeros(2, dtype=np.float32))
            for turn in timed.values():
                energy[turn.speaker] += np.square(_stretch(sound, turn)).sum(axis=0)
            channel = _channels(energy)
            voices = {
                at: _measure(_stretch(sound, turn)[:, channel[turn.speaker]], sound.samplerate)
                for at, turn in timed.items()
            }
    except soundfile.LibsndfileError:
        raise InputError("the recording cannot be read as WAV") from None
    turns = [turn.model_copy(update=voices.get(at)) for at, turn in enumerate(call.turns)]
    return call.model_copy(update={"turns": turns})


def _stretch(sound: Any, turn: Turn) -> _Samples:
    first, last = (min(round((moment or 0) * sound.samplerate), sound.frames) for moment in (turn.start, turn.end))
    sound.seek(first)
    samples: _Samples = sound.read(min(last - first, limits.MEASURED_TURN_SECONDS * sound.samplerate), dtype="float32")
    return samples


def _channels(energy: dict[str | None, _Samples]) -> dict[str | None, int]:
    # Against the channel's own total, since one side is often recorded much the quieter.
    totals = np.sum(list(energy.values()), axis=0) + 1e-9 if len(energy) > 1 else 1.0
    return {speaker: int(np.argmax(both / totals)) for speaker, both in energy.items()}


def _measure(samples: _Samples, rate: int) -> dict[str, Contour | None]:
    import librosa

    if len(samples) * _RATE < _FRAME * rate:
        return {}
    samples = librosa.resample(np.nan_to_num(samples), orig_sr=rate, target_sr=_RATE)
    framing: dict[str, Any] = {"frame_length": _FRAME, "hop_length": _STEP, "center": False}
    decibels = 20 * np.log10(librosa.feature.rms(y=samples, **framing)[0] + 1e-9)
    is_speech = decibels > max(_SILENT_DECIBELS, decibels.max() - _SPEECH_RANGE_DECIBELS)
    hertz, is_voiced, _ = librosa.pyin(
        samples, fmin=_LOWEST_HERTZ, fmax=_HIGHEST_HERTZ, sr=_RATE, resolution=0.25, **framing
    )
    tracks = {"pitch": (np.log(hertz), is_voiced & is_speech), "loudness": (decibels, is_speech)}
    return {
        name: contour([float(value) if ok else None for value, ok in zip(*track, strict=True)], _STEP / _RATE)
        for name, track in tracks.items()
    }
