import os
import socket
import unittest
from concurrent.futures import ThreadPoolExecutor

import ptykeep
from ptykeep import Client
from support import PROGRAM, Place, until


class Reaching(unittest.TestCase):
    def place(self, state: str = "state") -> Place:
        place = Place(state)
        self.addCleanup(place.end)
        return place

    def client(self, place: Place, **env: str) -> Client:
        client = Client(env={**place.env, **env})
        self.addCleanup(client.close)
        return client

    def test_a_session_gets_this_process_s_umask(self) -> None:
        place = self.place()
        self.addCleanup(os.umask, os.umask(0o027))
        session = self.client(place).create_session(place.folder, rc=False)
        self.assertEqual(session.run("umask").output, "0027\n")

    def test_a_password_file_may_be_utf_16_and_is_refused_when_in_doubt(self) -> None:
        place = self.place()
        session = self.client(place).create_session(place.folder, rc=False)
        session.run('read -rs x; [ "$x" = sésame ]')
        path = place.folder / "password"
        for doubtful in (b"\nsesame", "sésame".encode("latin-1")):
            path.write_bytes(doubtful)
            with self.assertRaises(ptykeep.InvalidArgumentError):
                session.send_password(password_file=str(path))
        path.write_bytes("sésame\r\n".encode("utf-16"))
        self.assertEqual(session.send_password(password_file=str(path)).exit_code, 0)

    def test_many_first_calls_start_one_daemon_through_the_program_on_path(self) -> None:
        place = self.place()
        program = place.folder / "ptykeep"
        program.write_text(f'#!/bin/sh\necho "$@" >>"$HOME/starts"\nexec "{PROGRAM}" "$@"\n')
        program.chmod(0o755)
        client = self.client(place, PTYKEEP_BIN="", PATH=f"{place.folder}:{place.env['PATH']}")
        with ThreadPoolExecutor(8) as pool:
            self.assertEqual(list(pool.map(lambda _: client.list_sessions().sessions, range(8))), [[]] * 8)
        self.assertEqual((place.folder / "starts").read_text(), "server start\n")

    def test_a_daemon_that_cannot_be_started_is_explained(self) -> None:
        place = self.place()
        with self.assertRaisesRegex(ptykeep.SpawnError, "absent.*PTYKEEP_BIN"):
            self.client(place, PTYKEEP_BIN=str(place.folder / "absent")).list_sessions()
        with self.assertRaisesRegex(ptykeep.SpawnError, "PTYKEEP_MAX_SESSIONS"):
            self.client(place, PTYKEEP_MAX_SESSIONS="many").list_sessions()
        with self.assertRaisesRegex(ptykeep.DisconnectedError, "ptykeep server start"):
            Client(env=place.env, start=False).list_sessions()

    def test_it_never_connects_in_a_folder_that_is_not_private(self) -> None:
        place = self.place()
        place.home.mkdir()
        link = place.folder / "link"
        link.symlink_to(place.home)
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(str(place.home / "daemon.sock"))
            listener.listen()
            listener.setblocking(False)
            for home, mode, problem in ((place.home, 0o777, "other users"), (link, 0o700, "symbolic link")):
                place.home.chmod(mode)
                for start in (True, False):
                    with self.assertRaisesRegex(ptykeep.SpawnError, problem):
                        Client(env=place.env, home=home, start=start).list_sessions()
            self.assertRaises(BlockingIOError, listener.accept)

    def test_a_state_folder_may_have_a_long_path(self) -> None:
        self.assertEqual(self.client(self.place("x" * 150)).list_sessions().sessions, [])

    def test_sessions_get_the_clients_environment_less_the_token(self) -> None:
        place = self.place()
        client = self.client(place, COLOUR="red", PTYKEEP_TOKEN="secret", ODD=os.fsdecode(b"\xff"))
        result = client.create_session("~", rc=False).run("echo $COLOUR ${PTYKEEP_TOKEN-none}")
        self.assertEqual((result.output, result.cwd), ("red none\n", str(place.folder)))

    def test_a_call_that_the_daemon_dies_under_is_not_repeated_and_the_next_one_works(self) -> None:
        place = self.place()
        client = self.client(place)
        session = client.create_session(place.folder, rc=False)
        with ThreadPoolExecutor() as pool:
            call = pool.submit(session.run, "echo once >>count; touch began; sleep 30")
            until((place.folder / "began").exists)
            # This leaves an idle connection, which is dead by the next call.
            client.list_sessions()
            place.kill_daemon()
            self.assertIsInstance(call.exception(), ptykeep.DisconnectedError)
        self.assertEqual(client.create_session(place.folder, rc=False).run("cat count").output, "once\n")
        self.assertEqual(session.get_metadata().exit_reason, "lost")
        session.terminate()
