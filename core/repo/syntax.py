"""Syntax checks on a patch, each against the file as it was before."""

import io
import json
import os
import re
import shutil
import threading
import tokenize
import tomllib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import PurePosixPath

from reviewtui.core import process
from reviewtui.core.repo import pool
from reviewtui.core.repo.files import content, is_unread, read_bytes
from reviewtui.core.review.checks import dialects
from reviewtui.core.review.model.patch import Blobs, Change, Check
from reviewtui.core.text import jsonc

TIMEOUT = 30
_finding_ruff = threading.Lock()
Checker = Callable[[str, bytes], list[str]]  # a file's name and content, to its errors

# Each only parses. Tools that would run the file's code, such as `perl -c`, are left out.
_TOOLS: dict[tuple[str, ...], tuple[str, ...]] = {
    (".sh", ".bash"): ("bash", "-O", "extglob", "-n", "{file}"),
    (".zsh",): ("zsh", "-n", "{file}"),
    (".fish",): ("fish", "--no-execute", "{file}"),
    (".go",): ("gofmt", "-e", "-l", "{file}"),
    (".rb",): ("ruby", "-c", "{file}"),
    (".php",): ("php", "-l", "{file}"),
    (".lua",): ("luac", "-p", "{file}"),
    (".swift",): ("swiftc", "-frontend", "-parse", "{file}"),
}
_RUST_EDITIONS = ("2021", "2024", "2015")
# A launcher is there, but not what it would launch.
_NOT_SET_UP = re.compile(rb"\A(error: rustup |error: .* is not installed|\S*env: )")


class Unchecked(Exception):
    pass


def check_syntax(
    root: str, change: Change, blobs: Blobs, configured: Mapping[str, Sequence[str]]
) -> Check | None:
    """None where nothing is left to parse."""
    if change.after is None or change.after.is_link:
        return None
    path, data = change.path, content(change.after, blobs)
    try:
        if is_unread(change.after):
            raise Unchecked("the file is too large")
        checker = _checker(root, path, data, configured)
        errors = checker(path, data)
        before = content(change.before, blobs) if errors and change.before else None
        if errors and not path.endswith(tuple(configured)):
            _require_known_dialect(checker, path, before, data)
        old = [] if before is None else _older_errors(checker, path, before)
    except Unchecked as why:
        return Check("syntax", "unchecked", f"{path}: {why}")
    if not errors:
        return Check("syntax", "passed", path)
    new = Counter(map(_without_place, errors)) - Counter(map(_without_place, old))
    if not new:
        return Check("syntax", "preexisting", f"{path} did not parse before either: {errors[0]}")
    first = next(error for error in errors if _without_place(error) in new)
    return Check("syntax", "failed", f"{path}: {first}")


def _require_known_dialect(checker: Checker, path: str, before: bytes | None, data: bytes) -> None:
    """For a file that does not parse: refuses a verdict where it may not be meant to."""
    if dialects.is_template(path, data, lambda filled: not checker(path, filled)):
        raise Unchecked("it is a template")
    if dialects.may_allow_comments(path, data) and not _parsed(_jsonc, path, data):
        raise Unchecked("it has comments, which only some readers of JSON allow")
    if dialects.is_fixture(path) and (before is None or checker(path, before)):
        raise Unchecked("a test's data may be malformed on purpose")


def _older_errors(checker: Checker, path: str, before: bytes) -> list[str]:
    try:
        return checker(path, before)
    except Unchecked:  # the new text got a verdict, which stands
        return []


def _without_place(error: str) -> str:
    return re.sub(r"\d+", "0", error)


def _checker(root: str, path: str, data: bytes, configured: Mapping[str, Sequence[str]]) -> Checker:
    for ending, argv in configured.items():
        if path.endswith(ending):
            return partial(_tool, argv)
    suffix = dialects.kind_of(path, data)
    own: dict[tuple[str, ...], Checker] = {
        (".py", ".pyi"): partial(_python, root),
        (".json", ".ipynb"): partial(_parsed, _json),
        (".jsonc",): partial(_parsed, _jsonc),
        (".toml",): partial(_parsed, _toml),
        (".yaml", ".yml"): partial(_parsed, _yaml),
        (".md", ".markdown", ".mdx"): partial(_parsed, _front_matter),
        (".js", ".mjs", ".cjs"): partial(_javascript, root),
        (".rs",): _rust,
        (".ts", ".tsx", ".mts", ".cts", ".jsx"): _typescript,
        **{suffixes: partial(_tool, argv) for suffixes, argv in _TOOLS.items()},
    }
    for suffixes, checker in own.items():
        if suffix in suffixes:
            return checker
    raise Unchecked("no checker for this type of file")


def _parsed(parse: Callable[[bytes], object], path: str, data: bytes) -> list[str]:
    try:
        parse(data)
    except (ValueError, RecursionError) as error:
        return [" ".join(str(error).split())]
    return []


def _json(data: bytes) -> None:
    def refuse(word: str) -> None:
        raise ValueError(f"{word} is not JSON")

    json.loads(data, parse_constant=refuse)


def _jsonc(data: bytes) -> None:
    _json(jsonc.plain(data.decode("utf-8-sig")).encode())


def _toml(data: bytes) -> None:
    tomllib.loads(data.decode("utf-8-sig"))


def _yaml(data: bytes) -> None:
    import yaml

    anchors = set()
    try:
        # Events only: building would refuse unknown tags, and an anchor that is set twice.
        for event in yaml.parse(io.BytesIO(data), yaml.SafeLoader):
            if isinstance(event, yaml.AliasEvent) and event.anchor not in anchors:
                raise ValueError(f"the alias {event.anchor} has no anchor")
            anchors.add(getattr(event, "anchor", None))
    except yaml.YAMLError as error:
        raise ValueError(error) from error


def _front_matter(data: bytes) -> None:
    lines = data.removeprefix(b"\xef\xbb\xbf").splitlines()
    fence = lines[0].rstrip() if lines else b""
    if fence not in (b"---", b"+++"):
        return
    end = next((i for i, line in enumerate(lines) if i and line.rstrip() in (fence, b"...")), None)
    if end is None:
        raise ValueError("the front matter is never closed")
    (_yaml if fence == b"---" else _toml)(b"\n".join(lines[1:end]))


def ruff_program() -> str:
    from ruff import find_ruff_bin  # type: ignore[import-untyped]

    with _finding_ruff:  # it reads sysconfig, whose first use is not safe between threads
        return str(find_ruff_bin())


def _python(root: str, path: str, data: bytes) -> list[str]:
    """Through ruff's parser, which knows versions of Python newer than the one that we run on."""
    try:
        source = data.decode(tokenize.detect_encoding(io.BytesIO(data).readline)[0])
    except (SyntaxError, ValueError) as error:
        return [str(error)]
    base = [ruff_program(), "check", "--isolated", "--no-cache", "--output-format=json"]
    base += ["--select=E902,F404,F701,F702,F706,F707", "--ignore-noqa", "--stdin-filename"]
    base += ["file.pyi" if path.endswith(".pyi") else "file.py"]
    version = python_version(root, path)
    for target in (["--target-version", f"py3{version}"] if version else [], ["--preview"]):
        done = process.run([*base, *target, "-"], "/", TIMEOUT, source.encode())
        if done.code in (0, 1):  # otherwise the version is newer than this ruff's newest
            found = json.loads(done.stdout)
            return [f"line {each['location']['row']}: {each['message']}" for each in found]
    raise Unchecked(f"ruff could not parse it: {done.output.strip()[:200]}")


def python_version(root: str, path: str) -> int | None:
    """The oldest minor version of Python 3 that the file's own package says it supports."""
    declared = (
        ("pyproject.toml", rb"""(?m)^(?:requires-)?python\s*=\s*["'][^"']*?[>~=^]=?\s*3\.(\d+)"""),
        ("setup.cfg", rb"python_requires\s*=\s*>=\s*3\.(\d+)"),
        (".python-version", rb"3\.(\d+)"),
    )
    for folder in PurePosixPath(path).parents:
        for name, pattern in declared:
            if found := re.search(pattern, read_bytes(root, str(folder / name)) or b""):
                return max(int(found[1]), 7)
    return None


def _run_tool(argv: Sequence[str], path: str, data: bytes) -> tuple[int, str]:
    if not shutil.which(argv[0]):
        raise Unchecked(f"{argv[0]} is not installed")
    with pool.temporary_folder() as folder:
        name = "file" + dialects.ending(path)
        pool.write(os.path.join(folder, name), data)
        # Go's tools count their runs in the user's settings folder, unless given another.
        env = {**process.clean_environment(), "TEST_TELEMETRY_DIR": folder}
        command = [part.replace("{file}", name) for part in argv]
        done = process.run(command, folder, TIMEOUT, data, env)
    if done.timed_out:
        raise Unchecked(f"{argv[0]} timed out")
    if done.never_started or (done.code and _NOT_SET_UP.search(done.stderr)):
        raise Unchecked(f"{argv[0]} could not run: {done.output.strip()[:200]}")
    return done.code, done.output.replace(folder, "")


def _tool(argv: Sequence[str], path: str, data: bytes) -> list[str]:
    return _errors(argv[0], *_run_tool(argv, path, data))


def _errors(program: str, code: int, output: str) -> list[str]:
    if code == 0:
        return []
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    named = [line for line in lines if re.search(r"error|expected", line, re.IGNORECASE)]
    return named or lines[:1] or [f"{program} exited {code}"]


def _rust(path: str, data: bytes) -> list[str]:
    """A file need only be of one edition. A line that rustfmt cannot lay out is no error."""
    found = []
    for edition in _RUST_EDITIONS:
        errors = _tool(("rustfmt", "--edition", edition), path, data)
        if all("error[internal]" in each or "failed to format" in each for each in errors):
            return []
        found.append(errors)
    return found[0]


def _javascript(root: str, path: str, data: bytes) -> list[str]:
    """A .js file may be a module or a script, and need only be one of them."""
    runs = []
    for name in ("file.mjs", "file.cjs") if path.lower().endswith(".js") else (path,):
        runs.append(_run_tool(("node", "--check", "{file}"), name, data))
        if runs[-1][0] == 0:
            return []
    if b"@flow" in data or read_bytes(root, ".flowconfig") is not None:
        raise Unchecked("node cannot read Flow's types")
    if not any(dialects.stops_at_an_extension(output) for _, output in runs):
        return _errors("node", *runs[0])
    if not shutil.which("tsc"):
        raise Unchecked("node cannot read JSX or decorators, and tsc is not installed")
    return _typescript("file.tsx", data)


def _typescript(path: str, data: bytes) -> list[str]:
    """Listing the files stops after the parser. Every later error depends on the settings."""
    argv = ("tsc", "--listFilesOnly", "--noResolve", "--noLib", "--target", "esnext")
    name = "file.tsx" if path.endswith(".jsx") else path  # which reads most of Flow too
    code, output = _run_tool((*argv, "--jsx", "preserve", "{file}"), name, data)
    errors = re.findall(r"(?m)^file\..*error TS\d+:.*$", output)
    if code and not errors:
        raise Unchecked(f"tsc failed: {output.strip()[:200]}")
    if errors and b"@flow" in data:
        raise Unchecked("tsc cannot read Flow's types")
    return errors
