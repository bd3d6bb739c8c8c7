"""What a turn looks at to tell that no note has changed, so that years of daily notes cost it nothing."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from memflush.config.options import DAY_SECONDS
from memflush.search.note_files import Listing, is_fresh, signature_of

_RESTING_SECONDS = 30 * DAY_SECONDS
_DAILY_NOTE = re.compile(r"(?:^|/)\d{4}-\d\d-\d\d[^/]*$")


@dataclass(frozen=True)
class Watchlist:
    """The notes and their folders, but for daily notes that have rested for a month.

    One of those that is deleted, or saved by a rename, still shows in its folder.
    """

    signatures: Mapping[Path, str]

    @classmethod
    def of(cls, workspace: Path, listing: Listing, began: float) -> Self | None:
        """None if it would spare nothing, or a change could go unseen. `began` is when the listing did."""
        lively = {
            path: status
            for path, status in listing.notes.items()
            if began - status.st_mtime < _RESTING_SECONDS or not _DAILY_NOTE.search(path)
        }
        watched = {workspace / path: status for path, status in lively.items()}
        watched |= listing.folders
        if len(lively) == len(listing.notes) or any(is_fresh(status, began) for status in watched.values()):
            return None
        return cls({path: signature_of(status) for path, status in watched.items()})

    def is_unchanged(self) -> bool:
        try:
            return all(signature_of(path.stat()) == known for path, known in self.signatures.items())
        except OSError:
            return False
