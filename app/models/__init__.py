"""The tables, one module for each feature. A change needs a revision in migrations/versions."""

from importlib import import_module
from pkgutil import iter_modules

# A foreign key may name a table of any module, so importing one imports them all.
for module in iter_modules(__path__):
    import_module(f"{__name__}.{module.name}")
