"""The program: what concerns the whole process, around the commands."""

import gc
import signal
import sys


def run() -> int:
    # Importing our libraries makes a million objects, and at the usual threshold scanning those is half of a short run.
    gc.set_threshold(100_000)
    try:
        from eva_jury.cli.main import main

        return main()
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    finally:
        gc.freeze()  # nor need they be scanned on the way out


if __name__ == "__main__":
    sys.exit(run())
