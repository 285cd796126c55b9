import ast
import re
import sys
import tomllib
from collections import Counter
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def imported_in(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_the_dependencies_are_exactly_what_the_source_imports():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    packages = settings["tool"]["setuptools"]["packages"]
    files = [file for name in packages for file in ROOT.joinpath(*name.split(".")[1:]).glob("*.py")]
    modules = {name for file in files for name in imported_in(file)} - sys.stdlib_module_names
    providers = packages_distributions()
    used = {name.lower().replace("_", "-") for module in modules for name in providers[module]}
    declared = {re.match(r"[\w-]+", line)[0] for line in settings["project"]["dependencies"]}
    extras, for_openpyxl = {"pyarrow", "openai", "resvg-py"}, {"defusedxml"}
    assert used - {"pandas-stubs"} == (declared | extras) - for_openpyxl


def test_no_two_classes_share_a_name():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    names = Counter(
        node.name
        for package in settings["tool"]["setuptools"]["packages"]
        for file in ROOT.joinpath(*package.split(".")[1:]).glob("*.py")
        for node in ast.parse(file.read_text(encoding="utf-8")).body
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_")
    )
    assert [name for name, count in names.items() if count > 1] == []
