"""A window on a view, with the keys and the mouse that change what it shows."""

import numpy as np
import pygame

from harbor_gym.errors import InputError
from harbor_gym.rendering.canvas import SIZE, Canvas
from harbor_gym.rendering.view import View

VIEW_KEYS = [("C", "next view"), ("mouse", "look and zoom"), ("V  F", "rays, forces")]
_SMALLEST, _LARGEST = (720, 480), (2560, 1600)


class Window:
    def __init__(self, title: str, view: View) -> None:
        try:
            pygame.display.init()  # not pygame.init(), which would open an audio device
            pygame.display.set_mode(SIZE, pygame.RESIZABLE)
        except pygame.error as error:
            raise InputError(f"cannot open a window: {error}") from None
        pygame.display.set_caption(f"harbor-gym: {title}")
        self.view, self.canvas, self.is_open = view, Canvas(), True
        self._clock = pygame.time.Clock()

    def events(self) -> list[pygame.event.Event]:
        """All that has happened, once the view has acted on what concerns it."""
        view, events = self.view, pygame.event.get()
        for event in events:
            key = event.key if event.type == pygame.KEYDOWN else None
            if event.type == pygame.QUIT or key == pygame.K_ESCAPE:
                self.is_open = False
            elif key == pygame.K_c:
                view.camera.cycle()
            elif key == pygame.K_v:
                view.shows_rays = not view.shows_rays
            elif key == pygame.K_f:
                view.shows_forces = not view.shows_forces
            elif event.type == pygame.MOUSEWHEEL:
                view.camera.zoom_by(event.y)
            elif event.type == pygame.MOUSEMOTION and event.buttons[0]:
                view.camera.dragged += np.divide(event.rel, self.canvas.height)
            elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_RIGHT:
                view.camera.centre()
        return events

    def show(self, frames_per_s: float) -> float:
        """Put the canvas on the screen, wait for the next frame, and return the seconds since the last."""
        screen = pygame.display.get_surface()
        assert screen is not None
        picture = self.canvas.surface()
        if screen.get_size() != self.canvas.size:
            picture = pygame.transform.smoothscale(picture, screen.get_size())
        screen.blit(picture, (0, 0))
        pygame.display.flip()
        width, height = np.clip(screen.get_size(), _SMALLEST, _LARGEST).tolist()
        if (width, height) != self.canvas.size:
            self.canvas = Canvas((width, height))
        return self._clock.tick(frames_per_s) / 1000

    def close(self) -> None:
        self.is_open = False
        pygame.display.quit()
