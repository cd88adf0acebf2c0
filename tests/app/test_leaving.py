"""What a real server does with a tab's connection, and with its objects once it has closed."""

import asyncio
import gc
import socket
import weakref
from concurrent.futures import ThreadPoolExecutor

import panel as pn
from tornado.ioloop import IOLoop

from saomlab import memory
from saomlab.startup import open_session
from tests.tab import Tab


def test_a_tab_is_answered_promptly_and_its_objects_are_freed_when_it_closes(monkeypatch):
    objects, released = [], []
    monkeypatch.setattr(memory, "release_soon", lambda: released.append(True))

    def build():
        page = open_session()
        objects.extend(map(weakref.ref, [pn.state.curdoc, page]))
        return page

    async def visit():
        # As with `panel serve`, the server is made before any of our code runs.
        options = {"address": "127.0.0.1", "port": 0, "show": False, "start": False, "verbose": False}
        server = pn.serve(
            {"/": build},
            loop=IOLoop.current(),
            websocket_origin="*",
            **options,
            check_unused_sessions_milliseconds=50,
            unused_session_lifetime_milliseconds=600_000,
        )
        server.start()
        try:
            for query in ("page=home", "page=sde", "page=course&lesson=cat"):
                tab = Tab(f"http://127.0.0.1:{server.port}/")
                await tab.open(query)
                leave(server.get_sessions("/")[-1])
                tab.socket.close()
            async with asyncio.timeout(60):
                while any(one() is not None for one in objects):
                    await asyncio.sleep(0.2)
                    gc.collect()
        finally:
            server.stop()

    def leave(session):
        (connection,) = session._subscribed_connections
        assert connection._socket.ws_connection.stream.socket.getsockopt(
            socket.IPPROTO_TCP, socket.TCP_NODELAY
        )
        session.request_expiration()

    # On a thread, because Playwright may have this one's event loop.
    with ThreadPoolExecutor(1) as pool:
        pool.submit(asyncio.run, visit()).result()
    assert len(objects) == 6 and len(released) == 3
