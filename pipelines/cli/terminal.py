"""The terminal: users' text must not act as control codes there, and Ctrl-C must work."""

import io
import logging
import os
import re
import signal
import sys
import threading

from claimbase.plumbing.errors import ClaimbaseError

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spells out control characters, in a form that is also a valid escape inside a JSON string."""
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def well_formed(argument: str) -> str:
    """Bytes that were not UTF-8 reach us as lone surrogates."""
    return argument.encode("utf-8", "replace").decode()


def one_line(text: str) -> str:
    """For a list, in which a line break would pass for a new entry."""
    return printable(text.replace("\n", " "))


def standard_input() -> bytes:
    if not sys.stdin:
        raise ClaimbaseError("Standard input is closed, so there is nothing to read for -.")
    return sys.stdin.buffer.read()


def replace_closed_streams() -> None:
    """A scheduler may start us without them. The next file to be opened would take their number, and our output."""
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:
            os.dup2(os.open(os.devnull, os.O_RDWR), number)
            os.set_inheritable(number, True)
            if number:
                setattr(sys, name, open(number, "w", encoding="utf-8", closefd=False))  # noqa: SIM115


def write_any_character() -> None:
    """Files and pipes get UTF-8 whatever the locale. A terminal gets escapes for what it cannot show."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")


def never_lose_ctrl_c() -> None:
    """Python ignores an interrupt that strikes in a finalizer, so that one is sent again."""

    def resend(unraisable: "sys.UnraisableHookArgs") -> None:
        if "Interrupt" in unraisable.exc_type.__name__:
            threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
        else:
            sys.__unraisablehook__(unraisable)

    if sys.unraisablehook is sys.__unraisablehook__:
        sys.unraisablehook = resend


class _StderrHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + printable(record.getMessage()), file=sys.stderr, flush=True)


_HANDLER = _StderrHandler()


def log_to_stderr() -> None:
    logger = logging.getLogger("claimbase")
    logger.addHandler(_HANDLER)
    logger.setLevel(logging.INFO)
    logger.propagate = False
    # It logs a traceback of a Ctrl-C that it then raises as well.
    logging.getLogger("sqlalchemy.pool").setLevel(logging.CRITICAL)
