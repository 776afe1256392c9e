"""What the model is told: the start context and the reminders, in the words that every plugin uses."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, Callable, TypeVar
from urllib.parse import quote

from . import settings
from .client import ChorusError, Client
from .settings import RULES

# The longest that a hook waits for Chorus.
PATIENCE_SECONDS = 3
CHECKIN_LENGTH = 8000

Answer = TypeVar("Answer")


def _fill(text: str, **values: object) -> str:
    values["prefix"] = "chorus:"
    return re.sub(r"\{(\w+)\}", lambda blank: str(values.get(blank[1], blank[0])), text)


def _code_review() -> str:
    wording, rounds = RULES["codeReview"], settings.review_rounds()
    if not settings.code_review_is_on():
        return wording["off"]
    return _fill(wording["limited"], rounds=rounds) if rounds else wording["unlimited"]


def _briefly(call: Callable[[Client], Answer]) -> Answer:
    """In a thread, as a socket's timeout bounds neither a name lookup nor an answer that trickles in."""
    client = Client()
    answers: SimpleQueue[Answer | ChorusError] = SimpleQueue()

    def ask() -> None:
        try:
            answers.put(call(client))
        except ChorusError as error:
            answers.put(error)

    Thread(target=ask, daemon=True).start()
    try:
        answer = answers.get(timeout=PATIENCE_SECONDS)
    except Empty:
        raise ChorusError(f"Chorus did not answer within {PATIENCE_SECONDS} s.") from None
    if isinstance(answer, ChorusError):
        raise answer
    return answer


def _check_in() -> str:
    answer = _briefly(lambda client: client.call_tool("chorus_checkin", 2 * PATIENCE_SECONDS))
    if len(answer) <= CHECKIN_LENGTH:
        return _fill(RULES["checkin"]["done"], json=answer)
    # The check-in has marked these read, so no later call would show them.
    notifications = {"notifications": json.loads(answer)["notifications"]}
    return _fill(RULES["checkin"]["partial"], json=json.dumps(notifications, ensure_ascii=False))


def start_context() -> tuple[str, bool]:
    """The quick reference, the spec mode and the check-in, and whether that succeeded."""
    try:
        checkin, succeeded = _check_in(), True
    except (ChorusError, ValueError) as error:
        checkin, succeeded = _fill(RULES["checkin"]["failed"], reason=f"{str(error).rstrip('.')}."), False
    spec_mode = _fill(RULES["specMode"][settings.spec_mode()])
    text = _fill(RULES["start"], specMode=spec_mode, codeReview=_code_review(), checkin=checkin)
    return f'{text}\nLoad a skill by its full name, as in skill_view("chorus:develop").', succeeded


def _read_result(result: Any) -> dict[str, Any] | None:
    """Hermes wraps the text of an MCP tool as {"result": text}, and its failure as {"error": text}. None for prose."""
    try:
        while not isinstance(result, dict) or "result" in result:
            result = result["result"] if isinstance(result, dict) else json.loads(result)
        return result
    except (ValueError, TypeError):
        return None


def _after_last_task(uuid: str, by_child: bool) -> str:
    wording = RULES["ideaCompleted"]
    lines = [
        wording["relay" if by_child else "intro"],
        settings.spec_mode() == "openspec" and wording["openspec"],
        wording["lite"],
        settings.code_review_is_on() and wording["codeReview"],
        wording["report"],
    ]
    return _fill("\n".join(filter(None, lines)), uuid=uuid, codeReview=_code_review())


def reminder_after(tool: str, args: dict[str, Any], result: Any, by_child: bool) -> str | None:
    trigger = next((kind for kind, tools in RULES["triggers"].items() if tool.endswith(tuple(tools))), None)
    asked = str(args.get("status")).strip().lower()
    submits = trigger == "taskSubmitted" or (trigger == "taskMoved" and asked == "to_verify")
    outcome = _read_result(result) if trigger else None
    # This tool's reply is prose for the model, and is no error when the status is refused.
    if outcome is None and submits and tool.endswith(RULES["proseTrigger"]):
        path = "/tasks/" + quote(str(args.get("taskUuid")).strip(), safe="")
        with suppress(ChorusError):
            outcome = _briefly(lambda client: client.rest("GET", path))
    if not outcome or not (uuid := outcome.get("uuid")):
        return None
    if outcome.get("ideaCompleted"):
        return _after_last_task(outcome["ideaCompleted"]["uuid"], by_child)
    if trigger == "proposalSubmitted":
        return _fill(RULES["proposalSubmitted"], uuid=uuid)
    if not submits or outcome.get("status") != "to_verify":
        return None
    return _fill(RULES["workerSubmitted" if by_child else "taskSubmitted"], uuid=uuid)
