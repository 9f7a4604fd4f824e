"""A scratch HOME and state folder, with the real daemon."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path

from ptykeep import Client, Session

PROGRAM = os.environ.get("PTYKEEP_BIN") or str(Path(__file__).resolve().parents[3] / "bin/ptykeep.js")
UNTIL_GO = "touch began; until [ -e go ]; do sleep .02; done"


def until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 30
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError("The condition never held")
        time.sleep(0.005)


class Place:
    def __init__(self, state: str = "state") -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="ptykeep-test-")).resolve()
        self.home = self.folder / state
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.folder),
            "SHELL": "/bin/bash",
            "PTYKEEP_HOME": str(self.home),
            "PTYKEEP_BIN": PROGRAM,
        }

    def server(self, *args: str) -> str:
        return subprocess.run([PROGRAM, "server", *args], env=self.env, capture_output=True, text=True).stdout

    def kill_daemon(self) -> None:
        os.kill(json.loads(self.server("status", "--json"))["pid"], signal.SIGKILL)
        until(lambda: not json.loads(self.server("status", "--json"))["running"])

    def end(self) -> None:
        self.server("stop")
        shutil.rmtree(self.folder)


class SharedDaemon(unittest.TestCase):
    """One daemon for the class, and for each test a client, a folder and a session."""

    place: Place

    @classmethod
    def setUpClass(cls) -> None:
        cls.place = Place()
        cls.addClassCleanup(cls.place.end)

    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=self.place.folder))
        self.client = Client(env=self.place.env, cwd=self.folder)
        self.addCleanup(self.client.close)
        self.session = self.open()

    def open(self) -> Session:
        session = self.client.create_session(self.folder, rc=False)
        self.addCleanup(session.__exit__)
        return session

    def until_begun(self) -> None:
        until((self.folder / "began").exists)

    def let_go(self) -> None:
        (self.folder / "go").touch()
