"""Made-up credentials of the right shape. They are built at run time, and belong to nobody."""

import base64
import random
import string
import textwrap
import zlib

_ALPHABET = string.digits + string.ascii_uppercase + string.ascii_lowercase


def password(seed=0, length=20):
    return "".join(random.Random(f"password {seed}").choices(_ALPHABET, k=length))


def github_token(seed=0):
    body = password(f"token {seed}", 30)
    crc = zlib.crc32(body.encode())
    return "gh" + "p_" + body + "".join(_ALPHABET[crc // 62**n % 62] for n in range(5, -1, -1))


def key_lines(seed=0):
    return textwrap.wrap(base64.b64encode(random.Random(seed).randbytes(970)).decode(), 64)


def private_key(seed=0):
    kind = "RSA PRIVATE" + " KEY"
    return "\n".join([f"-----BEGIN {kind}-----", *key_lines(seed), f"-----END {kind}-----", ""])
