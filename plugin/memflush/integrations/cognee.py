"""Cognee, through its server. Its library needs older `openai` and `tokenizers` than memflush does."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from memflush.errors import InputError
from memflush.exchange.peer import Address, Copy, Record
from memflush.integrations.rest import Api, open_api, segment

_LOCAL = "http://localhost:8000"
_KEY = "COGNEE_API_KEY"
_DATASETS = "/api/v1/datasets"
_LARGEST_PAGE = 1_000
_COGNIFY_SECONDS = 3_600
_OUR_DOCUMENT = re.compile(r"memflush-(?P<mark>[0-9a-f]+)(\.txt)?")


class Cognee:
    """Each item is one document of a dataset, and the document's name holds the item's mark."""

    name = "Cognee"

    def __init__(self, api: Api, dataset: str) -> None:
        self._api = api
        self._dataset_name = dataset

    def copies(self) -> list[Copy]:
        names: dict[str, str] = {}
        while True:
            known = len(names)
            rows = self._api.call("GET", self._documents, params={"limit": _LARGEST_PAGE, "offset": known})
            with self._api.reading_answer():
                names |= {str(row["id"]): str(row["name"]) for row in rows}
            # Older servers do not page, and send the whole list each time.
            if len(names) == known:
                ours = {id_: _OUR_DOCUMENT.fullmatch(name) for id_, name in names.items()}
                return [Copy(id_, name["mark"], is_ours=True) for id_, name in ours.items() if name]

    def add(self, record: Record) -> None:
        # As an upload: Cognee takes a bare string that looks like a path or a URL for one, and fetches it.
        text = f"{record.kind.replace('_', ' ').capitalize()} of {record.at}: {record.wording}\n"
        document = (f"memflush-{record.mark}.txt", text.encode(), "text/plain")
        self._api.call("POST", "/api/v1/add", data={"datasetId": self._dataset}, files={"data": document})

    def remove(self, copy: Copy) -> None:
        self._api.call("DELETE", f"{self._documents}/{segment(copy.id)}")

    def finish(self) -> None:
        """Build the graph. Cognee passes over the documents that it has done, so this also resumes."""
        if self.copies():
            datasets = {"datasetIds": [self._dataset]}
            self._api.call("POST", "/api/v1/cognify", json=datasets, timeout=_COGNIFY_SECONDS)

    @cached_property
    def _dataset(self) -> str:
        """Its id. Cognee creates the dataset only if there is none of that name."""
        dataset = self._api.call("POST", _DATASETS, json={"name": self._dataset_name})
        with self._api.reading_answer():
            return str(dataset["id"])

    @property
    def _documents(self) -> str:
        return f"{_DATASETS}/{segment(self._dataset)}/data"


@contextmanager
def connect(address: Address) -> Iterator[Cognee]:
    dataset = "memflush" if address.dataset is None else address.dataset
    if not re.fullmatch(r"[^\s.]+", dataset):
        raise InputError(f"--dataset: Cognee allows no spaces or dots in a name, so `{dataset}` will not do.")
    url = address.location or address.environment.get("COGNEE_BASE_URL") or _LOCAL
    with open_api(Cognee.name, url, _KEY, address.environment.get(_KEY, "")) as api:
        yield Cognee(api, dataset)
