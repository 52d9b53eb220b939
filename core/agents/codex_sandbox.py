"""The sandbox of a headless Codex. It opens the call's own folders and the toolchains, no more."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence

from reviewtui.core import process
from reviewtui.core.agents import codex_rules
from reviewtui.core.agents.base import AgentSpec, Diagnosis, Request
from reviewtui.core.agents.checkouts import repository_folders
from reviewtui.core.agents.codex_files import Configs, config_folder
from reviewtui.core.agents.codex_settings import arguments
from reviewtui.core.agents.globs import resolved
from reviewtui.core.agents.installed import client_environment, find_client
from reviewtui.core.agents.settings_files import Settings
from reviewtui.core.disk import is_within

PROFILE = "reviewtui"
TRIAL_SECONDS = 60
# What Codex's `:minimal` opens. A checkout can lie there too, such as in /usr/src/app.
_SYSTEM = ["/usr", "/etc", "/bin", "/sbin", "/lib", "/lib64", "/nix/store", "/run/current-system"]
_MACOS = ["/private", "/opt", "/Library", "/Applications"]  # these may come with `:minimal`
_SANDBOX_WORDS = re.compile(r"bwrap|bubblewrap|namespace|sandbox|seatbelt|landlock|seccomp", re.I)


def for_call(request: Request, configs: Configs, program: str) -> Settings:
    work = "write" if request.edits else "read"
    needed = {request.cwd: work, request.private: "write", request.attachments: "read"}
    helpers = os.path.join(os.path.realpath(config_folder(request.checkout)), "tmp")
    needed |= dict.fromkeys((_install(program), helpers), "read")
    # The copy already lacks what the user's rules deny in the checkout.
    rules = codex_rules.of(configs, request.checkout)
    repository = [*repository_folders(request.checkout), *request.surroundings.closed]
    closed = [*repository, os.path.realpath(os.path.expanduser("~"))]
    closed += [path for path, denies in rules.paths.items() if denies]

    def may_open(path: str) -> bool:
        real = os.path.realpath(path)
        if rules.denies(real) or any(is_within(real, each) for each in repository):
            return False
        # A denial holds under the real name only.
        return real == path or not any(is_within(each, real) for each in closed)

    tools = list(filter(may_open, request.surroundings.toolchains()))
    kept = [*needed, *tools]
    opened = [*tools, *_SYSTEM, *(_MACOS if sys.platform == "darwin" else ())]
    paths = dict.fromkeys(tools, "read") | dict.fromkeys(_denials(closed, opened, kept), "deny")
    globs: Settings = dict.fromkeys(_globs_reaching(rules.globs, opened), "deny")
    if rules.scan_depth:
        globs["glob_scan_max_depth"] = rules.scan_depth
    return _profile(paths | needed, globs)


def doctor(spec: AgentSpec, cwd: str, folder: str) -> Iterator[Diagnosis]:
    """Try a profile that opens only one folder, the system and Codex itself."""
    program = find_client(spec.client) or spec.client
    profile = _profile(dict.fromkeys((folder, _install(program)), "read"), {})
    said = trial(program, profile, folder, cwd)
    if said is None:
        yield Diagnosis("codex sandbox", "ok", "it runs a command")
    else:
        advice = remedy(said) or "Mend what Codex reports, then run doctor again."
        yield Diagnosis("codex sandbox", "failed", f"it does not start: {said}", advice)


def trial(program: str, profile: Settings, cwd: str, checkout: str) -> str | None:
    """Run a command under a profile, with no model. Gives Codex's words if that fails."""
    untrusted = {"projects": {cwd: {"trust_level": "untrusted"}}}
    argv = [program, "sandbox", *arguments(profile | untrusted), "--", "/bin/sh", "-c", ":"]
    done = process.run(argv, cwd, TRIAL_SECONDS, env=client_environment(checkout))
    return (done.last_words(600) or "nothing") if done.code else None


def remedy(said: str) -> str | None:
    """What mends a failed trial. None if Codex failed for another cause than its sandbox."""
    if not _SANDBOX_WORDS.search(said):
        return None
    if "execvp" in said:
        return "It cannot find its own program there. Put the folder of the real `codex` on PATH."
    if sys.platform == "darwin":
        return "It cannot start inside another sandbox. Run reviewtui outside that, or use claude."
    return (
        "It needs user namespaces. On Ubuntu, run `sudo sysctl -w "
        "kernel.apparmor_restrict_unprivileged_userns=0`. In a container, allow them or use claude."
    )


def _profile(paths: dict[str, str], globs: Settings) -> Settings:
    # Only in this form is a path with brackets in it not taken for a glob.
    exact = {path: {".": access} for path, access in paths.items()}
    return {
        "default_permissions": PROFILE,
        f"permissions.{PROFILE}": {"filesystem": {":minimal": "read", **exact, **globs}},
        "features.use_legacy_landlock": False,  # it cannot close a path to reading
    }


def _install(program: str) -> str:
    """Codex starts itself again inside its sandbox, and brings `rg` and other helpers along."""
    real = os.path.realpath(program)
    packages, found, _ = real.partition("/node_modules/")
    package = os.path.dirname(os.path.dirname(real))
    if found:
        return f"{packages}/node_modules"
    return package if os.path.exists(os.path.join(package, "codex-package.json")) else real


def _denials(closed: Iterable[str], opened: Sequence[str], kept: Sequence[str]) -> list[str]:
    """What must be denied of the closed paths: those that lie inside an opened one."""
    opened, kept = ([os.path.realpath(each) for each in paths] for paths in (opened, kept))
    exposed = [path for path in closed if any(is_within(path, each) for each in opened)]
    found = {part for path in exposed for part in _around(path, kept)}
    outermost = (p for p in found if not any(is_within(os.path.dirname(p), each) for each in found))
    return sorted(outermost)


def _around(path: str, kept: Sequence[str]) -> Iterator[str]:
    """Codex opens nothing for reading inside a denied folder, so that is denied part by part."""
    if path in kept or os.path.islink(path) or not os.path.exists(path):
        return
    if not any(is_within(each, path) for each in kept):
        yield path
        return
    for name in os.listdir(path):
        yield from _around(os.path.join(path, name), kept)


def _globs_reaching(globs: Iterable[str], opened: Sequence[str]) -> Iterator[str]:
    """The user's globs that can match in an opened folder. Each costs a scan at every command."""
    for glob in map(resolved, globs):  # on Linux, a denied path through a link fails all commands
        start = re.split(r"/[^/]*[*?\[]", glob)[0] or "/"
        if any(is_within(start, each) or is_within(each, start) for each in opened):
            yield glob
