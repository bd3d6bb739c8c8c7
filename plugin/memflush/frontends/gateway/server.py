"""The methods that the adapter calls, each passed on to the service of the agent's workspace."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from memflush.config.agents import default_agent
from memflush.config.load import agents_of, settings_from_host
from memflush.errors import InputError, MemflushError
from memflush.frontends.gateway import commands, welcome
from memflush.frontends.gateway.callers import (
    Acquaintances,
    Caller,
    address_of,
    agent_of,
    bootstrap_limit,
    conversation_of,
    is_subagent,
    merges_groups,
    sender_of,
)
from memflush.frontends.gateway.completion import complete
from memflush.frontends.gateway.rpc import Json, Peer
from memflush.frontends.gateway.tools import TOOLS
from memflush.journal.records import Reason
from memflush.recall.context import Additions
from memflush.service import Service
from memflush.service.background import Activity
from memflush.service.conversation import Conversation
from memflush.setup.openclaw import switch
from memflush.setup.openclaw.site import Site
from memflush.store import Store
from memflush.version import __version__

_RESET_REASONS = {"new", "reset", "deleted", "idle", "daily"}

log = logging.getLogger(__name__)


def boundary_of(event: Json) -> Reason | None:
    """The way in which the agent loses its context with this event. A shutdown loses none."""
    match event["hook"]:
        case "before_compaction":
            return Reason.COMPACTION
        case "before_reset":
            return Reason.RESET
        case "session_end" if event.get("reason") in _RESET_REASONS:
            return Reason.RESET
    return None


class Server:
    def __init__(self, peer: Peer) -> None:
        self._complete = partial(complete, peer)
        self._services: dict[str, Service] = {}
        """By agent. Agents that share a workspace share a service."""
        self._default_agent = ""
        self._owners: frozenset[str] = frozenset()
        self._config: Json = {}
        self._acquaintances = Acquaintances()
        self._may_read = True

    def start(self, greeting: Json) -> Json:
        if greeting["version"] != __version__:
            raise InputError(
                f"the plugin in OpenClaw is version {greeting['version']}, but the Python package is "
                f"{__version__}. Run `memflush install` again."
            )
        config, state_dir = greeting["config"], Path(greeting["stateDir"])
        started = datetime.fromtimestamp(greeting["started"] / 1000, UTC)
        everyone = [settings_from_host(config, state_dir=state_dir, agent=a) for a in agents_of(config)]
        for warning in dict.fromkeys(warning for settings in everyone for warning in settings.warnings):
            log.warning("%s", warning)

        by_workspace: dict[Path, Service] = {}
        for settings in everyone:
            if settings.workspace not in by_workspace:
                by_workspace[settings.workspace] = Service(Store(settings, host=self._complete), started)
        self._may_read = greeting.get("mayRead", True)
        for service in by_workspace.values():
            if self._may_read:
                service.start()
            else:
                service.await_consent()
        self._services = {settings.agent: by_workspace[settings.workspace] for settings in everyone}
        self._default_agent, self._owners = default_agent(config), everyone[0].owners
        self._config = config
        if self._may_read:
            log.info("version %s is running for %s", __version__, ", ".join(self._services))
        else:
            log.warning("%s", welcome.NOT_ALLOWED)
        self._follow_switch()
        return {"recallMs": max(settings.recall.deadline_ms for settings in everyone)}

    def stop(self) -> None:
        is_off = self._follow_switch()
        for service in set(self._services.values()):
            service.stop()
            if is_off:  # what is said until it is on again is history
                service.store.receipts.set_watching(False, service.store.clock())

    def event(self, event: Json) -> None:
        if not (self._services and self._may_read):
            return  # the start has said why
        activity = Activity(
            agent=agent_of(event, self._default_agent),
            session_id=event.get("sessionId"),
            session_key=event.get("sessionKey"),
            context_window=event.get("contextWindow"),
            loses_context=boundary_of(event),
            is_heartbeat=event["hook"] == "agent_end" and event.get("trigger") == "heartbeat",
            compacted_unseen=event["hook"] == "native_compaction",
        )
        self._service_of(activity.agent).hear(activity)

    def prompt(self, request: Json) -> Json:
        """The prompt of a person's turn, or of a task, is being built. Returns what memory adds to it."""
        if not self._may_read:
            return asdict(Additions())
        if "audience" in request:
            return asdict(self._for_task(request))
        if is_subagent(request["caller"], request["text"]):
            return asdict(Additions())
        service, conversation = self._resolve(self._acquaintances.recognise(request["caller"]))
        limit = bootstrap_limit(self._config, conversation.agent)
        return asdict(service.before_turn(conversation, request["text"], limit, request.get("run", "")))

    def turn(self, request: Json) -> str | None:
        """A person has begun a turn. Returns what they must be told, if anything."""
        if is_subagent(request["caller"]):
            return None
        self._acquaintances.meet(request["caller"])
        service, conversation = self._resolve(request["caller"])
        service.previews.begin_turn(conversation, request.get("run", ""))
        return service.take_notice(conversation)

    def tool(self, request: Json) -> Json:
        if not self._may_read:
            return {"text": welcome.NOT_ALLOWED, "failed": True}
        tool, arguments = TOOLS[request["name"]], request.get("args") or {}
        is_own_turn = request.get("ownTurn") is True
        return self._reply(
            request,
            lambda service, asking: tool(service, replace(asking, is_own_turn=is_own_turn), arguments),
        )

    def command(self, request: Json) -> Json:
        name, arguments = request["name"], request.get("args") or ""
        if not self._may_read and arguments.lower().split()[:1] != ["setup"]:
            name, arguments = "memflush", "setup"
        return self._reply(
            request, lambda service, conversation: commands.run(service, conversation, name, arguments)
        )

    def _follow_switch(self) -> bool:
        """The host may be turning the plugin on or off. Returns whether it is off."""
        # A config that cannot be read is the host's to report, and `memflush doctor` sees two flushes.
        with suppress(MemflushError, OSError):
            site = Site.find(state_dir=self._service_of(self._default_agent).store.settings.state_dir)
            switch.follow_later(site)
            return site.has_plugin_off
        return False

    def _for_task(self, request: Json) -> Additions:
        """The audience is whoever started the subagent or the job, and whoever will read its output."""
        audience = [self._resolve(self._acquaintances.recognise(each))[1] for each in request["audience"]]
        service, task = self._resolve(request["caller"])
        limit = bootstrap_limit(self._config, task.agent)
        return service.before_task(task, audience, request["text"], limit)

    def _reply(self, request: Json, work: Callable[[Service, Conversation], str]) -> Json:
        """A refusal is a reply like any other, and not a fault of the child."""
        try:
            return {"text": work(*self._resolve(request["caller"]))}
        except MemflushError as refusal:
            return {"text": str(refusal), "failed": True}

    def _resolve(self, caller: Json) -> tuple[Service, Conversation]:
        if not caller.get("sessionKey"):
            raise InputError("OpenClaw did not say which conversation this is, so memory stays closed.")
        agent = agent_of(caller, self._default_agent)
        service = self._service_of(agent)
        asking = Caller(
            agent=agent,
            session_key=caller["sessionKey"],
            sender=sender_of(caller, self._owners),
            session_id=caller.get("sessionId"),
            address=address_of(caller) if merges_groups(self._config) else None,
        )
        return service, conversation_of(asking, service.store.settings)

    def _service_of(self, agent: str) -> Service:
        if agent not in self._services:
            raise InputError(f'The agent "{agent}" is not in openclaw.json, so it has no memory.')
        return self._services[agent]
