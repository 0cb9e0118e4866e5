"""The sandbox behind TLS, at the far end of a relay that delays each packet as a long wire would."""

import asyncio
import ssl
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import trustme

_LOOPBACK = "127.0.0.1"


async def _carry(source: asyncio.StreamReader, sink: asyncio.StreamWriter, delay: float, opens_at: float) -> None:
    """Deliver each packet `delay` seconds after it was sent. None is sent before `opens_at`."""
    loop = asyncio.get_running_loop()
    in_flight: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue()

    async def deliver() -> None:
        with closing(sink):
            while True:
                due, packet = await in_flight.get()
                await asyncio.sleep(due - loop.time())
                if not packet:
                    return
                sink.write(packet)

    delivering = asyncio.create_task(deliver())
    with suppress(OSError):
        while packet := await source.read(1 << 16):
            in_flight.put_nowait((max(loop.time(), opens_at) + delay, packet))
    in_flight.put_nowait((0, b""))
    await delivering


async def _forward(port: int, round_trip: float, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    # On loopback the kernel answers TCP's handshake at once, so its round trip is added to the first packet's.
    opens_at = asyncio.get_running_loop().time() + round_trip
    far_reader, far_writer = await asyncio.open_connection(_LOOPBACK, port)
    await asyncio.gather(
        _carry(reader, far_writer, round_trip / 2, opens_at), _carry(far_reader, writer, round_trip / 2, opens_at)
    )


@contextmanager
def distant_tls(url: str, round_trip_ms: int, folder: Path) -> Iterator[dict[str, str]]:
    """Yield the environment variables that reach the server at `url` through the relay, and trust its certificate."""
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(_LOOPBACK).configure_cert(context)
    authority.cert_pem.write_to_path(folder / "ca.pem")
    loop = asyncio.new_event_loop()

    def listen(far_port: int, round_trip: float, tls: ssl.SSLContext | None) -> asyncio.Server:
        return loop.run_until_complete(
            asyncio.start_server(partial(_forward, far_port, round_trip), _LOOPBACK, ssl=tls)
        )

    secure = listen(urlsplit(url).port, 0, context)
    relay = listen(secure.sockets[0].getsockname()[1], round_trip_ms / 1000, None)
    threading.Thread(target=loop.run_forever, daemon=True).start()
    try:
        # Unlike SSL_CERT_FILE, this adds to the system's store, whose loading is part of a real call's cost.
        yield {
            "LINEAR_API_URL": f"https://{_LOOPBACK}:{relay.sockets[0].getsockname()[1]}/graphql",
            "REQUESTS_CA_BUNDLE": str(folder / "ca.pem"),
        }
    finally:
        for server in (relay, secure):
            loop.call_soon_threadsafe(server.close)
