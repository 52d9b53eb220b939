"""The command line's grammar and help."""

import argparse
import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NoReturn

from reviewtui.core.errors import UserError
from reviewtui.core.review.model.settings import KINDS
from reviewtui.tui.actions import OWN
from reviewtui.tui.views.findings.actions import ON_FINDINGS

_FIRST = ("review", "demo", "doctor", "init", "show")  # all that a newcomer needs
_EXAMPLES = """\
examples:
  reviewtui review                   review uncommitted changes, and open the dashboard
  reviewtui review --branch --auto   fix what is critical or major, unattended
  reviewtui fix 1-3 && reviewtui submit"""
_EXIT_CODES = """\
exit codes:
  0 approved   1 findings remain   2 usage or set-up   3 incomplete, stale or cancelled
  4 held   5 nothing to review   6 the wait ran out   70 internal error"""


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        if message.startswith("argument KIND"):
            message += ". To review a file, use --files"
        raise UserError("usage", f"{message}. See `{self.prog} --help`.")


def _number(kind: Callable[[str], float], zero: bool = False) -> Callable[[str], float]:
    def parse(text: str) -> float:
        try:
            if 0 < (value := kind(text)) < 1e9 or (zero and value == 0):
                return value
        except ValueError:
            pass
        whole = "whole " if kind is int else ""
        raise argparse.ArgumentTypeError(f"{text!r} is not a {whole}number above 0")

    return parse


class _Numbers(argparse.Action):
    def __call__(
        self, parser: object, options: argparse.Namespace, values: Any, flag: str | None = None
    ) -> None:
        numbers: list[int] = []
        for part in ",".join(values).replace(",", " ").split():
            found = re.fullmatch(r"(\d{1,5})(?:-(\d{1,5}))?", part)
            first, last = (int(found[1]), int(found[2] or found[1])) if found else (0, 0)
            if not 0 < first <= last:
                why = f"{part!r} is neither a finding's number nor a range such as 1-4"
                raise argparse.ArgumentError(self, why)
            numbers += range(first, last + 1)
        if values and not numbers:
            raise argparse.ArgumentError(self, "no finding is named")
        setattr(options, self.dest, list(dict.fromkeys(numbers)))


def _review_id(parser: Parser) -> None:
    parser.add_argument(
        "id", nargs="?", metavar="ID", help="four or more of its characters; default: the newest"
    )


def _waiting(parser: Parser) -> None:
    parser.add_argument("--detach", action="store_true", help="return at once; the work goes on")


def _following(parser: Parser) -> None:
    how = parser.add_mutually_exclusive_group().add_argument
    how("--detach", action="store_true", help="return at once; the work goes on")
    for flag, until, about in (
        ("--wait", "end", "return only when the review has ended, is held or has failed"),
        ("--wait-round", "round", "like --wait, but also return when the next round is reviewed"),
    ):
        how(flag, dest="wait", action="store_const", const=until, help=about)


def _verdict(parser: Parser) -> None:
    parser.add_argument(
        "--fail-on",
        choices=("critical", "major", "minor"),
        metavar="SEVERITY",
        help="exit 0 instead of 1 unless something this severe, or unclassified, remains",
    )


def _starting(parser: Parser) -> None:
    modes = parser.add_mutually_exclusive_group()
    for mode, about in (
        ("interactive", "you decide on each finding"),
        ("auto-critical", "fix critical findings unattended"),
        ("auto", "fix critical and major findings unattended"),
    ):
        modes.add_argument(f"--{mode}", dest="mode", action="store_const", const=mode, help=about)
    add = parser.add_argument
    add(
        "--reviewer",
        metavar="AGENT",
        help="codex, claude, codex-live, claude-live, lint, or yours; A,B for two",
    )
    add("--author", metavar="AGENT", help="who judges and fixes; CLIENT:MODEL picks a model")
    add("--verifier", metavar="AGENT", help="the skeptic")
    add(
        "--max-rounds",
        type=_number(int),
        metavar="N",
        help="stop after N reviews, the first included",
    )
    add(
        "--max-minutes", type=_number(float), metavar="N", help="hold after N minutes of agent time"
    )
    add("--max-cost", type=_number(float), metavar="USD", help="hold when it has cost this much")
    add("--timeout", type=_number(float), metavar="SECONDS", help="for each reply; default 1620")
    add(
        "--doc",
        action="append",
        default=[],
        metavar="PATH",
        help="a rule or spec to review against",
    )
    add(
        "--ignore-repo-config",
        action="store_true",
        help="do without the repository's .reviewtui.toml, criteria and prompts",
    )


def _review(parser: Parser) -> None:
    add = parser.add_argument
    add("kind", nargs="?", default="code", choices=KINDS, metavar="KIND", help=", ".join(KINDS))
    target = parser.add_mutually_exclusive_group().add_argument
    target("--diff", action="store_true", help="staged, unstaged and untracked changes")
    target("--branch", action="store_true", help="those, and everything since the merge base")
    target("--files", action="append", metavar="A,B", help="these files, whole; can be repeated")
    target("--commit", metavar="REV", help="one commit against its first parent")
    add("--base", metavar="REF", help="the base of --branch")
    add(
        "--workflow", metavar="NAME", help="roundtrip, loop, converge, sweep, adversarial, or yours"
    )
    add("--spec", metavar="SOURCE", help="a file, folder, name under .mjun/specs, or issue number")
    add("--purpose", default="", metavar="TEXT", help="what the change is meant to do")
    add("--focus", default="", metavar="TEXT", help="what the reviewer should look at hardest")
    for legacy in ("--codex", "--claude"):
        add(legacy, dest="ignored", action="append_const", const=legacy, help=argparse.SUPPRESS)


def _import(parser: Parser) -> None:
    source = parser.add_mutually_exclusive_group(required=True).add_argument
    source("file", nargs="?", metavar="FILE", help="the review; - for stdin")
    source(
        "--pr",
        nargs="?",
        const=0,
        type=_number(int),
        metavar="NUMBER",
        help="a pull request's unresolved threads (default: the branch's); again, to update",
    )
    parser.add_argument(
        "--review", metavar="ID", help="hand it in as the reply that this review awaits"
    )


def _publish(parser: Parser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="default: this branch's pull request")
    parser.add_argument("--yes", action="store_true", help="post; without it, only show the text")


def _findings(parser: Parser) -> None:
    count = "*" if parser.prog.endswith((" advise", " follow")) else "+"
    about = "finding numbers, such as 3, 1-4 or 1,2"
    parser.add_argument("numbers", nargs=count, action=_Numbers, metavar="N", help=about)
    parser.add_argument("--note", default="", metavar="TEXT", help="your reason or instruction")
    parser.add_argument("--review", dest="id", metavar="ID", help="default: the newest")


def _fix(parser: Parser) -> None:
    parser.add_argument("--preview", action="store_true", help="show the fix; change no file")


def _follow(parser: Parser) -> None:
    parser.add_argument("--all", action="store_true", help="for every undecided finding")


def _doctor(parser: Parser) -> None:
    parser.add_argument("--all", action="store_true", help="also what you do not use")


def _submit(parser: Parser) -> None:
    about = "a word to the reviewer; there is then a next round, even if no file has changed"
    parser.add_argument("--note", default="", metavar="TEXT", help=about)


def _hand_over(parser: Parser) -> None:
    parser.add_argument("--reviewer", metavar="AGENT", help="who reviews from now on")
    parser.add_argument("--author", metavar="AGENT", help="who judges and fixes from now on")


def _retry(parser: Parser) -> None:
    parser.add_argument("--at-reset", action="store_true", help="when the usage limit has reset")


def _redo(parser: Parser) -> None:
    parser.add_argument("--earlier", action="store_true", help="the fix that has been out longest")


def _refute(parser: Parser) -> None:
    parser.add_argument("--overrule", action="store_true", help="your word stands, with no ruling")


def _list(parser: Parser) -> None:
    parser.add_argument("--limit", type=_number(int), default=50, metavar="N", help="default 50")
    parser.add_argument("--all", action="store_true", help="of every repository, from any folder")


def _show(parser: Parser) -> None:
    parser.add_argument("--format", choices=("text", "markdown", "sarif"), default="text")
    parser.add_argument("--raw", action="store_true", help="every prompt and reply, and each diff")
    parser.add_argument("--finding", type=_number(int), metavar="N", help="this one alone, in full")


def _diff(parser: Parser) -> None:
    part = parser.add_mutually_exclusive_group().add_argument
    part(
        "--since-round", type=_number(int), metavar="N", help="only what changed after it was sent"
    )
    part(
        "--fix", type=_number(int), metavar="N", help="one finding's fix, for `git apply --cached`"
    )
    parser.add_argument("--message", action="store_true", help="that fix's commit message instead")


def _skip(parser: Parser) -> None:
    parser.add_argument("--later", action="store_true", help="it comes back in the next review")


def _decisions(parser: Parser) -> None:
    parser.add_argument("--forget", nargs="+", action="extend", metavar="ID", help="drop these")


def _learn(parser: Parser) -> None:
    how = parser.add_mutually_exclusive_group().add_argument
    how("--yes", action="store_true", help="add the proposed rules to REVIEW.md")
    how("--undo", action="store_true", help="take the rules that were added last out again")
    parser.add_argument("--agent", metavar="AGENT", help="who proposes; default: the author")


def _add(parser: Parser) -> None:
    add = parser.add_argument
    add("place", metavar="FILE[:LINE]", help="where the fault is")
    add("--title", required=True, metavar="TEXT", help="the fault in a few words")
    add("--body", default="", metavar="TEXT", help="the details, in Markdown")
    add("--severity", choices=("critical", "major", "minor"), default="major")
    add("--review", dest="id", metavar="ID", help="default: the open one, or else a new one")


def _wait(parser: Parser) -> None:
    parser.add_argument("--timeout", type=_number(float, zero=True), metavar="SECONDS")
    parser.add_argument(
        "--until-round",
        type=_number(int),
        metavar="N",
        help="wait through triage, until round N is reviewed or the review stops",
    )


def _resume(parser: Parser) -> None:
    how = parser.add_mutually_exclusive_group().add_argument
    how("--continue", dest="go_on", action="store_true", help="lift the hold and go on")
    how("--rounds", type=_number(int), metavar="N", help="go on for up to N more rounds")


def _init(parser: Parser) -> None:
    parser.add_argument("--yes", action="store_true", help="write it without asking")


def _setup(parser: Parser) -> None:
    parser.add_argument("--remove", action="store_true", help="take our hooks and skills out again")


def _pane(parser: Parser) -> None:
    parser.add_argument("--reviewer", action="store_true", help="open a Codex pane as well")
    parser.add_argument("--dock", action="store_true", help="open the dashboard in cmux's Dock")
    parser.add_argument(
        "--width", type=_number(int), default=48, metavar="COLUMNS", help="tmux only"
    )


def _prune(parser: Parser) -> None:
    add = parser.add_argument
    add("--days", type=_number(float, zero=True), default=30, help="spare newer ones; default 30")
    add("--keep", type=_number(int, zero=True), default=50, help="spare the newest N; default 50")
    add("--unfinished", action="store_true", help="also remove those that still wait for you")
    add("--dry-run", action="store_true", help="only say what would go")


def _completion(parser: Parser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "fish"))


FINDING_COMMANDS = {name: row.command for name, row in ON_FINDINGS.items() if row.command}
REVIEW_COMMANDS = {name: row.command for name, row in OWN.items() if row.command}
_ON_REVIEW = (_review_id, _following, _verdict)
_OWN_FLAGS = {
    "fix": (_fix,),
    "follow": (_follow,),
    "skip": (_skip,),
    "redo": (_redo,),
    "refute": (_refute,),
    "submit": (_submit,),
}
# Each command's description, example and arguments.
COMMANDS: dict[str, tuple[str, str, tuple[Callable[[Parser], None], ...]]] = {
    "review": (
        "start a review",
        "design --files docs/plan.md --reviewer claude",
        (_review, _starting, _following, _verdict),
    ),
    "import": (
        "start from a review made elsewhere",
        "report.sarif --reviewer codex",
        (_import, _starting, _following, _verdict),
    ),
    "list": ("list the newest reviews", "--limit 10", (_list,)),
    "show": ("show a review", "3f2a --format markdown", (_review_id, _show)),
    "diff": ("print the change under review", "--since-round 1", (_review_id, _diff)),
    "add": ("raise a finding of your own", 'src/a.py:12 --title "off by one"', (_add, _waiting)),
    **{
        name: (about, example, (_findings, _waiting, *_OWN_FLAGS.get(name, ())))
        for name, (about, example) in FINDING_COMMANDS.items()
    },
    "group": ("say that findings share one cause", "1 4", (_findings,)),
    **{
        name: (about, example, (*_ON_REVIEW, *_OWN_FLAGS.get(name, ())))
        for name, (about, example) in REVIEW_COMMANDS.items()
    },
    "publish": ("answer a pull request's threads with your decisions", "--yes", (_publish,)),
    "wait": ("wait until the work has settled", "--timeout 60", (_review_id, _wait, _verdict)),
    "resume": (
        "summarise a held review, or go on with it",
        "3f2a --rounds 2",
        (*_ON_REVIEW, _resume, _hand_over),
    ),
    "retry": ("redo what failed", "--reviewer claude", (*_ON_REVIEW, _hand_over, _retry)),
    "cancel": ("end a review and stop its agents", "", (_review_id, _waiting)),
    "decisions": ("list what is remembered or put off", "--forget 3f2a", (_decisions,)),
    "learn": ("propose rules for REVIEW.md from your own reasons", "--yes", (_learn,)),
    "stats": ("what became of each reviewer's findings", "", ()),
    "prune": ("remove old reviews", "--days 7 --dry-run", (_prune,)),
    "init": ("propose a configuration for this project", "--yes", (_init,)),
    "check": ("run the project's check as a fix would get it", "--json", ()),
    "trust": ("allow the repository's commands and review terms", "", ()),
    "setup": ("install the hooks and skills for live sessions", "--remove", (_setup,)),
    "doctor": ("say who will review and fix, and check the set-up", "--all", (_doctor,)),
    "pane": ("open the dashboard in a cmux or tmux split", "--reviewer", (_pane,)),
    "demo": ("review a throwaway repository, with no account", "", ()),
    "completion": ("print a shell completion script", "zsh", (_completion,)),
}


def command_parser(name: str) -> Parser:
    about, example, parts = COMMANDS[name]
    parser = Parser(
        prog=f"reviewtui {name}",
        description=f"{about[0].upper()}{about[1:]}.",
        epilog=f"example:\n  reviewtui {name} {example}",
        # Each new argument makes a formatter, and one with no width is slow to import.
        formatter_class=partial(argparse.RawDescriptionHelpFormatter, width=80),
        allow_abbrev=False,
    )
    for part in parts:
        part(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    return parser


def overview(whole: bool = False) -> str:
    import textwrap

    def described(names: Iterable[str]) -> str:
        return "\n".join(f"  {name:<12}{COMMANDS[name][0]}" for name in names)

    rest = [name for name in COMMANDS if name not in _FIRST]
    names = textwrap.indent(textwrap.fill(", ".join(rest), 76), "  ")
    more = f"more commands (`reviewtui --help --all` describes them):\n{names}"
    if whole:
        more = f"more commands:\n{described(rest)}\n\n{_EXIT_CODES}"
    return (
        "usage: reviewtui [COMMAND] [--json] [--help] [--version]\n\n"
        "One agent reviews, you rule on each finding with one key, and every fix is checked.\n"
        "With no command, it opens the dashboard; with --all, over every repository.\n\n"
        f"to begin with:\n{described(_FIRST)}\n\n{_EXAMPLES}\n\n{more}"
    )
