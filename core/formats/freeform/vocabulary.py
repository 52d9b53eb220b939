"""The words that give a review its structure, in English and Japanese, with a little Chinese."""

import re
from functools import lru_cache
from typing import Literal

from reviewtui.core.formats.severity import COLOUR, WORD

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
# A recap repeats findings that are given elsewhere; an aside holds none.
Topic = Literal["findings", "recap", "aside"]

_FIELDS: dict[Field, str] = {
    "severity": r"severity(?: level| of \w+)?|sev|priority|prio|pri|level|risk level"
    "|重要度|重大度|深刻度|優先度|レベル|严重程度|严重性|优先级",
    "place": r"locations?|loc|where|files?|file\(s\)|path|file ?[/ ] ?path|file ?[:/&+] ?lines?"
    r"|file and line|(?:affected|relevant) (?:files?|code)|code location|at|site"
    r"|所在|場所|箇所|位置|該当|対象"
    r"|(?:該当|対象|問題|指摘|関連)(?:箇所|ファイル|コード)|ファイル(?:名|パス|[:/・]行)?"
    r"|(?:相关)?文件(?:路径)?",
    "line": r"lines?|line\(s\)|line numbers?|line range|行|行番号|該当行|行号",
    "title": "title|summary|タイトル|件名|概要|要約",
    "problem": "problem|issue|finding|description|what|details?|comment|concern|defect|bug|message"
    "|observation|explanation|問題点?|内容|指摘(?:内容)?|説明|詳細|问题(?:描述)?|描述",
    "suggestion": "fix|(?:suggested|recommended|proposed|required) (?:fix|change|action)|suggestion"
    "|recommendation|remediation|remedy|solution|action(?: required)?|how to fix"
    "|(?:修正|改善|対応)(?:案|方法|方針|提案|例)|提案|対策|推奨(?:対応|修正)?|修正"
    "|(?:建议)?修复(?:方案|建议)?",
    "evidence": "evidence|proof|repro|reproduction|根拠|証拠|再現手順",
    "category": "category|type|kind|rule|カテゴリー?|分類|種別|観点",
    "status": "status|state|resolution|disposition|ステータス|状態|状況|対応状況",
    "other": "id|impact|why(?: (?:it|this) matters)?|reason|rationale|confidence|risk|effort"
    "|code(?: snippet)?|current(?: code)?|before|after|example|expected|actual|root cause"
    "|(?:failure )?scenario|影響(?:範囲)?|理由|現状|原因|リスク|影响(?:范围)?",
}
_NAMES = [(field, re.compile(names, re.I)) for field, names in _FIELDS.items()]
_LABELLED = re.compile(
    r"[^\w`\[]{0,8}?(?P<name>\w[\w ()/&+・]{0,24}?(?::[Ll]ine|:行)?)"
    r"(?:\s?[:：](?:\*\*|__)|(?:\*\*|__)?\s?[:：]|\*\*\s?(?:$|[—–-])|】)\s*"
)

_PLURALS = (
    "findings|issues|problems|concerns|bugs|defects|gaps|weaknesses|violations|vulnerabilities"
    "|flaws|mistakes|inaccuracies|inconsistencies|omissions|shortcomings|smells|debt"
    "|(?:bad|weak|pain) points"
    "|指摘|問題点?|問題|懸念点?|不具合|課題|違反|问题"
)
_GROUP = (
    rf"{_PLURALS}|finding|issue|problem|concern|bug|comments?|suggestions?|nits|nitpicks|warnings"
    r"|blockers|errors|improvements?|risks|risky|missing|(?:required|requested) (?:changes|fixes)"
    r"|(?:changes|fixes) (?:required|requested|needed)|改善|修正|コメント"
)
_FILLER = (
    r"severity|priority|level|found|identified|detailed|details?|review|code|new|remaining|open|key"
    r"|required|requested|needed|recommended|additional|other|potential|actionable|main|all|by|items"
    r"|and|or|to|for|of|the|in|is|what|before|merge|merging|be|fix(?:es)?|address|impact|risk|notes"
    r"|observations|recommendations|areas?|security|performance|quality|correctness|style|design"
    r"|unresolved|outstanding|confirmed|inline|specific|general|ordered|ranked|none|total|changes"
    r"|secondary|smaller|further|noted|misc"
    r"|polish|partial|haves|事項|一覧|リスト|内容|詳細|項目|新規|新た|優先度|重要度|重大度|深刻度|優先|対応|発見|検出"
    r"|された|される|すべき|レビュー|必要|残存|未解決|変更|アクション(?!$)|[点件なのが度要]"
)
_GROUP_WORD = re.compile(rf"(?<![a-z])(?:{_GROUP})(?![a-z])|{WORD}|{COLOUR}", re.I)
_STRUCTURAL = re.compile(rf"(?<![a-z])(?:{_GROUP}|{_FILLER})(?![a-z])|{WORD}", re.I)
_PLURAL = re.compile(rf"(?<![a-z])(?:{_PLURALS}|事項)\W*$", re.I)
_REMARK = re.compile(
    r"[(（][^()（）]*[)）]|(?<=\w)\s[—–-]\s(?:must|should|will|fix|block|nice).*", re.I
)
_ASIDE = re.compile(
    r"\b(?:strengths?|strong|positives?|praise|good|well|liked?|highlights|kudos|legend|scope"
    r"|methodology|(?<!not )(?<!partially )(?<!partly )(?<!be )"
    r"(?:resolved|fixed|addressed|checked|completed|achieved)|withdrawn|refuted|dismissed"
    r"|verified(?!.*(?:findings|issues|bugs|observations))"
    r"|rejected|false positives?|non-? ?(?:issues|findings)|no (?:issues|findings)|passed|passing"
    r"|clean|correct(?:ly)?|solid|files? (?:reviewed|changed|examined)|(?:reviewed|changed) files"
    r"|what changed|what works|verification|validation (?:performed|results)|commands"
    r"|test (?:results|status)|checks|references|metrics|statistics)\b"
    r"|^\W*(?:validation|changes|tests? run)\W*$"
    r"|良い|良かった|良好|優れ|評価でき|長所|凡例|(?<!未)(?:解決|解消|修正|対応|確認)済|問題な[しい]"
    r"|レビュー対象|対象(?:ファイル|範囲)|変更ファイル|検証|確認事項|確認(?:した|でき[たる])|参考(?:資料|情報)|参照"
    r"|优点|范围",
    re.I,
)
# "Scope" heads an aside, but "Scope issues" does not.
_FAULTS_OF = re.compile(
    r"\b(?:strong|scope|clean|verification|checks|references|metrics|statistics|commands)"
    rf"(?=[ -](?:{_PLURALS}))|検証(?=.{{0,3}}(?:問題|不足|漏れ|不備))",
    re.I,
)
_RECAP = re.compile(
    r"\b(?:summary|overview|conclusions?|verdicts?|assessment|next steps|action (?:items|plan)"
    r"|tl;dr|recommendations?|order|priorit(?:y|ies|ised|ized)|triage|roadmap|top \d+|first"
    r"|bottom line|questions|assumptions|residual|coverage(?! gaps)|disposition|checklist|guide"
    r"|grade|score|plan|follow-? ?ups?|lessons|non-goals|quick wins|actions"
    r"|estimates?|if you (?:want|like))\b"
    r"|まとめ|総評|概要|結論|サマリ|総合|要約|判定|次の|アクション|優先順|順序|総括"
    r"|チェックリスト|評価\W*$|計画|ロードマップ|今後|対応状況|質問|总结|状态",
    re.I,
)
_FAULTS = "issues?|findings?|problems?|concerns?|bugs?|blockers?|defects?"
_NOTHING = re.compile(
    r"[\W_\d]*+(?:$|件\W*$|(?:none|n/a|nothing|nil)"
    r"(?:\W*+$|\s?[.(—–;,*_]| - | (?:found|identified|noted|to report|at this|in this|new|remain))"
    rf"|(?:there (?:are|were) |i found )?no (?:[\w/-]+,? ){{0,4}}?(?:{_FAULTS})"
    r"(?:\s?[^\w\s]|$| (?:were|was|found|identified|detected|remain|in|at|with|to|that|from|or)\b)"
    r"|(?:特に|該当|指摘|問題)?(?:事項|点)?は?(?:特に)?(?:なし|無し|ありません)|无\W*$|.{0,4}未发现)",
    re.I,
)


@lru_cache(maxsize=1024)
def field_named(name: str) -> Field | None:
    name = name.strip(" *_`:：")
    return next((field for field, names in _NAMES if names.fullmatch(name)), None)


@lru_cache(maxsize=1024)
def labelled(line: str) -> tuple[Field, str] | None:
    """The field that a line such as `**Severity:** High` gives, and its value."""
    found = _LABELLED.match(line[:200])
    field = field_named(found["name"]) if found else None
    return (field, line[found.end() :].strip()) if found and field else None


@lru_cache(maxsize=1024)
def own_words(heading: str) -> int:
    """How many words of a heading are more than the name of a section."""
    name = _STRUCTURAL.sub(" ", _REMARK.sub("", heading[:200]))
    return sum(
        1 if word.isascii() else len(word) // 3 + 1 for word in re.findall(r"[^\W\d_]{2,}", name)
    )


@lru_cache(maxsize=1024)
def topic_of(heading: str) -> Topic | None:
    """What a heading announces; None if it says something of its own, as a finding's title does."""
    name = _REMARK.sub("", heading[:200])
    if re.match(rf"\W*{WORD}[ -](?:priority|severity)\s?[/—–-]", name, re.I):
        return "findings"
    if len(name) > 80 or (own := own_words(name)) > 5:
        return None
    ticked = "✅" in (name.lstrip("* ")[:1], name.rstrip("* ")[-1:]) and not _RECAP.search(name)
    if ticked or _ASIDE.search(_FAULTS_OF.sub("", name)):
        return "aside"
    if re.match(r"\W*(?:total\b|次の)", name, re.I):
        return "recap"
    # The word "improvement" alone does not make recommendations into findings.
    if _GROUP_WORD.search(re.sub("(?i)improvement(?= recommend)", "", name)) and not own:
        return "findings"
    if _RECAP.search(name):
        return "recap"
    return "findings" if _PLURAL.search(name) and own <= 3 else None


def says_nothing(text: str) -> bool:
    """Whether `text` is empty, a count, or a word for "none"."""
    return bool(_NOTHING.match(text[:300]))
