"""Libraries log to the root logger, which would otherwise print over the screen, unredacted."""

from functools import cache


@cache
def silence_logging() -> None:
    import logging

    logging.getLogger().addHandler(logging.NullHandler())
    logging.captureWarnings(True)
