"""The dashboard's application: themes, keys, the other screens, and its way in and out."""

import os
import sys
import time
from collections.abc import Callable, Iterable
from functools import partial

from textual import on
from textual.app import App, SystemCommand
from textual.screen import Screen
from textual.theme import Theme

from reviewtui.core.engine.config import nearest
from reviewtui.core.engine.workspace import Workspace
from reviewtui.core.errors import UserError
from reviewtui.core.panes.terminals import own_surface
from reviewtui.core.store import dashboards
from reviewtui.tui import keys, look
from reviewtui.tui.kit import Kit
from reviewtui.tui.link import Link
from reviewtui.tui.screens.dashboard import Dashboard, NeedsUser

SWITCH_INTERVAL = 0.001  # so that a thread laying out a long page cannot hold up a key


class ReviewApp(App[None], inherit_bindings=False):
    TITLE = "reviewtui"
    CSS_PATH = ["screens/dashboard.tcss", "screens/dialogs.tcss"]  # noqa: RUF012
    ALLOW_SELECT = False

    def __init__(
        self,
        workspace: Workspace,
        review_id: str | None = None,
        clock: Callable[[], float] = time.time,
    ) -> None:
        plain = bool(os.environ.get("NO_COLOR"))
        super().__init__(ansi_color=plain or None)
        self._config = config = workspace.config()
        self.animation_level = "none"
        for each in (look.DARK, look.LIGHT):
            self.register_theme(each)
        name, names = config.theme or look.default_theme(), self.available_themes
        if name not in names:
            hint = nearest(name, names) or f" The themes are: {', '.join(names)}."
            raise UserError("bad_config", f"There is no theme `{name}`.{hint}")
        self.theme = "ansi-dark" if plain else name
        self.kit = Kit(look.Ink(self.current_theme), keys.with_remapped(config.keys), clock)
        self.link = Link(workspace, review_id)
        self.dashboard = Dashboard(self.link, self.kit)

    def get_default_screen(self) -> Screen[None]:
        return self.dashboard

    def on_mount(self) -> None:
        if self._config.keys:
            self.set_keymap(self._config.keys)
        self.theme_changed_signal.subscribe(self, self._recolour)

    def on_unmount(self) -> None:
        self.link.close()

    def _recolour(self, theme: Theme) -> None:
        self.kit.ink = look.Ink(theme)
        self.dashboard.redraw()

    def on_app_focus(self) -> None:
        if self.dashboard.picture.review:  # its code may have been edited in another pane
            self.dashboard.redraw()

    @on(NeedsUser)
    def _ring(self) -> None:
        if self._config.notify:
            self.bell()

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        if screen is not self.dashboard:
            return
        for group, commands in keys.GROUPS.items():
            for each in commands if group != "Move" else ():
                run = partial(self.dashboard.action_do, each.id)
                yield SystemCommand(each.help, f"{self.kit.key(each.id)}  {each.label}", run)
        yield SystemCommand("Choose a theme", "Any of Textual's themes", self.search_themes)

    def action_palette(self) -> None:
        self.action_command_palette()

    def action_theme(self) -> None:
        self.theme = (look.LIGHT if self.current_theme.dark else look.DARK).name

    async def action_help(self) -> None:
        from reviewtui.tui.screens.help import Help

        await self.push_screen(Help(self.kit))

    async def action_start(self) -> None:
        from reviewtui.tui.screens.start import Start

        def started(review_id: str | None) -> None:
            if review_id:
                self.dashboard.open_review(review_id)

        await self.push_screen(Start(self.link, self.kit), started)


def run_dashboard(workspace: Workspace, review_id: str | None) -> None:
    app = ReviewApp(workspace, review_id)
    sys.setswitchinterval(SWITCH_INTERVAL)
    try:
        with dashboards.recorded(workspace.home, workspace.root, own_surface()):
            app.run()
    finally:
        app.link.close()
    if app.return_code:
        raise UserError("internal", "The dashboard failed, as shown above. Nothing is lost.", 70)
