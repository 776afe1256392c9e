"""Chorus's plugin for Hermes Agent."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from .hooks import HOOK_NAMES, MIDDLEWARE_KINDS, Hooks
from .settings import PLATFORM, WAKES_VARIABLE, wakes_are_on
from .turn import Conversations


def register(ctx: Any) -> None:
    conversations = Conversations()
    hooks = Hooks(conversations)
    for name in HOOK_NAMES:
        ctx.register_hook(name, getattr(hooks, name))
    for kind in MIDDLEWARE_KINDS:
        ctx.register_middleware(kind, hooks.around_call)
    for skill in sorted(Path(__file__).parent.glob("skills/*/SKILL.md")):
        ctx.register_skill(skill.parent.name, skill)

    def make_adapter(config: Any) -> Any:
        # Only the gateway calls this, so a chat in a terminal never loads the adapter or the host.
        from .adapter import ChorusAdapter

        return ChorusAdapter(config, conversations)

    def seed_settings() -> dict[str, Any] | None:
        # Without a home channel, Hermes asks for one in each new conversation.
        return {"home_channel": {"chat_id": PLATFORM, "name": "Chorus"}} if wakes_are_on() else None

    ctx.register_platform(
        name=PLATFORM,
        label="Chorus",
        adapter_factory=make_adapter,
        check_fn=wakes_are_on,
        validate_config=lambda _config: wakes_are_on(),
        env_enablement_fn=seed_settings,
        # Chorus has already decided who may wake the agent, so the switch that starts the adapter also admits them.
        allow_all_env=WAKES_VARIABLE,
    )
