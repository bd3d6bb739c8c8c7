"""The first five minutes in the chat: the owner's consent, the past sessions, and the search models."""

import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from datetime import timedelta

from memflush.errors import MemflushError
from memflush.frontends import display
from memflush.frontends.gateway import replies
from memflush.models.encoders.catalog import MODEL_SETS
from memflush.service import Service
from memflush.service.conversation import Conversation
from memflush.setup.history import BEGINNING, heritage_of
from memflush.setup.models import model_sets_for
from memflush.setup.openclaw.apply import apply
from memflush.setup.openclaw.plan import plan_consent
from memflush.setup.openclaw.site import Site

NOT_ALLOWED = (
    "memflush reads no conversation until the owner agrees. They can send /memflush in a private chat."
)
NEXT_STEPS = (
    "/memflush learn shows the past sessions and notes that there are to learn from.\n"
    "/memflush models shows the download with which search goes by meaning too."
)

_PATIENCE_SECONDS = 10
_POLL_SECONDS = 0.2

_pool = ThreadPoolExecutor(2, "welcome")
_errands: dict[tuple[object, ...], Future[str]] = {}


def set_up(service: Service, conversation: Conversation, agreed: str | None) -> str:
    conversation.require_owner()
    plan = plan_consent(Site.find(state_dir=service.store.settings.state_dir))
    warnings = [f"Warning: {warning}" for warning in plan.warnings]
    if not plan.changes:
        return "\n".join(["memflush has all that it needs.", *warnings, NEXT_STEPS])
    changes = [f"• {change}" for change in plan.changes]
    if plan.by_hand:
        return "\n".join(["memflush needs these changes:", *changes, plan.by_hand])
    if not agreed:
        question = "/memflush setup yes agrees. Your openclaw.json is backed up, and keeps its comments."
        return "\n".join(["memflush asks for your consent:", *changes, *warnings, question])
    apply(plan, validate=False)
    return f"Done. In a moment memflush is on, and saves what is said from its install on.\n{NEXT_STEPS}"


def learn(service: Service, conversation: Conversation, days: str | None, agreed: str | None) -> str:
    conversation.require_owner()
    store, line = service.store, " ".join(filter(None, ["/memflush learn", days]))
    since = store.now().date() - timedelta(int(days)) if days else BEGINNING

    def offer() -> str:
        found = heritage_of(store, since)
        if not found.history.messages:
            return display.heritage(found)
        fewer = "" if days else " /memflush learn 30 looks at the last 30 days only."
        return f"{display.heritage(found)}\n{line} yes goes ahead, within your daily cap.{fewer}"

    if not agreed:
        later = f"The sessions are still being read. Send {line} again in a while."
        return _outcome((service, since), offer) or later
    return _first_items(service, conversation, lambda: store.runner.demand_all(since))


def _first_items(service: Service, conversation: Conversation, demand: Callable[[], object]) -> str:
    before, deadline = service.last_flush(conversation), time.monotonic() + _PATIENCE_SECONDS
    demanded, is_over = _pool.submit(demand), False
    while (items := service.last_flush(conversation)) == before:
        if demanded.done():
            demanded.result()
        if is_over:
            return "The past sessions are flushed, and held nothing new to keep."
        if time.monotonic() > deadline:
            return (
                "The flush goes on. /memflush last shows the first items soon, and /memflush how it is going."
            )
        time.sleep(_POLL_SECONDS)
        is_over = demanded.done() and not service.store.schedule.demands()
    return f"{replies.last_flush(items)}\nThe rest follows, and /memflush counts what is pending."


def models(service: Service, conversation: Conversation, agreed: str | None) -> str:
    conversation.require_owner()
    names = [name for name in model_sets_for([service.store.settings]) if MODEL_SETS[name].missing()]
    if agreed or ("models",) in _errands:
        later = "The download goes on. Send /memflush models in a while to see how it went."
        return _outcome(("models",), lambda: _fetch(names)) or later
    if not names:
        return "Search has the models that it needs."
    size = sum(MODEL_SETS[name].megabytes_missing() for name in names)
    return (
        f"With the {' and '.join(names)} models, search goes by meaning as well as by keywords. They run on "
        f"this machine. /memflush models yes downloads them from Hugging Face ({size} MB), and OpenAI's "
        "vocabulary for exact token counts."
    )


def _fetch(names: list[str]) -> str:
    """In processes of their own, since converting a model takes memory that this one would keep."""
    failures = []
    for name in [*names, "vocabulary"]:
        command = [sys.executable, "-P", "-m", "memflush", "fetch", name]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
        if done.returncode:
            failures.append(done.stderr.decode(errors="replace").strip().rpartition("memflush: ")[2])
    is_short = any(MODEL_SETS[name].missing() for name in names)
    lines = [] if is_short else ["The models are here, and search takes them up within a minute."]
    if failures:
        raise MemflushError("\n".join([*lines, *failures, "/memflush models yes tries again."]))
    return "\n".join(lines)


def _outcome(name: tuple[object, ...], work: Callable[[], str]) -> str | None:
    """Work that takes longer goes on, and whoever asks next for the same gets its result."""
    if name not in _errands:
        _errands[name] = _pool.submit(work)
    errand = _errands[name]
    if not wait([errand], _PATIENCE_SECONDS).done:
        return None
    _errands.pop(name, None)
    return errand.result()
