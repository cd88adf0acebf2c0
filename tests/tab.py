"""A scripted browser tab, which signs in and speaks Bokeh's protocol."""

import asyncio
import json
import re
import secrets
from http.cookies import SimpleCookie
from urllib.parse import urlencode

from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import websocket_connect

PATIENCE_SECONDS = 90
FAULTS = re.compile(r"notice error|through a fault|limit in this class|class is full|short of memory")


def models(node):
    """Every model in a serialised document."""
    if isinstance(node, dict):
        if "attributes" in node:
            yield node
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from models(child)


class Tab:
    """What a browser does, less the drawing."""

    def __init__(self, url: str) -> None:
        self.url, self.cookies, self.errors = url, SimpleCookie(), []

    def headers(self) -> dict[str, str]:
        cookies = "; ".join(f"{name}={cookie.coded_value}" for name, cookie in self.cookies.items())
        return {"Cookie": cookies, "Origin": self.url.rstrip("/")}

    async def fetch(self, path: str, form: dict[str, str] | None = None):
        response = await AsyncHTTPClient().fetch(
            self.url + path,
            method="POST" if form else "GET",
            body=form and urlencode(form),
            headers=self.headers(),
            follow_redirects=False,
            raise_error=False,
            request_timeout=PATIENCE_SECONDS,
        )
        for cookie in response.headers.get_list("Set-Cookie"):
            self.cookies.load(cookie)
        return response

    async def sign_in(self, code: str, path: str = "login"):
        await self.fetch(path)
        return await self.fetch(path, {"code": code, "_xsrf": self.cookies["_xsrf"].value})

    async def token(self, query: str) -> str:
        return re.search(r'"token":\s*"([^"]+)"', (await self.fetch(f"?{query}")).body.decode())[1]

    async def connect(self, token: str) -> None:
        request = HTTPRequest(f"ws{self.url[4:]}ws", headers=self.headers(), request_timeout=PATIENCE_SECONDS)
        self.socket = await websocket_connect(request, subprotocols=["bokeh", token], max_message_size=2**28)
        self.socket.protocol.set_nodelay(True)  # As browsers do.
        await self.hear('"ACK"')
        await self.send("PULL-DOC-REQ", {})
        self.document = await self.hear('"roots"')

    async def open(self, query: str) -> None:
        await self.connect(await self.token(query))
        await self.event("document_ready")

    async def send(self, kind: str, content: dict) -> None:
        for part in ({"msgid": secrets.token_hex(8), "msgtype": kind}, {}, content):
            await self.socket.write_message(json.dumps(part))

    async def event(self, name: str, **values) -> None:
        data = {"type": "event", "name": name, "values": {"type": "map", "entries": list(values.items())}}
        event = {"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": data}
        await self.send("PATCH-DOC", {"events": [event]})

    async def hear(self, words: str) -> str:
        """The next message that holds these words."""
        async with asyncio.timeout(PATIENCE_SECONDS):
            while (message := await self.socket.read_message()) is not None:
                if isinstance(message, str):
                    if '"roots"' not in message and (fault := FAULTS.search(message)):
                        self.errors.append(message[fault.start() :][:200])
                    if words in message:
                        return message
        raise ConnectionError("The server closed the connection.")

    def component(self, kind: str, words: str = "") -> dict[str, str]:
        for model in models(json.loads(self.document)):
            attributes = model["attributes"]
            if attributes.get("class_name") == kind and words in json.dumps(attributes["data"]):
                return {"id": model["id"]}
        raise LookupError(f"The page has no {kind} with {words!r}.")
