"""Every update that Panel queues for a browser is sent, without waiting for a later one."""

import asyncio
from unittest.mock import Mock

from bokeh.document import Document
from panel.io import document as writing

from saomlab.startup import prepare_server


def test_an_update_that_is_queued_as_the_one_before_ends_is_sent(monkeypatch):
    prepare_server()
    document, sent = Document(), []
    connection = Mock(_socket=object())
    connection.protocol.create = lambda kind, events: events

    async def burst():
        written = asyncio.get_running_loop().create_future()
        monkeypatch.setitem(
            writing.extra_socket_handlers, object, lambda _, msg: sent.extend(msg) or [written]
        )
        writing.schedule_write_events(document, [connection], ["view"])
        await asyncio.sleep(0)
        written.set_result(None)
        writing.schedule_write_events(document, [connection], ["verdict"])
        for _ in range(10):
            await asyncio.sleep(0)

    asyncio.run(burst())
    assert sent == ["view", "verdict"]
