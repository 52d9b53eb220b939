"""Eight reviews and four sessions at once, through the real workers and hooks."""

import json
import random
import re
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.hooks.sessions import Session, ask_for_review, header_of, rows
from tests.support.project import until

FINDINGS = 24  # a request, and a rebuttal of each finding: 25 messages in each review
KILLS_PER_SESSION = 50
KILL_POINT = Path(__file__).with_name("kill_point")
EFFECTS = {"UserPromptSubmit": 8, "Stop": 16}  # the most that each has, and its exit


class Unlucky(Session):
    """Its hooks are killed at seeded points. It answers each message with its own address."""

    def __init__(self, project, client, seed):
        self.chance, self.kills, self.owed = random.Random(seed), 0, 0
        self.received = set()
        super().__init__(project, client)

    def run(self, event):
        name = event["hook_event_name"]
        # No Stop is spared, so both kills come before the next message does.
        spared = name != "Stop" and self.chance.random() < 0.5
        if spared or not self.owed or self.kills == KILLS_PER_SESSION:
            return super().run(event)
        point = str(self.chance.randint(1, EFFECTS[name]))
        with self.launch({"PYTHONPATH": str(KILL_POINT), "KILL_POINT": point}) as hook:
            _, err = hook.communicate(json.dumps(event).encode(), 60)
        assert (hook.returncode, err) == (-signal.SIGKILL, b"")
        self.kills, self.owed = self.kills + 1, self.owed - 1
        return 0, "", ""  # a client ignores what a failed hook printed

    def serve(self, finished):
        while not finished.wait(0.02):
            if self.take_wake():
                message = self.chat()
                while message:
                    message = self.stop(self.reply_to(message))

    def reply_to(self, message):
        review = re.search(r"review_id=(\w+)", message)[1]
        disputed = re.search(r"(?m)^Finding (\d+) ", message)
        n = int(disputed[1]) if disputed else 0
        if (review, n) not in self.received:
            self.received.add((review, n))
            self.owed = 2
        if not n:
            items = (f"{i}. [major] `file{i}.py:1` {review}" for i in range(1, FINDINGS + 1))
            return "\n".join([header_of(message), *items, "", "REVIEW_RESULT: findings"])
        ruling = {"n": n, "ruling": "withdraw", "reason": f"{self.id} {review} {n}"}
        return f"{header_of(message)}\n{json.dumps({'rulings': [ruling]})}"


@pytest.mark.timeout(900)
def test_200_messages_reach_their_sessions_through_200_kills(project, open_session):
    sessions = [open_session("codex", Unlucky, seed=seed) for seed in range(4)]
    finished = threading.Event()
    with ThreadPoolExecutor(4) as pool:
        serving = [pool.submit(each.serve, finished) for each in sessions]
        try:
            bound = {ask_for_review(project, "--reviewer", s.name): s for s in sessions * 2}
            for review in bound:
                assert len(project.run("wait", review, "--timeout", 180).states) == FINDINGS
            for review in bound:
                numbers = range(1, FINDINGS + 1)
                project.run("refute", *numbers, "--note", "No.", "--review", review, "--detach")
            working = "SELECT 1 FROM reviews WHERE status = 'fixing'"
            until(lambda: time.sleep(0.2) or not rows(project, working), "every ruling", 600)
            done = {review: project.run("show", review) for review in bound}
        finally:
            finished.set()
            for each in serving:
                each.result()
    for review, session in bound.items():
        assert done[review].states == ["refuted"] * FINDINGS, done[review]
        for each in done[review].json["findings"]:
            assert each["reason"].endswith(f"{session.id} {review} {each['n']}")
        assert project.text("show", review, "--raw").out.count(": reply\n") == FINDINGS + 1
    for session in sessions:
        own = {(r, n) for r in bound if bound[r] is session for n in range(FINDINGS + 1)}
        assert (session.received, session.kills) == (own, KILLS_PER_SESSION)
