"""`memflush fetch`."""

import click

from memflush.frontends.cli.common import Call, command
from memflush.models.encoders.catalog import MODEL_SETS, ModelSet


@command
@click.argument("what", type=click.Choice([*MODEL_SETS, "vocabulary"]))
def fetch(call: Call, what: str) -> None:
    """Download the models for search, or the vocabulary for exact token counts.

    No other command downloads, except `install` through this one.
    """
    from memflush.tokens import fetch_vocabulary

    path = fetch_models(what).embedder.folder.parent if what in MODEL_SETS else fetch_vocabulary()
    call.show({"fetched": what, "path": path}, f"Fetched {what} into {path}.")


def fetch_models(name: str) -> ModelSet:
    from memflush.models.encoders.download import fetch_model

    models = MODEL_SETS[name]
    if models.missing():
        click.echo(f"Downloading the {name} models, {models.megabytes_missing()} MB.", err=True)
    for model in models.missing():
        fetch_model(model)
    return models


COMMANDS = [fetch]
