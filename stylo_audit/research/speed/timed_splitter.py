"""`python -m` this, with a log file and a command line, to log the splitter's CPU seconds.

Forked workers inherit the timer. It runs once for each batch of commits, so it costs nothing.
"""

import os
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from stylo_audit import cli


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command line does, before NumPy
    from stylo_audit.encoder import subtokens

    log, split = Path(sys.argv.pop(1)), subtokens.subtokens

    def timed(names: Sequence[str]) -> list[subtokens.Words]:
        start = time.process_time()
        words = split(names)
        with log.open("a") as file:
            print(time.process_time() - start, file=file)
        return words

    subtokens.subtokens = timed
    cli.main()


if __name__ == "__main__":
    main()
