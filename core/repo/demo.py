"""A small throwaway repository whose uncommitted change has real faults."""

import os
import tempfile

from reviewtui.core.repo import pool
from reviewtui.core.repo.git import Git

_COMMITTED = {
    ".reviewtui.toml": "advice = false  # no agent is called unasked\nprepare = false\n",
    "pyproject.toml": """\
[project]
name = "shop"
requires-python = ">=3.11"

[tool.ruff.lint]
select = ["F", "B", "E7", "SIM118"]
""",
    "shop/cart.py": '''\
"""A shopping cart."""


def total(prices):
    return sum(prices.values())
''',
}
_CHANGED = {
    "shop/cart.py": '''\
"""A shopping cart."""

import json
import os


def add(item, cart=[]):
    cart.append(item)
    return cart


def total(prices, coupon=None):
    amount = sum(prices[name] for name in prices.keys())
    if coupon is "HALF":
        amount /= 2
    return round(amount, 2)
''',
    "shop/receipt.py": '''\
"""Printing receipts."""


def receipt(customer, amount):
    return "Thank you, {name}: {amount:.2f}".format(name=customer, amount=amount, shop="Shop")


def save(path, text):
    try:
        path.write_text(text)
    except:
        pass
''',
}


def make_demo() -> str:
    root = os.path.realpath(tempfile.mkdtemp(prefix="reviewtui-demo-"))
    git = Git(root, {"GIT_CONFIG_GLOBAL": os.devnull})  # no signing or hooks of the user's
    git.run("init", "-q", "-b", "main")
    _write(root, _COMMITTED)
    git.run("add", ".")
    identity = ("-c", "user.name=demo", "-c", "user.email=demo@example.invalid")
    git.run(*identity, "commit", "-qm", "Add a cart")
    _write(root, _CHANGED)
    return root


def _write(root: str, files: dict[str, str]) -> None:
    for name, text in files.items():
        pool.write(os.path.join(root, name), text.encode())
