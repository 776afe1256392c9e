"""The plugin's variables, and the rules that the build takes from the other plugins."""

from __future__ import annotations

import json
import os
import re
import shutil
from pathlib import Path
from typing import Any

RULES: dict[str, Any] = json.loads(Path(__file__).with_name("rules.json").read_text(encoding="utf-8"))

PLATFORM = "chorus"
WAKES_VARIABLE = "CHORUS_WAKES"


def variable(name: str) -> str:
    """Where one gateway serves several profiles, only Hermes's own reader gives the present profile's value."""
    try:
        from gateway.platforms._shared import get_scoped_secret as read
    except ImportError:
        read = os.environ.get
    return str(read(name) or "").strip()


def _is_off(name: str) -> bool:
    return variable(name).lower() in ("off", "false", "no", "0")


def wakes_are_on() -> bool:
    """The values are those that Hermes takes for a yes, as it reads this variable too."""
    return variable(WAKES_VARIABLE).lower() in ("true", "yes", "1")


def has_reviewer_key() -> bool:
    return bool(variable("CHORUS_REVIEWER_API_KEY"))


def spec_mode() -> str:
    return "openspec" if not _is_off("CHORUS_OPENSPEC_MODE") and shutil.which("openspec") else "lite"


def code_review_is_on() -> bool:
    return not _is_off("CHORUS_ENABLE_CODE_REVIEWER")


def review_rounds() -> int:
    """0 is no limit."""
    rounds = variable("CHORUS_MAX_CODE_REVIEW_ROUNDS")
    return int(rounds) if re.fullmatch(r"[0-9]+", rounds) else RULES["defaultReviewRounds"]
