"""A program that adds the pickled episodes on its standard input to the Minari storage in the folder that it is given.

It is a process of its own because HDF5 does not survive a failed write: h5py complains from every finaliser, and then
crashes. So the first complaint ends this at once, with its cause on standard output.
"""

import os
import pickle
import re
import sys
from collections.abc import Iterator

from minari.data_collector import EpisodeBuffer
from minari.dataset.minari_storage import MinariStorage


def _episodes() -> Iterator[EpisodeBuffer]:
    with open(sys.stdin.fileno(), "rb") as pipe:
        while pipe.peek():
            yield EpisodeBuffer(**pickle.load(pipe))


def _give_up(error: BaseException | None) -> None:
    number = re.search(r"errno\W+(\d+)", str(error), re.IGNORECASE)
    print(os.strerror(int(number[1])) if number else repr(error), flush=True)
    os._exit(1)


if __name__ == "__main__":
    sys.excepthook = lambda _, error, __: _give_up(error)
    sys.unraisablehook = lambda complaint: _give_up(complaint.exc_value)
    MinariStorage.read(sys.argv[1]).update_episodes(_episodes())
