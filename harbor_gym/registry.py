"""The tasks that Gymnasium and the command line know by name."""


def register_task() -> None: ...


def register_bundled_tasks() -> None: ...
