"""The command line."""

import argparse
import builtins
import sys
from pathlib import Path
from types import ModuleType

from . import accelerate


def _run_as_main(script: Path) -> None:
    """Unlike `runpy`, leave the script as `__main__` for its threads and exit handlers."""
    if not sys.flags.safe_path:
        sys.path[0] = str(script.resolve().parent)
    module = sys.modules["__main__"] = ModuleType("__main__")
    vars(module).update(__file__=str(script), __builtins__=builtins)
    exec(compile(script.read_bytes(), script, "exec"), vars(module))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m cugraphops")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    run = commands.add_parser("run", help="run a script with scipy.sparse.csgraph accelerated")
    run.add_argument("script", metavar="SCRIPT")
    run.add_argument("ARGS", nargs=argparse.REMAINDER, help="the script's own").required = False
    script = parser.parse_args().script
    if not Path(script).is_file():
        parser.exit(2, f"cugraphops: there is no file {script!r}; give a Python script's path\n")
    sys.argv = sys.argv[sys.argv.index(script, 2) :]  # argparse may have dropped a `--`.
    accelerate()
    _run_as_main(Path(script).absolute())


if __name__ == "__main__":
    main()
