"""A run's copies of the user's boat and harbour files, which let its folder be moved and resumed."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path

from harbor_gym.errors import InputError
from harbor_gym.paths import user_path
from harbor_gym.policies.header import file_named
from harbor_gym.storage import write_atomically
from harbor_gym.training.config import TrainConfig

KEYS = {
    "env.boat": "boat.toml",
    "env.harbor": "harbor.toml",
    "train_env.boat": "train_boat.toml",
    "train_env.harbor": "train_harbor.toml",
}
"""The keys of a config that may name a file, and what a run calls its copy."""


def files_of(config: TrainConfig) -> dict[str, Path]:
    """The user's own files by key, whether or not they exist."""
    found = {}
    for key in KEYS:
        table, option = key.split(".")
        if path := file_named(option, getattr(config, table).get(option)):
            found[key] = path
    return found


def with_files(config: TrainConfig, files: Mapping[str, object]) -> TrainConfig:
    tables = {"env": dict(config.env), "train_env": dict(config.train_env)}
    for key, path in files.items():
        table, option = key.split(".")
        tables[table][option] = str(path)
    return config.model_copy(update=tables)


class InputCopies:
    def __init__(self, run: Path) -> None:
        self.folder = run / "inputs"
        self.origins_file = self.folder / "origins.json"

    def keep(self, config: TrainConfig) -> TrainConfig:
        """Copy the files that are not here yet. Returns the config with paths relative to the run folder."""
        files = files_of(config)
        if new := {key: path for key, path in files.items() if path.resolve() != self.copy_of(key)}:
            self.folder.mkdir(exist_ok=True)
            for key, path in new.items():
                write_atomically(self.copy_of(key), path.read_bytes())
            self.write_origins(self.read_origins() | new)
        return with_files(config, {key: f"{self.folder.name}/{KEYS[key]}" for key in files})

    def copy_of(self, key: str) -> Path:
        return (self.folder / KEYS[key]).resolve()

    def read_origins(self) -> dict[str, Path]:
        """Where each copy came from. Runs of release 0.1.0 have no copies."""
        if not self.origins_file.exists():
            return {}
        try:
            origins = json.loads(self.origins_file.read_bytes())
            return {key: Path(origins[key]) for key in KEYS if key in origins}
        except (ValueError, TypeError) as error:
            raise InputError(f"{self.origins_file}: damaged ({error}); the run can go on if you delete it") from None

    def write_origins(self, origins: Mapping[str, Path]) -> None:
        paths = {key: str(user_path(path).resolve()) for key, path in origins.items()}
        write_atomically(self.origins_file, json.dumps(paths, indent=2) + "\n")

    def edited(self) -> Iterator[tuple[str, Path]]:
        """The key and path of each original that now differs from its copy."""
        for key, origin in self.read_origins().items():
            if origin.is_file() and self.copy_of(key).is_file() and not _same_content(origin, self.copy_of(key)):
                yield key, origin

    def put_in(self, config: TrainConfig, stored: TrainConfig) -> TrainConfig:
        """`config` with the run's files wherever it names their originals, or others of the same content."""
        origins, kept = self.read_origins(), files_of(stored)
        same = {
            key: kept[key]
            for key, path in files_of(config).items()
            if key in kept and (path.resolve() == origins.get(key) or _same_content(path, kept[key]))
        }
        return with_files(config, same)


def _same_content(first: Path, second: Path) -> bool:
    return first.is_file() and second.is_file() and first.read_bytes() == second.read_bytes()
