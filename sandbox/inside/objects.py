"""The objects that stay in a process while their handles cross."""

from collections.abc import Iterable

import numpy as np

from sandbox.inside.wire import Handle

MODULE = 0


class Objects:
    """The handle id MODULE stands for the solution's module."""

    def __init__(self, module: object) -> None:
        self._objects = [module]
        self._ids = {id(module): MODULE}

    def __getitem__(self, handle_id: int) -> object:
        return self._objects[handle_id]

    def keep(self, value: object) -> Handle:
        if id(value) not in self._ids:
            self._ids[id(value)] = len(self._objects)
            self._objects.append(value)
        name = f"{value.dtype} array" if isinstance(value, np.ndarray) else type(value).__name__
        return Handle(self._ids[id(value)], name)

    def resolve(self, args: Iterable[object]) -> list[object]:
        return [self[arg.id] if isinstance(arg, Handle) else arg for arg in args]
