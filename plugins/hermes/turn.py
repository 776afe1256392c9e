"""What the hooks, the adapter and the host know of a running turn."""

from __future__ import annotations

import time
from collections import deque
from typing import Any

from .settings import RULES

# How long the gateway may take to begin on a prompt, on a child's result, and on one that waited behind another.
START_SECONDS = 120
CONTINUATION_SECONDS = 30
QUEUE_SECONDS = 1


class Turn:
    """
    One of Chorus's turns may be several of Hermes's: in the gateway `delegate_task` returns at once, and its result
    comes as a later message. The turn lasts until that has been dealt with too.
    """

    def __init__(self, taken: dict[str, Any]) -> None:
        self.uuid: str = taken["uuid"]
        self.conversation_uuid: str = taken["conversationUuid"]
        self.title: str = taken["topic"]["title"]
        self.prompt: str = taken["prompt"]
        self.time_limit: float = taken["timeLimitSeconds"]

        self.backlog: deque[dict[str, str]] = deque()
        self.usage = {"inputTokens": 0, "cachedTokens": 0, "outputTokens": 0}
        self.session_id: str | None = None
        self.is_report_due = False
        self.stop_reason: str | None = None

        self.children: set[str] = set()
        self.is_busy = False
        self.failed = False
        self.has_answered = False
        self.last_words = ""
        self._had_children = False
        self._quiet_until = 0.0
        self._expected_until = time.monotonic() + START_SECONDS

    def stop(self, reason: str) -> None:
        """The first reason stands."""
        self.stop_reason = self.stop_reason or reason

    def say(self, kind: str, text: str, tool: str | None = None) -> None:
        entry = {"type": kind, "text": text[: RULES["outputTextSent"]]}
        self.backlog.append({**entry, "tool": tool} if tool else entry)
        self.is_report_due = True

    def count(self, usage: dict[str, Any]) -> None:
        self.usage["inputTokens"] += (usage.get("input_tokens") or 0) + (usage.get("cache_write_tokens") or 0)
        self.usage["cachedTokens"] += usage.get("cache_read_tokens") or 0
        self.usage["outputTokens"] += usage.get("output_tokens") or 0
        self.is_report_due = True

    def message_started(self) -> None:
        self.is_busy = True
        self.has_answered = False
        self._expected_until = 0

    def agent_started(self, session_id: str) -> None:
        """Hermes also starts an agent of its own on a session, to review it, and that one is no part of a turn."""
        if self.is_busy:
            self.session_id = session_id
            self.has_answered = False
            self._expected_until = 0

    def agent_ended(self, completed: bool, failed: bool) -> None:
        self.failed = failed
        self.has_answered = completed and not failed and not self.stop_reason

    def message_ended(self, succeeded: bool) -> None:
        self.failed |= not succeeded
        self._quiet_until = time.monotonic() + (QUEUE_SECONDS if self._had_children else 0)
        self.is_busy = False

    def child_stopped(self, session_id: str) -> None:
        self._had_children = True
        self._expected_until = time.monotonic() + CONTINUATION_SECONDS
        self.children.discard(session_id)

    def _expects_nothing(self) -> bool:
        return not self.children and time.monotonic() > self._expected_until

    def is_settled(self) -> bool:
        return self._expects_nothing() and not self.is_busy and time.monotonic() >= self._quiet_until

    def is_done(self) -> bool:
        """A stop that comes after the last answer, as when its tokens cross the budget, must not run the turn again."""
        return self.has_answered and not self.failed and self._expects_nothing()

    def outcome(self) -> dict[str, str]:
        if self.is_done():
            return {"outcome": "done"}
        if self.stop_reason == "shutdown":
            return {"outcome": "shutdown"}
        if self.stop_reason == "out_of_reach":
            return {"outcome": "crashed", "error": "The host could not reach the server, and stopped the agent."}
        if self.stop_reason:
            return {"outcome": "stopped"}
        if self.session_id and not self.failed:
            return {"outcome": "done"}
        what = "Hermes's run failed." if self.session_id else "Hermes's gateway did not start the agent."
        error = f"{what} {self.last_words or 'Its log says why.'}"
        return {"outcome": "failed", "error": error[: RULES["errorTextSent"]]}


class Conversations:
    """Which of Hermes's sessions work for which conversation, and the turn that runs in each."""

    def __init__(self) -> None:
        self.turns: dict[str, Turn] = {}
        self._uuids: dict[str, str] = {}

    def join(self, conversation_uuid: str | None, *ids: str) -> None:
        if conversation_uuid:
            self._uuids.update({each: conversation_uuid for each in ids if each})

    def uuid_of(self, *ids: str) -> str | None:
        return next(filter(None, map(self._uuids.get, ids)), None)

    def turn_of(self, *ids: str) -> Turn | None:
        return self.turns.get(self.uuid_of(*ids) or "")

    def is_out_of_turn(self, *ids: str) -> bool:
        """Hermes can go on by itself, as when a child ends. Outside a turn, no limit of Chorus would bind it."""
        turn = self.turn_of(*ids)
        return self.uuid_of(*ids) is not None and (turn is None or turn.stop_reason is not None)
