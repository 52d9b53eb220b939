"""Having the author draft a rebuttal. It is a judgment, with a prompt of its own."""

from reviewtui.core.engine.tasks import judge

run = judge.run
