"""Errors that a user can put right. The command line prints these without a traceback."""

import sys
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from importlib import import_module
from types import ModuleType


class InputError(ValueError):
    """A file, option or array that cannot be used. The message names the cause."""


class UnknownKeywordError(InputError, TypeError):
    """Also a `TypeError` in Python's own words, by which TorchRL learns what an environment does not take."""


class MissingExtraError(ImportError):
    """An optional dependency is not installed. The message says how to get it."""


def idle_option(option: str, reason: str) -> InputError:
    """`reason` names what would let it act, or what to use instead."""
    return InputError(f"{option} would have no effect: {reason}")


def note(text: str) -> None:
    """What the user should know, though nothing is wrong."""
    print(f"note: {text}", file=sys.stderr)


def suggest(word: str, choices: Iterable[str]) -> str:
    """The end of an error message: the nearest right spelling, or else all of them."""
    known = sorted(choices)
    nearest = get_close_matches(word, known, n=1, cutoff=0.5)
    return f"did you mean {nearest[0]!r}?" if nearest else f"choose from: {', '.join(known)}"


def refuse_unknown_options(given: Iterable[str], known: Collection[str]) -> None:
    for key in given:
        if key not in known:
            raise InputError(f"unknown option {key!r}; {suggest(key, known)}")


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say which extra brings it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f'{module} is not installed. It comes with harbor-gym[{extra}]: in a clone, run pip install ".[{extra}]"'
        ) from error
