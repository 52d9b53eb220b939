"""The environment variables that the project's commands do not get."""

import re

_CREDENTIAL_NAME = re.compile(
    r"(TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL)S?(?![A-Z])"
    r"|(API|ACCESS|PRIVATE|SECRET|MASTER|AUTH|APP|LICENSE|SIGNING|ENCRYPTION)KEYS?(?![A-Z])"
    r"|(?<!COM)(?<!BY)PASS(?![A-Z])"
    r"|(?<![A-Z])(KEYS?|PAT|PW|AUTH|AUTHORIZATION|BEARER|COOKIE|CREDS?|DSN|JWT|WEBHOOK)(?![A-Z])"
    r"|._PWD$|^(BW|OP)_SESSION"
)
_CREDENTIAL_VALUE = re.compile(
    r"://[^/\s@:]*:[^/\s@]+@|https?://[^/\s@:]{16,}@"  # an address with a password or a token
    r"|(?i:\b(password|passwd|pwd|secret|token|api_?key|accountkey)=[^\s;&])"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY"
    r"|(?<![\w/-])(gh[pousr]_|github_pat_|glpat-|npm_|pypi-|hf_|sk-|[sr]k_live_|xox[a-z]-|AIza)"
    r"[\w-]{24,}|\b(AKIA|ASIA)[A-Z0-9]{16}\b|\beyJ[\w-]{10,}\.eyJ"
)
# These lead to a socket, a display or a pane, through which a program could act as the user.
_DOOR_NAME = re.compile(
    r"(?<![A-Z])(SOCK|SOCKET|IPC|ASKPASS)(?![A-Z])"
    r"|^(TMUX|CMUX|DBUS|ZELLIJ|KITTY|WEZTERM|ITERM|VSCODE|SSH|GPG_AGENT|CLAUDE_CODE_SSE)(_|$)"
    r"|^(DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|XDG_RUNTIME_DIR|SESSION_MANAGER|STY|NVIM|GPG_TTY)$"
    r"|^(DOCKER_HOST|CONTAINER_HOST|KRB5CCNAME|SWAYSOCK|I3SOCK|NVIM_LISTEN_ADDRESS)$"
)
_DOOR_VALUE = re.compile(r"^unix:|\.sock(et)?$")
# Git fails if it gets a part of these, and one of them may hold a header with a token.
_GIT_SETTING = re.compile(r"GIT_CONFIG_(COUNT|PARAMETERS|(KEY|VALUE)_\d+)$")


def holds_credential(name: str, value: str) -> bool:
    """By its name, or by a value of an unmistakable shape."""
    return bool(_CREDENTIAL_NAME.search(name.upper()) or _CREDENTIAL_VALUE.search(value))


def is_withheld(name: str, value: str) -> bool:
    opens_a_door = _DOOR_NAME.search(name.upper()) or _DOOR_VALUE.search(value)
    return holds_credential(name, value) or bool(opens_a_door or _GIT_SETTING.match(name))
