import re

import ptykeep
from ptykeep import Cancellation, Client
from support import UNTIL_GO, Place, SharedDaemon


class Streams(SharedDaemon):
    def test_on_output_gets_all_of_the_text_whatever_the_budget(self) -> None:
        parts: list[str] = []
        result = self.session.run("seq 200000", on_output=parts.append)
        self.assertTrue(result.output_truncated)
        self.assertTrue("".join(parts) == "".join(f"{n}\n" for n in range(1, 200_001)))

    def test_on_output_is_live_and_may_call_the_client(self) -> None:
        def answer(text: str) -> None:
            if "early" in text:
                self.open().run("touch go")

        self.session.run(f"echo early; {UNTIL_GO}", on_output=answer, check=True)

    def test_an_error_in_on_output_ends_the_wait_only(self) -> None:
        with self.assertRaises(ZeroDivisionError):
            self.session.run(f"echo early; {UNTIL_GO}", on_output=lambda _: 1 / 0)
        self.let_go()
        self.session.wait_for_shell_prompt(check=True)

    def test_a_session_streams_from_the_moment_of_the_call_and_consumes_nothing(self) -> None:
        self.session.run("echo 0")
        with self.session.stream(pattern=re.compile(r"^\d+$")) as stream:
            self.assertEqual(self.session.run("seq 3; exit 5").output[:6], "1\n2\n3\n")
            self.assertEqual(list(stream), ["1", "2", "3"])
        self.assertEqual(stream.exit_code, 5)

    def test_a_job_streams_from_its_start(self) -> None:
        job = self.session.start_job(r"printf 'a\n\n\033[1mb\033[m\nlast'")
        job.wait()
        self.assertEqual(list(job.stream(lines=True)), ["a", "", "b", "last"])
        self.assertEqual("".join(job.stream()), "a\n\nb\nlast")
        self.assertIn("\x1b[1mb", "".join(job.stream(raw=True)))

    def test_a_raw_stream_leaves_out_what_was_on_the_screen(self) -> None:
        self.session.run("echo old")
        stream = self.session.stream(raw=True)
        self.session.run("echo new; exit")
        text = "".join(stream)
        self.assertEqual(("old" in text, "new\r\n" in text), (False, True))

    def test_a_stream_is_refused_at_once_and_can_be_cancelled(self) -> None:
        with self.assertRaises(ptykeep.InvalidSessionError):
            self.client.session("absent").stream()
        with self.assertRaises(ptykeep.InvalidArgumentError):
            self.session.stream(pattern="(")
        cancellation = Cancellation()
        stream = self.session.stream(cancel=cancellation)
        cancellation.cancel()
        with self.assertRaises(ptykeep.CallCancelledError):
            list(stream)

    def test_a_slow_stream_counts_what_it_missed(self) -> None:
        place = Place()
        self.addCleanup(place.end)
        with Client(env={**place.env, "PTYKEEP_MAX_SESSION_STORAGE_BYTES": "100000"}) as client:
            session = client.create_session(place.folder, rc=False)
            stream = session.stream(lines=True)
            session.run("seq 300000; exit")
            self.assertIn("300000", list(stream)[-5:])
            self.assertGreater(stream.dropped_bytes, 0)
