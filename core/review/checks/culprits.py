"""Which of several fixes broke the project's check, in as few runs of it as will tell."""

from collections.abc import Callable, Iterator, Sequence

from reviewtui.core.review.checks.check_runs import Run, verdict


def search(
    fixes: Sequence[int],
    with_all: Run,
    with_none: Run,
    run_with: Callable[[Sequence[int]], Run],
    can_stand: Callable[[Sequence[int]], bool],
) -> Iterator[tuple[Sequence[int], Run]]:
    """Yields fixes with the run that they are to be judged by, beside `with_none`.

    `fixes` come oldest first, and the check has failed twice with them all. No fix is blamed on
    one failure, which may be chance. One that builds on a culprit, and so cannot stand without
    it, is not yielded.
    """

    def fails(run: Run) -> bool:
        return verdict(run, with_none).result == "failed"

    good: list[int] = []
    suspects, failure = list(fixes), with_all  # `failure` is the run with the good and the suspects
    while suspects:
        cleared, first_bad, last_pass = 0, len(suspects), with_none
        while first_bad - cleared > 1:
            middle = (cleared + first_bad) // 2
            if fails(run := run_with([*good, *suspects[:middle]])):
                first_bad, failure = middle, run
            else:
                cleared, last_pass = middle, run
        yield suspects[:cleared], last_pass
        good += suspects[:cleared]
        suspect, later, suspects = suspects[cleared], suspects[first_bad:], []
        for each in later:
            if can_stand([*good, *suspects, each]):
                suspects.append(each)
        without_it = run_with([*good, *suspects]) if suspects else None
        if without_it and not fails(without_it):
            yield from ((suspects, without_it), ([suspect], failure))
            return
        if failure is not with_all:
            failure = run_with([*good, suspect])
        yield [suspect], failure
        if not fails(failure):
            good.append(suspect)
        failure = without_it or failure
