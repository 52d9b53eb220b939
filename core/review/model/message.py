"""Why a finding or a review stands as it does. The ledger stores the kind and the values.

Rules choose a message and may look at its kind. Only what is shown or sent gets the words.
"""

from typing import NamedTuple

# The keys are stored, so none is ever renamed or given other values.
WORDS = {
    "": "",
    "text": "{0}",  # the words of a person, an agent or an earlier release
    # A finding
    "below_threshold": "Below the {0} threshold.",
    "only_minor": "The round had only minor findings.",
    "no_severity": "Needs a person: it has no readable severity.",
    "no_author": "Needs a person: no author agent is available to fix it.",
    "no_more_fixes": "Needs a person: no further automatic fixes are made.",
    "repeats": "Repeats finding {0}, which is confirmed.",
    "remembered": "Remembered from review {0}: {1}",
    "put_off": "Put off until the next review.",
    "put_off_because": "Put off until the next review: {0}",
    "was_put_off": "It was put off in review {0}.",
    "was_put_off_because": "It was put off in review {0}: {1}",
    "verified_before": "Needs a person: it was verified before in this review and came back.",
    "came_back": "Came back in round {0} after its fix.",
    "skeptic_confirms": "Confirmed by the skeptic: {0}",
    "skeptic_refutes": "Refuted by the skeptic: {0}",
    "skeptic_cannot_confirm": "The skeptic could not confirm it: {0}",
    "skeptic_uncertain": "Needs a person: the skeptic is uncertain. {0}",
    "skeptic_failed": "Needs a person: the skeptic failed. {0}",
    "reproduced": "A test reproduces it: {0}",
    "test_passes": "The skeptic's test passes, which does not show that the finding is wrong.",
    "test_inconclusive": "The skeptic's test tells nothing. {0}",
    "author_objects": "Needs a person: the author objects. {0}",
    "no_rebuttal": "The author finds no rebuttal: {0}",
    "unneeded": "The author finds it unneeded: {0}",
    "withdraw": "Withdrawn by the reviewer: {0}",
    "restate": "Restated by the reviewer: {0}",
    "compromise": "The reviewer offers a compromise: {0}",
    "intended": "True, but intended, as the reviewer accepts: {0}",
    "said_to_be_intended": "Needs a person: it is true, and only the author calls it intended. {0}",
    "overruled": "Overruled by you.",
    "overruled_because": "Overruled by you: {0}",
    "split": "Split into findings {0}.",
    "not_split": "Needs a person: the agent found no separate findings in it.",
    "work_cancelled": "The review was cancelled.",
    "check_mended": "The project's check no longer fails in this way.",
    "thread_resolved": "Its thread was resolved on GitHub.",
    "thread_gone": "It was deleted or hidden on GitHub.",
    "thread_reopened": "It is open again on GitHub.",
    "forge_reported": "Reported in forge: {0}",
    "forge_silent": "forge recorded no outcome for it, and its reviewer approved afterwards.",
    # A fix
    "shared": "Shares the fix of finding {0}. {1}",
    "faults": "{0}",
    "dropped": "The fix was dropped: {0}",
    "already_there": "The fix was dropped: the files already hold this change.",
    "no_change": "No fix: nothing was changed.",
    "no_change_because": "No fix: nothing was changed. The author said: {0}",
    "no_own_change": (
        "No fix: there is no new change for it in {0}. Save your edit, or skip it with a note."
    ),
    "unmeasured": "The edit could not be measured, and stays in the tree: {0}",
    "conflict": "The fix conflicts with later changes to {0}; nothing was changed. {1}",
    "stale_preview": "The preview is stale: {0} has changed there since. Preview or fix it again.",
    "repair_failed": "Its repair failed: {0}",
    "not_revised": "It was not revised. {0} {1}",
    "unchecked": "The project's check has not run on it.",
    "failed_before": "{0} The project's check fails, as it did before.",
    "strict_check": "Needs a person: the project's check fails, as it did before the fix.",
    "kept": "Kept despite a failed check ({0}): {1}",
    "undone": "Its fix was undone.",
    "undo_conflict": (
        "The undo conflicts with later changes to {0}; nothing was changed. Revert it by hand."
    ),
    "reverted": "Its fix is no longer in the files.",
    # A review
    "approved": "The reviewer approved.",
    "all_withdrawn": "Every finding was withdrawn.",
    "withdrawn_or_intended": "Every finding was withdrawn, or accepted as intended.",
    "none_confirmed": "No confirmed finding is left.",
    "converged": "Nothing at {0} or above is left.",
    "left_at_threshold": "{0} left at {1} or above.",
    "confirmed_left": "{0} confirmed.",
    "approved_but_open": "The reviewer approved, but {0} above minor and still open.",
    "unsettled": "{0} above minor and not settled.",
    "reported_only": "{0} reported, and nothing was fixed.",
    "unchanged_and_left": "Nothing changed in round {0}, and {1} left.",
    "declined": "Nothing changed in round {0}, and the reviewer's findings were declined.",
    "declined_earlier": (
        "Nothing changed in round {0}, and the reviewer's findings were declined in earlier "
        "reviews."
    ),
    "no_verdict": "No verdict was stated by the {0}. Start a new review.",
    "empty": (
        "There is no change left to review: it was stashed, reverted or cleaned. "
        "Bring it back and submit again, or cancel the review."
    ),
    "unsent": (
        "The change is too large to send whole, or a part of it is not text or may not be sent, "
        "so nobody reviewed {0}. Review it in pieces with --files, or list what needs no review "
        "under `exclude`."
    ),
    "edited": (
        "{0} changed while the reviewer could write there, so its verdict does not count. "
        "Look at the files, then submit for a new review."
    ),
    "check_not_passed": "The project's check did not pass, so this round's findings need a person.",
    "last_round": "Round {0} was the last, so it repairs nothing. {1}",
    "flagged": "A flagged fix awaits keep or undo: {0}.",
    "no_reviewer": "The fixes were not re-reviewed: the import named no --reviewer.",
    "scope": "The set of changed files drifted, and no fix explains: {0}.",
    "rounds": "The round limit of {0} is reached; the next request is held.",
    "forge_held": "forge held the request for round {0} at its round limit.",
    "minutes": "The time budget of {0} minutes is used up.",
    "cost": "The cost budget of ${0} is used up: about ${1} is spent.",
    "ended_held": "You ended the held review; its last fixes were not re-reviewed.",
    "cancelled": "You cancelled the review.",
    "stale": "The code moved under the frozen review. A new review is needed.",
}


# These only name an act, and then give the words of whoever did it.
_NAMING_AN_ACT = frozenset(
    {"skeptic_confirms", "skeptic_refutes", "withdraw", "restate", "compromise"}
    | {"overruled", "overruled_because", "put_off", "put_off_because"}
)


class Message(NamedTuple):
    kind: str = ""
    values: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.kind)

    def __str__(self) -> str:
        return WORDS[self.kind].format(*self.values).strip()

    @property
    def beside_its_act(self) -> str:
        """Its words for a line that names the act already."""
        return "".join(self.values).strip() if self.kind in _NAMING_AN_ACT else str(self)


NO_REASON = Message()


def say(kind: str, *values: object) -> Message:
    assert kind in WORDS, kind
    return Message(kind, tuple(map(str, values)))


def quote(text: str) -> Message:
    return say("text", text) if text else NO_REASON
