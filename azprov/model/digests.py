"""SHA-256 without OpenSSL, which takes a twentieth of a small `explain` to load."""

import importlib
import sys
from typing import TYPE_CHECKING

__all__ = ["sha256"]

if TYPE_CHECKING:
    from hashlib import sha256
else:
    try:
        sha256 = importlib.import_module("_sha2" if sys.version_info >= (3, 12) else "_sha256").sha256
    except (ImportError, AttributeError):  # Python was built without its own
        from hashlib import sha256
