"""What the generated methods stand on."""

from __future__ import annotations

import inspect
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping
from contextlib import closing
from typing import TYPE_CHECKING

from ._cancellation import Cancellation
from ._outcomes import to_result
from ._pool import Pool
from ._record import R
from ._request import Request
from ._wire import to_params
from .results import CreateSessionResult, StartJobResult

if TYPE_CHECKING:
    from .aio import AsyncJob, AsyncSession
    from .sync import Job, Session

OutputHandler = Callable[[str], object]
AsyncOutputHandler = Callable[[str], Awaitable[object] | object]


class Caller(ABC):
    _pool: Pool

    def _invoke(
        self,
        operation: str,
        arguments: Mapping[str, object],
        kind: type[R],
        *,
        no_deadline: bool = False,
        check: bool = False,
        on_output: OutputHandler | None = None,
        cancel: Cancellation | None = None,
    ) -> R:
        params = to_params(
            arguments, self._pool.surroundings, no_deadline=no_deadline, stream=on_output is not None
        )
        with closing(Request(self._pool, operation, params)) as request:
            request.send(cancel)
            while (event := request.next_event()) is not None:
                if on_output is not None and event["type"] == "output":
                    on_output(event["data"])
        return to_result(kind, request.result or {}, check=check)

    @abstractmethod
    def _adopt_session(self, opened: CreateSessionResult) -> Session: ...

    @abstractmethod
    def _adopt_job(self, started: StartJobResult) -> Job: ...


class AsyncCaller(ABC):
    _pool: Pool

    async def _invoke(
        self,
        operation: str,
        arguments: Mapping[str, object],
        kind: type[R],
        *,
        no_deadline: bool = False,
        check: bool = False,
        on_output: AsyncOutputHandler | None = None,
    ) -> R:
        params = to_params(
            arguments, self._pool.surroundings, no_deadline=no_deadline, stream=on_output is not None
        )
        with closing(Request(self._pool, operation, params)) as request:
            await request.send_async()
            while (event := await request.next_event_async()) is not None:
                if on_output is not None and event["type"] == "output":
                    handled = on_output(event["data"])
                    if inspect.isawaitable(handled):
                        await handled
        return to_result(kind, request.result or {}, check=check)

    @abstractmethod
    def _adopt_session(self, opened: CreateSessionResult) -> AsyncSession: ...

    @abstractmethod
    def _adopt_job(self, started: StartJobResult) -> AsyncJob: ...
