"""The code and the findings of the scenes."""

from tests.support.project import finding

UPLOAD = """\
import { send, abort } from "./transport";

export async function upload(file: File, ms: number) {
  const chunks = split(file, CHUNK_SIZE);
  for (let i = 0; i < chunks.length - 1; i++) {
    await withRetry(() => put(chunks[i], ms));
  }
}

async function put(chunk: Blob, ms: number) {
  await lock.acquire();
  const t = setTimeout(abort, ms);
  await send(chunk);
  lock.release();
  return done();
}

function split(file: File, size: number) {
  const length = Math.floor(file.size / size);
  return Array.from({ length }, (_, i) => file.slice(i * size, (i + 1) * size));
}
"""


def in_upload(severity, line, title, body, **more):
    return finding(severity, "src/upload.ts", line, title, body=body, **more)


FIRST_ROUND = [
    in_upload(
        "critical",
        5,
        "The loop drops the last chunk",
        "The bound is `chunks.length - 1`, so every upload ends one chunk early.",
    ),
    in_upload(
        "major",
        12,
        "Timeout is never cleared",
        "The timer outlives a finished upload, and `abort` then cancels the next chunk.",
        evidence="Two chunks of 600 ms each with `ms = 1000`: the second is aborted at 400 ms.",
        suggestion="Call `clearTimeout(t)` in a `finally` block.",
    ),
    in_upload("major", 11, "Lock held across await", "A failed `send` never releases the lock."),
    in_upload("major", 6, "Retries have no limit", "A server error is retried for ever."),
    in_upload("major", 19, "A partial chunk is lost", "`Math.floor` leaves out the remainder."),
    in_upload("minor", 12, "Name says nothing", "`t` could be `timer`."),
]
WORKER = "def run(jobs):\n" + "".join(f"    step_{n}(jobs)\n" for n in range(1, 10))
_WORKER_FAULTS = (
    "A failed job is never queued again",
    "Shutdown does not wait for running jobs",
    "The heartbeat stops during a long job",
    "Two workers can claim one job",
    "The lease is renewed after it expired",
    "Cancelled jobs count as failures",
)


def in_worker(severity, n):
    return finding(severity, "jobs/worker.py", n + 1, _WORKER_FAULTS[n - 1])


HOSTILE_NAME = "app/[id]/設定 \x1b[31m.py"
HOSTILE_CODE = (
    "# 設定を読む \x1b]0;title\x07\nvalues = load(path)  # \u202eevil\nprint(values[0])\n"
)
HOSTILE = [
    finding(
        "critical",
        HOSTILE_NAME,
        2,
        "設定ファイルが存在しない場合に例外が握りつぶされる",
        body="`load` は失敗しても空のリストを返すため、次の行で IndexError になります。"
        "List<String> [/] [P1] [@click=app.quit]x[/] &#x202e; :bug:",
    ),
    finding("major", HOSTILE_NAME, 1, "[/ [P1] \x1b]0;owned\x07 \u202egnp.exe List<String>"),
    finding("whatever", None, None, "🐛 絵文字と全角：ＡＢＣ"),
]


CART_BEFORE = """\
def total(prices):
    return round(sum(prices), 2)
"""
CART = """\
COUPONS = {"HALF": 50, "TENTH": 10}


def total(prices, coupon=None):
    percent = COUPONS.get(coupon, 0)
    return round(sum(prices) * (1 - percent), 2)
"""
CART_FINDINGS = [
    finding(
        "critical", "cart.py", 6, "A coupon makes the total negative",
        body="`percent` is 50, **not** 0.5:\n\n```python\ntotal([10], \"HALF\")  # -490\n```",
    ),
    finding("major", "cart.py", 5, "Unknown coupons are ignored", body="A typo gives no error.",
            confidence="plausible"),
    finding("minor", "cart.py", 1, "Coupons are hard-coded", body="They could be in a table."),
]  # fmt: skip
CART_ADVICE = [
    {
        "n": 1,
        "decision": "agree",
        "reason": "The table holds whole percents.",
        "plan": "Divide by 100, and add a test.",
    },
    {"n": 2, "decision": "disagree", "reason": "The form refuses them before `total` runs."},
    {"n": 3, "decision": "ignore", "reason": "There are only two for now."},
]
CART_FIX = {
    "replace": [["cart.py", "- percent", "- percent / 100"]],
    "write": {"test_cart.py": 'from cart import total\n\nassert total([10], "HALF") == 5\n'},
    "reply": "The percent is now a fraction.",
}
