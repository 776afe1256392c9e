"""Keeps a reviewer read-only. `delegate_task` has no tool list for a child, so each of its calls is judged here."""

from __future__ import annotations

import json
import re
from typing import Any

from .settings import RULES, has_reviewer_key

MARKER = re.compile(RULES["reviewerMarker"], re.IGNORECASE)
CHORUS_TOOL = re.compile(r"mcp_+chorus([-_]reviewer)?_+(chorus_\w+)")

# Hermes runs the hooks on the tool inside a `tool_call`. `execute_code` is not here: its Python can write files.
READING_TOOLS = {"read_file", "search_files", "skill_view", "skills_list", "tool_search", "tool_describe", "tool_call"}


def is_marked(text: Any) -> bool:
    return MARKER.search(str(text)) is not None


def _misplaced_marker(args: dict[str, Any]) -> str | None:
    """A child's `context` never reaches a hook, so a marker that is only there would leave it unguarded."""
    tasks = args.get("tasks")
    if isinstance(tasks, str):
        try:
            tasks = json.loads(tasks)
        except ValueError:
            tasks = None
    for task in tasks if isinstance(tasks, list) and tasks else [args]:
        if isinstance(task, dict) and not is_marked(task.get("goal")):
            marker = MARKER.search(f"{task.get('context')} {args.get('context')}")
            if marker:
                return f"Put {marker[0]} in the reviewer's goal, not in a context, and call delegate_task again."
    return None


def refusal_of(tool_name: str, args: dict[str, Any], by_reviewer: bool, in_turn: bool) -> str | None:
    """Why a call is refused, if it is. A reviewer's tools are an allow-list, so an unknown one is barred."""
    chorus_tool = CHORUS_TOOL.fullmatch(tool_name)
    on_reviewer_server = bool(chorus_tool and chorus_tool[1])
    if not by_reviewer:
        # It would wait an hour for an answer in the chat.
        if in_turn and tool_name == "clarify":
            return RULES["nobodyAnswers"]
        if on_reviewer_server:
            return RULES["reviewersOnly"]
        return _misplaced_marker(args) if tool_name == "delegate_task" else None

    if not chorus_tool:
        return None if tool_name in READING_TOOLS else RULES["reviewerReadsOnly"]
    has_key = has_reviewer_key()
    if chorus_tool[2] not in RULES["reviewingAndDecidingTools" if has_key else "reviewingTools"]:
        return RULES["reviewerReadsOnly"]
    return RULES["useReviewerServer"] if has_key and not on_reviewer_server else None
