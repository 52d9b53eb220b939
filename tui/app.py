"""The dashboard's application: themes, keys, the other screens, and its way in and out."""

import gc
import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial

from textual import events, on
from textual.app import App, SystemCommand
from textual.command import CommandPalette
from textual.screen import Screen
from textual.theme import Theme
from textual.widgets import Input

from reviewtui.core.config import load
from reviewtui.core.config.values import nearest
from reviewtui.core.engine.api.dashboard import DashboardState
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import UserError
from reviewtui.core.panes.multiplexers import own_terminal
from reviewtui.core.store import dashboards
from reviewtui.tui import escape_key, input_method, theme, typesetting
from reviewtui.tui.context import Context
from reviewtui.tui.engine_client import EngineClient
from reviewtui.tui.keys import Keymap
from reviewtui.tui.screens.dashboard import Dashboard, Landed
from reviewtui.tui.screens.dialogs import Dialog
from reviewtui.tui.views.registry import TABLES
from reviewtui.tui.widgets.prompt import caught_up

SWITCH_INTERVAL = 0.001  # so that a thread laying out a long page cannot hold up a key
DOUBLE_PRESS_SECONDS = 0.5  # a second quit within this has not read what it would give up
# How long a person counts as looking after a key, and in a terminal that says when they leave.
LOOKS_SECONDS, LOOKS_WITH_FOCUS_SECONDS = 30, 180
_ATTENTION = (events.Key, events.AppFocus, events.MouseUp)


class ReviewApp(App[None], inherit_bindings=False):
    TITLE = "reviewtui"
    # A sheet that came only with the first dialog would have every widget styled again.
    CSS_PATH = ["screens/dashboard.tcss", "screens/dialogs.tcss"]  # noqa: RUF012
    ALLOW_SELECT = False

    def __init__(
        self,
        checkout: Checkout | None,
        review_id: str | None = None,
        clock: Callable[[], float] = time.time,
        everywhere: bool = False,
    ) -> None:
        plain = bool(os.environ.get("NO_COLOR"))
        super().__init__(ansi_color=plain or None)
        self.client = EngineClient(checkout, review_id, everywhere)
        first = self.client.first.state.review
        if checkout and not everywhere:
            config = checkout.config(bool(first and first.settings.ignore_repo_config))
        else:  # no one repository has a say in the keys or the theme
            config = load.load("", "", ignore_repo_config=True)
        escape_key.keep_pairs()
        self._held: deque[events.Key] = deque()
        self._quit_at: float | None = None
        self.presence = dashboards.Presence("", "", own_terminal())
        self._note_scope(self.client.first.state)
        self._looks_for = LOOKS_SECONDS
        self.presence.show(first.id if first else "", LOOKS_SECONDS)
        self.animation_level = "none"
        for each in (theme.DARK, theme.LIGHT):
            self.register_theme(each)
        name, names = config.theme or theme.default_theme(), self.available_themes
        if name not in names:
            hint = nearest(name, names) or f" The themes are: {', '.join(names)}."
            raise UserError("bad_config", f"There is no theme `{name}`.{hint}")
        self.theme = "ansi-dark" if plain else name
        self.stylesheet.set_variables(self.get_css_variables())
        self.context = Context(theme.Styles(self.current_theme), Keymap(TABLES, config.keys), clock)
        self.dashboard = Dashboard(self.client, self.context, config.notify)

    def get_default_screen(self) -> Screen[None]:
        return self.dashboard

    def refresh_css(self, animate: bool = True) -> None:
        if self.dashboard.is_mounted:  # Textual would parse every sheet twice for the first theme
            super().refresh_css(animate)

    def on_mount(self) -> None:
        self.theme_changed_signal.subscribe(self, self._recolour)

    def _note_presence(self, watched_for: float | None = None) -> None:
        """No notification comes about a review that a person is looking at."""
        review = self.dashboard.state.review if self.dashboard.view.is_tab else None
        self.presence.show(review.id if review else "", watched_for)

    def _note_scope(self, state: DashboardState) -> None:
        own = state.line.reader if state.line and not state.everywhere else None
        self.presence.cover(own.home if own else "", own.root if own else "", state.everywhere)

    def on_unmount(self) -> None:
        self.client.close()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and not event.is_forwarded:
            self._held.append(event)
            await self._take_keys()
        else:
            await super().on_event(event)
        if isinstance(event, events.AppFocus | events.AppBlur):
            self._looks_for = LOOKS_WITH_FOCUS_SECONDS
        if isinstance(event, _ATTENTION):
            self._note_presence(self._looks_for)
        elif isinstance(event, events.AppBlur):
            self._note_presence(0)

    @on(Landed)
    async def _landed(self) -> None:
        await self._take_keys()
        self._note_scope(self.dashboard.state)
        self._note_presence()

    async def _take_keys(self) -> None:
        """Every key of every screen passes here, and is acted on before the next is read."""
        while self._held and not self.dashboard.opening:
            key, screen, keymap = self._held.popleft(), self.screen, self.context.keymap
            self.app_focus = True  # a key may come before the terminal says so
            typing = isinstance(self.focused, Input) or isinstance(screen, CommandPalette)
            typing = typing or self.focused is self.dashboard.prompt.input
            key, *following = escape_key.meant(key, typing, keymap.taken)
            self._held.extendleft(following)
            if not (typing or key.character in keymap.taken):
                key = input_method.as_pressed(key)
            if (
                isinstance(screen, Dashboard | Dialog)
                and not (typing and key.is_printable)
                and (command := keymap.command(key, screen.commands()))
            ):
                await screen.do(command)
            else:
                await self._pass_on(key)

    async def _pass_on(self, key: events.Key) -> None:
        """Textual would run a key's binding only after the characters that follow it in a burst."""
        if key.is_printable or not (bound := self.screen.active_bindings.get(key.key)):
            await super().on_event(key)
            return
        if self.focused:
            await caught_up(self.focused)
        await self.run_action(bound.binding.action, bound.node)

    async def action_palette(self) -> None:
        """Unlike Textual's own action, it returns only when the palette can take the next key."""
        await self.push_screen(CommandPalette(id="--command-palette"))

    async def action_do(self, command: str) -> None:
        """A hint or a tab was clicked."""
        if isinstance(self.screen, Dashboard | Dialog):
            await self.screen.do(command)

    async def action_quit(self) -> None:
        waiting = self.client.actions.unrecorded()
        if not waiting:
            self.exit()
        elif self._quit_at is None:
            self._quit_at = time.monotonic()
            self.client.after_actions(self.exit)
            self._say_why_not_gone()
            self.set_interval(1, self._say_why_not_gone)
        elif time.monotonic() - self._quit_at > DOUBLE_PRESS_SECONDS:
            self.client.actions.abandon()
            self.exit(message=f"Not recorded: {waiting}.")

    def _say_why_not_gone(self) -> None:
        if waiting := self.client.actions.unrecorded():
            again = f"Press {self.context.keymap.key('quit')} again to leave without that."
            self.dashboard.notice.say(f"Quitting once the ledger takes: {waiting}. {again}", "warn")

    def _recolour(self, chosen: Theme) -> None:
        self.context.styles = theme.Styles(chosen)
        self.dashboard.redraw()

    def on_app_focus(self) -> None:
        if self.dashboard.state.review:  # its code may have been edited in another pane
            self.dashboard.switch(self.dashboard.view.name)

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        if screen is not self.dashboard:
            return
        keymap = self.context.keymap
        for heading, actions in keymap.table.items():
            for action in actions if heading != "Move" else ():
                about = "  ".join([*keymap.keys[action.id][:1], action.label])
                yield SystemCommand(action.help, about, partial(self.dashboard.do, action.id))
        yield SystemCommand("Choose a theme", "Any of Textual's themes", self.search_themes)

    def action_theme(self) -> None:
        self.theme = (theme.LIGHT if self.current_theme.dark else theme.DARK).name


def _collect_from_first_frame() -> None:
    """What the start has made lasts, and searching it for garbage would only delay keys."""
    typesetting.first_frame.wait()
    gc.freeze()
    gc.set_threshold(5000, 20, 100)
    gc.enable()


def run_dashboard(checkout: Checkout | None, review_id: str | None, everywhere: bool) -> None:
    app = ReviewApp(checkout, review_id, everywhere=everywhere)
    sys.setswitchinterval(SWITCH_INTERVAL)
    threading.Thread(target=_collect_from_first_frame, daemon=True).start()
    try:
        with app.presence.recorded():
            app.run()
    finally:
        app.client.close()
    if app.return_code:
        raise UserError("internal", "The dashboard failed, as shown above. Nothing is lost.", 70)
