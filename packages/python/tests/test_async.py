import asyncio
import inspect
import unittest

import ptykeep
from ptykeep import AsyncClient
from support import UNTIL_GO, Place, until


class Async(unittest.IsolatedAsyncioTestCase):
    place: Place

    @classmethod
    def setUpClass(cls) -> None:
        cls.place = Place()
        cls.addClassCleanup(cls.place.end)

    async def asyncSetUp(self) -> None:
        self.folder = self.place.folder / self._testMethodName
        self.folder.mkdir()
        self.client = AsyncClient(env=self.place.env)
        self.addAsyncCleanup(self.client.aclose)
        self.session = await self.client.create_session(self.folder, rc=False)

    async def test_it_has_the_methods_of_the_blocking_client(self) -> None:
        def methods(kind: type) -> dict[str, list[str]]:
            found = inspect.getmembers(kind, inspect.isfunction)
            return {
                name: [each for each in inspect.signature(method).parameters if each != "cancel"]
                for name, method in found
                if name == "__init__" or not (name.startswith("_") or name.endswith("close"))
            }

        for name in ("Client", "Session", "Job"):
            self.assertEqual(methods(getattr(ptykeep, f"Async{name}")), methods(getattr(ptykeep, name)))

    async def test_calls_run_at_once_and_get_their_own_answers(self) -> None:
        waiting = asyncio.create_task(self.session.run(UNTIL_GO, check=True))
        async with await self.client.create_session(self.folder, rc=False) as other:
            results = await asyncio.gather(*(other.run(f"echo {n}") for n in range(40)))
            self.assertEqual([result.output for result in results], [f"{n}\n" for n in range(40)])
            await other.run("touch go")
        await waiting
        self.assertTrue((await other.get_metadata()).terminated)

    async def test_errors_are_typed(self) -> None:
        with self.assertRaises(ptykeep.CommandNotFoundError):
            await self.session.run("no-such-program", check=True)
        with self.assertRaises(ptykeep.InvalidSessionError):
            async with self.client.job("absent").stream():
                pass

    async def test_cancelling_the_task_consumes_nothing_and_the_command_goes_on(self) -> None:
        task = asyncio.create_task(self.session.run(f"echo early; {UNTIL_GO}; echo late"))
        await asyncio.to_thread(until, (self.folder / "began").exists)
        task.cancel()
        with self.assertRaises(asyncio.CancelledError):
            await task
        with self.assertRaises(ptykeep.BusyError):
            await self.session.run("true", reader="other")
        (self.folder / "go").touch()
        self.assertEqual((await self.session.wait_for_shell_prompt()).output, "early\nlate\n")

    async def test_closing_the_client_ends_its_calls(self) -> None:
        task = asyncio.create_task(self.session.run(UNTIL_GO))
        await asyncio.to_thread(until, (self.folder / "began").exists)
        await self.client.aclose()
        with self.assertRaisesRegex(ptykeep.DisconnectedError, "closed"):
            await task

    async def test_on_output_may_be_a_coroutine_function(self) -> None:
        parts: list[str] = []

        async def keep(text: str) -> None:
            await asyncio.sleep(0)
            parts.append(text)

        text = "".join(f"{n}\n" for n in range(100_000))
        await self.session.run("cat", stdin=text, on_output=keep)
        self.assertTrue("".join(parts) == text)

    async def test_a_read_of_a_stream_can_time_out_and_the_stream_goes_on(self) -> None:
        async with (
            await self.session.start_job(f"{UNTIL_GO}; seq 2") as job,
            job.stream(lines=True) as stream,
        ):
            with self.assertRaises(asyncio.TimeoutError):
                await asyncio.wait_for(anext(stream), 0.01)
            (self.folder / "go").touch()
            self.assertEqual([line async for line in stream], ["1", "2"])
            self.assertEqual(stream.exit_code, 0)

    async def test_closing_a_stream_ends_another_task_s_read(self) -> None:
        async with await self.session.start_job(UNTIL_GO) as job:
            async with job.stream() as stream:
                reading = asyncio.ensure_future(anext(stream, "ended"))
                await asyncio.sleep(0)
            self.assertEqual(await asyncio.wait_for(reading, 30), "ended")

    async def test_it_recovers_from_a_dead_daemon(self) -> None:
        await self.session.terminate()
        await asyncio.to_thread(self.place.kill_daemon)
        session = await self.client.create_session(self.folder, rc=False)
        self.assertEqual((await session.run("echo back")).output, "back\n")
