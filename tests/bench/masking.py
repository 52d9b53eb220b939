"""How masking grows with ten times the text, and that no blob is scanned twice."""

import tempfile
import time
from functools import partial
from unittest import mock

from reviewtui.core.masking import scanner
from reviewtui.core.masking.masker import Masker
from tests.bench.figures import Figure, medians
from tests.support.credentials import github_token, private_key

RUNS, MOST = 5, 12
TEXTS = {
    "source": lambda size: "".join(f"total{n} = add({n}, step)\n" for n in range(size * 20)),
    "distinct tokens": lambda size: "".join(f't = "{github_token(n)}"\n' for n in range(size)),
    "private keys": lambda size: "".join(private_key(n) for n in range(size // 20)),
}


def seconds(data):
    with tempfile.TemporaryDirectory() as home:
        masker, began = Masker(home, []), time.perf_counter()
        masker.file(data)
        return time.perf_counter() - began


def second_scans(data):
    with tempfile.TemporaryDirectory() as home:
        Masker(home, []).file(data)
        with mock.patch.object(scanner, "scan", wraps=scanner.scan) as scan:
            Masker(home, []).file(data)
        return scan.call_count


def measure():
    began = time.perf_counter()
    scanner.scan(b"")
    yield Figure("loading the scanner", time.perf_counter() - began, "s")
    for what, text in TEXTS.items():
        small, large = (text(size).encode() for size in (2000, 20_000))
        once, tenfold = medians(RUNS, partial(seconds, small), partial(seconds, large))
        yield Figure(f"{len(small) // 1000:,} kB of {what}", once * 1000, "ms")
        yield Figure("  ten times as much", tenfold / once, "x", MOST)
    yield Figure("scans of a blob that was scanned before", second_scans(small), "", 0)
