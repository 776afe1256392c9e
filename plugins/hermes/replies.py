"""Reads a reply of Chorus as Hermes hands it to a hook: {"result": text}, or {"error": text} for a failure."""

from __future__ import annotations

import json
from typing import Any

from .settings import RULES


def _text_of(result: Any) -> str | None:
    try:
        text = json.loads(result)["result"]
    except (ValueError, LookupError, TypeError):
        return None
    return text if isinstance(text, str) else None


def as_failure(result: Any) -> str | None:
    """
    A refusal in the form of Hermes's own failures, or None for any other reply. The MCP entry asks for refusals as
    plain text, since Hermes would take three in a row for a broken server.
    """
    text = _text_of(result)
    is_refusal = text is not None and text.startswith(RULES["refusalPrefix"])
    return json.dumps({"error": text}, ensure_ascii=False) if is_refusal else None


def task_worked_on(tool: str, args: dict[str, Any], result: Any) -> str | None:
    """The uuid or key of the task that a call shows its caller to be working on, if it does."""
    tools, text = RULES["workingTools"], _text_of(result)
    if text is None or text.startswith(RULES["refusalPrefix"]):
        return None
    if tool == tools["claimsNext"]:
        task = json.loads(text)["task"]
        return str(task["uuid"]) if task else None
    is_work = tool in tools["always"] or (tool == tools["withStatus"] and args.get("status"))
    return str(args.get("taskUuid")).strip() if is_work else None
