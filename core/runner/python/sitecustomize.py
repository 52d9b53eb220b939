"""Loaded by the project's own Python, of any version, in a copy that is not at the checkout's path.

An environment outside the checkout, such as Poetry's or conda's, is not copied. Its editable
installs name the checkout, and this leads them to the copy.
"""

import glob
import os
import sys


def _moved(path: str) -> str:
    old, new = os.environ.get("REVIEWTUI_CHECKOUT"), os.environ.get("REVIEWTUI_COPY")
    real = os.path.realpath(path) if os.path.isabs(path) else path
    return new + real[len(old) :] if old and new and (real + "/").startswith(old + "/") else path


def _lead_to_the_copy() -> None:
    paths = list(sys.path)
    for folder in (each for each in sys.path if each.endswith("-packages")):
        # Python has passed over the lines whose folders the sandbox hides.
        for name in sorted(glob.glob(os.path.join(glob.escape(folder), "*.pth"))):
            with open(name, "rb") as file:
                paths += [p for p in os.fsdecode(file.read()).splitlines() if _moved(p) != p]
    sys.path[:] = dict.fromkeys(map(_moved, paths))
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):  # setuptools' finder
            for package, path in getattr(module, "MAPPING", {}).items():
                module.MAPPING[package] = _moved(path)
            for folders in getattr(module, "NAMESPACES", {}).values():
                folders[:] = map(_moved, folders)


def _load_the_environments_own() -> None:
    sys.path[:] = [each for each in sys.path if each != os.path.dirname(__file__)]
    ours = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError:
        sys.modules["sitecustomize"] = ours


_lead_to_the_copy()
_load_the_environments_own()
