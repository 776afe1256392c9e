"""Chorus as one of the gateway's platforms: a conversation is a chat, and a turn's prompt is a message in it."""

from __future__ import annotations

import asyncio
import logging
import os
import time
from typing import Any
from uuid import uuid4

from gateway.config import Platform
from gateway.platforms.base import BasePlatformAdapter, SendResult

try:
    from gateway.platforms.event import MessageEvent
except ImportError:
    from gateway.platforms.base import MessageEvent

from .errors import ChorusError
from .host import TICK_SECONDS, Host
from .settings import PLATFORM, variable
from .turn import Conversations, Turn

logger = logging.getLogger(__name__)

STOP_SECONDS = 5


class ChorusAdapter(BasePlatformAdapter):
    # So that the gateway sends whole messages.
    SUPPORTS_MESSAGE_EDITING = False

    def __init__(self, config: Any, conversations: Conversations) -> None:
        super().__init__(config, Platform(PLATFORM))
        self._chorus_conversations = conversations
        self._chorus_host: Host | None = None

    async def connect(self, **_: Any) -> bool:
        """Succeeds while Chorus is down too, as the host keeps trying."""
        try:
            self._chorus_host = self._chorus_host or Host(variable("TERMINAL_CWD") or os.getcwd(), self._run_turn)
        except ChorusError as error:
            logger.error("%s", error)
            return False
        self._mark_connected()
        return True

    async def disconnect(self) -> None:
        host, self._chorus_host = self._chorus_host, None
        if host:
            await host.close()
        self._mark_disconnected()

    async def send(self, chat_id: str, content: str, reply_to: Any = None, metadata: Any = None, **_: Any) -> Any:
        if turn := self._chorus_conversations.turn_in(chat_id):
            turn.last_words = content
            turn.say("text", content)
        else:
            logger.info("Chorus: a message was dropped, as no turn runs in its conversation.")
        return SendResult(success=True, message_id=str(uuid4()))

    async def get_chat_info(self, chat_id: str) -> dict[str, str]:
        return {"name": chat_id, "type": "dm"}

    async def on_processing_start(self, event: Any) -> None:
        if turn := self._chorus_conversations.turn_in(event.source.chat_id):
            turn.message_started()

    async def on_processing_complete(self, event: Any, outcome: Any) -> None:
        if turn := self._chorus_conversations.turn_in(event.source.chat_id):
            turn.message_ended(succeeded=outcome.value == "success")

    async def _tell(self, turn: Turn, text: str) -> None:
        # A hook is told a message's sender but not its chat, so the conversation is the sender.
        source = self.build_source(
            chat_id=turn.chat, chat_name="Chorus", chat_type="dm", user_id=turn.conversation_uuid, user_name="Chorus"
        )
        await self.handle_message(MessageEvent(text=text, source=source, message_id=str(uuid4())))

    async def _run_turn(self, turn: Turn) -> dict[str, Any]:
        self._chorus_conversations.turns[turn.conversation_uuid] = turn
        try:
            await self._run_session(turn)
            while turn.start_afresh():
                await self._run_session(turn)
            outcome = turn.outcome()
            if turn.stop_reason:
                await self._stop(turn)
            return outcome
        finally:
            del self._chorus_conversations.turns[turn.conversation_uuid]

    async def _run_session(self, turn: Turn) -> None:
        if not turn.stop_reason:
            await self._tell(turn, turn.prompt)
        while not (turn.stop_reason or turn.is_settled()):
            await asyncio.sleep(TICK_SECONDS)

    async def _stop(self, turn: Turn) -> None:
        """`/stop` ends the session's run and its children. Whatever outlives it has its tool calls refused."""
        deadline = time.monotonic() + STOP_SECONDS
        if not turn.is_done():
            await self._tell(turn, "/stop")
        while turn.is_busy and time.monotonic() < deadline:
            await asyncio.sleep(TICK_SECONDS)
