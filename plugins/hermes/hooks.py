"""Hermes calls these by keyword, from its agents' threads. Only the check-in waits for Chorus."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import Any, Callable

from .context import reminders, start_context
from .errors import ChorusError
from .failure import Failure
from .guard import CHORUS_TOOL, is_marked, refusal_of
from .leases import Workers
from .replies import as_failure, task_worked_on
from .settings import PLATFORM, RULES
from .turn import Conversations, Turn

HOOK_NAMES = (
    "pre_llm_call",
    "pre_tool_call",
    "transform_tool_result",
    "post_api_request",
    "post_auxiliary_call",
    "api_request_error",
    "on_session_end",
    "subagent_start",
    "subagent_stop",
)
MIDDLEWARE_KINDS = ("llm_execution", "tool_execution")


def _mentions(history: Any, text: str) -> bool:
    return json.dumps(text)[1:-1] in json.dumps(history, default=str)


class Hooks:
    """A child is known by its session, and by its task id, which stays when compression gives it a new session."""

    def __init__(self, conversations: Conversations) -> None:
        self._conversations = conversations
        self._contexts: dict[str, str] = {}
        self._children: set[str] = set()
        self._reviewers: set[str] = set()
        self._workers = Workers(conversations.is_out_of_turn)

    def _turn_led_by(self, *ids: str) -> Turn | None:
        return self._conversations.turn_of(*ids) if self._children.isdisjoint(ids) else None

    def pre_llm_call(
        self,
        session_id: str = "",
        task_id: str = "",
        platform: str = "",
        sender_id: str = "",
        conversation_history: Any = None,
        **_: Any,
    ) -> dict[str, str] | None:
        is_child = bool(self._children & {session_id, task_id})
        if platform == PLATFORM and not is_child:
            self._conversations.join(sender_id, session_id, task_id)
        if turn := self._turn_led_by(session_id, task_id):
            turn.agent_started()

        # A check-in marks notifications read, which a scheduled job must not do behind the user's back.
        texts = [] if is_child or platform == "cron" else [self._start_context(session_id)]
        # Hermes may keep injected text in the history, and may drop it again.
        missing = [text for text in [*texts, reminders(is_child)] if not _mentions(conversation_history, text)]
        return {"context": "\n\n".join(missing)} if missing else None

    def _start_context(self, session_id: str) -> str:
        if session_id in self._contexts:
            return self._contexts[session_id]
        context, checked_in = start_context()
        if checked_in:
            self._contexts[session_id] = context
        return context

    def around_call(self, next_call: Callable[[], Any], session_id: str = "", task_id: str = "", **_: Any) -> Any:
        """Middleware, for each request to the model and each tool call. It changes neither."""
        with self._workers.of(session_id, task_id).calling():
            return next_call()

    def pre_tool_call(
        self, tool_name: str = "", args: Any = None, session_id: str = "", task_id: str = "", **_: Any
    ) -> dict[str, str] | None:
        """Hermes blocks the tool if this raises or waits, so it uses nothing but memory."""
        args = args if isinstance(args, dict) else {}
        if self._conversations.is_out_of_turn(session_id, task_id):
            return {"action": "block", "message": RULES["turnIsOver"]}
        turn = self._conversations.turn_of(session_id, task_id)
        refusal = refusal_of(tool_name, args, bool(self._reviewers & {session_id, task_id}), turn is not None)
        if turn:
            turn.say("tool_call", json.dumps(args, ensure_ascii=False, default=repr, skipkeys=True), tool_name)
            if refusal:
                turn.say("tool_result", refusal, tool_name)
        return {"action": "block", "message": refusal} if refusal else None

    def transform_tool_result(
        self,
        tool_name: str = "",
        args: Any = None,
        result: Any = None,
        session_id: str = "",
        task_id: str = "",
        **_: Any,
    ) -> str | None:
        chorus_tool = CHORUS_TOOL.fullmatch(tool_name)
        failure = as_failure(result) if chorus_tool else None
        if turn := self._conversations.turn_of(session_id, task_id):
            turn.say("tool_result", failure or str(result), tool_name)
        if chorus_tool and isinstance(args, dict) and (task := task_worked_on(chorus_tool[2], args, result)):
            # Where the plugin has no way to Chorus, the check-in has said so.
            with suppress(ChorusError):
                self._workers.of(session_id, task_id).works_on(task, args)
        return failure

    def post_api_request(self, usage: Any = None, session_id: str = "", task_id: str = "", **_: Any) -> None:
        turn = self._conversations.turn_of(session_id, task_id)
        if turn and isinstance(usage, dict):
            turn.count(usage)
        if turn := self._turn_led_by(session_id, task_id):
            turn.refusal = None

    def post_auxiliary_call(
        self, usage: Any = None, session_id: str = "", task_id: str = "", platform: str = "", **_: Any
    ) -> None:
        """A request beside the agent's own, such as for compression."""
        turn = self._conversations.turn_of(session_id, task_id)
        if not turn and platform == PLATFORM and not self._conversations.uuid_of(session_id, task_id):
            # A resumed session is compressed before `pre_llm_call` says whose it is. Only one turn runs at a time.
            turn = next(iter(self._conversations.turns.values()), None)
        if turn and isinstance(usage, dict):
            turn.count(usage)

    def api_request_error(
        self, error: Any = None, status_code: int | None = None, session_id: str = "", task_id: str = "", **_: Any
    ) -> None:
        """Comes for each attempt, also one that Hermes goes on to repeat."""
        if turn := self._turn_led_by(session_id, task_id):
            words = error.get("message") if isinstance(error, dict) else error
            turn.request_failed(Failure(str(words or status_code), status_code))

    def on_session_end(
        self,
        session_id: str = "",
        task_id: str = "",
        completed: bool = False,
        interrupted: bool = False,
        failed: bool = False,
        turn_exit_reason: str = "",
        **_: Any,
    ) -> None:
        if turn := self._turn_led_by(session_id, task_id):
            turn.agent_ended(completed and not interrupted, failed, turn_exit_reason)

    def subagent_start(
        self,
        parent_session_id: str = "",
        child_session_id: str = "",
        child_subagent_id: str = "",
        child_goal: str = "",
        **_: Any,
    ) -> None:
        ids = set(filter(None, (child_session_id, child_subagent_id)))
        self._children |= ids
        self._workers.of(parent_session_id).children.add(self._workers.of(*ids))
        if is_marked(child_goal):
            # It stays one after its stop, which Hermes also announces for a child that it merely gave up on.
            self._reviewers |= ids
        self._conversations.join(self._conversations.uuid_of(parent_session_id), *ids)
        if turn := self._conversations.turn_of(parent_session_id):
            turn.children.add(child_session_id)

    def subagent_stop(self, child_session_id: str = "", **_: Any) -> None:
        self._workers.of(child_session_id).leave()
        if turn := self._conversations.turn_of(child_session_id):
            turn.child_stopped(child_session_id)
