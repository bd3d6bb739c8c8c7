"""Checks the search back end, if there is one besides the built-in index."""

from collections.abc import Iterator

from memflush.doctor.check import Check, advice, fault, ok, sentence
from memflush.errors import MemflushError
from memflush.search.live import Selection
from memflush.store import Store

_NAME = "back end"


def checks(store: Store) -> Iterator[Check]:
    backend, name = store.backend, store.settings.search.backend
    if backend is None:
        return
    try:
        condition = backend.examine()
    except (MemflushError, OSError) as error:
        fix = f'Correct that, or memorySearch.{name}. To do without, set memorySearch.backend to "builtin".'
        yield fault(_NAME, sentence(f"Only the built-in search answers. {error}"), fix)
        return
    if condition.is_behind:
        yield advice(_NAME, f"{condition.summary} The notes have changed since.", "Run `memflush publish`.")
    else:
        yield ok(_NAME, condition.summary)
    for path in backend.scope.paths or ():
        if not store.holdings.paths(Selection((path,))):
            fix = "Name a file or a folder of notes, by its path from the workspace."
            yield advice(_NAME, f"{path} is to be shared, and holds no note that is searched.", fix)
