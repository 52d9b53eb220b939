"""Opens the dashboard of the current repository with whichever reviewtui is installed."""

import asyncio
import os

from reviewtui.core.engine.checkout import Checkout
from reviewtui.tui.app import ReviewApp


async def main():
    app = ReviewApp(Checkout.open(os.getcwd()))
    async with app.run_test() as pilot:
        await pilot.press("1")
        assert "APPROVED" in app.export_screenshot()


asyncio.run(main())
