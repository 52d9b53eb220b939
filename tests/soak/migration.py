"""The real ledgers of earlier releases, killed as they are migrated and as their work goes on."""

import shutil

from reviewtui.core.store.database import FORMAT
from tests.soak.episode import Episode
from tests.store import unfinished
from tests.store.make_fixture import DATA
from tests.store.test_ledger import install, within
from tests.support.project import CALC

LEDGERS = sorted(each.stem.removeprefix("format-") for each in DATA.glob("format-[12]*.db"))
KEPT = (
    "SELECT * FROM events ORDER BY rowid",
    "SELECT key, data FROM blobs",
    "SELECT * FROM drafts",
)


class Migration(Episode):
    def new_project(self, folder):
        return unfinished.with_known_commit(folder)

    def step(self):
        project, name = self.project, self.rng.choice(LEDGERS)
        assert "Traceback" not in project.worker_log(), project.worker_log()
        shutil.rmtree(project.ledger_file.parent, ignore_errors=True)
        reviews, case = install(project, name), name[2:]
        kept = [project.ledger_rows(sql) for sql in KEPT]
        self.migrate(kept)
        if case:
            self.finish(case, reviews)
        else:
            for then in reviews:
                then["checkout"] = str(project.root)
                assert within(project.run("show", then["id"]).json, then) == then
        self.idle()
        self.check_kept(kept)

    def migrate(self, kept):
        """The command gets further each time. Until it is through, the ledger is as it was."""
        before, effect = self.shape(), 0
        while self.shape() == before:
            effect += self.rng.randint(1, 5)
            killed = self.kill_at_effect(["list"], effect, label="migration")
            assert killed or self.shape() != before
            self.check_kept(kept)
        assert self.shape()[0] == [(FORMAT,)], "the ledger is half migrated"

    def finish(self, case, reviews):
        project = self.project
        if case != "mid-fix":  # there, the fix is being made by now
            assert within(project.run("show").json, reviews[0]) == reviews[0]
        for command in unfinished.CASES[case][1]:
            result = self.kill_under(command.split(), "worker")
        assert (result.status, result.states) == ("approved", ["fixed", "fixed"]), result
        assert project.run("undo", 1, 2).states == ["open", "open"]
        self.check_files({"calc.py": CALC})

    def shape(self):
        schema = self.project.ledger_rows("SELECT sql FROM sqlite_master ORDER BY name")
        return self.project.ledger_rows("PRAGMA user_version"), schema

    def check_kept(self, kept):
        assert self.project.ledger_rows("PRAGMA integrity_check") == [("ok",)]
        for sql, rows in zip(KEPT, kept, strict=True):
            assert set(rows) <= set(self.project.ledger_rows(sql)), sql
