"""The `kronket` command: this process becomes the compiled program that lies in the package."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from . import _core


def main() -> NoReturn:
    # Python ignores SIGPIPE, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(Path(_core.__file__).parent / "bin" / "kronket", ["kronket", *sys.argv[1:]])


if __name__ == "__main__":
    main()
