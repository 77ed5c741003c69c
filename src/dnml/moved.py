"""Modules of release 0.2.0 that have moved, and that its pickled estimators or users' programs still name."""

import re
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from dnml.registry import FAMILIES, part_of

_OLD = re.compile(r"dnml\.((analyses|estimators|models)(\.\w+)*|datasets\.[a-z]+|io\.(graph|table))")


class _OldModules:
    def find_spec(self, name: str, *where: object) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if _OLD.fullmatch(name) else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """The usual empty one will do."""

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = _wherever_it_is


def _wherever_it_is(name: str) -> Any:
    """Class names are unique in this package, and a family's estimators import every class that they can hold."""
    if name.startswith("make_"):
        return getattr(import_module("dnml.datasets"), name)
    for family in FAMILIES if name[0].isupper() else ():
        part_of(family, "estimator")
        for home, module in list(sys.modules.items()):
            # Only where it is defined: a module may import another library's class of that name.
            if home.startswith("dnml.") and getattr(vars(module).get(name), "__module__", None) == home:
                return vars(module)[name]
    raise AttributeError(name)


def answer_to_old_names() -> None:
    sys.meta_path.append(_OldModules())
