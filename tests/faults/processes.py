"""Commands in real processes. They are forked from a server that has done the imports, which take as long as a run."""

import ctypes
import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
from pathlib import Path

import pytest

from pipelines.cli import main

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["pipelines.execute", "great_expectations", "scipy.stats", __name__])
_NEW_USER, _NEW_MOUNTS = 0x10000000, 0x20000
_CANNOT_HERE = 77


class Process:
    def __init__(self, function, *arguments):
        descriptor, self._log = tempfile.mkstemp(dir=".", suffix=".log")
        os.close(descriptor)
        self._process = _CONTEXT.Process(target=_logged, args=(self._log, function, *arguments))
        self._process.start()

    def signal_after(self, seconds, number):
        """Whether it was still running."""
        self._process.join(seconds)
        if not self._process.is_alive():
            return False
        os.kill(self._process.pid, number)
        return True

    def result(self):
        """The exit status and all output."""
        self._process.join(240)
        if self._process.is_alive():
            self._process.kill()
            pytest.fail(f"The process hangs:\n{Path(self._log).read_text()}")
        if self._process.exitcode == _CANNOT_HERE:
            pytest.skip("this system does not allow user namespaces")
        return self._process.exitcode, Path(self._log).read_text()


def _logged(log, function, *arguments):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    descriptor = os.open(log, os.O_WRONLY)
    for stream in (1, 2):
        os.dup2(descriptor, stream)
    function(*arguments)


def command(home, *arguments):
    main([*map(str, arguments), "--home", str(home.root)], "claimbase")


def without_privileges(function, *arguments):
    """Root writes to read-only folders, but not from a user namespace."""
    if os.geteuid() == 0:
        _demand(ctypes.CDLL(None).unshare(_NEW_USER))
    function(*arguments)


def on_a_small_disk(home, spare_bytes, *arguments):
    """Mounts a file system, which only this process sees, in the home's place. What it then holds is copied back."""
    libc, user, group = ctypes.CDLL(None), os.geteuid(), os.getegid()
    _demand(libc.unshare(_NEW_USER | _NEW_MOUNTS))
    try:
        for name, text in [("setgroups", "deny"), ("uid_map", f"0 {user} 1"), ("gid_map", f"0 {group} 1")]:
            Path("/proc/self", name).write_text(text)
    except OSError:
        sys.exit(_CANNOT_HERE)
    outside = home.root.rename(home.root.with_name("outside"))
    home.root.mkdir()
    _demand(libc.mount(b"small", bytes(home.root), b"tmpfs", 0, b"size=200m"))
    shutil.copytree(outside, home.root, symlinks=True, dirs_exist_ok=True)
    with tempfile.TemporaryFile(dir=home.root) as filler:
        os.posix_fallocate(filler.fileno(), 0, shutil.disk_usage(home.root).free - spare_bytes)
        try:
            command(home, *arguments)
        finally:
            shutil.rmtree(outside)
            shutil.copytree(home.root, outside, symlinks=True)
            libc.umount2(bytes(home.root), 2)  # detached, though files are open
            home.root.rmdir()
            outside.rename(home.root)


def killed_at_change(number, function, *arguments):
    """Dies just before it renames, links or removes something for the `number`th time, counted from 0."""
    changes = iter(range(number))

    def audit(event, _details):
        if event in ("os.rename", "os.symlink", "os.link", "shutil.rmtree") and next(changes, None) is None:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(audit)
    function(*arguments)


def _demand(status):
    if status:
        sys.exit(_CANNOT_HERE)
