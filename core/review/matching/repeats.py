"""Whether two findings are one, from the code that they point at and what they claim.

A wrong match hides a new bug behind an old decision; a missed one only shows a repeat. So each
test below can part two findings, and only all of them together can join them. Shared words
alone, which `groups` goes by, would join most of the different bugs on one line.
"""

import re
import string
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from reviewtui.core.review.matching.words import FILLER, stems
from reviewtui.core.review.model.claim import Claim

DRIFT = 15  # how many lines off a reviewer may cite the same code
_SAME_PLACE = 0.45  # how alike two claims must be on the same code
_NEAR_PLACE = 0.55  # and where the lines leave doubt

# Wordings of one kind of defect, in English and Japanese. Each counts as a single term.
_KINDS = {
    "null": r"\b(?:null|none|nil|undefined|npe|nullpointer\w*|nonetype)\b|ヌル",
    "leak": r"\bleak\w*|\bun(?:closed|released)|\b(?:never|not|n't|without)(?: being)? "
    r"(?:clos|releas|free|clear|cancel|dispos|clean)\w+|\b(?:left|stays?|remains?) open|リーク"
    r"|(?:閉じ|クローズ|解放|クリア|解除)(?:られ|され|し)?(?:てい)?(?:ない|ず|ません|漏れ|忘れ)",
    "injection": r"\binject\w*|インジェクション|注入",
    "xss": r"\bxss\b|cross.site scripting",
    "traversal": r"\btraversal|\.\./|トラバーサル",
    "race": r"\brac(?:e|es|y)\b(?: condition)?|\bconcurren\w+|thread.safe\w*|\bunsynchroni\w+"
    r"|競合|同時|並行",
    "deadlock": r"\bdeadlock\w*|デッドロック",
    "zero": r"\bdivi\w+ by zero|\bzerodivision\w*|(?:ゼロ|0 ?)(?:除算|で割)",
    "bounds": r"off.by.one|out.of.(?:bounds|range)|\bindexerror|past the end|範囲外",
    "overflow": r"\boverflow\w*|オーバーフロー|桁あふれ",
    "swallow": r"\bswallow\w*|\bsilent\w*|\bsuppress\w*|握り[つ潰]|黙殺",
    "unused": r"\bunused|\b(?:never|not) (?:used|read|called|referenced)|\bdead code"
    r"|未使用|使われ(?:てい)?ない",
    "hardcoded": r"\bhard.?cod\w+|ハードコード|直書き|埋め込",
    "timeout": r"\btime.?outs?\b|\btimes? out|\bdeadline|タイムアウト",
    "endless": r"\binfinite\w*|\bforever|\bendless\w*|\bindefinite\w*"
    r"|never (?:ends|terminates|stops)|無限",
    "unbounded": r"\bunbounded|\bunlimited|(?:without|no) (?:a |any )?(?:size )?(?:bound|limit)"
    r"|上限|際限",
    "stale": r"\bstale|\boutdated|out.of.date|古い",
    "validation": r"\b(?:un)?validat\w+|\b(?:un)?saniti[sz]\w+|検証|バリデーション",
    "access": r"\b(?:un)?authori[sz]\w+|\bpermission\w*|access control|認可|権限",
    "log": r"\blog(?:s|ged|ging)?\b|ログ(?!イン)",
    "test": r"\b(?:un)?test(?:s|ed)?\b|テスト",
}
_KIND_NAMES = frozenset(_KINDS)
# Plain synonyms, which say less than a kind does.
_SYNONYMS = {
    "crash": r"\b(?:crash|panic|throw|rais)\w*|クラッシュ|落ち",
    "error": r"\b(?:errors?|exceptions?|failures?)\b|エラー|例外",
    "lose": r"\b(?:los[est]\w*|drop\w*|discard\w*|skip\w*|omit\w*|miss(?:es|ed))\b"
    r"|失われ|欠落|消え",
    "last": r"\b(?:last|final|trailing)\b|最後|末尾",
    "wrong": r"\b(?:wrong|incorrect)\w*|誤|間違",
    "check": r"\b(?:un)?(?:check|guard|verif)\w*|チェック|確認",
    "secret": r"\b(?:secret|credential)s?\b|秘密|認証情報",
    "each": r"\b(?:each|every|per)\b|ごと|毎",
    "mutate": r"\b(?:mutat|modif)\w+|書き換|変更",
}
# The large patterns are compiled on first use: every command imports this module.
_WORDING = "|".join(f"(?P<{name}>{words})" for name, words in (_KINDS | _SYNONYMS).items())
# No wording begins at a space or within a word, and trying them all there would be slow.
_WORDING = f"(?! |(?<=[a-z])[a-z])(?:{_WORDING})"
_FILLER = FILLER + (
    "|never|without|missing|lacks?|still|via|use[sd]?"
    "|using|possible|possibly|potential|potentially|issue|bug|problem|risk|add|fix|causes?|leads?"
    "|gets?|makes?|allows?|enables?|through|instead|rather|while|handle|line|code"
    "|設定|可能性|問題|場合|発生|必要|不足|処理|使用"
)
_OPPOSITES = (
    "before after|first last|min max|minimum maximum|lower upper|read write|start end|input output"
    "|request response|client server|width height|high low|large small|long short|encode decode"
    "|open close|success error|source destination|前 後"
    "|上限 下限|最小 最大|読 書|入力 出力|開始 終了"
)
_NAME = re.compile(
    r"`([^`\n]{1,60})`|(?<!\w)['\"]([\w.-]{1,40})['\"]|\b(\w+(?=\()|\w*[a-z](?:_\w|[A-Z])\w*)",
    re.ASCII,
)
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_RULE = re.compile(r"[A-Za-z]+-?\d+|[\w@-]+[/.][\w./-]+|no-[\w-]+")


class LocatedClaim(NamedTuple):
    """A claim in place. All sightings that are compared count lines in the same version."""

    claim: Claim
    line: int | None  # where its code is now
    code: str = ""  # the text of the lines that it pointed at when it was raised


class _Wording(NamedTuple):
    title: frozenset[str]
    body: frozenset[str]
    terms: frozenset[str]  # of title and body
    names: frozenset[str]  # the identifiers and literals in the title
    words: frozenset[str]  # of title and body, as written
    sentence: tuple[str, ...]  # the title's words in order


def wording(claim: Claim) -> str:
    return " ".join(f"{claim.title} {claim.body}".lower().split())


def match(new: LocatedClaim, earlier: Sequence[LocatedClaim]) -> int | None:
    """The index of the one earlier finding that `new` repeats; None if there is none or doubt."""
    scores = []
    for index, old in enumerate(earlier):
        if old.claim.file != new.claim.file:
            continue
        if new.line and old.line and abs(new.line - old.line) > DRIFT:
            continue
        if old.line == new.line and _text(old.claim) == _text(new.claim):
            return index
        if score := _likeness(new, old):
            scores.append((score, index))
    scores.sort(reverse=True)
    if not scores or (len(scores) > 1 and scores[0][0] - scores[1][0] < 0.1):
        return None
    return scores[0][1]


def _text(claim: Claim) -> tuple[str, str, str]:
    return claim.title, claim.body, claim.category


def _likeness(new: LocatedClaim, old: LocatedClaim) -> float:
    """Zero for two findings; higher the surer it is that they are one."""
    one = _wording(new.claim.title, new.claim.body)
    other = _wording(old.claim.title, old.claim.body)
    if one.title.isdisjoint(other.terms):
        return 0
    if _mean(_most_said(one, other), _most_said(other, one)) < _SAME_PLACE:
        return 0  # most pairs end here, at a fraction of the cost
    code = _terms(new.code) | _terms(old.code)
    score = _score(new, old, one, other, code)
    return 0 if not score or _contradict(one, other, code) else score


def _score(
    new: LocatedClaim, old: LocatedClaim, one: _Wording, other: _Wording, code: frozenset[str]
) -> float:
    rules = [claim.category for claim in (new.claim, old.claim) if _RULE.fullmatch(claim.category)]
    same_place = _same_place(new, old)
    if len(rules) == 2:
        # A tool words a finding the same way each time, and its lines are exact.
        exact = same_place and (new.line == old.line or None in (new.line, old.line))
        return 2 if exact and rules[0] == rules[1] and new.claim.title == old.claim.title else 0
    score = _similarity(one, other, code)
    if same_place:
        return 1 + score if score >= _SAME_PLACE else 0
    return score if score >= _NEAR_PLACE and not _second_instance(new, old, one, other) else 0


def _same_place(new: LocatedClaim, old: LocatedClaim) -> bool:
    if new.line is None or old.line is None:
        return len(new.code.strip()) > 3 and new.code.split() == old.code.split()
    first = new if new.line < old.line else old
    length = first.claim.more_lines
    return abs(new.line - old.line) <= (length if length <= DRIFT else 0)


def _second_instance(new: LocatedClaim, old: LocatedClaim, one: _Wording, other: _Wording) -> bool:
    """Whether the same words may be about other code, and not about the same code cited loosely."""
    if not (new.line or old.line):
        return False
    said = one.terms | other.terms
    here, there = _terms(new.code), _terms(old.code)
    if (here and here == there) or here & there & said or _actions(new.code) & _actions(old.code):
        return True
    if (here & one.title) - other.terms:
        return True
    if one.sentence != other.sentence:
        return False
    # One title fits many places, unless what it speaks of is at the old place alone.
    return bool(here & said) or not (
        there & said or (one.body and one.body == other.body and not here)
    )


def _contradict(one: _Wording, other: _Wording, code: frozenset[str]) -> bool:
    """Whether each title says something that the other finding says differently."""
    if one.names - other.words and other.names - one.words:
        return True
    if one.names and other.names and one.names.isdisjoint(other.names):
        return True
    own, others = one.title - other.title, other.title - one.title
    if any((a in own and b in others) or (b in own and a in others) for a, b in _opposites()):
        return True
    if own and others and _one_phrase_apart(one.sentence, other.sentence):
        return True
    unshared = (own - other.terms) | (others - one.terms)
    if not any(terms.isdisjoint(_KINDS) for terms in (own, others, unshared)):
        return True
    own, others = own - other.terms, others - one.terms
    if min(len(own), len(others)) > 1 or not (own.isdisjoint(code) or others.isdisjoint(code)):
        return True
    if one.title == other.title:  # a stock title leaves it to the bodies
        shorter = min(len(one.body), len(other.body))
        needed = {0: 0.5, 1: 0.5, 2: 0.2}.get(len(one.title), 0)
        return len(one.body & other.body) < shorter * needed
    return bool(own and others) and len(one.title ^ other.title) <= 2


def _one_phrase_apart(one: Sequence[str], other: Sequence[str]) -> bool:
    """One sentence with a phrase exchanged is how two findings of a kind look."""
    frame = 0
    for pairs in (zip(one, other, strict=False), zip(one[::-1], other[::-1], strict=False)):
        frame += sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
    return frame * 2 >= min(len(one), len(other)) and frame > 1


def _similarity(one: _Wording, other: _Wording, code: frozenset[str]) -> float:
    """How much of each title the other finding also says, from 0 to 1."""
    # Any two claims about a line share its words, so those prove little.
    subject = (code | _terms(" ".join(one.names | other.names))).difference(_KINDS)
    if (one.title & other.terms | other.title & one.terms) <= subject and one.title != other.title:
        return 0

    def weight(terms: frozenset[str]) -> float:
        return sum(2 if term in _KINDS else 0.5 if term in subject else 1 for term in terms)

    def said(own: _Wording, by: _Wording) -> float:
        return weight(own.title & by.terms) / (weight(own.title) or 1)

    return _mean(said(one, other), said(other, one))


def _most_said(own: _Wording, by: _Wording) -> float:
    """The most that `_similarity` can find of one title in the other finding, whatever the code."""
    shared = own.title & by.terms
    most = len(shared) + len(shared & _KIND_NAMES)
    return most / (most + 0.5 * (len(own.title) - len(shared))) if shared else 0


def _mean(one: float, other: float) -> float:
    return 0.6 * one + 0.4 * other if one < other else 0.6 * other + 0.4 * one


@lru_cache(maxsize=8192)
def _wording(title: str, body: str) -> _Wording:
    title, body = title[:500], body[:1500]
    names = " ".join("".join(groups) for groups in _NAME.findall(title))
    numbers = re.findall(r"(?<!line )(?<![:\w])\d+", title, re.ASCII)
    return _Wording(
        sentence=tuple(re.findall(r"[a-z0-9_]+|[^\W\x00-\x7f]", title.lower())),
        title=_terms(title),
        body=_terms(body),
        terms=_terms(title) | _terms(body),
        names=frozenset([*re.findall(r"\w+", names.lower()), *numbers]),
        words=frozenset(re.findall(r"[a-z0-9_]+|[^\W\x00-\x7f]+", f"{title} {body}".lower())),
    )


@lru_cache(maxsize=16384)
def _terms(text: str) -> frozenset[str]:
    text = text[:1500]
    lowered = text.translate(_ASCII_LOWER)
    terms: set[str] = set()
    rest, position = [], 0
    for found in re.finditer(_WORDING, lowered, re.ASCII):
        terms.add(found.lastgroup or "")
        rest.append(text[position : found.start()])
        position = found.end()
    terms.update(stems(" ".join([*rest, text[position:]]), _FILLER, overlapping=False))
    return frozenset(term for term in terms if term.isascii() or not re.fullmatch(_FILLER, term))


@lru_cache(maxsize=1)
def _opposites() -> list[tuple[str, str]]:
    pairs = (pair.split() for pair in _OPPOSITES.split("|"))
    return [(min(_terms(one)), min(_terms(other))) for one, other in pairs]


def _actions(code: str) -> set[str]:
    """What the code calls or does; two places that share it can share a defect."""
    called = re.findall(r"\b\w+(?=\()|\b(?:except|catch|import)\b", code[:1500])
    return set(called) - {"if", "for", "while"}
