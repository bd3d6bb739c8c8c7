"""Every setting, resolved for one agent. The config schema says what each key means."""

from dataclasses import dataclass, field
from pathlib import Path
from zoneinfo import ZoneInfo


@dataclass(frozen=True)
class FlushSettings:
    enabled: bool = True
    model: str | None = None
    """None leaves the choice to the caller: `host` in the gateway, `local` in a replay."""
    prompt: str = ""
    system_prompt: str = ""
    soft_threshold_tokens: int = 4_000
    reserve_tokens_floor: int = 0
    force_flush_bytes: int = 2 * 1024 * 1024
    idle_minutes: float = 30
    max_input_tokens: int = 24_000
    timeout_seconds: float = 90
    daily_input_tokens: int = 1_000_000
    host_reserve_tokens: int | None = None
    """The host's own `reserveTokens`, on hosts that have that setting."""
    context_window: int = 200_000
    """Of the agent's model, as far as openclaw.json tells. The gateway reports the real one."""
    monthly_tokens: int = 0


@dataclass(frozen=True)
class SearchSettings:
    session_memory: bool = True
    backend: str = "builtin"
    max_results: int = 6
    paths: tuple[str, ...] = ()
    """Searched besides MEMORY.md, USER.md and the folders of notes; relative to the workspace."""
    vector_weight: float = 0.5
    text_weight: float = 0.5
    deadline_ms: float = 10_000
    relations: bool = True


@dataclass(frozen=True)
class QmdSettings:
    command: str = "qmd"
    model_path: Path | None = None


@dataclass(frozen=True)
class PostgresSettings:
    url: str | None = field(default=None, repr=False)
    read_url: str | None = field(default=None, repr=False)
    share: tuple[str, ...] = ()
    """The files and folders of notes that are published, relative to the workspace."""
    share_transcripts: tuple[str, ...] = ()
    """The chats whose messages are published."""
    readers: tuple[str, ...] = ()
    """The chats, besides the owner's private one, that may see what the team has published."""


@dataclass(frozen=True)
class EmbeddingSettings:
    provider: str = "local"
    model: str | None = None
    base_url: str | None = None
    api_key: str | None = field(default=None, repr=False)
    encoding_format: str | None = None
    model_set: str = "auto"
    model_path: Path | None = None
    reranker_path: Path | None = None
    idle_minutes: float = 0


@dataclass(frozen=True)
class RecallSettings:
    enabled: bool = True
    selector: str = "local"
    reteller: str | None = None
    deadline_ms: float = 800
    max_hits: int = 5
    max_tokens: int = 400
    handoff_tokens: int = 600
    opening_tokens: int = 800
    agenda_tokens: int = 100
    standing_tokens: int = 1_000


@dataclass(frozen=True)
class CurationSettings:
    hold_for_review: bool = False
    distill_schedule: str = "off"
    distill_applies: bool = False
    keep_transcript_days: int = 0
    """0 keeps them for ever."""


@dataclass(frozen=True)
class Settings:
    agent: str
    workspace: Path
    state_dir: Path
    """OpenClaw's state directory."""
    zone: ZoneInfo
    flush: FlushSettings = FlushSettings()
    search: SearchSettings = SearchSettings()
    embedding: EmbeddingSettings = EmbeddingSettings()
    qmd: QmdSettings = QmdSettings()
    postgres: PostgresSettings = PostgresSettings()
    recall: RecallSettings = RecallSettings()
    curation: CurationSettings = CurationSettings()
    excluded_chats: tuple[str, ...] = ("hook:*", "*:hook:*", "*:gmail:*", "*:email:*", "*:webhook:*")
    """Shell-style patterns of session keys and chats that are never stored."""
    owners: frozenset[str] = frozenset()
    """The host's `commands.ownerAllowFrom`, each as `channel:id` or a bare id."""
    host_agents: tuple[str, ...] = ()
    """The agents that work in this workspace, and whose sessions therefore belong in its journal."""
    session_store: str = ""
    """The host's `session.store`, as it is written."""
    fallback_models: dict[str, tuple[str, ...]] = field(default_factory=dict, compare=False)
    """By agent, the models that the host turns to when the agent's own fails."""
    environment: dict[str, str] = field(default_factory=dict, repr=False, compare=False)
    """The variables that the host would see, which hold the model keys."""
    warnings: tuple[str, ...] = ()
