"""One-time tokens, which show that a request line was printed just now for this session.

A sandbox may be unable to write anywhere, so the hook keeps a file for each session and the
command only reads it. The file holds a lasting secret, which tells a real line from a quoted or
altered one, and a nonce, which tells a fresh line from an old one.
"""

import hmac
import json

from reviewtui.core.store.paths import read_nonce

FRESH, STALE, FALSE = "fresh", "stale", "false"


def signed(session: str, fields: dict[str, object]) -> str | None:
    """The fields as JSON with their token; None if the hook has not seen this session's prompt."""
    secret, nonce, _ = read_nonce(session)
    if not nonce:
        return None
    return json.dumps({**fields, "token": _token(secret, nonce, session, fields)})


def examine(session: str, request: str) -> tuple[str, str]:
    """Whether a request is FRESH, STALE or FALSE, and its fields as JSON without the token."""
    secret, nonce, _ = read_nonce(session)
    try:
        fields = json.loads(request)
    except (ValueError, RecursionError):
        return FALSE, ""
    token = fields.pop("token", None) if isinstance(fields, dict) else None
    if not (nonce and isinstance(token, str) and token.isascii()):
        return FALSE, ""
    given = token.partition("-")[0]
    if not hmac.compare_digest(token, _token(secret, given, session, fields)):
        return FALSE, ""
    return FRESH if given == nonce else STALE, json.dumps(fields)


def _token(secret: bytes, nonce: str, session: str, fields: dict[str, object]) -> str:
    # It signs the values and not their spelling, since a model may space its JSON differently.
    message = json.dumps([nonce, session, fields], sort_keys=True).encode()
    return f"{nonce}-{hmac.digest(secret, message, 'sha256').hex()[:24]}"
