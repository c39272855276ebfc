"""Forgiving readers for JSON that we do not control: a wrong type reads as empty."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any

Json = Mapping[str, Any]


def dig(data: Any, *path: str) -> Any:
    for name in path:
        if not isinstance(data, dict):
            return None
        data = data.get(name)
    return data


# These two run a million times for a large fleet, so they repeat the loop of `dig` instead of calling it.
def text_at(data: Any, *path: str) -> str:
    for name in path:
        if not isinstance(data, dict):
            return ""
        data = data.get(name)
    return data if isinstance(data, str) else ""


def text_in(data: Json, name: str) -> str:
    """For what runs once for each object of a fleet: `text_at` with one step, in half the time."""
    value = data.get(name)
    return value if isinstance(value, str) else ""


def map_at(data: Any, *path: str) -> dict[str, Any]:
    for name in path:
        if not isinstance(data, dict):
            return {}
        data = data.get(name)
    return data if isinstance(data, dict) else {}


def number_at(data: Any, *path: str) -> int | None:
    value = dig(data, *path)
    return value if isinstance(value, int) and not isinstance(value, bool) else None


def list_at(data: Any, *path: str) -> list[Any]:
    value = dig(data, *path)
    return value if isinstance(value, list) else []


def maps_at(data: Any, *path: str) -> list[dict[str, Any]]:
    value = dig(data, *path)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def texts_at(data: Any, *path: str) -> list[str]:
    return [item for item in list_at(data, *path) if isinstance(item, str)]


def time_at(data: Any, *path: str) -> datetime | None:
    text = text_at(data, *path)
    return _parse_time(text) if text else None


def time_in(data: Json, name: str) -> datetime | None:
    text = data.get(name)
    return _parse_time(text) if isinstance(text, str) else None


@lru_cache(maxsize=4096)
def _parse_time(text: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    # Zero and far-future times are placeholders, and would overflow when a duration is added.
    if not 1971 <= moment.year <= 9000:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def walk(data: Any, path: tuple[str | int, ...] = ()) -> Iterator[tuple[tuple[str | int, ...], Any]]:
    """Every value in a document with its path, parents first."""
    yield path, data
    if isinstance(data, dict):
        for name, value in data.items():
            yield from walk(value, (*path, name))
    elif isinstance(data, list):
        for index, value in enumerate(data):
            yield from walk(value, (*path, index))


@lru_cache(maxsize=4096)
def format_time(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def format_age(span: timedelta) -> str:
    seconds = max(0, int(span.total_seconds()))
    if seconds < 60:
        return f"{seconds}s"
    if seconds < 2 * 3600:
        return f"{seconds // 60}m"
    if seconds < 2 * 86400:
        return f"{seconds // 3600}h"
    return f"{seconds // 86400}d"


def count_of(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def shorten(text: str, limit: int) -> str:
    """One line of at most `limit` characters."""
    line = " ".join(text[: limit * 4].split())
    return line if len(line) <= limit else line[: limit - 1] + "…"
