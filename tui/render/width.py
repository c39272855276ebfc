"""How wide printed text may be."""

import os

_NARROWEST, _WIDEST = 60, 120


def text_width() -> int:
    """Asks what `shutil.get_terminal_size` does, without the three compression libraries that shutil loads."""
    given = os.getenv("COLUMNS", "").strip()
    try:
        columns = (given.isdecimal() and int(given)) or os.get_terminal_size(1).columns
    except (OSError, ValueError):
        columns = 0
    return max(_NARROWEST, min(columns or _WIDEST, _WIDEST))
