"""Running `harbor-gym` in tests."""

import io
import json
import os
import subprocess
import sys
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import pytest

from harbor_gym.cli.app import main

ROOT = Path(__file__).parents[1]
SPRINT = ("sprint", "--import", "tests.sprint")
QUICK = {"num_envs": 16, "validate_every_steps": 2048, "validation_episodes": 16, "score_episodes": 32}
QUICK_PPO = QUICK | {"learning_rate": 0.01, "n_steps": 16, "batch_size": 128, "net_arch": [16]}


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


def as_flags(settings):
    return [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]


def run(*words):
    """In this process, which spares the start-up."""
    out, err, status = io.StringIO(), io.StringIO(), 0
    with redirect_stdout(out), redirect_stderr(err):
        try:
            main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
    return Result(status, out.getvalue(), err.getvalue())


def refusal(*words):
    result = run(*words)
    assert (result.status, result.out) == (2, ""), result
    return result.err


def start_python(*words, **options):
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, *map(str, words)], env=environment, **pipes, **options)


@contextmanager
def files_limited_to(size_bytes):
    resource = pytest.importorskip("resource")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size_bytes, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
