"""Driving the real dashboard: pressing keys, waiting for what they cause, reading the screen."""

import asyncio
import contextlib
import sqlite3
import time

from textual._xterm_parser import XTermParser
from textual.events import Key
from textual.keys import key_to_character

from reviewtui.core.engine.checkout import Checkout
from reviewtui.tui.app import ReviewApp
from reviewtui.tui.widgets.page import Page
from tests.support.project import until


def character_of(key):
    return key if len(key) == 1 else key_to_character(key)


class Driver:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app
        self.board = pilot.app.dashboard
        self.findings, self.thread, self.changes = (
            self.board.views[name] for name in ("findings", "thread", "changes")
        )

    async def press(self, *keys):
        """Not by `pilot.press`, which sleeps after each key until the process looks idle."""
        for key in keys:
            self.app.post_message(Key(key, character_of(key)))
            await self.pilot.pause(0)
            await self.until(lambda: self.changes.widget.ready)
        await self.settle()

    def burst(self, *keys):
        """Keys that arrive together, with no pause in which anything could finish."""
        for key in keys:
            self.app.post_message(Key(key, None))

    def send(self, data):
        """The bytes of a burst, read as a terminal's are."""
        for event in XTermParser().feed(data):
            self.app.post_message(event)

    async def until(self, check, seconds=30):
        deadline = time.monotonic() + seconds
        while not check():
            assert time.monotonic() < deadline, f"timed out at:\n{self.text}"
            await asyncio.sleep(0.02)

    async def settle(self):
        """Until the actions are recorded, and the pages are laid out."""
        await asyncio.to_thread(self.app.client.drain)
        await self.pilot.pause(0)
        await self.until(lambda: not self.board.opening)
        await self.until(lambda: all(each.ready for each in self.app.screen.query(Page)))
        await self.until(lambda: self.changes.widget.ready)
        await self.pilot.pause()

    async def sees(self, text):
        await self.until(lambda: text in " ".join(self.text.replace("▎", "").split()))

    async def reaches(self, status, *states):
        def reached():
            return self.board.state.status == status and (not states or self.states == [*states])

        await self.until(reached)
        await self.settle()

    @property
    def lines(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def states(self):
        return [each.state for each in self.board.state.review.findings]

    @property
    def cursor(self):
        return self.findings.rows.current.n

    @property
    def listed(self):
        return [each.n for each in self.findings.rows.items]


@contextlib.contextmanager
def locked(project):
    """The ledger, held by a writer other than the dashboard."""
    until(lambda: not project.workers())
    with contextlib.closing(sqlite3.connect(project.ledger_file, 30, isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")
        yield


@contextlib.asynccontextmanager
async def dashboard(project, size=(45, 40)):
    async with ReviewApp(Checkout.open(str(project.root))).run_test(size=size) as pilot:
        driver = Driver(pilot)
        await driver.settle()
        yield driver


async def stage(pilot, keys):
    """Bring a scene to rest for its picture."""
    driver = Driver(pilot)
    await driver.settle()
    for key in keys:
        await driver.press(key)
    if "N" in keys:
        await driver.sees("agent call")
        await driver.settle()
    driver.board.prompt.input.cursor_blink = False
