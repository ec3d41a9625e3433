"""A picture, the buffers behind it, and flat drawing on it."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
import pygame
from numpy.typing import ArrayLike, NDArray

from harbor_gym.rendering import palette
from harbor_gym.rendering.mesh import Floats, segments
from harbor_gym.rendering.raster import flat
from harbor_gym.rendering.raster.lighting import Queue, new_queue
from harbor_gym.rendering.raster.solids import BAND_ROWS, SAMPLES, new_layer
from harbor_gym.rendering.raster.water import SCRATCH_ROWS

SIZE = (960, 640)
_CIRCLE = np.exp(2j * np.pi * np.arange(33) / 32).view(np.float64).reshape(-1, 2)
_FINER = 3
_OPAQUE = np.int32(-1 << 24)


class Canvas:
    """Places on it are (column, row)."""

    def __init__(self, size: tuple[int, int] = SIZE) -> None:
        self.size = self.width, self.height = width, height = size
        self.image = np.zeros((height, width), np.int32)
        self.water = np.zeros((4, height, width), np.float32)
        self.band, self.mirror = new_layer(width, BAND_ROWS, SAMPLES), new_layer(width, height, 1)
        self._queue = new_queue(0)
        self.scratch = np.zeros((SCRATCH_ROWS, width), np.float32)

    def empty_queue(self, triangles: int) -> Queue:
        if len(self._queue.corners) < 2 * triangles:
            self._queue = new_queue(3 * triangles)
        self._queue.filled[0] = 0
        return self._queue

    def rgb(self) -> NDArray[np.uint8]:
        frame = np.empty((self.height, self.width, 3), np.uint8)
        flat.unpack(self.image.ravel(), frame.ravel())
        return frame

    def surface(self) -> pygame.Surface:
        return pygame.image.frombuffer((self.image | _OPAQUE).data, self.size, "BGRA")

    def fill(self, corners: ArrayLike, colour: int, opacity: float = 1.0) -> None:
        """A convex polygon."""
        flat.fill_polygon(self.image, np.ascontiguousarray(corners, np.float64), colour, float(opacity))

    def lines(self, ends: ArrayLike, colour: int, width: float, opacity: float = 1.0) -> None:
        """`ends` has two places for each line."""
        flat.draw_lines(self.image, np.ascontiguousarray(ends, np.float64), colour, float(width), float(opacity))

    def circle(self, centre: ArrayLike, radius: float, colour: int, width: float = 0, opacity: float = 1.0) -> None:
        """A ring, or with no width a disc."""
        ring = np.add(centre, radius * _CIRCLE)
        if width:
            self.lines(segments(ring), colour, width, opacity)
        else:
            self.fill(ring, colour, opacity)

    def arrow(self, start: Any, end: Any, colour: int, width: float = 3.0) -> None:
        tail, tip = complex(*start), complex(*end)
        head = (tip - tail) * min(3.6 * width / (abs(tip - tail) or 1), 1)
        corners = np.array([tail, tip - 0.9 * head, tip, tip - head * (1 + 0.5j), tip - head * (1 - 0.5j)])
        places = corners.view(np.float64).reshape(-1, 2)
        self.lines(places[None, :2], colour, width)
        self.fill(places[2:], colour)

    def box(self, left: float, top: float, width: float, height: float, colour: int, opacity: float = 1.0) -> None:
        right, bottom = left + width, top + height
        self.fill([(left, top), (right, top), (right, bottom), (left, bottom)], colour, opacity)

    def panel(
        self, left: int, top: int, width: int, height: int, colour: int = palette.PANEL, opacity: float = 0.88
    ) -> None:
        flat.stamp(self.image, _rounded(width, height), left, top, colour, opacity)

    def text(
        self, words: str, x: float, y: float, size: int = 14, colour: int = palette.TEXT, align: float = 0
    ) -> None:
        """`y` is the middle of the line. `align` is 0 for text that starts at `x`, and 1 for text that ends there."""
        mask = _lettering(words, size)
        flat.stamp(self.image, mask, round(x - align * mask.shape[1]), round(y - len(mask) / 2), colour, 1.0)

    def label(self, words: str, x: float, y: float, colour: int = palette.TEXT, size: int = 12) -> None:
        """Text centred on a panel of its own."""
        width, height = text_width(words, size) + size, 2 * size - 4
        self.panel(round(x - width / 2), round(y - height / 2), width, height)
        self.text(words, x, y, size, colour, 0.5)


def text_width(words: str, size: int) -> int:
    return _lettering(words, size).shape[1]


def direction(angle_rad: float) -> Floats:
    """On the canvas, clockwise from straight up."""
    return np.array([math.sin(angle_rad), -math.cos(angle_rad)])


@lru_cache(maxsize=512)
def _lettering(words: str, size: int) -> NDArray[np.uint8]:
    large = np.hstack([_glyph(letter, size) for letter in [*filter(str.isprintable, words), " "]])
    width = (large.shape[1] - _glyph(" ", size).shape[1]) // _FINER + 1
    return (large[:, : _FINER * width].reshape(-1, width, _FINER) @ np.ones(_FINER, np.float32)).astype(np.uint8)


@lru_cache(maxsize=2048)
def _glyph(letter: str, size: int) -> NDArray[np.float32]:
    """Its columns are finer than pixels, so that small text is evenly spaced."""
    pygame.font.init()  # and no font is kept, since any other environment's close() may shut pygame down
    font = pygame.font.Font(None, round(_FINER * 1.45 * size))
    drawn = pygame.surfarray.array_alpha(font.render(letter + " ", True, "white")).T[:, : font.size(letter)[0]]
    rows = font.get_linesize() // _FINER
    padded = np.pad(drawn, ((0, _FINER * rows), (0, 0)))[: _FINER * rows]
    return padded.reshape(rows, _FINER, drawn.shape[1]).mean(1, dtype=np.float32) / _FINER


@lru_cache(maxsize=64)
def _rounded(width: int, height: int) -> NDArray[np.uint8]:
    radius = min(9, height / 2)
    x, y = (np.maximum(np.abs(np.arange(side) + 0.5 - side / 2) - side / 2 + radius, 0) for side in (width, height))
    return (255 * np.clip(radius + 0.5 - np.hypot(x, y[:, None]), 0, 1)).astype(np.uint8)
