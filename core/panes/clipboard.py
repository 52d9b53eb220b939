"""Copying text: to the first clipboard that takes it."""

import contextlib
import os
import shutil
import subprocess

from reviewtui.core.review.model.masks import Masked

TIMEOUT = 3
_SYSTEM = "the clipboard"
# Each with the variable that shows that it has something to talk to.
_TOOLS = (
    ("", ("pbcopy",), _SYSTEM),
    ("WAYLAND_DISPLAY", ("wl-copy",), _SYSTEM),
    ("DISPLAY", ("xclip", "-selection", "clipboard"), _SYSTEM),
    ("DISPLAY", ("xsel", "--clipboard", "--input"), _SYSTEM),
    ("TMUX", ("tmux", "load-buffer", "-"), "tmux's paste buffer"),
)


def copy(text: Masked) -> str | None:
    """Where the text landed, if anywhere."""
    for variable, argv, place in _TOOLS:
        if (variable and not os.environ.get(variable)) or not shutil.which(argv[0]):
            continue
        # Not through our process runner: these leave a child behind that must go on serving.
        with contextlib.suppress(OSError, subprocess.SubprocessError):
            quiet = subprocess.DEVNULL
            subprocess.run(
                argv, input=text.encode(), stdout=quiet, stderr=quiet, timeout=TIMEOUT, check=True
            )
            return place
    return None
