"""Seeded, realistic content roots of any size."""

import json
import random
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

from guildboard.core.base.times import stamp

MEMBERS = ("ada", "ben", "cy", "dee", "eli", "fay", "gus", "hal")
END = datetime.now(UTC).replace(minute=0, second=0, microsecond=0)
_ENGLISH = (
    "the a of to and in when after before because reader writer lock inbox state review test cache path "
    "retry timeout version record parser schema migration branch commit layer domain fails passes should "
    "never always returns drops keeps moves checks slow empty duplicate missing legacy default handler"
)
_JAPANESE = (
    "状態 遷移 の を に は が 確認 する 必要 がある 修正 した "
    "受信箱 排他制御 記録 読み込み 失敗 、 。 追加 場合"
)
_WORDS = {" ": _ENGLISH.split(), "": _JAPANESE.split()}
_CLOSED = ("completed",) * 16 + ("failed", "denied")
_PATHS = {
    "pending": ["pending"],
    "approved": ["pending", "approved"],
    "executing": ["pending", "approved", "executing"],
    "completed": ["pending", "approved", "executing", "completed"],
    "failed": ["pending", "approved", "executing", "failed"],
    "denied": ["pending", "denied"],
}


class Generator:
    """65% requests (a tenth of them live), 25% issues, 10% other kinds, and eight full inboxes."""

    def __init__(self, folder: Path, seed: int = 1) -> None:
        self.folder, self._chance = folder, random.Random(seed)
        self._numbers: Counter[str] = Counter()
        self._ids = ["2025-01-01-0001"]
        self.pending: list[Path] = []

    def fill(self, records: int) -> None:
        self._write("guild.config.yaml", "host_names: [boss]\n")
        for name in MEMBERS:
            self._write(f"members/{name}.yaml", f"name: {name}\ncategory: core\nactive: true\n")
        for game in range(5):
            self._write(
                f"agora/games/game-{game}.yaml", f"slug: game-{game}\nkind: quest\ntitle: {self._text(40)}\n"
            )
        kinds = [self.request] * 13 + [self._issue] * 5 + [self._other] * 2
        for n in range(records):
            kinds[n % 20](END - timedelta(days=500) * (1 - n / records))
        for name in MEMBERS:
            self._inbox(name)

    def request(self, at: datetime, state: str = "") -> None:
        chance, who = self._chance, self._chance.choice
        state = state or who(("pending", "approved", "executing") if chance.random() < 0.1 else _CLOSED)
        key, author = self._id("", at, 4), who(MEMBERS)
        lines = [
            f"id: {key}",
            f"from: {author}",
            f"action: {self._text(90)}",
            f"reason: {self._text(520, True)}",
        ]
        lines += [f"state: {state}", f"created_at: {stamp(at)}", "status_log:"]
        for n, step in enumerate(_PATHS[state]):
            lines += [
                f"  - state: {step}",
                f"    by: {who(MEMBERS) if n else author}",
                f"    at: {self._after(at, n)}",
            ]
            lines += [f"    note: {self._text(50) if n else 'created'}"] * (n != 2)
        reviews = chance.choice((0, 1, 1, 2))
        lines.append("reviews:" if reviews else "reviews: []")
        for n in range(reviews):
            lines += [
                f"  - by: {who(MEMBERS)}",
                "    lense: devil",
                f"    verdict: {who(('ok', 'ok', 'concern'))}",
            ]
            lines += [f"    comment: {self._text(380, True)}", f"    at: {self._after(at, 5 + n)}"]
        lines += ["executors:", f"  - {who(MEMBERS)}", f"auto_review: {who(MEMBERS)}"]
        path = self._write(f"requests/{state}/{key}.yaml", "\n".join(lines) + "\n")
        self._ids.append(key)
        self.pending += [path] * (state == "pending")

    def _issue(self, at: datetime) -> None:
        who = self._chance.choice
        key, state = self._id("i-", at, 4), who(("open", "deferred", *["resolved"] * 6))
        lines = [
            f"id: {key}",
            f"from: {who(MEMBERS)}",
            f"severity: {who(('high', 'med', 'low'))}",
            "area: core",
        ]
        lines += [f"text: {self._text(850, True)}", f"state: {state}", f"created_at: {stamp(at)}", "notes:"]
        lines += [f"  - by: {who(MEMBERS)}", f"    text: {self._text(450)}", f"    at: {self._after(at, 1)}"]
        if state != "open":
            lines += [
                "state_log:",
                f"  - state: {state}",
                f"    by: {who(MEMBERS)}",
                f"    at: {self._after(at, 2)}",
            ]
        self._write(f"issues/{key}.yaml", "\n".join(lines) + "\n")
        self._ids.append(key)

    def _other(self, at: datetime) -> None:
        who, kind = self._chance.choice, self._chance.choice(("play", "review", "ctx"))
        key = self._id({"play": "", "review": "rev-", "ctx": "ctx-"}[kind], at, 3)
        lines, over = [f"id: {key}"], self._chance.random() < 0.9
        if kind == "ctx":
            name = f"ctx/{key}.yaml"
            lines += [
                f"created_at: {stamp(at)}",
                "created_by: ada",
                f"fact: {self._text(600, True)}",
                "tags:",
            ]
            lines.append(f"  - topic:t{self._chance.randrange(20)}")
        elif kind == "play":
            game = f"game-{self._chance.randrange(5)}"
            name = f"agora/plays/{game}/{key}.yaml"
            lines += [
                f"game: {game}",
                f"state: {'concluded' if over else 'playing'}",
                f"started_at: {stamp(at)}",
            ]
            lines += ["started_by: ben", "moves:"]
            for n in range(1, 5):
                lines += [f'  - id: "00{n}"', f"    at: {self._after(at, n)}", f"    by: {who(MEMBERS)}"]
                lines.append(f"    text: {self._text(330)}")
        else:
            name = f"devil/reviews/{key}.yaml"
            lines += [
                "target:",
                "  type: file",
                "  ref: src/app.ts",
                "state: open",
                f"opened_at: {stamp(at)}",
            ]
            lines += ["opened_by: cy", "entries:"]
            for n in range(1, 5):
                lines += [
                    f"  - id: e-00{n}",
                    f"    at: {self._after(at, n)}",
                    "    by: cy",
                    "    persona: red-team",
                ]
                lines += ["    lense: injection", "    kind: finding", f"    text: {self._text(230)}"]
                lines += ["    severity: low", "    severity_rationale: rare"]
                lines.append(f"    status: {'resolved' if over else 'open'}")
        self._write(name, "\n".join(lines) + "\n")

    def _inbox(self, owner: str) -> None:
        lines = ["messages:"]
        for n in range(500):
            at = stamp(END - timedelta(hours=500 - n))
            lines += [f"  - from: {self._chance.choice(MEMBERS)}", f"    to: {owner}", "    type: message"]
            lines += [
                f"    text: {self._text(160, True)}",
                f"    at: {at}",
                f"    read: {str(n < 470).lower()}",
            ]
            lines += [f"    read_at: {at}", f"    read_by: {owner}"] * (n < 470)
        self._write(f"inbox/{owner}.yaml", "\n".join([*lines, "version: 970\n"]))

    def _id(self, prefix: str, at: datetime, digits: int) -> str:
        day = f"{prefix}{at:%Y-%m-%d}"
        self._numbers[f"{day}{digits}"] += 1
        return f"{day}-{self._numbers[f'{day}{digits}']:0{digits}d}"

    def _after(self, at: datetime, step: int) -> str:
        return stamp(at + timedelta(minutes=17 * step))

    def _text(self, size: int, may_refer: bool = False) -> str:
        """About `size` bytes; Japanese four times in ten."""
        chance = self._chance
        gap = "" if chance.random() < 0.4 else " "
        text = gap.join(chance.choices(_WORDS[gap], k=max(2, int(size * chance.uniform(0.5, 1.5) / 6))))
        if may_refer and chance.random() < 0.3:
            return json.dumps(f"{text}\nSee: {chance.choice(self._ids[-200:])}", ensure_ascii=False)
        return text

    def _write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path
