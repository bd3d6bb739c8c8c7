"""Checks that flushes fall due, reach a model and get through."""

from collections.abc import Iterator
from datetime import datetime, time

from memflush.config.options import DAILY_CAP, MONTHLY_BUDGET
from memflush.curation.items import Shelf
from memflush.doctor.check import Check, advice, fault, ok, sentence
from memflush.doctor.plugin import Follower
from memflush.flush.trigger import limits_for
from memflush.journal.records import Outcome
from memflush.models.chat import Request
from memflush.models.chat.choice import HOST, LOCAL, runs_in_gateway
from memflush.models.faults import Fault, ModelError
from memflush.notes.layout import INBOX
from memflush.resources import schema
from memflush.store import Store
from memflush.text import count

_FLUSH = "compaction.memoryFlush"
_CAP, _BUDGET = DAILY_CAP.name, MONTHLY_BUDGET.name
"""The journal keeps only the text of why a flush waits. That of a limit names its setting."""
_NEAR_CAP = 0.9
_PROBE_SECONDS = 20
_PROBE_OUTPUT_TOKENS = 1_024  # thinking counts too


def model(store: Store, follower: Follower) -> Iterator[Check]:
    name = store.settings.flush.model
    if name == LOCAL:
        found = (
            "`local` picks sentences by rule. It keeps less than a model, and misses most changes of plan."
        )
        yield advice("model", found, f"Set {_FLUSH}.model to host, anthropic/<model> or openai/<model>.")
    elif store.meter.pause():
        yield ok("model", "Not checked, as the budget is spent.")
    elif name and not runs_in_gateway(name):
        yield _by_request(name, store)
    elif follower in (Follower.NONE, Follower.BY_HAND):
        yield ok("model", "Not checked: with no gateway, each flush names its own with --model.")
    else:
        # `memflush watch` has the model that its command line named.
        is_watch = follower in (Follower.WATCH, Follower.WATCH_DOWN)
        yield _by_ledger(store, "*" if is_watch else f"{HOST}*")


def threshold(store: Store) -> Iterator[Check]:
    flush = store.settings.flush
    window = store.reports.latest_context_window() or flush.context_window
    limits = limits_for(flush, window)
    if not flush.enabled:
        yield advice("threshold", "memflush flushes only on request.", f"Set {_FLUSH}.enabled to true.")
    elif limits.warning:
        fix = f"Lower {_FLUSH}.softThresholdTokens or compaction.reserveTokensFloor, or remove them."
        yield advice("threshold", limits.warning, fix)
    else:
        yield ok("threshold", f"A flush is due at {limits.threshold:,} of {window:,} tokens.")


def work(store: Store, follower: Follower) -> Iterator[Check]:
    pending, trouble = store.ledger.count_pending(), store.schedule.trouble()
    waiting = f"{count(pending, 'message')} pending"
    if stubborn := store.ledger.count_stubborn():
        found = f"The model fails on {count(stubborn, 'message')}, though others get through."
        yield fault("work", found, "Run `memflush flush`, with another model as --model.")
    elif trouble and _CAP not in trouble.error and _BUDGET not in trouble.error:
        found = sentence(f"{waiting}, and the flush fails: {trouble.error}")
        yield fault("work", found, "Nothing is lost. Remove the cause, then run `memflush flush`.")
    elif pending and not follower.is_running:
        yield advice("work", f"{waiting}, and nothing is running to flush them.", "Run `memflush flush`.")
    else:
        yield ok("work", f"{waiting}, until the next flush." if pending else "Nothing is pending.")


def daily_cap(store: Store) -> Iterator[Check]:
    zone, cap = store.settings.zone, store.settings.flush.daily_input_tokens
    midnight = datetime.combine(store.now(), time.min, zone)
    spent, trouble = store.ledger.metered_input_since(midnight.timestamp()), store.schedule.trouble()
    found = f"{spent:,} of {cap:,} input tokens are spent today."
    if not cap:
        yield ok("daily cap", f"There is none. {spent:,} input tokens are spent today.")
    elif trouble and _CAP in trouble.error:
        yield fault("daily cap", f"{found} A flush that would pass the cap waits.", f"Raise {_CAP}.")
    elif spent >= _NEAR_CAP * cap:
        yield advice("daily cap", f"{found} Flushes may soon wait until tomorrow.", f"Raise {_CAP}.")
    else:
        yield ok("daily cap", found)


def budget(store: Store) -> Iterator[Check]:
    most, spent = store.settings.flush.monthly_tokens, store.meter.tokens_this_month()
    found = f"{spent:,} of {most:,} tokens are spent this month."
    if not most:
        yield ok("budget", f"There is none. {spent:,} tokens are spent this month.")
    elif pause := store.meter.pause():
        yield fault("budget", sentence(f"Paused: {pause}"), f"Nothing is lost. Wait, or raise {_BUDGET}.")
    elif spent >= _NEAR_CAP * most:
        yield advice("budget", f"{found} The model's work may soon pause.", f"Raise {_BUDGET}.")
    else:
        yield ok("budget", found)


def review(store: Store) -> Iterator[Check]:
    shelf = Shelf(store)
    if held := shelf.items(path for path in shelf.paths() if path.startswith(f"{INBOX}/")):
        found = f"{count(len(held), 'item')} held in {INBOX}/, where nothing is searched or recalled."
        yield advice(
            "review",
            found,
            "Run `memflush review`, or `keep` those that `memflush list --status held` shows.",
        )
    elif store.settings.curation.hold_for_review:
        yield ok("review", "No item waits for approval.")


def _by_request(name: str, store: Store) -> Check:
    settings = store.settings
    timeout = min(_PROBE_SECONDS, settings.flush.timeout_seconds)
    request = Request(
        'Reply with this JSON: {"items": []}',
        "Hello.",
        "flush",
        schema("flush"),
        _PROBE_OUTPUT_TOKENS,
        timeout,
    )
    try:
        store.meter.model(name).complete(request)
    except ModelError as error:
        if error.fault is Fault.MISCONFIGURED:
            keys = settings.state_dir / ".env"
            return fault("model", sentence(error), f"{_FLUSH}.model names it, and its key belongs in {keys}.")
        if error.fault is Fault.UNAVAILABLE:
            return fault("model", sentence(error), "Check that its server is up, and its base URL.")
        found = sentence(f"It is reached, but its answer to a test was of no use: {error}")
        return advice("model", found, f"If flushes fail too, set {_FLUSH}.model to another.")
    return ok("model", f"{name} answers.")


def _by_ledger(store: Store, models: str) -> Check:
    """Only the gateway can call the host's model, so its last call has to tell."""
    call = store.reports.last_call(models)
    if call is None:
        return ok("model", "It has not been called yet. The first flush will test it.")
    when = f"{call.at:%Y-%m-%d %H:%M}"
    if call.status != Outcome.FAILED:
        return ok("model", f"{call.model} last answered at {when}.")
    return (fault if store.ledger.count_pending() else advice)(
        "model",
        sentence(f"The last call, at {when}, failed: {call.error}"),
        f"See `openclaw models status`, or set {_FLUSH}.model to another. Then run `memflush flush`.",
    )
