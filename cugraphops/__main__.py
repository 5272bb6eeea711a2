"""The command line."""

import argparse
import runpy
import sys
from pathlib import Path

from . import accelerate


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m cugraphops")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    run = commands.add_parser("run", help="run a script with scipy.sparse.csgraph accelerated")
    run.add_argument("script", metavar="SCRIPT")
    run.add_argument("arguments", metavar="ARGS", nargs=argparse.REMAINDER, help="the script's own")
    script = parser.parse_args().script
    if not Path(script).is_file():
        parser.exit(2, f"cugraphops: there is no file {script!r}; give a Python script's path\n")
    # As under `python SCRIPT`. The arguments are not argparse's, which has dropped any `--`.
    sys.argv = sys.argv[sys.argv.index(script, 2) :]
    if not sys.flags.safe_path:
        sys.path[0] = str(Path(script).resolve().parent)
    accelerate()
    runpy.run_path(script, run_name="__main__")


if __name__ == "__main__":
    main()
