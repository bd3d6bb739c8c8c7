"""The names that `memflush` exports: what `Memory` and its curator take and return, and the enums in that."""

from memflush.config.settings import Settings
from memflush.curation.audit import Audit, AuditedItem, ChangedError, Scope
from memflush.curation.chart import Chart
from memflush.curation.cueing import Cued
from memflush.curation.curator import Curator
from memflush.curation.evidence import Evidence
from memflush.curation.forget import Erasure
from memflush.curation.inventory import ItemState
from memflush.curation.promotion import Distillation
from memflush.curation.queue import Docket, Omissions, Overview, QueuedItem
from memflush.curation.recap import Recap
from memflush.curation.remains import Remains
from memflush.curation.tidy import Tidying
from memflush.curation.trial import Briefing, Fate, Trial
from memflush.curation.verdicts import Action, Ruling
from memflush.doctor.check import Diagnosis, Level
from memflush.doctor.costs import Costs, Spending
from memflush.doctor.status import MemoryStatus
from memflush.errors import InputError, MemflushError
from memflush.evaluation.questions import Accuracy, Question
from memflush.exchange.backup import BackedUp
from memflush.exchange.exporting import Exported
from memflush.exchange.importing import Imported
from memflush.exchange.restore import Restored, Side
from memflush.flush.allowance import ModelCost
from memflush.flush.intake import Indexed
from memflush.flush.reconciler import Reconciled
from memflush.flush.runner import Estimate, Report
from memflush.journal.records import Disposition, Finding, FlushResult, Outcome, Reason
from memflush.memory import Memory
from memflush.message import Role, Usage
from memflush.notes.item import Item, Kind, Mark, Status
from memflush.progress import Progress
from memflush.recall.agenda import Agenda, Loop
from memflush.recall.context import Context, ContextLine
from memflush.recall.expansion import Expansion
from memflush.recall.gate import Signal
from memflush.recall.trace import Brief
from memflush.search.backend import Published
from memflush.search.hit import Hit
from memflush.search.relations.neighbourhood import Neighbourhood
from memflush.version import __version__

__all__ = [
    "Accuracy", "Action", "Agenda", "Audit", "AuditedItem", "BackedUp", "Brief", "Briefing", "ChangedError",
    "Chart", "Context", "ContextLine", "Costs", "Cued", "Curator", "Diagnosis", "Disposition", "Distillation",
    "Docket", "Erasure", "Estimate", "Evidence", "Expansion", "Exported", "Fate", "Finding", "FlushResult",
    "Hit", "Imported", "Indexed", "InputError", "Item", "ItemState", "Kind", "Level", "Loop", "Mark",
    "MemflushError", "Memory", "MemoryStatus", "ModelCost", "Neighbourhood", "Omissions", "Outcome",
    "Overview", "Progress", "Published", "Question", "QueuedItem", "Reason", "Recap", "Reconciled", "Remains",
    "Report", "Restored", "Role", "Ruling", "Scope", "Settings", "Side", "Signal", "Spending", "Status",
    "Tidying", "Trial", "Usage", "__version__",
]  # fmt: skip
