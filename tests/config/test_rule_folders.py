import pytest

from reviewtui.core.config.rule_folders import applying, covers


@pytest.mark.parametrize(
    ("front", "applies"),
    [
        ('paths: ["src/**/*.{ts,py}"]', True),
        ("paths:\n  - docs/**\n  - src/api", True),
        ("paths: docs/**, src/**/*.{ts,py}", True),
        ('paths: ["*.py"]', True),
        ('paths: ["docs/**"]', False),
        ("paths: **/*.ts", True),  # no YAML
        ("paths: []", True),
        ("paths: [1]", True),
        ("title: Money", True),
        ("words", True),
    ],
)
def test_a_rule_applies_unless_its_paths_clearly_miss_the_change(front, applies):
    rule = f"---\n{front}\n---\nUse cents.\n"
    for saved in (rule.encode(), rule.replace("\n", "\r\n").encode("utf-8-sig")):
        assert covers(saved, ["src/api/pay.py"]) == applies


def test_rules_are_found_on_the_way_to_the_change_and_a_held_one_always_counts(tmp_path):
    files = {
        ".claude/rules/deep/all.md": "Use cents.",
        ".claude/rules/narrowed.md": "---\npaths: [nothing]\n---",
        ".claude/rules/docs.md": "---\npaths: [docs]\n---",
        "pkg/.claude/rules/own.md": "---\npaths: [src/*.py]\n---",
        "far/.claude/rules/far.md": "Not here.",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    held = [".claude/rules/narrowed.md", ".claude/rules/removed.md", "AGENTS.md"]
    assert applying(str(tmp_path), ["pkg/src/a.py"], held) == [
        ".claude/rules/deep/all.md",
        *held[:2],
        "pkg/.claude/rules/own.md",
    ]
