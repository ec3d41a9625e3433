"""Gymnasium's render modes."""

from collections import defaultdict

import numpy as np
import pygame
from numpy.typing import NDArray

from harbor_gym.rendering.canvas import Canvas
from harbor_gym.rendering.subject import Subject
from harbor_gym.rendering.view import View
from harbor_gym.rendering.window import Window
from harbor_gym.tasks.base import Task

_HUMAN_FRAMES_PER_S = 30


class Renderer:
    def __init__(self, task: Task, mode: str | None, camera: str = "overview") -> None:
        self._task, self._mode = task, mode
        self._views: defaultdict[int, View] = defaultdict(lambda: View(camera))
        self._canvas = Canvas()
        self._window: Window | None = None
        self._shown: Subject | None = None

    def render(self, index: int) -> NDArray[np.uint8] | None:
        subject, view = Subject.of(self._task, index), self._views[index]
        if self._mode == "human":
            self._show(subject, view)
            return None
        view.draw(self._canvas, subject)
        return self._canvas.rgb()

    def _show(self, subject: Subject, view: View) -> None:
        """Play the step just taken in real time. Once the viewer has closed the window, the environment runs on."""
        if self._window is None or (self._window.is_open and not pygame.display.get_init()):
            self._window = Window(subject.title, view)
        window, moment, self._shown = self._window, self._shown, subject
        if moment is None or moment.episode != subject.episode or moment.time_s > subject.time_s:
            moment = subject
        while window.is_open:
            moment = moment.towards(subject, moment.time_s + 1 / _HUMAN_FRAMES_PER_S)
            view.draw(window.canvas, moment)
            window.show(_HUMAN_FRAMES_PER_S)
            window.events()
            if not window.is_open:
                window.close()
            if moment is subject:
                return

    def close(self) -> None:
        if self._window is not None and self._window.is_open:
            self._window.close()
