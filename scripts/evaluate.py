"""The same as `harbor-gym evaluate`."""

import sys

from harbor_gym.cli.app import main

if __name__ == "__main__":
    main(["evaluate", *sys.argv[1:]])
