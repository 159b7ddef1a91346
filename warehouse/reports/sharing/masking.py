"""Masking the secrets and absolute paths in a text.

A secret becomes a word such as `masked-5f0c91ab`, and `/home/me/solver.py` becomes
`path-3fa2c1/solver.py`. Equal parts get equal words and different parts different ones, so masking
neither joins nor splits any group of trials. A masked text stays as it is if it is masked again.
"""

import hmac
import json
import re
from dataclasses import replace

from warehouse.files.secret_names import SECRET_STEMS, is_secret_name
from warehouse.output.notes import Note
from warehouse.output.table import Table
from warehouse.reports.changes import Changes

# These keys have a long prefix of their own, and are found even in the middle of a word.
_TELLING_KEYS = (
    r"sk-(?:ant|proj|svcacct|admin|or)-[\w-]{8,}",  # Anthropic, OpenAI, OpenRouter
    r"AIza[\w-]{30,}|ya29\.[\w.-]{20,}",  # Google
    r"(?:AKIA|ASIA)[A-Z0-9]{16}",  # AWS
    r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}",  # GitHub, GitLab
    r"xox[abeprs]-[A-Za-z0-9-]{10,}",  # Slack
    r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*",  # JSON web tokens
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]*PRIVATE KEY-----|$)",
)
# These must start a word: `task-...` is no key. Nor is `sk-learn-classifier-baseline`.
_SHORT_KEYS = (
    r"sk-[\w-]*?[A-Za-z0-9]{16}[\w-]*",  # OpenAI, and the many services that imitate it
    r"(?:hf|gsk|r8|fw|npm|[sr]k_live|[sr]k_test)_[A-Za-z0-9]{20,}",
    r"(?:xai|pplx|csk|tvly)-[A-Za-z0-9]{20,}",
    r"aiza[\w-]{35,}|akia[a-z0-9]{16}",  # a flight's termination is stored in lower case
    r"(?:nvapi-|tgp_v1_|wandb_v1_|lsv2_)[\w-]{30,}",
)
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
_KEY = re.compile(rf"{'|'.join(_TELLING_KEYS)}|{_WORD_START}(?:{'|'.join(_SHORT_KEYS)})", re.ASCII)
_BEARER = re.compile(r"(?i:\bbearer) +(?P<secret>(?=[\w.~+/-]*\d|[\w.~+/-]{20})[\w.~+/-]{6,}=*)")
_URL_PASSWORD = re.compile(r"://[^\s/:@\"']*:(?P<secret>[^\s/\"']+)@")
_URL_SECRET = re.compile(r"(?i)[?&](?:key|sig|[\w-]*signature)=(?P<secret>[\w%.~+/=-]{16,})")
_ASSIGNED = re.compile(
    r"""(?:(?<![\w.-])(?P<flag>--)?(?P<name>(?i:api[ ]key)|\w[\w.-]{2,80}))
    (?P<sign>\\*["']?[ ]*[:=][ ]*|(?(flag)[ ]+(?!-)|(?!)))""",
    re.VERBOSE,
)
_VALUE = re.compile(
    r"""(?P<quote>\\*["'])(?P<quoted>[^\n]*?)(?P=quote)
    |\\*["']?(?:(?i:bearer|basic|token)[ ]+)?
    (?P<bare>[^\s"'\\,;&<>(){}\[\]=][^\s"'\\,;&<>)}\]]*)""",
    re.VERBOSE,
)

_PART = r"[^\s/\\\"'`<>|:;,*?(){}\[\]]+"
_FOLDER = rf"{_PART}(?: [A-Z(][^\s/\\\"'`<>|:;,]*)*"  # as in "My Drive" or "Program Files (x86)"
# The last part of a path stays, unless it is a home folder, which has a person's name.
_USER = (
    rf"(?:(?:(?<=/home/){_PART}|(?:(?<=/Users/)|(?i:(?<=\\users\\)|(?<=\\users\\\\))){_FOLDER})"
    r"(?<!\.)/*)?"
).replace(" ", "[ ]")
_PATH = re.compile(
    # A URL is matched only to pass over it. Inspect names a local model as in `hf//models/mine`.
    rf"""(?P<url>\b(?!file:|sqlite:)[a-z][a-z0-9+]{{1,15}}://[^\s/"'<>][^\s"'<>\\]*)
    |(?<=["'])/[A-Za-z_.][\w.@+-]*/(?:[\w.@+() -]+/)+(?=[\w.@+() -]+["']){_USER}
    |(?:(?<![\w/.~<)}}\]*%+$-])|(?<=\w/)|(?<=\\[nrt])|(?<=://)|(?<=:///)|(?<=\ -[A-Za-z]))
        /(?=[\d/]*(?:[^\W\d]|\.\w))(?!/)(?:{_FOLDER.replace(" ", "[ ]")}/+)+(?={_PART}){_USER}
    |(?:(?<!\w)[A-Za-z]:(?:\\+|/(?!/))|(?<![\w\\])\\{{2,}}(?=[\w.-]{{2,}}\\+[\w$.-]{{2,}}\\))
        (?:{_FOLDER.replace(" ", "[ ]")}[\\/]+)+(?={_PART}){_USER}""",
    re.VERBOSE,
)

# Text without a match of this needs no masking. DuckDB can run it too, and far more quickly.
HINT = "|".join(
    [
        rf"(?i:(?:{SECRET_STEMS})[^\n:=]{{0,16}}[:=]|--[\w-]*(?:{SECRET_STEMS})|bearer|sig\w*=)",
        r"(?:^|[^\w<]|\\[nrt]| -\w)/[^\s/][^/\n]*/|://|:\\|\\\\",
        *_TELLING_KEYS,
        *_SHORT_KEYS,
    ]
)
_HINT = re.compile(HINT, re.ASCII)

_JSON_TOKEN = re.compile(r'("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[][{}]|[^][{},\s]+')
_PICTURE = re.compile(r"(data:[\w/+.-]+;base64,)?[A-Za-z0-9+/\n]{200,}=*\n?")
_NO_SECRET = re.compile(r"(?i)|true|false|none|null|masked-[0-9a-f]{8,}")
# A secret is also masked where it has no name, unless it could be an ordinary word or number.
_DISTINCTIVE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[!#-\[\]-~]{8,200}")
_MOST_KNOWN = 500


class Masker:
    """Masks texts, and counts the different secrets and paths that it finds in them.

    `salt` keeps a reader from testing guesses of a password against its mask.
    """

    def __init__(self, salt: bytes = b"") -> None:
        self._salt = salt
        self._originals: dict[str, str] = {}  # by mask
        self._known: re.Pattern[str] | None = None
        self.secrets: set[str] = set()
        self.paths: set[str] = set()

    def learn(self) -> str | None:
        """From now on, mask the secrets found so far wherever they stand. Return their pattern."""
        found = [each for mask, each in self._originals.items() if _NO_SECRET.fullmatch(mask)]
        known = [s for s in found if _DISTINCTIVE.fullmatch(s) and not _KEY.fullmatch(s)]
        known.sort(key=lambda each: (-len(each), each))
        pattern = "|".join(map(re.escape, known[:_MOST_KNOWN]))
        self._known = re.compile(pattern) if pattern else None
        return pattern or None

    def value(self, name: str, text: str) -> str:
        """Mask the value of a column, tag or parameter with this name."""
        if not is_secret_name(name):
            return self.text(text)
        return self._json(text, is_secret=True) if _is_json(text) else self._secret(text)

    def text(self, text: str) -> str:
        """Mask any text. JSON stays JSON, with the same layout."""
        if not (_HINT.search(text) or (self._known and self._known.search(text))):
            return text
        if _is_json(text):
            return self._json(text)
        if _PICTURE.fullmatch(text):
            return text
        text = _KEY.sub(lambda match: self._secret(match[0]), self._named(text))
        for pattern in (_BEARER, _URL_PASSWORD, _URL_SECRET):
            text = pattern.sub(self._ending_secret, text)
        if self._known:
            text = self._known.sub(lambda match: self._secret(match[0]), text)
        return _PATH.sub(self._folder, text)

    def withheld(self, name: str) -> str:
        """Return the word that stands for a name in a filter. It is not counted as masked."""
        return f"withheld-{_digest(name, self._salt)[:8]}"

    def note(self, note: str) -> str:
        if not isinstance(note, Note):
            return self.text(note)
        statement, advice = self.text(note.statement), self.text(note.advice)
        return Note(note.kind, statement, advice, note.severity, **note.values)

    def table(self, table: Table) -> Table:
        return replace(
            table,
            rows=[
                tuple(self.text(cell) if isinstance(cell, str) else cell for cell in row)
                for row in table.rows
            ],
            notes=tuple(map(self.note, table.notes)),
        )

    def changes(self, changes: Changes) -> Changes:
        sections = [(self.text(title), self.table(table)) for title, table in changes.sections]
        return replace(
            changes,
            summary=self.text(changes.summary),
            sections=sections,
            lines=[line._replace(text=self.text(line.text)) for line in changes.lines],
        )

    def summary(self) -> Note | None:
        """Say how many different secrets and paths were masked, if any were."""
        counts = {"secret": len(self.secrets), "absolute path": len(self.paths)}
        found = [f"{n:,} {noun}{'s' * (n > 1)}" for noun, n in counts.items() if n]
        if not found:
            return None
        statement = f"Masked {' and '.join(found)}."
        return Note("masked", statement, secrets=len(self.secrets), paths=len(self.paths))

    def _json(self, text: str, *, is_secret: bool = False) -> str:
        levels = [is_secret]  # for each open object or list, whether all in it is secret
        is_named = False  # whether the next value has a secret name

        def masked(match: re.Match[str]) -> str:
            nonlocal is_named
            token, string, colon = match[0], match[1], match[2] or ""
            hides, is_named = (is_named or levels[-1]) and not colon, False
            if token in ("{", "["):
                levels.append(hides)
            elif token in ("}", "]"):
                levels.pop()
            elif string or hides:
                old = json.loads(string) if string else token
                is_named = bool(colon) and is_secret_name(old)
                if (new := self._secret(old) if hides else self.text(old)) != old:
                    return json.dumps(new, ensure_ascii=token.isascii()) + colon
            return token

        return _JSON_TOKEN.sub(masked, text)

    def _named(self, text: str) -> str:
        """Mask the values in such text as `api_key=...` or `'password': '...'`."""
        parts, done = [], 0
        for named in _ASSIGNED.finditer(text):
            if named.start() < done or not is_secret_name(named["name"]):
                continue
            if not (value := _VALUE.match(text, named.end())):
                continue
            start, end = value.span("quoted" if value["quote"] else "bare")
            secret = text[start:end] if value["quote"] else text[start:end].rstrip(".:")
            is_prose = named["name"].lower() in ("token", "secret", "auth", "cookie", "headers")
            if is_prose and named["sign"] == ": " and not _DISTINCTIVE.fullmatch(secret):
                continue  # as in "Unexpected token: end"
            parts += [text[done:start], self._secret(secret)]
            done = start + len(secret)
        return "".join([*parts, text[done:]])

    def _ending_secret(self, match: re.Match[str]) -> str:
        start, end = (at - match.start() for at in match.span("secret"))
        return match[0][:start] + self._secret(match["secret"]) + match[0][end:]

    def _secret(self, secret: str) -> str:
        if _NO_SECRET.fullmatch(secret):
            return secret
        self.secrets.add(secret)
        return self._mask("masked", secret, self._salt, 8)

    def _folder(self, match: re.Match[str]) -> str:
        if match["url"] or match[0].strip("/").isdigit():  # an episode, as in `<run>/17/0.txt`
            return match[0]
        name = re.compile(_PART).match(match.string, match.end())
        self.paths.add(match[0] + (name[0].rstrip(".") if name else ""))
        return self._mask("path", match[0], b"", 6) + "/"

    def _mask(self, word: str, original: str, salt: bytes, digits: int) -> str:
        digest = _digest(original, salt)
        masks = (f"{word}-{digest[:n]}" for n in range(digits, len(digest) + 1))
        return next(m for m in masks if self._originals.setdefault(m, original) == original)


def _digest(text: str, salt: bytes) -> str:
    return hmac.digest(salt, text.encode("utf-8", "surrogatepass"), "sha256").hex()


def _is_json(text: str) -> bool:
    if not text.lstrip().startswith(("{", "[", '"')):
        return False
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True
