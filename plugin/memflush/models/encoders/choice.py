"""Which models serve a workspace. Choosing loads nothing and downloads nothing."""

from collections.abc import Callable, Mapping
from pathlib import Path

from memflush.config.settings import EmbeddingSettings
from memflush.models.encoders.catalog import MODEL_SETS, ModelSet, PublishedModel
from memflush.models.encoders.embedder import Embedder
from memflush.models.encoders.local import CrossEncoder, LocalEmbedder, LocalModel
from memflush.models.encoders.remote import VENDORS, RemoteEmbedder


class Encoders:
    """Asked anew at each use, so that models fetched while the gateway runs are taken up."""

    def __init__(
        self, settings: EmbeddingSettings, environment: Mapping[str, str], best_set: Callable[[], str]
    ) -> None:
        """`best_set` names the set that suits the notes. It is asked only if several have been fetched."""
        self._settings = settings
        self._best_set = best_set
        provider = settings.provider
        if provider == "auto":
            provider = next((name for name, each in VENDORS.items() if each.key_in(environment)), "local")
        self._provider = provider
        self._remote = RemoteEmbedder(provider, settings, environment) if provider in VENDORS else None
        self._embedders: dict[Path | PublishedModel, LocalEmbedder] = {}
        self._matchers: dict[Path | PublishedModel, LocalEmbedder] = {}
        self._cross_encoders: dict[Path | PublishedModel, CrossEncoder] = {}

    def embedder(self) -> Embedder | None:
        if self._provider != "local":
            return self._remote
        models = self._model_set()
        source = self._settings.model_path or (models and models.embedder)
        return LocalEmbedder.kept_in(self._embedders, source) if source else None

    def matcher(self) -> LocalEmbedder | None:
        """Always a fetched one, since only for those is it known what a cosine means."""
        models = self._model_set()
        if models is None or not models.matcher.folder.is_dir():
            return None
        if models.matcher == models.embedder and self._provider == "local" and not self._settings.model_path:
            self._matchers.clear()
            return LocalEmbedder.kept_in(self._embedders, models.embedder)
        return LocalEmbedder.kept_in(self._matchers, models.matcher)

    def cross_encoder(self) -> CrossEncoder | None:
        models = self._model_set()
        source = self._settings.reranker_path or (models and models.reranker)
        return CrossEncoder.kept_in(self._cross_encoders, source) if source else None

    def release(self) -> bool:
        """Let the local models go. Returns whether any was in memory."""
        models: list[LocalModel] = [*self._embedders.values(), *self._matchers.values()]
        models += self._cross_encoders.values()
        return any([model.release() for model in models])  # noqa: C419 (each must be released)

    def _model_set(self) -> ModelSet | None:
        wanted = self._settings.model_set
        fetched = {
            name: models
            for name, models in MODEL_SETS.items()
            if wanted in (name, "auto") and models.can_search
        }
        return fetched[self._best_set()] if len(fetched) > 1 else next(iter(fetched.values()), None)
