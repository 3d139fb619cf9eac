"""Starts a warm parent in any Python that has NumPy, by sending it our source.

So a slot needs no access to ndkata's files, and the Docker image holds none of them.
"""

import json
import pkgutil
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

ENVIRONMENT = {
    # One BLAS thread, so that a memory limit means the same on 64 cores as on 2.
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    # The same code must always get the same verdict.
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
}

_BOOTSTRAP = """
import json, os, sys
from importlib.machinery import ModuleSpec

line = b""
while not line.endswith(b"\\n"):
    line += os.read(0, 65536) or sys.exit()
sources, search_path, memory_mib, need_landlock = json.loads(line)
packages = {name.rsplit(".", up)[0] for name in sources for up in (1, 2)}

class Sent:
    def find_spec(name, path, target=None):
        if name in sources or name in packages:
            return ModuleSpec(name, Sent, is_package=name in packages)

    def create_module(spec):
        return None

    def exec_module(module):
        name = module.__name__
        exec(compile(sources.get(name, ""), f"<{name}>", "exec"), vars(module))

sys.meta_path.insert(0, Sent)
sys.path += search_path
from sandbox.inside.parent import serve
serve(list(sources), memory_mib, need_landlock)
"""
PYTHON_ARGUMENTS = ("-P", "-s", "-c", _BOOTSTRAP)


def opening_message(
    modules: Sequence[str], memory_mib: int, search_path: Sequence[str], need_landlock: bool
) -> bytes:
    """The first line of a slot's input: `sandbox.inside`, and these modules or packages."""
    sources = dict(item for name in ("sandbox.inside", *modules) for item in _sources(name))
    return json.dumps([sources, list(search_path), memory_mib, need_landlock]).encode() + b"\n"


def _sources(name: str) -> Iterator[tuple[str, str]]:
    # Found, not imported: what runs inside may need Linux, and the host may be anything.
    spec = find_spec(name)
    assert spec and spec.origin
    if spec.submodule_search_locations is None:
        yield name, Path(spec.origin).read_text("utf-8")
    for module in pkgutil.iter_modules(spec.submodule_search_locations or []):
        yield from _sources(f"{name}.{module.name}")
