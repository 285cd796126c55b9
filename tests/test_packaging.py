import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
NOT_SHIPPED = {"benchmarks", "build", "demo", "deploy", "dist", "docs", "examples", "tests"}
TOP_FILES = ("*.py", "py.typed")


def source_files():
    folders = [
        folder
        for folder in ROOT.iterdir()
        if folder.is_dir() and folder.name.isalpha() and folder.name not in NOT_SHIPPED
    ]
    found = [file for folder in folders for file in folder.rglob("*")]
    found += [file for pattern in TOP_FILES for file in ROOT.glob(pattern)]
    return {
        file.relative_to(ROOT).as_posix()
        for file in found
        if file.is_file() and "__pycache__" not in file.parts
    }


def test_the_wheel_holds_every_source_file_and_only_the_package(tmp_path):
    files = source_files()
    for name in [*files, "pyproject.toml", "README.md", "LICENSE"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    build = [sys.executable, "-P", "-m", "build", "--wheel", "--no-isolation"]
    subprocess.run(build, cwd=tmp_path, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))) as wheel:
        shipped = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert shipped == {f"refexp/{name}" for name in files}


@pytest.mark.parametrize(
    "statement",
    [
        "import refexp.cli",
        "from refexp.realiser import realise; realise({'type': 'chair'})",
        "from refexp.experiment import serve, create_app",
    ],
)
def test_start_up_loads_no_heavy_library(statement, tmp_path):
    heavy = "{'pandas', 'numpy', 'scipy', 'matplotlib', 'sklearn', 'alembic'}"
    code = f"{statement}\nimport sys; print(sorted({heavy} & set(sys.modules)))"
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout.strip() == "[]", done.stderr
