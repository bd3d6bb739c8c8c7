"""What a package takes on disk, with all that it requires. Python's compiled files are left out."""

import json
import subprocess
from collections.abc import Sequence
from importlib.metadata import distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def of_folder(folder: Path) -> int:
    return sum(map(_size, _files_in(folder)))


def of_python(python: str, packages: Sequence[str]) -> int:
    asked = [python, "-c", "import json, sys; print(json.dumps(sys.path))"]
    path = json.loads(subprocess.run(asked, capture_output=True, check=True).stdout)
    installed = {canonicalize_name(each.name): each for each in distributions(path=path)}
    if missing := [name for name in packages if canonicalize_name(name) not in installed]:
        raise SystemExit(f"{python} lacks {', '.join(missing)}. See docs/benchmarks.md.")
    files: set[Path] = set()
    seen, waiting = set(), [(canonicalize_name(name), "") for name in packages]
    while waiting:
        name, extra = wanted = waiting.pop()
        if wanted in seen or name not in installed:
            continue
        seen.add(wanted)
        files.update(Path(str(file.locate())) for file in installed[name].files or [])
        for needed in map(Requirement, installed[name].requires or []):
            if not needed.marker or needed.marker.evaluate({"extra": extra}):
                waiting += [(canonicalize_name(needed.name), each) for each in ["", *needed.extras]]
    return sum(_size(file) for file in files if file.suffix != ".pyc")


def of_node(package: Path) -> int:
    seen, waiting = set(), [package]
    while waiting:
        if (folder := waiting.pop()) in seen:
            continue
        seen.add(folder)
        manifest = json.loads((folder / "package.json").read_text("utf-8"))
        for name in [*manifest.get("dependencies", {}), *manifest.get("optionalDependencies", {})]:
            places = (parent / "node_modules" / name for parent in [folder, *folder.parents])
            waiting += [place for place in places if place.is_dir()][:1]
    return sum(map(_size, {file for folder in seen for file in _files_in(folder)}))


def _files_in(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if not path.is_symlink()]


def _size(file: Path) -> int:
    return file.stat().st_size if file.is_file() else 0
