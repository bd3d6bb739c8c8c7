"""The npm package's own set-up, under a pretend host and with a stand-in for memflush's wheel."""

import sys
from pathlib import Path
from zipfile import ZipFile

from uv import find_uv_bin

HERE = Path(__file__).parent
ANYWHERE, ELSEWHERE = "py3-none-any", "py3-none-win_arm64"


def write_wheel(folder, name, version, tag, files):
    info = f"{name}-{version}.dist-info"
    files = files | {
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
    }
    record = "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])
    with ZipFile(folder / f"{name}-{version}-{tag}.whl", "w") as wheel:
        for path, text in (files | {f"{info}/RECORD": record}).items():
            wheel.writestr(path, text)


def test_the_javascript_tests_pass(node, tmp_path):
    stand_in = (HERE / "stand_in.py").read_text()
    for version, main in {"1.0": stand_in, "2.0": stand_in, "3.0": "raise SystemExit('broken')"}.items():
        files = {
            "memflush/__init__.py": f"import ballast\n__version__ = {version!r}",
            "memflush/frontends/gateway/server.py": "",
            "memflush/frontends/gateway/__main__.py": main,
        }
        write_wheel(tmp_path, "memflush", version, ANYWHERE, files)
    for name, tag in {"ballast": ANYWHERE, "ctranslate2": ELSEWHERE, "numpy": ELSEWHERE}.items():
        write_wheel(tmp_path, name, "1.0", tag, {f"{name}.py": ""})
    places = {"WHEELS": tmp_path, "SCRATCH": tmp_path, "PYTHON": Path(sys.executable).resolve()}

    report = node("--test", "--test-reporter=tap", HERE / "bootstrap.test.mjs", UV=find_uv_bin(), **places)

    assert "# fail 0" in report
