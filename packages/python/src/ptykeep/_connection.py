"""One socket to the daemon, which carries one request at a time."""

import asyncio
import json
import socket
from collections import deque
from contextlib import suppress

from ._wire import Message, encode_ack
from .errors import DisconnectedError

# Small enough that the allocator does not go to the kernel for each read's buffer.
_READ_BYTES = 64 * 1024

HELLO_ID = 0
REQUEST_ID = 1
_ACK = encode_ack(REQUEST_ID)


class Connection:
    """Its `*_async` methods need a socket that does not block, and belong to no one event loop."""

    def __init__(self, link: socket.socket) -> None:
        self.socket = link
        self._lines: deque[bytes] = deque()
        self._unfinished = bytearray()

    def send(self, data: bytes) -> bool:
        """False if the daemon had gone. It then never had the whole message, so nothing has run."""
        try:
            self.socket.sendall(data)
        except ConnectionError:
            return False
        return True

    async def send_async(self, data: bytes) -> bool:
        try:
            await asyncio.get_running_loop().sock_sendall(self.socket, data)
        except ConnectionError:
            return False
        return True

    def acknowledge(self) -> None:
        """Asks for a further event. The daemon's window is so small that this never fills the socket."""
        self.send(_ACK)

    def receive(self) -> Message:
        while not self._lines:
            self._read()
        message: Message = json.loads(self._lines.popleft())
        return message

    async def receive_async(self) -> Message:
        # Not `loop.sock_recv`, which loses what it has read when its task is cancelled at that moment.
        loop, descriptor = asyncio.get_running_loop(), self.socket.fileno()
        while not self._lines:
            readable = asyncio.Event()
            loop.add_reader(descriptor, readable.set)
            try:
                await readable.wait()
            finally:
                loop.remove_reader(descriptor)
            with suppress(BlockingIOError):
                self._read()
        return self.receive()

    def hang_up(self) -> None:
        """Cancels the request and wakes its caller, from any thread. Only that caller closes the socket."""
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)

    def _read(self) -> None:
        try:
            chunk = self.socket.recv(_READ_BYTES)
        except ConnectionError:
            chunk = b""
        if not chunk:
            raise DisconnectedError(
                "The link to the daemon closed before it answered, and the call is not repeated. "
                "Call list_sessions to see what is left."
            )
        self._unfinished += chunk
        if b"\n" in chunk:
            *lines, rest = bytes(self._unfinished).split(b"\n")
            self._lines.extend(lines)
            self._unfinished = bytearray(rest)
