"""`--systems module:Class`. Only the command line imports this, so no file or page can run code."""

import sys
from importlib import import_module
from inspect import isabstract
from pathlib import Path
from typing import Any

from ..errors import InputError, suggest
from ..generation.algorithms.base import FunctionSystem, System


def import_system(reference: str) -> System:
    """A class, an instance or a function, from the current folder or an installed package."""
    module_name, _, name = (part.strip() for part in reference.rpartition(":"))
    module_name = module_name.removesuffix(".py")
    if not all(part.isidentifier() for part in (*module_name.split("."), name)):
        raise InputError(f"'{reference}': write module:Class, as in mine:Shortest for mine.py.")
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)  # last, so that no file here stands in for a library
    try:
        module = import_module(module_name)
    except ModuleNotFoundError as error:
        raise InputError(
            f"'{reference}': there is no module '{error.name}' in this folder or installed."
        ) from None
    except SyntaxError as error:
        raise InputError(f"{error.filename}, line {error.lineno}: {error.msg}.") from None
    found: Any = getattr(module, name, None)
    if found is None:
        raise InputError(
            f"'{reference}': {module_name} has no '{name}'.{suggest(name, dir(module))}"
        )
    if isinstance(found, type):
        if not issubclass(found, System) or isabstract(found):
            raise InputError(
                f"'{reference}' must derive from refexp.generation.System, and have `describe`."
            )
        try:
            found = found()
        except TypeError as error:
            raise InputError(f"'{reference}' is made without arguments, but {error}.") from None
    system = found if isinstance(found, System) else FunctionSystem(found)
    if isinstance(system, FunctionSystem) and not callable(system.function):
        raise InputError(f"'{reference}' is neither a System nor a function.")
    system.name = system.name or name
    return system
