"""Frames to an MP4 or a GIF."""

import subprocess
from collections.abc import Iterable
from contextlib import closing
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

from harbor_gym.errors import InputError, require
from harbor_gym.storage import check_writable

FRAMES_PER_S = 25  # a GIF counts in hundredths of a second, and can keep this rate exactly
_ENCODINGS = {
    ".mp4": ("libx264", "yuv420p", ["-crf", "21", "-preset", "veryfast", "-movflags", "+faststart"]),
    ".gif": ("libx264rgb", "rgb24", ["-qp", "0", "-preset", "ultrafast"]),  # lossless, on the way to a palette
}


def check_video_path(path: Path) -> None:
    if path.suffix.lower() not in _ENCODINGS:
        raise InputError(f"cannot write {path}: a video's name must end in .mp4 or .gif")
    check_writable(path)
    require("imageio_ffmpeg", "render")


def write_video(path: Path, frames: Iterable[NDArray[np.uint8]]) -> None:
    """Frames are streamed, so length costs no memory. `path` is replaced only by a finished video."""
    check_video_path(path)
    import imageio_ffmpeg

    codec, pixels, settings = _ENCODINGS[path.suffix.lower()]
    frames = iter(frames)
    first = next(frames)
    with TemporaryDirectory(dir=path.parent) as folder:
        film, colours, gif = (Path(folder).resolve() / name for name in ("film.mp4", "colours.png", "film.gif"))
        writer = imageio_ffmpeg.write_frames(
            film,
            first.shape[1::-1],
            "rgb24",
            pixels,
            FRAMES_PER_S,
            None,
            None,
            codec,
            2,
            "error",
            output_params=settings,
        )
        with closing(writer):
            writer.send(None)
            for frame in chain([first], frames):
                writer.send(frame)
        if path.suffix.lower() == ".gif":
            # Undithered and with one palette, whatever stands still costs nothing after the first frame.
            _ffmpeg("-i", film, "-vf", "palettegen", colours)
            _ffmpeg("-i", film, "-i", colours, "-lavfi", "paletteuse=dither=none:diff_mode=rectangle", gif)
            film = gif
        film.replace(path)


def _ffmpeg(*arguments: str | Path) -> None:
    import imageio_ffmpeg

    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-nostdin", "-loglevel", "error", *arguments]
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    if finished.returncode:
        raise OSError(f"ffmpeg failed: {finished.stderr.strip()}")
