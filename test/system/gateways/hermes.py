"""
A stand-in for Hermes Agent, made from its documentation and source: `ctx`, and what a platform adapter sees.
It loads the plugin from the Hermes home that it is given, and takes one command a line on standard input.
"""

import asyncio
import importlib.util
import json
import os
import sys
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from threading import Event, Thread
from types import ModuleType, SimpleNamespace
from unittest.mock import patch
from urllib.parse import urlsplit


def tell(**message):
    print(json.dumps(message), flush=True)


class Outcome(Enum):
    SUCCESS = "success"
    FAILURE = "failure"
    CANCELLED = "cancelled"


@dataclass
class MessageEvent:
    text: str
    source: SimpleNamespace
    message_id: str


class BasePlatformAdapter:
    def __init__(self, config, platform):
        self.sources, self.replies, self.work = {}, {}, set()

    def _mark_connected(self):
        pass

    def _mark_disconnected(self):
        pass

    def build_source(self, chat_id, chat_name, chat_type, user_id, user_name):
        self.sources[chat_id] = SimpleNamespace(chat_id=chat_id, user_id=user_id)
        return self.sources[chat_id]

    async def handle_message(self, event):
        """Returns at once. The work goes on in the background."""
        chat = event.source.chat_id
        if event.text == "/stop":
            tell(event="stopped", chat=chat)
            self.replies[chat].cancel()
        else:
            self.replies[chat] = asyncio.get_running_loop().create_future()
            self.work.add(asyncio.create_task(self._process(event, self.replies[chat])))

    async def _process(self, event, reply):
        await self.on_processing_start(event)
        outcome = Outcome.SUCCESS
        if os.environ.get(ctx.platform["allow_all_env"]) == "true" and "DENY_EVERYONE" not in os.environ:
            tell(event="message", chat=event.source.chat_id, sender=event.source.user_id, text=event.text)
            try:
                await self.send(event.source.chat_id, await reply)
            except asyncio.CancelledError:
                outcome = Outcome.CANCELLED
        await self.on_processing_complete(event, outcome)


class Context:
    def __init__(self):
        self.hooks, self.skills, self.platform, self.adapter = {}, {}, None, None
        self.middleware, self.calls = {}, {}

    def register_middleware(self, kind, callback):
        self.middleware[kind] = callback

    def register_hook(self, name, callback):
        self.hooks[name] = callback

    def register_skill(self, name, path):
        self.skills[name] = path.read_text(encoding="utf-8")

    def register_platform(self, **platform):
        self.platform = platform


def begin_call(kind, session_id):
    """Takes a call through the middleware, and holds it there until the function that this returns is called."""
    entered, over, results = Event(), Event(), []

    def next_call(_payload=None):
        entered.set()
        over.wait()
        return over

    middleware = ctx.middleware.get(kind, lambda next_call, **_: next_call())
    context = {"next_call": next_call, "session_id": session_id, "task_id": session_id}
    thread = Thread(target=lambda: results.append(middleware(**context)), daemon=True)
    thread.start()
    entered.wait()

    def end():
        over.set()
        thread.join()
        assert results == [over], "The middleware changed a result."

    return end


def choice_of_proxy(url):
    try:
        proxy = plugin.proxy.proxy_for(urlsplit(url))
    except plugin.errors.ChorusError:
        return "miswritten"
    return proxy and [str(proxy), proxy.headers.get("Proxy-Authorization")]


async def obey(command, name=None, chat=None, text=None, **kwargs):
    if command == "hook":
        return await asyncio.to_thread(ctx.hooks[name], **kwargs, telemetry_schema_version="hermes.observer.v1")
    if command == "occupy":
        # An agent is in one call at a time, or with no name in none.
        end = ctx.calls.pop(kwargs["session_id"], None)
        if end:
            end()
        if name:
            ctx.calls[kwargs["session_id"]] = begin_call(name, **kwargs)
        return end is not None
    if command == "proxies":
        with patch.dict(os.environ, kwargs["env"]):
            return [choice_of_proxy(url) for url in kwargs["urls"]]
    if command == "registered":
        return {"hooks": list(ctx.hooks), "skills": ctx.skills}
    if command == "start":
        platform = ctx.platform
        if not (platform["check_fn"]() and platform["env_enablement_fn"]() and platform["validate_config"](None)):
            return False
        ctx.adapter = platform["adapter_factory"](None)
        return await ctx.adapter.connect(is_reconnect=False)
    if command == "stop":
        if text:
            # The last words are delivered only once the plugin has seen the stop.
            [reply] = ctx.adapter.replies.values()
            asyncio.get_running_loop().call_later(0.5, reply.set_result, text)
        return await ctx.adapter.disconnect()
    if command == "reply":
        return ctx.adapter.replies[chat].set_result(text)
    if command == "deliver":
        return await ctx.adapter.handle_message(MessageEvent(text, ctx.adapter.sources[chat], "internal"))
    raise ValueError(command)


async def main():
    while line := await asyncio.to_thread(sys.stdin.readline):
        request = json.loads(line)
        number = request.pop("number")
        try:
            tell(number=number, result=await obey(**request))
        except Exception as error:
            tell(number=number, error=repr(error))


home = Path(sys.argv[1])
for line in (home / ".env").read_text(encoding="utf-8").splitlines():
    os.environ.setdefault(*line.split("=", 1))
for module, members in {
    "gateway": {"__path__": []},
    "gateway.config": {"Platform": str},
    "gateway.platforms": {"__path__": []},
    "gateway.platforms.base": {"BasePlatformAdapter": BasePlatformAdapter, "SendResult": SimpleNamespace},
    "gateway.platforms.event": {"MessageEvent": MessageEvent},
}.items():
    vars(sys.modules.setdefault(module, ModuleType(module))).update(members)
spec = importlib.util.spec_from_file_location("plugin", home / "plugins/chorus/__init__.py")
sys.modules["plugin"] = plugin = importlib.util.module_from_spec(spec)
spec.loader.exec_module(plugin)
ctx = Context()
plugin.register(ctx)
asyncio.run(main())
