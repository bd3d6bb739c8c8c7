"""Builds the wheel, and the npm package that carries it. Both get the version in `memflush/version.py`.

python3 scripts/dev.py build [--lock] [--out DIR]
"""

import argparse
import hashlib
import json
import shutil
import subprocess
import sys
import tarfile
import tomllib
from pathlib import Path

from memflush.setup.openclaw import adapter
from memflush.version import __version__

ROOT = Path(__file__).resolve().parents[1]
LOCK = ROOT / "requirements.lock"
EXTRAS = ("mcp", "postgres")
"""Nobody can add an extra to the package's own environment, so it comes with the light ones."""


def lock_heading() -> str:
    """It names what the lock was made from, so that checking it needs no network."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    wanted = [project["dependencies"], *(project["optional-dependencies"][extra] for extra in EXTRAS)]
    digest = hashlib.sha256(json.dumps(wanted).encode()).hexdigest()[:16]
    return f"# Made by `python3 scripts/dev.py build --lock`, for the dependencies {digest}.\n"


def renew_lock() -> None:
    """The newest versions, for every system and Python."""
    options = ["--universal", "--python-version=3.11", "--generate-hashes", "--no-header", "--no-annotate"]
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "pyproject.toml", *options]
    pins = subprocess.check_output([*command, *(f"--extra={extra}" for extra in EXTRAS)], cwd=ROOT, text=True)
    LOCK.write_text(lock_heading() + pins, encoding="utf-8", newline="\n")


def build_wheel(out: Path) -> Path:
    subprocess.run([sys.executable, "-m", "uv", "build", "--quiet", "--wheel", "-o", out, ROOT], check=True)
    return out / f"memflush-{__version__}-py3-none-any.whl"


def build_package(out: Path, wheel: Path) -> Path:
    """As `npm pack` lays it out. The folder stays too, since ClawHub publishes from one."""
    folder, tarball = out / "package", out / f"memflush-{__version__}.tgz"
    adapter.copy_to(folder)
    (folder / "python").mkdir()
    shutil.copy(wheel, folder / "python")
    shutil.copy(LOCK, folder / "python/requirements.txt")
    for name in ("README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    with tarfile.open(tarball, "w:gz") as archive:
        archive.add(folder, folder.name, filter=without_owner)
    return tarball


def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lock", action="store_true", help=f"first renew {LOCK.name}")
    parser.add_argument("--out", type=Path, default=ROOT / "dist", metavar="DIR")
    options = parser.parse_args()
    if options.lock:
        renew_lock()
    if not LOCK.read_text(encoding="utf-8").startswith(lock_heading()):
        sys.exit(f"The dependencies have changed since {LOCK.name} was made. Build with --lock.")
    wheel = build_wheel(options.out)
    print(wheel, build_package(options.out, wheel), sep="\n")


if __name__ == "__main__":
    main()
