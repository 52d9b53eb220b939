"""Where toolchains keep their programs, packages and caches, apart from their logins."""

import contextlib
import os
import sys
import tomllib
from collections.abc import Iterator, Mapping
from typing import Any

from reviewtui.core.repo import pool

# `$NAME` is that variable, or else its entry here.
_MAC = sys.platform == "darwin"
_USUAL = {
    "XDG_CACHE_HOME": "~/.cache",
    "XDG_CONFIG_HOME": "~/.config",
    "XDG_DATA_HOME": "~/.local/share",
    "_CACHE": "~/Library/Caches" if _MAC else "$XDG_CACHE_HOME",
    "_CONFIG": "~/Library/Application Support" if _MAC else "$XDG_CONFIG_HOME",
    "_DATA": "~/Library/Application Support" if _MAC else "$XDG_DATA_HOME",
    "CARGO_HOME": "~/.cargo",
    "RUSTUP_HOME": "~/.rustup",
    "GOPATH": "~/go",
    "GOMODCACHE": "$GOPATH/pkg/mod",
    "GOCACHE": "$_CACHE/go-build",
    "UV_CACHE_DIR": "$XDG_CACHE_HOME/uv",
    "UV_PYTHON_INSTALL_DIR": "$XDG_DATA_HOME/uv/python",
    "UV_TOOL_DIR": "$XDG_DATA_HOME/uv/tools",
    "POETRY_CACHE_DIR": "$_CACHE/pypoetry",
    "POETRY_VIRTUALENVS_PATH": "$POETRY_CACHE_DIR/virtualenvs",
    "PRE_COMMIT_HOME": "$XDG_CACHE_HOME/pre-commit",
    "PYENV_ROOT": "~/.pyenv",
    "WORKON_HOME": "$XDG_DATA_HOME/virtualenvs",
    "NVM_DIR": "~/.nvm",
    "FNM_DIR": "$_DATA/fnm",
    "VOLTA_HOME": "~/.volta",
    "PNPM_HOME": "~/Library/pnpm" if _MAC else "$XDG_DATA_HOME/pnpm",
    "COREPACK_HOME": "$XDG_CACHE_HOME/node/corepack",
    "PLAYWRIGHT_BROWSERS_PATH": "$_CACHE/ms-playwright",
    "MISE_DATA_DIR": "$XDG_DATA_HOME/mise",
    "ASDF_DATA_DIR": "~/.asdf",
    "RBENV_ROOT": "~/.rbenv",
    "SDKMAN_DIR": "~/.sdkman",
}
# Of a folder that also holds a login, only the parts that hold none.
_READ = """
    $CARGO_HOME/bin $CARGO_HOME/registry $CARGO_HOME/git $CARGO_HOME/config.toml $RUSTUP_HOME
    $GOMODCACHE $GOCACHE $_CONFIG/go/env
    $UV_PYTHON_INSTALL_DIR $UV_TOOL_DIR $POETRY_VIRTUALENVS_PATH $_CONFIG/pypoetry/config.toml
    $_DATA/pypoetry/venv $_DATA/pypoetry/python $_DATA/hatch/env $_DATA/hatch/pythons
    $_DATA/pdm/venv $_DATA/pdm/venvs $_DATA/pdm/python $PRE_COMMIT_HOME
    $PYENV_ROOT $WORKON_HOME ~/.local/lib
    $NVM_DIR $FNM_DIR $VOLTA_HOME $PNPM_HOME $COREPACK_HOME $PLAYWRIGHT_BROWSERS_PATH
    ~/.yarn/berry/cache ~/.bun/install ~/.cache/puppeteer $_CACHE/Cypress $_CACHE/deno
    $MISE_DATA_DIR $XDG_CONFIG_HOME/mise/config.toml ~/.local/state/mise $ASDF_DATA_DIR
    ~/.tool-versions $RBENV_ROOT ~/.gem/ruby $SDKMAN_DIR/candidates ~/.m2/repository ~/.m2/wrapper
"""
# Each of these variables names folders or files that programs load.
_SEARCHED = """
    PYTHONPATH PYTHONHOME VIRTUAL_ENV UV_PROJECT_ENVIRONMENT CONDA_PREFIX NODE_PATH GOROOT JAVA_HOME
    CLASSPATH GEM_HOME GEM_PATH PERL5LIB DOTNET_ROOT LD_LIBRARY_PATH LIBRARY_PATH CPATH
    PKG_CONFIG_PATH SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE
"""
# A run must write to these, so it gets a private one that lasts as long as its copy.
CACHES = ("GOCACHE", "UV_CACHE_DIR")


def place(path: str, env: Mapping[str, str]) -> str:
    """A path that may begin with `~` or `$NAME`, in full."""
    first, slash, rest = path.partition("/")
    if first.startswith("$"):
        value = env.get(first[1:], "").partition(os.pathsep)[0]
        return (value if os.path.isabs(value) else place(_USUAL[first[1:]], env)) + slash + rest
    return os.path.expanduser(path)


def readable(env: Mapping[str, str]) -> Iterator[str]:
    yield from (place(each, env) for each in _READ.split())
    yield from _cargo_sources(env)
    for name in _SEARCHED.split():
        yield from filter(os.path.isabs, env.get(name, "").split(os.pathsep))


def cargo_settings(env: Mapping[str, str]) -> dict[str, Any]:
    """Empty if the file is broken, which cargo itself will say."""
    with contextlib.suppress(ValueError):
        return tomllib.loads(pool.read(place("$CARGO_HOME/config.toml", env)).decode())
    return {}


def _cargo_sources(env: Mapping[str, str]) -> Iterator[str]:
    """The folders of packages that the user's settings put in a registry's place."""
    start = os.path.dirname(place("$CARGO_HOME", env))
    for source in cargo_settings(env).get("source", {}).values():
        named = (source.get(key) for key in ("directory", "local-registry"))
        yield from (os.path.join(start, each) for each in named if each)
