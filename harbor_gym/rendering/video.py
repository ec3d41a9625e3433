"""Frames to an MP4 or a GIF."""

import subprocess
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from harbor_gym.errors import InputError, require
from harbor_gym.outputs import replacing

FRAMES_PER_S = 25  # a GIF counts in hundredths of a second, and can keep this rate exactly
_ENCODINGS = {
    ".mp4": ("-c:v", "libx264", "-pix_fmt", "yuv420p", "-crf", "21", "-preset", "veryfast", "-movflags", "+faststart"),
    ".gif": ("-c:v", "libx264rgb", "-qp", "0", "-preset", "ultrafast"),  # lossless, on the way to a palette
}


def check_video_path(path: Path) -> None:
    if path.suffix.lower() not in _ENCODINGS:
        raise InputError(f"cannot write {path}: a video's name must end in .mp4 or .gif")
    require("imageio_ffmpeg", "render")


def write_video(path: Path, frames: Iterable[NDArray[np.uint8]]) -> None:
    """Frames are streamed, so length costs no memory. `path` is replaced only by a finished video."""
    check_video_path(path)
    frames = iter(frames)
    first = next(frames)
    raw = ("-f", "rawvideo", "-pix_fmt", "rgb24", "-s", f"{first.shape[1]}x{len(first)}", "-r", str(FRAMES_PER_S))
    with replacing(path) as partial:
        film, colours = partial.with_suffix(".mp4"), partial.with_name("colours.png")
        _ffmpeg(*raw, "-i", "-", *_ENCODINGS[path.suffix.lower()], film, frames=chain([first], frames))
        if path.suffix.lower() == ".gif":
            # Undithered and with one palette, whatever stands still costs nothing after the first frame.
            _ffmpeg("-i", film, "-vf", "palettegen", "-update", "1", colours)
            dithering = "paletteuse=dither=none:diff_mode=rectangle"
            _ffmpeg("-i", film, "-f", "png_pipe", "-i", colours, "-lavfi", dithering, partial)
        else:
            film.replace(partial)


def _ffmpeg(*arguments: str | Path, frames: Iterable[NDArray[np.uint8]] = ()) -> None:
    command = [require("imageio_ffmpeg", "render").get_ffmpeg_exe(), "-loglevel", "error", *arguments]
    # With the signals as Python has them, a limit on file sizes is an error that ffmpeg reports, and not its death.
    with subprocess.Popen(command, restore_signals=False, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as encoder:
        assert encoder.stdin is not None
        with suppress(BrokenPipeError):
            encoder.stdin.writelines(frame.data for frame in frames)
        complaints = encoder.communicate()[1].decode(errors="replace").splitlines()
    if encoder.returncode or complaints:  # it exits with 0 when only the file's end could not be written
        cause = complaints[0].rpartition(": ")[2] if complaints else f"exit status {encoder.returncode}"
        raise OSError(f"ffmpeg could not write the video: {cause}")
