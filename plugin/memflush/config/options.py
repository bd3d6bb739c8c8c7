"""The table of settings: each one's key, its field in `Settings`, and where else it may be set.

A new setting needs an entry in schemas/config.schema.json, a field in settings.py and a row here.
"""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memflush.config.agents import DEFAULTS, agent_id, entry_keys
from memflush.config.tree import Key, Tree, has, key, object_at

ENTRY = key("plugins.entries.memflush")
OURS = (*ENTRY, "config")


@dataclass(frozen=True)
class Option:
    name: str
    """Its key within our entry."""
    field: str
    """Its field in `Settings`; one with a dot is in a section, such as `flush`."""
    convert: Callable[[Any], object]
    inherited: bool = False
    """Whether the host's own places count when our entry does not set it."""
    host_name: str | None = None
    """Another name that it has there."""

    @property
    def key(self) -> Key:
        return key(self.name)


def byte_size(size: float | str) -> int:
    """Read as the host reads it: the units are powers of 1024, and a fraction of a byte is rounded."""
    from humanfriendly import parse_size

    number, unit = re.findall(r"([\d.]+)(\w*)", str(size))[0] if isinstance(size, str) else (size, "")
    return math.floor(float(number) * int(parse_size(f"1{unit}", binary=True)) + 0.5)


def folder(path: str) -> Path:
    return Path(path).expanduser()


ENABLED = Option("compaction.memoryFlush.enabled", "flush.enabled", bool, inherited=True)
DAY_SECONDS = 86_400
DAILY_CAP = Option("compaction.memoryFlush.dailyInputTokens", "flush.daily_input_tokens", int)
MONTHLY_BUDGET = Option("compaction.memoryFlush.monthlyTokens", "flush.monthly_tokens", int)
MODEL = Option("compaction.memoryFlush.model", "flush.model", str, inherited=True)

# fmt: off
OPTIONS = (
    ENABLED,
    MODEL,
    Option("compaction.reserveTokensFloor", "flush.reserve_tokens_floor", int, inherited=True),
    Option("compaction.memoryFlush.softThresholdTokens", "flush.soft_threshold_tokens", int, inherited=True),
    Option("compaction.memoryFlush.forceFlushTranscriptBytes", "flush.force_flush_bytes", byte_size,
           inherited=True),
    Option("compaction.memoryFlush.prompt", "flush.prompt", str, inherited=True),
    Option("compaction.memoryFlush.systemPrompt", "flush.system_prompt", str, inherited=True),
    Option("compaction.memoryFlush.idleMinutes", "flush.idle_minutes", float),
    Option("compaction.memoryFlush.maxInputTokens", "flush.max_input_tokens", int),
    Option("compaction.memoryFlush.timeoutSeconds", "flush.timeout_seconds", float),
    DAILY_CAP,
    MONTHLY_BUDGET,
    Option("memorySearch.experimental.sessionMemory", "search.session_memory", bool, inherited=True),
    Option("memorySearch.backend", "search.backend", str, inherited=True),
    Option("memorySearch.maxResults", "search.max_results", int, inherited=True,
           host_name="memorySearch.query.maxResults"),
    Option("memorySearch.paths", "search.paths", tuple, inherited=True),
    Option("memorySearch.query.hybrid.vectorWeight", "search.vector_weight", float, inherited=True),
    Option("memorySearch.query.hybrid.textWeight", "search.text_weight", float, inherited=True),
    Option("memorySearch.query.deadlineMs", "search.deadline_ms", float),
    Option("memorySearch.relations", "search.relations", bool),
    Option("memorySearch.qmd.command", "qmd.command", str),
    Option("memorySearch.qmd.modelPath", "qmd.model_path", folder),
    Option("memorySearch.postgres.url", "postgres.url", str),
    Option("memorySearch.postgres.readUrl", "postgres.read_url", str),
    Option("memorySearch.postgres.share", "postgres.share", tuple),
    Option("memorySearch.postgres.shareTranscripts", "postgres.share_transcripts", tuple),
    Option("memorySearch.postgres.readers", "postgres.readers", tuple),
    # Never inherited: whoever let the host send notes to a vendor has not agreed to sending transcripts.
    Option("memorySearch.provider", "embedding.provider", str),
    Option("memorySearch.model", "embedding.model", str),
    Option("memorySearch.remote.baseUrl", "embedding.base_url", str),
    Option("memorySearch.remote.apiKey", "embedding.api_key", str),
    Option("memorySearch.remote.encodingFormat", "embedding.encoding_format", str),
    Option("memorySearch.local.models", "embedding.model_set", str),
    Option("memorySearch.local.modelPath", "embedding.model_path", folder),
    Option("memorySearch.local.rerankerPath", "embedding.reranker_path", folder),
    Option("memorySearch.local.idleMinutes", "embedding.idle_minutes", float),
    Option("recall.enabled", "recall.enabled", bool),
    Option("recall.selector", "recall.selector", str),
    Option("recall.reteller", "recall.reteller", str),
    Option("recall.deadlineMs", "recall.deadline_ms", float),
    Option("recall.maxHits", "recall.max_hits", int),
    Option("recall.maxTokens", "recall.max_tokens", int),
    Option("recall.handoffTokens", "recall.handoff_tokens", int),
    Option("recall.standingTokens", "recall.standing_tokens", int),
    Option("recall.openingTokens", "recall.opening_tokens", int),
    Option("recall.agendaTokens", "recall.agenda_tokens", int),
    Option("review.hold", "curation.hold_for_review", bool),
    Option("distill.schedule", "curation.distill_schedule", str),
    Option("distill.apply", "curation.distill_applies", bool),
    Option("keepTranscriptDays", "curation.keep_transcript_days", int),
    Option("excludeChats", "excluded_chats", tuple),
)
# fmt: on


def our_keys(option: Option, config: Tree, agent: str) -> list[Key]:
    """Where our entry may set the option for this agent, the winner first."""
    own = [name for name in object_at(config, (*OURS, "agents")) if agent_id(name) == agent]
    return [*((*OURS, "agents", name, *option.key) for name in own), (*OURS, *option.key)]


def host_keys(option: Option, config: Tree, agent: str) -> list[Key]:
    """Where the host's own settings may set it, the winner first."""
    # Once our entry exists, the host's switch speaks only of the host's own flush.
    if not option.inherited or (option is ENABLED and has(config, ENTRY)):
        return []
    section = option.key[0]
    places = [(*DEFAULTS, section)]
    if section == "memorySearch":
        places += [("memorySearch",), key("memory.search")]
        if entry := entry_keys(config).get(agent):
            places[:0] = [(*entry, "memorySearch"), (*entry, "memory", "search")]
    names = [key(name)[1:] for name in (option.name, option.host_name) if name]
    return [(*place, *name) for place in places for name in names]
