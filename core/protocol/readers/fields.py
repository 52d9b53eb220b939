"""Labelled lines such as `**Severity:** High`, and the other words that give a review structure."""

import re
from typing import Literal

from reviewtui.core.protocol.readers.severity import COLOUR, WORD

Field = Literal[
    "severity",
    "place",
    "line",
    "title",
    "problem",
    "suggestion",
    "evidence",
    "category",
    "status",
    "other",
]
Topic = Literal["findings", "recap", "aside"]

_FIELDS: dict[Field, str] = {
    "severity": "severity|sev|priority|prio|pri|level|risk level|severity level|重要度|重大度|深刻度|優先度|レベル",
    "place": r"locations?|loc|where|files?|file\(s\)|path|file path|file ?[:/&+] ?lines?|file and line"
    "|affected files?|affected code|code location|at|site|場所|箇所|該当箇所|対象箇所|位置|ファイル|ファイル名|対象"
    "|対象ファイル|該当|該当ファイル|ファイル[:/・]行",
    "line": r"lines?|line\(s\)|line numbers?|line range|行|行番号|該当行",
    "title": "title|summary|タイトル|件名|概要|要約",
    "problem": "problem|issue|finding|description|what|details?|comment|concern|defect|bug|message"
    "|observation|explanation|問題|問題点|内容|指摘|指摘内容|指摘事項|説明|詳細",
    "suggestion": "fix|(?:suggested|recommended|proposed|required) (?:fix|change|action)|suggestion"
    "|recommendation|remediation|remedy|solution|action|how to fix|修正案|修正方法|改善案|提案|対策|推奨"
    "|推奨対応|対応案|修正|修正提案",
    "evidence": "evidence|proof|repro|reproduction|根拠|証拠|再現手順",
    "category": "category|type|kind|rule|カテゴリ|カテゴリー|分類|種別|観点",
    "status": "status|state|resolution|disposition|ステータス|状態|状況|対応状況",
    "other": "impact|why|why it matters|reason|rationale|confidence|risk|code|current|current code"
    "|before|after|example|expected|actual|scenario|failure scenario|effort|影響|理由|現状|リスク",
}
_NAMES = [(field, re.compile(names, re.I)) for field, names in _FIELDS.items()]
_LABELLED = re.compile(
    r"[\W_]{0,8}?(?P<name>\w[\w ()/&+・]{0,24}?(?::[Ll]ine|:行)?)"
    r"(?:\s?[:：]\s?(?:\*\*|__)(?!\w.*?\*\*)|[:：]\*\*|(?:\*\*|__)?\s?[:：]|\*\*\s?(?:$|[—–-])|】)\s*"
)

_GROUP = (
    r"findings?|issues?|problems?|concerns?|bugs?|defects?|comments?|suggestions?|nits|nitpicks"
    r"|warnings|blockers|errors|improvements?|violations|vulnerabilities|risks|items|changes|fixes"
    r"|指摘|問題|懸念|改善|不具合|課題|修正"
)
_FILLER = (
    r"severity|priority|level|found|identified|detailed|details?|review|code|new|remaining|open|key"
    r"|required|requested|needed|recommended|additional|other|potential|actionable|main|top|all|by"
    r"|and|or|to|for|of|the|in|before|merge|merging|be|fix(?:ed)?|address|impact|risk|notes"
    r"|observations|recommendations|areas?|security|performance|quality|correctness|style|design"
    r"|unresolved|outstanding|confirmed|inline|specific|general|ordered|ranked|none|total|tier"
    r"|事項|一覧|内容|詳細|項目|新規|新た|優先度|重要度|重大度|深刻度|優先|対応|発見|検出|された|すべき|レビュー"
    r"|必要|残存|未解決|[点件なのが度要]"
)
_GROUP_WORD = re.compile(rf"(?<![a-z])(?:{_GROUP})(?![a-z])", re.I)
_RATING_WORD = re.compile(
    rf"{WORD}|{COLOUR}|\b(?:nits|nitpicks|blockers|warnings|suggestions)\b", re.I
)
_STRUCTURAL = re.compile(rf"(?<![a-z])(?:{_GROUP}|{_FILLER})(?![a-z])|{WORD}", re.I)
_REMARK = re.compile(r"[(（][^()（）]*[)）]")
_ASIDE = re.compile(
    r"\b(?:strengths?|positives?|praise|good|well|liked?|highlights|kudos|legend|scope|methodology"
    r"|(?<!not )(?<!partially )(?<!partly )(?<!be )(?:resolved|fixed|addressed|verified|checked)|withdrawn|refuted"
    r"|dismissed|rejected|false positives?|non-?[ ]?(?:issues|findings)|no (?:issues|findings)|passed"
    r"|passing|clean|correct|solid|files? (?:reviewed|changed)|(?:reviewed|changed) files|checklist"
    r"|verification|validation (?:performed|results)|commands|test results|checks|references|metrics|statistics)\b"
    r"|良い|良かった|良好|優れ|評価でき|長所|凡例|(?<!未)(?:解決|解消|修正|対応|確認)済|問題な[しい]|レビュー対象|対象ファイル"
    r"|変更ファイル|チェックリスト|検証|確認事項|確認した|参考資料",
    re.I,
)
_RECAP = re.compile(
    r"\b(?:summary|overview|conclusions?|verdict|assessment|next steps|action (?:items|plan)|tl;dr"
    r"|recommendations?|recommended (?:actions?|order)|priorit(?:y|ies|ised|ized)|triage|roadmap"
    r"|questions|assumptions|residual|coverage|disposition)\b"
    r"|まとめ|総評|概要|結論|サマリ|総合|要約|判定|次の|アクション|優先順|総括",
    re.I,
)
_NOTHING = re.compile(
    r"[\W_\d]*+(?:$|(?:none|n/a|nothing|nil)(?:\W*+$|\s?[.(—–;,*_]| - | (?:found|identified|noted|to |at |in this|that|block|new|remain))"
    r"|(?:there (?:are|were) |i found )?no (?:[\w/-]+,? ){0,4}?(?:issues?|findings?|problems?|concerns?|bugs?|blockers?|defects?)\b(?! [a-z]+ing)"
    r"|(?:特に|該当|指摘|問題)?(?:事項)?は?(?:なし|無し|ありません)|件\W*$)",
    re.I,
)
_SETTLED = re.compile(
    r"(?:^|[\[(（【—–→:：✅|]|\s-|\*\*)[\s*]{0,4}(?:now |fully |confirmed |verified )?"
    r"(?:resolved|fixed|addressed|withdrawn|closed|false positive|(?:解決|解消|修正|対応)済み?|解消|撤回)"
    r"[\s*✅]{0,4}(?:$|[\])）】.。:：—–(（|]|in [0-9a-f`]{7})|^\W{0,4}(?:✅|✓|✔|👍|~~)",
    re.I,
)


def field_named(name: str) -> Field | None:
    name = name.strip(" *_`:：")
    return next((field for field, names in _NAMES if names.fullmatch(name)), None)


def labelled(line: str) -> tuple[Field, str] | None:
    """The field that `line` gives, and its value."""
    found = _LABELLED.match(line[:200])
    field = field_named(found["name"]) if found else None
    return (field, line[found.end() :].strip()) if found and field else None


def topic_of(heading: str) -> Topic | None:
    """What a heading announces; None if it says something of its own, as a finding's title does."""
    name = _REMARK.sub("", heading[:200])
    words = re.findall(r"[^\W\d_]+", name)
    if len(words) > 8 or len(name) > 80:
        return None
    aside = _ASIDE.search(name) or (not words and "✅" in name)
    if aside and not re.search(r"\b(?:must|should|to) be\b", name, re.I):
        return "aside"
    rated = _RATING_WORD.search(name)
    if rated or _GROUP_WORD.search(name):
        # What follows a dash only explains the level: "High — will cause bugs".
        own = re.findall(r"[^\W\d_]{2,}", _STRUCTURAL.sub(" ", name))
        plural = re.search(
            r"(?:findings|issues|concerns|problems|bugs)\W*$|(?:指摘|問題点?|事項)\W*$", name, re.I
        )
        if not own or (plural and len(own) <= 2 and not _RECAP.search(name)):
            return "findings"
    return "recap" if _RECAP.search(name) else None


def says_nothing(text: str) -> bool:
    """Whether `text` is empty, a count, or a word for "none"."""
    return bool(_NOTHING.match(text[:300]))


def is_settled(text: str) -> bool:
    """Whether a first line or a status reports an earlier finding as dealt with, or praises."""
    text = text[:400]
    return bool(_SETTLED.search(text)) and not re.search(
        r"\b(?:not|partial(?:ly)?|partly|still|but|however)\b|未解|未対|未修|一部|部分", text, re.I
    )
