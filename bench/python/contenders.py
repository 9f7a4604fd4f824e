"""`contenders.py NAME ARGS`: for each count on stdin, takes that many samples and prints their milliseconds."""

import json
import os
import pty
import re
import shutil
import subprocess
import sys
import time


def spawned(programs, expected):
    programs = [[shutil.which(argv[0]), *argv[1:]] for argv in programs]
    pattern = re.compile(expected.encode())

    def sample():
        for argv in programs:
            done = subprocess.run(argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, check=True)
        assert pattern.search(done.stdout), done.stdout

    return sample


def pexpect_echo():
    import pexpect

    env = {**os.environ, "PS1": "READY>", "HISTFILE": "", "TERM": "dumb"}
    shell = pexpect.spawn("bash", ["--norc", "--noprofile"], env=env, echo=False)
    shell.delaybeforesend = shell.delayafterread = None
    shell.expect_exact("READY>")

    def sample():
        shell.sendline("echo hi")
        shell.expect_exact("READY>")
        assert shell.before == b"hi\r\n", shell.before

    return sample


def bare_pty(path, expected_bytes):
    buffer = bytearray(65536)

    def sample():
        master, slave = pty.openpty()
        with subprocess.Popen(["cat", path], stdout=slave):
            total = 0
            while total < expected_bytes:
                total += os.readv(master, [buffer])
        os.close(master)
        os.close(slave)
        assert total == expected_bytes, total

    return sample


def client_echo(session_id):
    from ptykeep import Client

    session = Client().session(session_id)

    def sample():
        result = session.run("echo hi")
        assert (result.output, result.exit_code) == ("hi\n", 0), result

    return sample


def milliseconds(sample):
    start = time.perf_counter()
    sample()
    return (time.perf_counter() - start) * 1000


if __name__ == "__main__":
    contender = globals()[sys.argv[1]](*json.loads(sys.argv[2]))
    for line in sys.stdin:
        print(json.dumps([milliseconds(contender) for _ in range(int(line))]), flush=True)
