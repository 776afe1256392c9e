"""Tells from an error what would mend it, by the patterns of `src/host/failure.ts`."""

from __future__ import annotations

import math
import re
from typing import NamedTuple

from .settings import RULES

WORDS = {name: re.compile(pattern, re.IGNORECASE | re.ASCII) for name, pattern in RULES["failureWords"].items()}


class Failure(NamedTuple):
    words: str
    # Of the provider's answer.
    status: int | None = None

    def wait_seconds(self) -> int | None:
        wait = WORDS["wait"].search(self.words)
        if not wait:
            return None
        parts = WORDS["waitPart"].findall(wait[1])
        return math.ceil(sum(float(count) * RULES["unitSeconds"][unit.lower()] for count, unit in parts))

    def cause(self) -> str | None:
        if self.status in RULES["accountStatuses"]:
            return "account"
        # First, since a limit that ends by itself often comes with an offer to buy credit.
        if self.wait_seconds() is not None:
            return "limit"
        for cause in ("account", "overflow"):
            if WORDS[cause].search(self.words):
                return cause
        if self.status in RULES["limitStatuses"] or WORDS["limit"].search(self.words):
            return "limit"
        return "bad_request" if self.status == 400 or WORDS["badRequest"].search(self.words) else None
