"""`publish`, killed just before or just after GitHub takes each of its writes."""

from tests.github.conftest import opened
from tests.github.graphql import Refused
from tests.soak.episode import Episode


class Publishing(Episode):
    def prepare(self):
        self.project.commit({"a.py": ""})
        self.hub = opened(self.project)

    def play(self, wanted):
        """It has as many kills as `publish` needs tries."""
        project, hub = self.project, self.hub
        fixed = hub.thread("a.py", 3, "Too small.\n```suggestion\na3 = 30\n```")
        skipped = hub.thread("a.py", 9, "The name misleads.")
        for command in ("import --pr", "fix 1", "skip 2 --note public"):
            project.run(*command.split())
        project.commit()
        project.git("push", "-q")
        write = hub.write

        def kill_at(name, input):
            command.kill()
            taken = self.rng.random() < 0.7
            self.kills[f"publish, {'after' if taken else 'before'} a write"] += 1
            if not taken:
                raise Refused("INTERNAL", "It never arrived.")
            return write(name, input)

        hub.write = kill_at
        try:
            while (command := self.start(["publish", "--yes"])).wait():
                assert command.returncode < 0 and self.kills.total() < 30
            assert [len(hub.replies(each)) for each in (fixed, skipped)] == [1, 1]
            assert [each["isResolved"] for each in (fixed, skipped)] == [True, False]
        finally:
            hub.close()
