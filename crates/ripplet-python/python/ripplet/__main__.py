"""The `ripplet` program, which comes with the package."""

import signal
import sys

from . import _native


def main() -> None:
    """Does what the command line asks, and exits."""
    # The program handles Ctrl-C itself, and Python's handler would hold it back until then.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.main(["ripplet", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
