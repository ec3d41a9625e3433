"""What `play` and `watch` share: a window that runs until it is closed."""

import os

import pygame

from harbor_gym.errors import InputError
from harbor_gym.interactive.inputs import Inputs
from harbor_gym.rendering.view import View
from harbor_gym.rendering.window import Window

_FRAMES_PER_S = 60
_LONGEST_FRAME_S = 0.1  # after a stall, such as dragging the window, the boat does not leap ahead


class Screen:
    def __init__(self, title: str, camera: str) -> None:
        self.view = View(camera)
        self.window = Window(title, self.view)
        if pygame.display.get_driver() in ("offscreen", "dummy") and "SDL_VIDEODRIVER" not in os.environ:
            self.window.close()
            raise InputError("there is no display to open a window on; `watch --video FILE` needs none")
        self.inputs, self.is_paused, self.shows_keys = Inputs(), False, True

    def run(self) -> None:
        seconds = 0.0
        try:
            while self.window.is_open:
                self.frame(seconds)
                seconds = min(self.window.show(_FRAMES_PER_S), _LONGEST_FRAME_S)
        finally:
            self.window.close()

    def frame(self, seconds: float) -> None:
        struck, pressed = self.inputs.read(self.window.events())
        for key in struck:
            self.is_paused ^= key == pygame.K_p
            self.shows_keys ^= key == pygame.K_TAB
            self.on_key(key)
        if not self.is_paused:
            self.advance(pressed, seconds)
        self.draw()

    def on_key(self, key: int) -> None:
        raise NotImplementedError

    def advance(self, pressed: dict[int, float], seconds: float) -> None:
        raise NotImplementedError

    def draw(self) -> None:
        raise NotImplementedError
