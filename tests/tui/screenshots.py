"""Makes screenshots/ from the real app: python -m tests.tui.screenshots [FOLDER [NAME:WxH...]].

It needs Chromium, ImageMagick, and the fonts Fira Code and Noto Sans CJK.
"""

import asyncio
import html
import io
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from reviewtui.core.engine.checkout import Checkout
from reviewtui.tui.app import ReviewApp
from tests.support.project import Project
from tests.tui.driving import Driver, stage
from tests.tui.scenes import SCREENS, Scenes

CELL = 12.2
NARROW = ("triage", "fixed", "flagged", "held", "waiting", "thread", "reviews", "start")
NARROW += ("changes", "advice", "approved")
SHOTS = [
    *(f"{name}:45x34" for name in NARROW),
    *(f"{name}:140x30" for name in ("triage", "flagged", "held", "light", "changes")),
]
# Each frame of the animation: its keys in the demo, what they bring up, and its seconds.
TOUR = (
    ((), "its test passes", 4),
    (("V",), "Its output", 4),
    (("V", "full_stop", "g"), "Fix, proven", 4),
    (("j", "full_stop"), "would refute", 3),
    (("full_stop", "full_stop", "n"), "sends round 2", 2),
    (("enter",), "not committed", 4),
)


async def capture(scenes, name, size):
    app = scenes.app(SCREENS[name].review)
    async with app.run_test(size=size) as pilot:
        await stage(pilot, SCREENS[name].keys)
        return app.export_screenshot()


async def tour(root, review_id):
    frames = []
    app = ReviewApp(Checkout.open(root), review_id, time.time)
    async with app.run_test(size=(100, 28)) as pilot:
        driver = Driver(pilot)
        for keys, text, seconds in TOUR:
            await driver.press(*keys)
            await driver.sees(text)
            await asyncio.sleep(0.5)
            await driver.settle()
            frames.append((app.export_screenshot(), seconds))
    return frames


def animate(folder, chromium, convert, work):
    project = Project(f"{work}/tour")
    demo, argv = project.run("demo").json, [convert, "-loop", "0"]
    with project.environment():
        frames = asyncio.run(tour(demo["checkout"], demo["id"]))
    for index, (svg, seconds) in enumerate(frames):
        svg = svg.replace(sys.executable, "python")  # no picture names its maker's folders
        to_png(svg, frame := Path(work, f"{index}.png"), chromium, work)
        argv += ["-delay", str(seconds * 100), frame]
    subprocess.run([*argv, "+dither", "-layers", "optimize", Path(folder, "tour.gif")], check=True)


def closing_run(work):
    """The pane of the run with the real clients. scripts/test keeps them off the network."""
    test = ["scripts/test", "tests/clients/test_one_pane.py", f"--basetemp={work}/run"]
    subprocess.run(test, check=True)
    return from_terminal(next(Path(work, "run").rglob("screen.ansi")).read_text())


def from_terminal(screen):
    console = Console(file=io.StringIO(), width=45, record=True, color_system="truecolor")
    console.print(Text.from_ansi(screen.removesuffix("\n")), no_wrap=True)
    return console.export_svg(title="reviewtui --all")


def to_png(svg, path, chromium, work):
    # Rich measures wide characters as narrow ones, and names fonts on the web.
    svg = re.sub(r"@font-face \{.*?\}", "", svg, flags=re.DOTALL)
    svg = re.sub(
        r'textLength="[\d.]+"([^>]*>)([^<]*)',
        lambda m: f'textLength="{cell_len(html.unescape(m[2])) * CELL:.1f}"{m[1]}{m[2]}',
        svg,
    )
    width, height = (round(float(n)) for n in re.search(r'viewBox="0 0 (\S+) (\S+)"', svg).groups())
    page = Path(work, "page.html")
    page.write_text(f'<meta charset=utf-8><body style="margin:0;width:{width}px">{svg}')
    quiet = "background-networking component-update gpu quic sync".split()  # noqa: SIM905
    flags = [f"--disable-{each}" for each in quiet] + ["--no-sandbox"] * (os.geteuid() == 0)
    flags += [f"--user-data-dir={work}/profile", f"--window-size={width},{height}"]
    flags += [
        "--headless",
        "--no-first-run",
        "--hide-scrollbars",
        "--default-background-color=00000000",
    ]
    argv = [chromium, *flags, f"--screenshot={path}", page.as_uri()]
    subprocess.run(argv, check=True, capture_output=True)


def main(folder="screenshots", *shots):
    chromium = shutil.which("chromium") or sys.exit("Install Chromium: it draws the PNG files.")
    Path(folder).mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as work:
        project = Project(f"{work}/scenes")
        scenes = Scenes(project)
        for shot in shots or SHOTS:
            name, size = shot.split(":")
            width, height = map(int, size.split("x"))
            with project.environment():
                svg = asyncio.run(capture(scenes, name, (width, height)))
            to_png(svg, Path(folder, f"{name}-{width}.png").resolve(), chromium, work)
        if not shots:
            to_png(closing_run(work), Path(folder, "one-pane-45.png").resolve(), chromium, work)
            convert = shutil.which("convert") or sys.exit("Install ImageMagick: it makes the GIF.")
            animate(folder, chromium, convert, work)


if __name__ == "__main__":
    main(*sys.argv[1:])
