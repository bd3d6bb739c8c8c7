"""Carries a plan out. If any step fails, the config is put back as it was."""

import os
import shutil
import tempfile
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from pathlib import Path

import orjson

from memflush.config.files import read_config
from memflush.errors import MemflushError
from memflush.setup.openclaw import adapter
from memflush.setup.openclaw.package import launcher
from memflush.setup.openclaw.plan import Plan
from memflush.setup.openclaw.rewrite import rewritten, with_values_of
from memflush.setup.openclaw.site import Site


def apply(plan: Plan, *, validate: bool = True) -> Path | None:
    """Returns the folder with the backup of the config, or None if there was nothing to do.

    A gateway validates what it reloads, and may have no `openclaw` on its PATH.
    """
    if not plan.changes:
        return None
    if plan.by_hand:
        raise MemflushError(plan.by_hand)
    site = plan.site
    try:
        _require_unchanged(site)
        backup = _back_up(site)
        with ExitStack() as undo:
            undo.callback(_write_all, site.contents)
            if site.package and plan.links_launcher:
                site.package.link_launcher()
                undo.callback(launcher().unlink)
            # The record goes first: after a power cut, uninstall must still know what to restore.
            _save_record(plan, undo)
            written = _write_config(plan)
            _tell_host(plan, undo)
            _restore_comments(written)
            if validate and plan.adapter_step != "remove":
                site.host.validate()
            undo.pop_all()
    except OSError as error:
        raise MemflushError(f"Cannot write {error.filename}: {error.strerror}.") from error
    except MemflushError as error:
        raise type(error)(f"{error}\n{site.host.config} is as it was.") from error
    return backup


def _require_unchanged(site: Site) -> None:
    for path, data in site.contents.items():
        if path.read_bytes() != data:
            raise MemflushError(f"Something else has just changed {path}. Run the command again.")


def _back_up(site: Site) -> Path:
    for folder in (site.folder.parent, site.folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    backup = Path(tempfile.mkdtemp(prefix=f"backup-{datetime.now(UTC):%Y%m%d-%H%M%S}-", dir=site.folder))
    root = os.path.commonpath([path.parent for path in site.contents])
    for path in site.contents:
        copy = backup / path.relative_to(root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)
    return backup


def _save_record(plan: Plan, undo: ExitStack) -> None:
    path = plan.site.record_path
    if path.exists():
        undo.callback(_write, path, path.read_bytes())
    else:
        undo.callback(path.unlink, missing_ok=True)
    _write(path, orjson.dumps(plan.record, option=orjson.OPT_INDENT_2))


def _write_config(plan: Plan) -> dict[Path, bytes]:
    site = plan.site
    contents = site.contents | rewritten(site.files, site.contents, plan.draft.edits)
    _write_all(contents)
    if read_config(site.host.config, os.environ).tree != plan.draft.tree:
        raise MemflushError("The config's includes are too tangled to edit. Make the changes above by hand.")
    return contents


def _tell_host(plan: Plan, undo: ExitStack) -> None:
    host, source = plan.site.host, plan.site.folder / "adapter"
    if plan.adapter_step == "remove":
        host.uninstall_plugin(plan.draft.tree)
        shutil.rmtree(source, ignore_errors=True)
    elif plan.adapter_step:
        adapter.copy_to(source)
        host.install_plugin(source, plan.draft.tree)
        if plan.adapter_step == "install":
            undo.callback(_take_plugin_out, plan)


def _take_plugin_out(plan: Plan) -> None:
    """The config may be what failed, so the host gets none of it. The first failure is the one to report."""
    with suppress(MemflushError):
        plan.site.host.uninstall_plugin({})


def _restore_comments(written: dict[Path, bytes]) -> None:
    """A running gateway does the installing itself, and saves the config without its comments."""
    for path, ours in written.items():
        if (theirs := path.read_bytes()) != ours:
            _write(path, with_values_of(theirs, ours, path))


def _write_all(contents: dict[Path, bytes]) -> None:
    for path, data in contents.items():
        if path.read_bytes() != data:
            _write(path, data)


def _write(path: Path, data: bytes) -> None:
    """Replace a file in one step, since a gateway may be watching it. A link to it stays a link."""
    target = path.resolve()
    old = target.stat() if target.exists() else None
    if old and not os.access(target, os.W_OK):
        raise MemflushError(f"{path} is read-only.")
    handle, name = tempfile.mkstemp(prefix=f".{target.name}.", dir=target.parent)
    new = Path(name)
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(handle)
        if old:
            new.chmod(old.st_mode)
            if new.stat().st_uid != old.st_uid:
                shutil.chown(new, old.st_uid, old.st_gid)
        new.replace(target)
    finally:
        new.unlink(missing_ok=True)
