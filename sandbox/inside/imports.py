"""Makes what the learner's code may not reach look absent to it."""

import builtins
import importlib
import sys
from collections.abc import Callable
from types import FrameType, ModuleType
from typing import Any

from sandbox.inside.source import current_line

_WORKINGS = ("__", "gi_", "cr_", "ag_", "tb_", "ctypes", "cffi", "mro")


class ImportGuard:
    def __init__(self, allowed: list[str], module: ModuleType) -> None:
        self.refused: tuple[str, int] | None = None
        """The latest module to be refused, and the line that asked."""
        self._allowed = {*allowed, "__future__"}
        # Only the learner's code has the builtins that hold this one.
        self.import_statement = self._guarded(builtins.__import__, lambda caller: True)
        importlib.import_module = self._guarded(
            importlib.import_module, lambda caller: caller.f_globals is vars(module)
        )

    def _guarded(
        self, load: Callable[..., ModuleType], is_learners: Callable[[FrameType], bool]
    ) -> Callable[..., ModuleType]:
        def guarded(name: str, *args: Any, **kwargs: Any) -> ModuleType:
            caller = sys._getframe(1)
            if is_learners(caller) and not self._may_import(name, caller):
                self.refused = name, current_line(caller) or 0
                raise ModuleNotFoundError(f"No module named {name!r}", name=name)
            return load(name, *args, **kwargs)

        return guarded

    def _may_import(self, name: str, caller: FrameType) -> bool:
        package = name.partition(".")[0]
        if package in self._allowed:
            return True
        if "stdlib" in self._allowed and package in sys.stdlib_module_names:
            return True
        # C code imports its own helpers through the builtins of whoever called it.
        mentioned = (*caller.f_code.co_names, *caller.f_code.co_consts)
        return name not in mentioned and package in {"numpy", *sys.stdlib_module_names}


def harmless_getattr(owner: object, name: str, *default: object) -> object:
    """Finds nothing of the interpreter's own workings, however the name was spelt."""
    is_hidden = type(name) is not str or name.startswith(_WORKINGS)
    if isinstance(owner, ModuleType) and not is_hidden:
        member = vars(owner).get(name)
        is_function = callable(member) or isinstance(member, float)
        is_hidden = not is_function or name in ("load", "test", "memmap") or name[0] == "_"
    return getattr(None, "absent", *default) if is_hidden else getattr(owner, name, *default)
