"""Which decisions outlast their review, and which later claims they are about."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Mapping

from reviewtui.core.review.matching.repeats import DRIFT, LocatedClaim, match, wording
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.claim import Claim, is_worse
from reviewtui.core.review.model.finding import SETTLED, Finding, Sighting
from reviewtui.core.review.model.memory import Memory
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.settings import CHECK
from reviewtui.core.review.rules.steps import Events
from reviewtui.core.text.safe import flowed

AS_ADVISED = "As the author advises."
TEST_PASSES = "A test that was written for this claim passes."
Standing = tuple[Memory, int | None]  # a memory whose code is still there, and its line now


def is_adopted(finding: Finding, note: str) -> bool:
    """Whether these words are a model's, as when a person sends a filled-in note unchanged."""
    drafts = (each.note for each in (*finding.past_tasks, *finding.tasks) if each.note_is_authors)
    advised = finding.advice.reason if finding.advice else ""
    earlier = finding.decision.note if finding.decision.adopted else ""
    return bool(note) and flowed(note) in map(
        flowed, (AS_ADVISED, TEST_PASSES, advised, earlier, *drafts)
    )


def with_sightings(events: Events, seen: Mapping[int, Sighting]) -> Events:
    """A person's decisions, each with the code that it was made on."""
    return [
        each._replace(decision=each.decision._replace(seen=seen[each.n]))
        if isinstance(each, ev.Decided) and each.n in seen and not each.redone
        else each
        for each in events
    ]


def worth_remembering(review: Review, finding: Finding) -> Memory | None:
    """What a person has put off, or has dismissed for a reason in their own words."""
    decision, claim, anchor = finding.decision, finding.claim, finding.anchor
    words = "" if decision.adopted else decision.note
    if review.outcome == "stale" or CHECK in finding.roles:  # a failing check comes back by itself
        return None
    if not (finding.deferred or (finding.dismissed and words and anchor.source)):
        return None
    if seen := decision.seen:
        shift = (seen.line or 0) - (claim.line or 0)
        claim = claim._replace(line=seen.line, end_line=claim.end_line and claim.end_line + shift)
        anchor = anchor._replace(source=seen.source)
    # What tied it to one review, one version of the file or one thread does not carry over.
    claim = claim._replace(edits=(), repeats=None, is_new=False, posting=None)
    key = f"{review.id}:{finding.n}"
    return Memory(key, claim, anchor, finding.state, words, finding.deferred, own=True)


def spent(review: Review, finding: Finding) -> set[str]:
    """The keys of the earlier decisions that this finding's own has taken the place of."""
    if review.outcome == "stale":
        return set()
    keys = set(finding.put_off) if finding.state in SETTLED else set()
    if finding.remembered and finding.decision.act != "remembered":
        keys.add(finding.remembered)
    return keys


class Dismissals:
    """The standing dismissals by place, so that a claim is compared only with those near it."""

    def __init__(self, standing: Iterable[Standing]) -> None:
        self._by_file: dict[str | None, list[Standing]] = {}
        for pair in sorted(standing, key=_line):
            self._by_file.setdefault(pair[0].claim.file, []).append(pair)

    def covering(self, arrival: LocatedClaim, but: Collection[str]) -> Memory | None:
        claim = arrival.claim
        near = [
            (each, line)
            for each, line in self._near(claim)
            if each.key not in but and not is_worse(claim, each.claim)
        ]
        said = wording(claim)
        for each, line in near:
            if line == claim.line and wording(each.claim) == said:
                return each
        index = match(arrival, [LocatedClaim(m.claim, line, m.anchor.code) for m, line in near])
        return None if index is None else near[index][0]

    def _near(self, claim: Claim) -> list[Standing]:
        here = self._by_file.get(claim.file, [])
        if not claim.line:
            return here
        lineless = bisect_right(here, 0, key=_line)
        first = bisect_left(here, claim.line - DRIFT, lo=lineless, key=_line)
        return here[:lineless] + here[first : bisect_right(here, claim.line + DRIFT, key=_line)]


def _line(standing: Standing) -> int:
    return standing[1] or 0
