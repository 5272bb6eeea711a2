"""The command line."""

import sys
import warnings

from .._base.errors import BackendUnavailableError
from .._base.messages import message_of
from . import arguments, destination, formats, script
from .reading_flags import with_flags
from .terminal import say

_REFUSALS = (ValueError, TypeError, MemoryError, OSError, ImportError, BackendUnavailableError)
# What a shell reports for a program that SIGINT or SIGPIPE has ended.
_INTERRUPTED, _PIPE_CLOSED = 130, 141


def _explained(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return with_flags(message_of(error)) or type(error).__name__


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    say(f"warning: {with_flags(message_of(message).on_one_line())}")


def _answer(options: arguments.Options) -> int:
    from . import commands, rank  # They load SciPy, which `run` leaves until its script needs it.

    if vars(options).get("output"):
        destination.check(options.output, commands.inputs(options))
    match options.command:
        case "reach" | "closure":
            from . import reach  # Rules and languages take time to load, and no other needs them.

            return reach.reach(options) if options.command == "reach" else reach.closure(options)
        case "rank":
            rank.rank(options)
        case "info":
            destination.write(formats.listing(commands.info(options)))
        case "warm":
            from .warm import warm

            destination.write(formats.listing(warm()))
        case "convert":
            commands.convert(options)
        case name:
            report = commands.ANALYSES[name](options)
            destination.write(formats.FORMATS[options.output_format](report), options.output)
            if report.note:
                say(report.note)
    return 0


def main(words: list[str] | None = None) -> int:
    """Carry out a command, by default the process's own, and return the exit status."""
    words = sys.argv[1:] if words is None else words
    try:
        options = arguments.parse(words)
        if options.command != "run":
            with warnings.catch_warnings():
                warnings.showwarning = _show_warning
                return _answer(options)
        source = None if options.is_module else script.read(options.script)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        return _PIPE_CLOSED
    except (*_REFUSALS, Warning) as error:  # A warning is raised under `python -W error`.
        say(_explained(error))
        return 2
    # Out here, the script's own errors keep their tracebacks. argparse may have dropped a `--`.
    script.run(source, words[words.index(options.script, 1) :], options.report)
    return 0
