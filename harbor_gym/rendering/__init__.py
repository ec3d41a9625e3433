"""Pictures of a task. Everything here reads a copy of the simulation, and never changes the simulation itself."""

from typing import Any


def __getattr__(name: str) -> Any:
    # On first use, so that harbour charts need no pygame.
    if name != "Renderer":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from harbor_gym.rendering.renderer import Renderer

    return Renderer
