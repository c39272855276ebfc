"""One turn of a live session: take in the news, rerun the checks, ask for what they need."""

import gc
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING

from azprov.assemble.store import Store
from azprov.model import kinds
from azprov.model.needs import SecretShape
from azprov.model.objects import GroupKind
from azprov.model.snapshot import Snapshot, Visibility
from tui.engine.answers import Answers
from tui.engine.sources import Sources
from tui.engine.view import View

if TYPE_CHECKING:
    from checks.pipeline import Diagnoser

PATIENCE = 5.0  # seconds without any list arriving, after which the first diagnosis goes ahead
SECRETS_PATIENCE = 0.5


def _is_of_trees(kind: GroupKind) -> bool:
    return kinds.is_provisioning(kind.group)


class Live:
    def __init__(self, sources: Sources, wake: Callable[[], None], follow: bool) -> None:
        self._origin = sources.origin
        self._follow = follow
        self._store = Store()
        self.answers = Answers(sources.fetch, wake)
        self._visibility = Visibility()
        self._loading: tuple[set[GroupKind], float] = (set(), 0)  # and since when
        self._asked_ahead = self._diagnosed = self._was_complete = False
        self._held_since: float | None = None
        self._mirror = self._first_screens = None
        if sources.kube:
            from azprov.kube.mirror import Mirror
            from tui.engine.first_screens import FirstScreens

            self._mirror = Mirror(sources.kube, self._store, sources.origin.namespace, wake, follow)
            self._first_screens = FirstScreens(self._mirror, self._store, lambda: self._diagnoser)

    @cached_property
    def _diagnoser(self) -> "Diagnoser":
        """Imported once the lists are under way."""
        from checks.pipeline import Diagnoser

        return Diagnoser()

    def seconds_until_due(self) -> float:
        if not self._diagnosed or self._held_since:
            return 0.25
        wake_at = self._diagnoser.wake_at
        by_clock = (wake_at - datetime.now(UTC)).total_seconds() if wake_at else float("inf")
        return min(by_clock, self.answers.seconds_until_due()) if self._follow else float("inf")

    def refresh(self) -> None:
        self.answers.expire()
        if self._mirror:
            self._mirror.refresh()

    def close(self) -> None:
        self.answers.close()
        if self._mirror:
            self._mirror.close()

    def step(self) -> View | None:
        if self._secrets_are_arriving():
            return None
        self.answers.absorb()
        if self._mirror:
            self._mirror.absorb()
        outline = self._store.outline(datetime.now(UTC), self._origin, self._visibility, self.answers.current)
        self._plan(outline)
        if not self._diagnosed and self._trees_are_loading():
            if self._follow:
                return self._first_screens.step(outline, self._visibility) if self._first_screens else None
            self._ask_ahead(outline)
            return None
        snapshot = self._store.with_trees(outline, self._visibility)
        if self._plan(outline):  # the trees named a kind that was not watched
            snapshot = self._store.with_trees(outline, self._visibility)
        report = self._diagnoser.run(snapshot)
        self._diagnosed = True
        self.answers.want(self._diagnoser.needs, refresh=self._follow)
        if self._mirror:
            self._mirror.list_members()
        if self._mirror and not self.answers.awaits(SecretShape):
            self._mirror.start_watching()
        complete = self.answers.complete and not (self._mirror and (self._mirror.loading or self._mirror.scanning))
        if complete and not self._was_complete:
            self._was_complete = True
            gc.freeze()  # or each full collection walks every object, and the screen stutters
        return View(snapshot, replace(report, complete=complete))

    def _plan(self, outline: Snapshot) -> bool:
        before = self._visibility
        if self._mirror:
            self._visibility = self._mirror.plan(outline)
        return self._visibility is not before

    def _trees_are_loading(self) -> bool:
        """Growing the trees after each of twenty lists would take longer than the lists do."""
        loading = set(filter(_is_of_trees, self._mirror.loading)) if self._mirror else set()
        if loading != self._loading[0]:
            self._loading = (loading, time.monotonic())
        return bool(loading) and not (self._follow and time.monotonic() - self._loading[1] > PATIENCE)

    def _secrets_are_arriving(self) -> bool:
        """Each new secret value means a search of every object, so a batch of Secrets is taken in together."""
        if not self.answers.awaits(SecretShape):
            self._held_since = None
            return False
        self._held_since = self._held_since or time.monotonic()
        return time.monotonic() - self._held_since < SECRETS_PATIENCE

    def _ask_ahead(self, outline: Snapshot) -> None:
        """The controllers and webhooks can be examined while the long lists are still on their way.

        That ends a `check` sooner, but would delay the first cause on a screen.
        """
        if self._mirror and not self._asked_ahead and all(map(_is_of_trees, self._mirror.loading)):
            self._asked_ahead = True
            self._diagnoser.run(replace(outline, visibility=self._visibility))
            self.answers.want(self._diagnoser.needs)
