"""Fetching a published model. Nothing else in memflush contacts the model hub."""

import hashlib
import os
from pathlib import Path

from memflush.errors import MemflushError
from memflush.models.encoders.catalog import PublishedModel
from memflush.models.encoders.network import SOURCE_FILES
from memflush.models.faults import excerpt


def fetch_model(model: PublishedModel) -> None:
    """Download and convert it, unless it is here. Only the converted form, a quarter of the size, is kept."""
    try:
        from memflush.models.encoders.convert import convert, staging_for
    except ImportError as error:  # the npm package leaves out what has no wheel for the system
        raise MemflushError(f"The models cannot run here without {error.name}.") from error

    with staging_for(model.folder) as staging:
        if model.folder.is_dir():
            return
        for name in (*SOURCE_FILES, model.tokenizer):
            _download(model, name, staging)
        weights = staging / "model.safetensors"
        with weights.open("rb") as file:
            checksum = hashlib.file_digest(file, "sha256").hexdigest()
        if checksum != model.weights_sha256:
            weights.unlink()
            raise MemflushError(f"Could not fetch {model.repository}: the download has the wrong checksum.")
        convert(staging, model.folder, staging)


def _download(model: PublishedModel, name: str, folder: Path) -> None:
    from huggingface_hub import hf_hub_download

    try:
        hf_hub_download(
            model.repository,
            name,
            revision=model.revision,
            local_dir=folder,
            token=False,  # the models are public, so the user's token has no need to travel
            endpoint=os.environ.get("HF_ENDPOINT"),
        )
    except Exception as error:  # the hub's client lets those of its HTTP library through
        raise MemflushError(f"Could not fetch {model.repository}: {excerpt(str(error))}") from error
