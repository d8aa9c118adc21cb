"""All that a row depends on, apart from its file: our code, our parsers and Python."""

import os
import sys
from functools import cache
from hashlib import blake2b
from importlib.util import find_spec
from pathlib import Path

_CORE = Path(__file__).parents[1]
_PACKAGES = ("", "base", "prose", "records", "rows", "store")
_LIBRARIES = {"pydantic": "pydantic", "yaml12": "py_yaml12"}


@cache
def code_version() -> bytes:
    """From the source itself, so that a checkout between releases is a version too."""
    version = blake2b(sys.version.encode(), digest_size=8)
    for package in _PACKAGES:
        for name in sorted(os.listdir(_CORE / package)):
            if name.endswith(".py"):
                version.update((_CORE / package / name).read_bytes())
    for module, distribution in _LIBRARIES.items():
        # The folder's name has the version, and `importlib.metadata` would cost more than a small read.
        spec = find_spec(module)
        assert spec and spec.origin
        installed = sorted(os.listdir(Path(spec.origin).parents[1]))
        version.update(ascii([name for name in installed if name.startswith(distribution)]).encode())
    return version.digest()
