"""Runs every check over a Snapshot, reusing the results that still hold."""

import logging
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import TypeVar

from azprov.model.commands import aimed_at
from azprov.model.findings import Finding, Gap, Severity, Step
from azprov.model.needs import Need
from azprov.model.objects import Key
from azprov.model.origin import Origin
from azprov.model.quotas import QuotaClaim
from azprov.model.report import AzureDetail, AzureRow, Report
from azprov.model.snapshot import Snapshot
from azprov.model.tree import Part
from checks.cluster import CLUSTER_CHECKS
from checks.cluster.messages import reported_errors
from checks.cluster.stalled import stalled
from checks.gaps import coverage_gaps, merge_gaps, stale_groups
from checks.inquiry import Derived, Inquiry, Trail
from checks.offers.attach import with_fixes
from checks.platform.health import Platform, check_platform
from checks.ranking import rank
from checks.shared_quota import shared_quotas

Result = TypeVar("Result")
log = logging.getLogger(__name__)


@dataclass(slots=True)
class Examined:
    """What one run of some checks gave, and what it depends on."""

    trail: Trail
    findings: list[Finding]
    gaps: list[Gap]
    azure_rows: list[AzureRow]
    azure_details: dict[Key, AzureDetail]
    platform: Platform = field(default_factory=Platform)
    parts: tuple[Part, ...] = ()
    quota_claims: list[QuotaClaim] = field(default_factory=list)
    is_blank: bool = False  # nothing to report and nothing to wait for, as for most of a fleet

    @classmethod
    def of(cls, inquiry: Inquiry, findings: list[Finding]) -> "Examined":
        azure = (inquiry.azure_rows, inquiry.azure_details)
        trail, gaps, claims = inquiry.trail, inquiry.gaps, inquiry.quota_claims
        is_blank = not any((findings, gaps, *azure, claims, trail.answers, trail.wake_at))
        return cls(trail, findings, gaps, *azure, quota_claims=claims, is_blank=is_blank)


def guarded(inquiry: Inquiry, name: str, check: Callable[[], Result], otherwise: Result) -> Result:
    """A check that raises becomes a gap, and the others still run."""
    try:
        return check()
    except Exception as error:
        log.exception("check %s", name)
        inquiry.gaps.append(Gap(f"check {name}", f"it failed on unexpected data ({type(error).__name__})"))
        return otherwise


def check_part(inquiry: Inquiry, part: Part) -> list[Finding]:
    findings: list[Finding] = []

    def run(check: Callable[[Inquiry, Part], Iterable[Finding]]) -> list[Finding]:
        return guarded(inquiry, check.__name__, lambda: list(check(inquiry, part)), [])

    if inquiry.origin.kube:
        for check in CLUSTER_CHECKS:
            findings += run(check)
        findings = guarded(inquiry, "reported_errors", lambda: reported_errors(inquiry, part, findings), findings)
    if inquiry.origin.azure:
        from checks.azure.examine import examine

        findings = guarded(inquiry, "azure", lambda: examine(inquiry, part, findings), findings)
    if inquiry.origin.kube and not any(finding.severity is Severity.ERROR for finding in findings):
        # A warning that has not cleared in all that time is the best lead.
        cause = next((finding.id for finding in findings if finding.severity is Severity.WARNING), None)
        findings = [*findings, *(replace(finding, caused_by=cause) for finding in run(stalled))]
    return findings


def _check_surroundings(inquiry: Inquiry, has_clusters: bool) -> Examined:
    platform = Platform()
    findings: list[Finding] = []
    parts: tuple[Part, ...] = ()
    if inquiry.origin.kube:
        platform = guarded(inquiry, "platform", lambda: check_platform(inquiry), platform)
        inquiry.gaps += coverage_gaps(inquiry)
    if inquiry.origin.azure:
        from checks.azure.discover import discover
        from checks.azure.overview import overview

        if not inquiry.origin.kube:
            parts = guarded(inquiry, "azure discovery", lambda: discover(inquiry), ())
        findings = guarded(inquiry, "azure overview", lambda: overview(inquiry, has_clusters or bool(parts)), [])
    examined = Examined.of(inquiry, [*platform.findings, *findings])
    examined.platform, examined.parts = platform, parts
    return examined


def _holds(trail: Trail, snapshot: Snapshot, derived: Derived) -> bool:
    try:
        return trail.holds_in(snapshot, derived)
    except Exception:  # the checks then run again, and the one that fails becomes a gap
        return False


class Diagnoser:
    def __init__(self) -> None:
        self._surroundings: dict[bool, Examined] = {}
        self._by_part: dict[Part, Examined] = {}
        self._all_trails = Trail()  # of the Parts, which mostly look at the same few things
        self.needs: set[Need] = set()
        self.wake_at: datetime | None = None

    def run(self, snapshot: Snapshot) -> Report:
        derived: Derived = {}
        has_clusters = bool(snapshot.parts)
        around = self._surroundings.get(has_clusters)
        if not around or not _holds(around.trail, snapshot, derived):
            around = _check_surroundings(Inquiry(snapshot, derived), has_clusters)
        self._surroundings = {has_clusters: around}

        parts = snapshot.parts + around.parts
        self._examine(parts, snapshot, derived)
        results = [around, *(examined for examined in self._by_part.values() if not examined.is_blank)]
        closing = Inquiry(snapshot, derived)
        totals = dict(shared_quotas(claim for result in results for claim in result.quota_claims))
        found = [*(finding for result in results for finding in result.findings), *filter(None, totals.values())]
        ranked = rank(found, around.platform, parts)
        ranked = [_aimed(finding, snapshot.origin) for finding in ranked]
        findings = guarded(closing, "fixes", lambda: with_fixes(closing, ranked, parts), ranked)
        results.append(Examined.of(closing, []))
        self.needs = {need for result in results for need in result.trail.answers}
        self.wake_at = min((result.trail.wake_at for result in results if result.trail.wake_at), default=None)
        return Report(
            now=snapshot.now,
            findings=tuple(findings),
            gaps=merge_gaps(gap for result in results for gap in result.gaps),
            parts=parts,
            webhooks=around.platform.webhooks,
            azure_rows=_merge_rows((row for result in results for row in result.azure_rows), totals),
            azure_details={key: detail for result in results for key, detail in result.azure_details.items()},
            stale_groups=stale_groups(snapshot, around.platform),
        )

    def _examine(self, parts: tuple[Part, ...], snapshot: Snapshot, derived: Derived) -> None:
        all_hold = _holds(self._all_trails, snapshot, derived)
        if not all_hold:
            self._all_trails = Trail()
        earlier, self._by_part = self._by_part, {}
        for part in parts:
            examined = earlier.get(part)
            if not (examined and all_hold):
                if not (examined and _holds(examined.trail, snapshot, derived)):
                    inquiry = Inquiry(snapshot, derived)
                    examined = Examined.of(inquiry, check_part(inquiry, part))
                self._all_trails.include(examined.trail)
            self._by_part[part] = examined


def _aimed(finding: Finding, origin: Origin) -> Finding:
    return replace(finding, steps=tuple(Step(step.text, aimed_at(origin, step.command)) for step in finding.steps))


def _merge_rows(rows: Iterable[AzureRow], totals: Collection[AzureRow]) -> tuple[AzureRow, ...]:
    """Of the rows with one name: the first with a finding, else the total of them all, else the first."""
    merged: dict[tuple[str, str, str], AzureRow] = {}
    for row in (*rows, *totals):
        name = (row.subscription, row.section, row.name)
        if name not in merged or (not merged[name].finding_id and (row.finding_id or (totals and row in totals))):
            merged[name] = row
    return tuple(merged.values())
