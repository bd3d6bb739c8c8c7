"""Sets up `.venv` in this checkout, and runs the demo, the build or the tests in it. It needs only Python.

python3 scripts/dev.py demo
python3 scripts/dev.py build [--lock]
python3 scripts/dev.py test [pytest arguments]
"""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(requirement: str) -> None:
    """Once, and again when pyproject.toml has changed."""
    stamp, project = VENV / f"installed{requirement}", (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == project:
        return
    print(f"Installing memflush into {VENV} ...", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(VENV, with_pip=True)
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "--editable", requirement], cwd=ROOT, check=True)
    stamp.write_bytes(project)


def demo() -> int:
    install(".")
    folder = VENV / "demo"
    shutil.rmtree(folder, ignore_errors=True)
    # A state directory of its own, so that the demo never meets a real OpenClaw.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("OPENCLAW_")}
    environment["OPENCLAW_STATE_DIR"] = str(folder / "state")
    replay = ["replay", "fixtures/transcripts/launch.jsonl", "--workspace", str(folder)]
    code = subprocess.call([PYTHON, "-m", "memflush", *replay], cwd=ROOT, env=environment)
    for note in sorted(folder.glob("memory/*.md")):
        sys.stdout.buffer.write(b"\n" + note.read_bytes())
    sys.stdout.flush()
    where = folder.relative_to(ROOT)
    command = f"{PYTHON.relative_to(ROOT)} -m memflush audit --workspace {where}"
    print(
        f"\nFor each item's source, set OPENCLAW_STATE_DIR={where / 'state'} and run: {command}",
        file=sys.stderr,
    )
    return code


def build(arguments: list[str]) -> int:
    install(".[build]")
    return subprocess.call([PYTHON, ROOT / "scripts/build.py", *arguments])


def test(arguments: list[str]) -> int:
    install(".[dev]")
    return subprocess.call([PYTHON, "-m", "pytest", *arguments], cwd=ROOT)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036 (this script is the first thing that an old Python meets)
        sys.exit("memflush needs Python 3.11 or later.")
    if sys.argv[1:] == ["demo"]:
        sys.exit(demo())
    task = {"build": build, "test": test}.get("".join(sys.argv[1:2]))
    sys.exit(task(sys.argv[2:]) if task else __doc__)
