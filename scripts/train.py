"""The same as `harbor-gym train`."""

import sys

from harbor_gym.cli.app import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
