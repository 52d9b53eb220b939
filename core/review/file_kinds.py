"""What a file's name says about how it is reviewed."""

import fnmatch
import re
from collections.abc import Callable, Sequence
from functools import cache

SECRET = "secrets"  # the reason that such a file is given
SECRETS = (
    ".env", ".env.*", "*.env", ".envrc", ".dev.vars", ".netrc", ".npmrc", ".pypirc", ".pgpass",
    ".htpasswd", ".git-credentials", "credentials", "credentials.json", "client_secret*.json",
    "service-account*.json", "secrets.json", "secrets.toml", "secrets.yaml", "secrets.yml",
    "id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "*.pem", "*.key", "*.p8", "*.p12", "*.pfx",
    "*.ppk", "*.jks", "*.keystore", "*.kdbx", "*.tfvars", "*.tfstate", "*.tfstate.backup",
)  # fmt: skip
# Patterns are compiled on first use: every command imports this module.
# Templates and public keys hold no secret, and code cannot hide under a secret's name.
_NO_SECRET = (
    r"[._-](example|sample|template|dist|defaults?|schema)$|^(example|sample|template)\.\w+vars$"
    r"|^(example|sample|template)\.env$"
)
_CODE: tuple[str, ...] = (".pub", ".py", ".rb", ".go", ".rs", ".php", ".md")
_CODE += tuple(f".{a}{b}s{c}" for a in ("", "c", "m") for b in "jt" for c in ("", "x"))
_SCRIPTS = (".sh", ".bash", ".zsh", ".fish", ".ps1", ".bat", ".cmd", ".pl", ".lua")
_NO_COMMAND = (
    r"""(?m)^[ \t]*(?:#.*|set [-+]\w+|(?:export[ \t]+|set[ \t]+|\$env:)?\w+[ \t]*=[ \t]*"""
    r"""(?:"(?:[^"`$]|\$(?!\())*"|'[^']*'|(?:[^\s`$;&|"']|\$(?!\())*)[ \t]*(?:#.*)?)$"""
)
_PROSE = (
    r"(?i)(?!cmakelists|.*(requirements|constraints)).*\.(txt|text|rst|adoc|csv|tsv)"
    r"|(readme|licen[cs]e(-\w+)?|copying|notice|authors|changelog|changes|news|todo|version)"
    r"|\.(git(ignore|attributes|keep)|editorconfig|mailmap)|py\.typed"
)
# The files that an editor keeps beside the one that it has open. A group is that one's name.
_EDITORS_OWN = re.compile(
    r"\.(.+)\.(?:sw[a-px]|un~|kate-swp)|\.#(.+)|#(.+)#|\.~lock\.(.+)#"
    r"|(.+?)(?:\.~\d+~|~|___jb_(?:tmp|old)___|\.crswap)",
    re.DOTALL,
)
_NAMELESS = re.compile(r"\.DS_Store|\.sw[a-px]|4913|\.goutputstream-\w{6}")
_DATA = frozenset(
    """png apng jpg jpeg gif webp avif heic bmp ico icns cur tif tiff psd ai sketch fig xcf exr dds
    ttf ttc otf eot woff woff2 mp3 m4a aac wav flac ogg opus mid mp4 m4v mov avi mkv webm glb fbx
    blend pdf doc docx xls xlsx ppt pptx odt ods odp epub zip tar gz tgz bz2 xz zst br 7z rar jar
    war aar apk whl gem nupkg deb rpm dmg iso so dylib dll exe a o lib class pyc wasm node mo bin
    dat db sqlite sqlite3 parquet avro arrow npy npz h5 pkl pt onnx safetensors pb der lockb swp swo
    ds_store""".split()  # noqa: SIM905
)
LOCK_FILES = frozenset(
    """package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb deno.lock
    uv.lock poetry.lock pdm.lock pixi.lock Pipfile.lock pylock.toml conda-lock.yml Cargo.lock go.sum
    go.work.sum Gemfile.lock composer.lock Podfile.lock Package.resolved pubspec.lock mix.lock
    flake.lock gradle.lockfile packages.lock.json .terraform.lock.hcl""".split()  # noqa: SIM905
)


@cache
def _secret() -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, SECRETS)))


def is_secret(path: str) -> bool:
    if path.lower().endswith(_CODE):  # first, since every path of a large tree is asked about
        return False
    name = path.rpartition("/")[2].lower()
    return bool(_secret().fullmatch(name)) and not re.search(_NO_SECRET, name)


def is_script(path: str, text: str) -> bool:
    """Whether a file with a secret's name is a program. One that only sets variables is not."""
    name = path.rpartition("/")[2].lower()
    # `.envrc` and its like are where people keep secrets, whatever else is in them.
    if not (name.endswith(_SCRIPTS) or (text.startswith("#!") and not name.startswith("."))):
        return False
    return bool(re.sub(_NO_COMMAND, "", text.replace("\r\n", "\n")).strip())


def is_prose(path: str) -> bool:
    """Whether it is in no language that a program runs or builds from."""
    return bool(re.fullmatch(_PROSE, path.rpartition("/")[2]))


def is_editors_own(path: str, exists: Callable[[str], bool]) -> bool:
    """Whether an untracked file is a swap, lock or backup file, and so no part of any change."""
    folder, slash, name = path.rpartition("/")
    if found := _EDITORS_OWN.fullmatch(name):
        about = next(filter(None, found.groups()))
        # vim adds no second dot for a hidden file.
        return any(exists(f"{folder}{slash}{dot}{about}") for dot in ("", "."))
    return bool(_NAMELESS.fullmatch(name))


def is_data(path: str) -> bool:
    """Whether the name is that of a binary format."""
    return "." in path and path.rpartition(".")[2].lower() in _DATA


def is_lock(path: str) -> bool:
    return path.rpartition("/")[2] in LOCK_FILES


def nothing_denied(path: str) -> bool:
    """The test of an agent whose settings have no rules. Such agents can share their copies."""
    return False


def privacy(exclude: Sequence[str]) -> Callable[[str], str]:
    """A test for what must be neither sent nor stored. It gives the reason, or nothing."""
    if not exclude:
        return lambda path: SECRET if is_secret(path) else ""
    excluded = _matcher(exclude)
    return lambda path: "excluded" if excluded(path) else SECRET if is_secret(path) else ""


def _matcher(globs: Sequence[str]) -> Callable[[str], bool]:
    """As in .gitignore: a name counts in any folder, and a folder covers all that is in it."""
    from wcmatch import glob

    plain = (each.removeprefix("./").rstrip("/") for each in globs)
    rooted = [each.lstrip("/") if "/" in each else f"**/{each}" for each in plain]
    patterns = [*rooted, *(f"{each}/**" for each in rooted)]
    return glob.compile(patterns, flags=glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE).match
