"""In a workspace, what `init` proposes reaches every package. The commands run on stand-ins."""

import json
import subprocess

import pytest

from reviewtui.core.config.propose import propose

PROGRAMS = ("cargo", "go", "npm", "pnpm", "yarn", "npx", "uv", "make")
STAND_IN = '#!/bin/sh\necho ".${PWD#"$TOP"}: ${GOWORK:+GOWORK=off }${0##*/} $*"\nexit ${CODE:-0}\n'


def package(script=None, **more):
    return json.dumps({"scripts": {"test": script}, **more})


MEMBERS = {
    "libs/a/package.json": package("vitest"),
    "libs/b c/package.json": package("jest"),
    "libs/untested/package.json": package(),
    "examples/x/package.json": package("jest"),
}
NPM = {**MEMBERS, "package.json": package(workspaces=["libs/*"])}
CARGO = {"Cargo.toml": "[package]\n[workspace]\n", "crates/a/Cargo.toml": ""}
GO = {"go.mod": "", "api/go.mod": "", "api/x/a.go": "", "tools/go.mod": "", "testdata/go.mod": ""}
UV = {
    "pyproject.toml": '[tool.uv.workspace]\nmembers = ["libs/*"]\n',
    "libs/a/pyproject.toml": "",
    "libs/a/tests/test_a.py": "",
    "libs/b/pyproject.toml": "",
}


@pytest.fixture
def run(tmp_path):
    top, programs = tmp_path.resolve() / "top", tmp_path / "bin"

    def write(path, text):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o755)

    def proposed(files, key, tests="", code=0):
        for name, text in files.items():
            write(top / name, text)
        for name in PROGRAMS:
            write(programs / name, STAND_IN)
        command = next(each.value for each in propose(str(top), [*files]) if each.key == key)
        env = {"PATH": f"{programs}:/usr/bin:/bin", "TOP": str(top), "CODE": str(code)}
        argv = ["/bin/sh", "-c", command.replace("{files}", tests)]
        done = subprocess.run(argv, cwd=top, env=env, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (code, "")
        return done.stdout.splitlines()

    return proposed


@pytest.mark.parametrize(
    ("files", "ran"),
    [
        (CARGO, [".: cargo test -q --workspace"]),
        ({**CARGO, "Makefile": "test:\n"}, [".: make test", ".: cargo test -q --workspace"]),
        (
            {"rust/Cargo.toml": "[workspace]", "rust/a/Cargo.toml": ""},
            ["./rust: cargo test -q --workspace"],
        ),
        (GO, [".: go test ./...", "./api: go test ./..."]),
        (
            {**GO, "go.work": "use (\n\t./api // ours\n)\n"},
            [".: GOWORK=off go test ./...", "./api: go test ./..."],
        ),
        (NPM, ["./libs/a: npm run test", "./libs/b c: npm run test"]),
        (
            {
                **MEMBERS,
                "package.json": package("jest", workspaces={"packages": ["libs/a/"]}),
                "yarn.lock": "",
            },
            [".: yarn run test", "./libs/a: yarn run test"],
        ),
        (
            {**MEMBERS, "pnpm-workspace.yaml": "packages: ['libs/**', '!**/b*']"},
            ["./libs/a: pnpm run test"],
        ),
        (
            {**NPM, "package.json": package("turbo test", workspaces=["libs/*"])},
            [".: npm run test"],
        ),
        (
            {**NPM, "package.json": package("turbo test --filter b", workspaces=["libs/a"])},
            [".: npm run test", "./libs/a: npm run test"],
        ),
        (UV, ["./libs/a: uv run --all-packages pytest -q"]),
        (
            {**UV, ".venv/bin/pytest": STAND_IN, "tests/test_a.py": ""},
            [".: pytest -q --ignore=libs/a --ignore=libs/b", "./libs/a: pytest -q"],
        ),
    ],
)
def test_the_check_reaches_every_package(run, files, ran):
    assert run(files, "check") == ran


@pytest.mark.parametrize(
    ("files", "tests", "ran"),
    [
        (CARGO, "crates/a/tests/sum.rs", [".: cargo test -q --workspace --test=sum"]),
        (
            GO,
            "api/x/a_test.go b_test.go",
            ["./api: go test -count=1 ./x", ".: go test -count=1 ./."],
        ),
        (
            NPM,
            "'libs/b c/a.test.ts'",
            ["./libs/b c: npx --no-install jest --runTestsByPath a.test.ts"],
        ),
        (
            UV,
            "libs/b/tests/test_b.py",
            ["./libs/b: uv run --all-packages pytest -q tests/test_b.py"],
        ),
        ({**UV, **GO}, "b_test.go", [".: go test -count=1 ./."]),
    ],
)
def test_a_test_runs_in_its_own_package(run, files, tests, ran):
    assert run(files, "test", tests) == ran


@pytest.mark.parametrize("key", ["check", "test"])
def test_one_failing_package_fails_the_command(run, key):
    assert len(run(GO, key, "api/x/a_test.go b_test.go", code=1)) == 1
