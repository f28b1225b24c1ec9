"""Commands in messages, such that they work as printed."""

import shlex
import shutil
import sys
from pathlib import Path

from claimbase.home import Home


def command(home: Home, *arguments: str) -> str:
    """`make run` uses an environment that is not on the PATH, and the UI has another default home than the shell."""
    installed = Path(sys.executable).with_name("claimbase")
    program = "claimbase" if shutil.which("claimbase") or not installed.exists() else str(installed)
    is_default = Path(sys.argv[0]).name == "claimbase" and home == Home.at()
    return shlex.join([program, *arguments, *([] if is_default else ["--home", str(home.root)])])


def in_the_ui(step: str, option: str) -> str:
    config = f"ops: {{{step}: {{config: {{{option}: true}}}}}}"
    return f'In the UI, hold Shift as you click "Materialize all", and enter: {config}'
