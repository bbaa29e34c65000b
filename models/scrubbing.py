"""Remove credentials from free text, and keep the words that explain a failure.

Structs scrub their text as they are made, so rules and views never see a message that has not been through here.
Every pattern starts at a fixed word or sign and never reads a stretch twice, so the time is linear in the text.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from msgspec.structs import force_setattr

WITHHELD = "***"

_TEXT_FIELD = re.compile(r"(?:message|note|reason|error|description|summary|url)$", re.I)
_SHORT, _LONG = 1024, 16384
_LONGEST_OUTPUT = 2048

# In quotes, also escaped ones, up to the end of the text if that was cut off.
_QUOTED = r"""(?:"(?:[^"\\]|\\.)*+"?|\\++"(?:[^"\\]|\\++[^"\\])*+\\*+"?|'[^']*+'?)"""
# Up to a space, a quote or the next pair, as in `a=1;b=2`. Closing punctuation belongs to the sentence.
_BARE = r"""(?:[^\s"\\;&,)\]}]|\\++(?!")|[;&,)\]}]++(?![\s"]|$|\w[\w ]{0,24}[=:]))++"""
_VALUE = rf"(?P<value>{_QUOTED}|\{{[^{{}}]*+\}}(?=;|$)|{_BARE})"
_PASSWORD = r"pass(?:word|wd|phrase)|pwd|(?<![a-z])pass|(?<=db)pass|requirepass"
_SECRET = (
    r"secret|token|credentials?|signature|(?<![a-z])(?:sig|auth)"
    r"|(?:api|access|secret|private|account|client|license|encryption|signing|master|auth|app)[_.-]?key(?:[_-]?data)?"
)
# What follows "password:" or "token:" in a sentence, and settings that hide nothing.
_PLAIN_WORD = re.compile(
    r"(?:yes|no|not|none|null|nil|true|false|on|off|enabled|disabled|required|missing|empty|invalid|incorrect|wrong"
    r"|expired|failed|error|unable|cannot|could|must|the|is|open|context|unexpected|unauthorized|forbidden|eof|get|post"
    r"|access|permission|authentication|password|secrets?|<nil>)[.:]?|(?:true|false):no\w+",
    re.I,
)
_WORD_OR_STATUS = re.compile(r"[A-Za-z][a-z']{0,15}[.:]?|[A-Z]{1,8}:?|(?:[A-Z][a-z]{2,12}){2,5}:?|\d{1,3}:?")
_OBJECT_NAME = re.compile(r"""\\?["']?[a-z0-9][a-z0-9./-]*+\\?["']?:?""")
_HOST_AND_PORT = re.compile(r"(?:[\w-]++\.[\w.-]++|localhost|\[[\da-f:]++\])(?::\d++)?")
_PUBLIC_PARAMETERS = re.compile(
    r"(?:timeout(?:Seconds)?|limit|watch|resourceVersion|(?:label|field)Selector|fieldManager|dryRun|scope|service"
    r"|ns|ref|arch|channel|(?:api-)?version|verbose|exclude|ssl(?:mode)?|tls)(?:=|$)"
)


def scrub(text: str) -> str:
    """The text without the credentials that can be told by their form. Scrubbing twice changes nothing more."""
    return _scrub_short(text) if len(text) <= _SHORT else _scrub_long(text) if len(text) <= _LONG else _scrub(text)


@lru_cache(maxsize=4096)
def is_text_field(name: str) -> bool:
    return _TEXT_FIELD.search(name) is not None


def scrub_on_creation(struct: Any) -> None:
    """Make a new struct class scrub its text fields, such as `message`, so that no source or kind can forget to."""
    names = [name for name in vars(struct).get("__annotations__", ()) if is_text_field(name)]
    then = getattr(struct, "__post_init__", None)

    def post_init(self: Any) -> None:
        for name in names:
            if (text := getattr(self, name)) and type(text) is str and not text.isalpha():
                force_setattr(self, name, scrub(text))
        if then:
            then(self)

    if names:
        struct.__post_init__ = post_init


def scrub_output(text: str) -> str:
    """A container's own output. A long one keeps its start and its end, where the cause usually is."""
    text, half = scrub(text), _LONGEST_OUTPUT // 2 - 2
    return text if len(text) <= _LONGEST_OUTPUT else f"{text[:half]}\n…\n{text[-half:]}"


def termination_message(text: str, exit_code: object) -> str:
    """That of a run that succeeded is a result, such as a token that a task made, and explains no fault."""
    return scrub_output(text) if exit_code else ""


def _scrub(text: str) -> str:
    lower = text.lower()
    for hints, pattern, replacement in _FORMS:
        for hint in hints:
            if hint in lower:
                text = pattern.sub(replacement, text)
                break
    return text


# Controllers repeat their messages.
_scrub_short, _scrub_long = lru_cache(maxsize=8192)(_scrub), lru_cache(maxsize=256)(_scrub)


def _withhold(found: re.Match[str]) -> str:
    """Replace the group `value`, which ends the match, and keep its quotes."""
    value = found["value"]
    quote = value[: len(value) - len(value.lstrip("\\")) + 1]
    quote = quote if quote[-1] in "\"'" else ""
    if value == quote * 2:
        return found[0]  # that it is empty may be the fault
    return f"{found[0].removesuffix(value)}{quote}{WITHHELD}{quote}"


def _program_only(found: re.Match[str]) -> str:
    program, *arguments = found["command"].split(maxsplit=1) or [""]
    return f"{found['before']}{program} {WITHHELD}" if arguments else found[0]


def _failed_hook(found: re.Match[str]) -> str:
    """The kubelet quotes the command twice and then its output, which may repeat the arguments."""
    program = re.split(r"[\s\]]", found["rest"], maxsplit=1)[0]
    container = re.search(r'\]\) for Container "?[\w-]++"?', found["rest"])
    status = re.search(r"exited with \d++", found["rest"])
    return f"([{program} {WITHHELD}{container[0] if container else '])'} failed{f': {status[0]}' if status else ''}"


def _quoted_object(found: re.Match[str]) -> str:
    """The API server quotes a whole invalid pod template, and then says what is wrong with it."""
    rest = found["rest"]
    end = max(rest.rfind(closing) for closing in ("}: ", "]: ", '}": ', ']": ', "): "))
    return WITHHELD + (rest[rest.index(": ", end) :] if end > 0 else "")


def _url_without_user(found: re.Match[str]) -> str:
    """A password may hold `/` and `@`. A path may hold `@` too, as in an image's digest or a git revision."""
    address = found["address"]
    user, at, _ = re.sub(r"@(?=sha\d++:)", " ", address).rpartition("@")
    first, slash, _ = user.partition("/")
    if slash and "@" in first and (":" not in first or _HOST_AND_PORT.fullmatch(first.rpartition("@")[2])):
        user = first.rpartition("@")[0]
    elif slash and (":" not in first or _HOST_AND_PORT.fullmatch(first)):
        return found[0]
    # Go's URL parser quotes the start of such a password as a port.
    port = f'": invalid port ":{WITHHELD}"' if found["port"] else ""
    return f"://{address[len(user) + 1 :]}{port}" if at else found[0]


def _address_without_password(found: re.Match[str]) -> str:
    """`user:password@host`, but not `oidc:ann@example.com` or `image:tag@sha256:…`."""
    login, at, host = found[0].rpartition("@")
    user, colon, password = login.partition(":")
    if user == "jdbc":
        user, colon, password = login.partition("/")
    is_host = re.match(r"(?:tcp|unix)?\(|/|[\w.-]++(?::\d|/)|[\d.]{7}|[\w-]++(?!\.\w)|[\w.-]*\.(?:svc|local)\b", host)
    if not (at and password and is_host) or password.startswith("/") or "://" in login or re.match(r"sha\d+:", host):
        return found[0]
    return f"{user}{colon}{WITHHELD}@{host}"


def _query(found: re.Match[str]) -> str:
    query = found["query"].rstrip(":,.;)]'")
    parameters = (
        each if not each or _PUBLIC_PARAMETERS.match(each) else re.sub(r"^([\w.\[\]-]++=(?!=|$))?.*", _named, each)
        for each in query.split("&")
    )
    return "?" + "&".join(parameters) + found["query"][len(query) :]


def _named(found: re.Match[str]) -> str:
    return (found[1] or "") + WITHHELD


def _assignment(found: re.Match[str]) -> str:
    """After `=` comes a value. After `:` a sentence may go on, as in "failed to fetch token: 401 Unauthorized"."""
    value, before = found["value"], found.string[max(0, found.start() - 2) : found.start()]
    if _PLAIN_WORD.fullmatch(value):
        return found[0]
    if ":" in found["sign"]:
        if found["quote"] and value[0] not in "\\\"'0123456789":  # `secret "db-password": not found`
            return found[0]
        is_setting = found["password"] or found["quote"] or before.endswith("_") or "key" in found["key"].lower()
        if not is_setting and (_WORD_OR_STATUS.fullmatch(value) or _names_an_object(found, before)):
            return found[0]
    return _withhold(found)


def _names_an_object(found: re.Match[str], before: str) -> bool:
    """`cannot get secret: shop/db`, or `system:serviceaccount:vault-auth:default`."""
    if found["sign"] == ":" and found["value"][0].isalnum() and before.endswith(("-", ":")):
        return "=" not in found["value"]
    in_sentence = re.fullmatch(r"[A-Za-z][ -]|ll|ls", before) and found["key"].lower().startswith(("secret", "cred"))
    return bool(in_sentence and _OBJECT_NAME.fullmatch(found["value"]))


def _unless_a_word(found: re.Match[str]) -> str:
    return found[0] if _WORD_OR_STATUS.fullmatch(found["value"]) else _withhold(found)


def _unless_plain(found: re.Match[str]) -> str:
    return found[0] if _PLAIN_WORD.fullmatch(found["value"]) else _withhold(found)


class _Form(NamedTuple):
    hints: tuple[str, ...]  # the pattern is tried only if the text, in lower case, holds one of these
    pattern: re.Pattern[str]
    replacement: str | Callable[[re.Match[str]], str]


def _form(hints: str, pattern: str, replacement: str | Callable[[re.Match[str]], str] = _withhold) -> _Form:
    return _Form(tuple(hints.split("|")), re.compile(pattern, re.DOTALL), replacement)


_KEY_HINTS = "pass|pwd|secret|token|cred|sig|auth|key"
_FORMS = (
    # Keys and tokens that are known by their shape.
    _form("-----begin", r"(-----BEGIN [A-Z ]{1,40}-----).*?(-----END [A-Z ]{1,40}-----|$)", rf"\1{WITHHELD}\2"),
    _form("eyj|ls0tls1c", r"(?<![A-Za-z0-9])(?:eyJ|LS0tLS1C)[\w+/=-]{12,}+(?:\.[\w-]++)*+", WITHHELD),
    _form(
        "akia|asia|aiza|ghp_|gho_|ghs_|ghu_|_pat_|glpat-|xox|sha256~|hvs.|sk_|sk-",
        r"(?<![\w/.-])(?:A[KS]IA[A-Z0-9]{16}|(?:AIza|gh[posu]_|github_pat_|dckr_pat_|glpat-|xox[abpr]-|sha256~|hvs\."
        r"|sk_(?:live|test)_|sk-(?=[\w-]{0,24}[A-Z]))[\w-]{16,}+)",
        WITHHELD,
    ),
    _form("hooks.slack.com", r"(?<=hooks\.slack\.com/services/)[\w/-]++", WITHHELD),
    # What is removed from a pod's spec, where the kubelet, the runtime or the API server quotes it.
    _form("lifecycle hook", r"(?<=lifecycle hook )\(\[(?P<rest>.*)", _failed_hook),
    _form("exec: ", r'(exec: \\*+"[^\s"]*+ [^"]*+": stat [^\s:]++) .*?(?=: no such file|$)', rf"\1 {WITHHELD}"),
    _form(
        "command|exec",
        r'(?P<before>\b(?:command(?: timed out:)?|exec:) ")(?P<command>(?:[^"\\]|\\.)*+)',
        _program_only,
    ),
    _form(
        "command '|execsync",
        r"(?P<before>\b(?:command|ExecSync \w++) ')(?P<command>.*?)(?=' (?:exited|returned|timed|failed|from)|'?$)",
        _program_only,
    ),
    _form(
        " value: ",
        r"(?<=Invalid value: )(?=\"?(?:\{|map\[)|&?(?:\[\])?\w{1,20}\.(?!LabelSelector|RoleRef)\w{1,60}\{)(?P<rest>.*)",
        _quoted_object,
    ),
    _form(
        "value",
        r"""(?:\bValue:|"value\\*+":|(?:\.value|[dD]ata\[[\w.-]{1,253}\]): Invalid value:) *+(?=\\*+")""" + _VALUE,
    ),
    _form("envvar{", r"(?<=,Value:)(?P<value>(?!,ValueFrom:).+?)(?=,ValueFrom:|$)"),
    _form(
        "command|args|cmd",
        rf"""(?i)(\b(?:command|args|cmd)\\*+"?[:=] ?(?:\[\]string\{{|\[(?!\])))(?:{_QUOTED}|[^\]}}])++""",
        rf"\1{WITHHELD}",
    ),
    # Addresses.
    _form("@", r"""://(?P<address>(?:[^\s":]|:(?!//))++)(?P<port>": invalid port "[^"]*+")?""", _url_without_user),
    _form("@", r"""(?<![^\s"'=(])[^\s"'=(:]*+:[^\s"]++""", _address_without_password),
    _form("?", r"""(?<=[\w/])\?(?P<query>[\w%][^\s"\\<>]*+)""", _query),
    # Headers, settings and flags.
    _form(
        "authorization|cookie",
        r"""(?i)(?:authorization\\*+["']?[:=] ?\[?\\*+["']?(?:(?:bearer|basic|token|digest|negotiate) )?"""
        r"""|cookie: (?=[\w.-]++=))(?P<value>(?:[^\s"'\\\],;]|; (?=[\w.-]++=))++)""",
        _unless_a_word,
    ),
    _form("bearer ", r"(?i)\bbearer (?!realm=|error=)(?P<value>[\w.~+/=-]{6,}+)", _unless_a_word),
    _form(
        _KEY_HINTS,
        # The look ahead only saves time: few words end at a sign, and the keys are slow to try at every letter.
        r"""(?i)(?=[a-z_.-]{3,24}+(?:[\\"':=]| =))"""
        rf"""(?P<key>(?P<password>{_PASSWORD})|{_SECRET})(?P<quote>\\*+["'])?"""
        rf"""(?P<sign> ?=>? ?(?<!= )|\ =>?\ |:[ \t]*+){_VALUE}""",
        _assignment,
    ),
    _form("</", rf"(?i)(?:{_PASSWORD}|{_SECRET})>(?P<value>[^<>]++)(?=</)"),
    _form(
        " -",
        rf"(?i)(?<!\S)--?(?:[a-z]{{1,20}}[.-]){{0,3}}(?:{_PASSWORD}|token|api-?key|(?:client-)secret|(?:secret|access)-key)"
        rf" (?!-|(?:flag|option|or|and|was|to|requires)\b){_VALUE}",
        _unless_plain,
    ),
    _form("mysql|maria", rf"\b(?:mysql|mariadb)[\w-]{{0,12}} (?:\S{{1,80}}+ ){{0,12}}?-p{_VALUE}"),
    _form("-cli ", rf"\b(?:redis|valkey|keydb)-cli (?:\S{{1,80}}+ ){{0,12}}?-a {_VALUE}"),
    _form(" -p", rf"""(?<!mkdir) -p(?: (?![-/.]|'?[{{\[]|[\d:]{{1,11}}(?!\w))|(?![a-z-]++(?![^\s=:,.]))){_VALUE}"""),
    _form(" -u| --user", r"""\ (?:-u ?|--user[ =])["']?[\w.@-]++:(?!\d{1,10}\b)(?P<value>[^\s"']++)"""),
    _form("password |identified by ", rf"""(?i)\b(?:password|identified by) (?=\\*+["']){_VALUE}"""),
    _form(
        "password |token ",
        r"(?i)\b(?:password|token) (?:is )?(?=[^\s\d]{0,64}+\d)(?P<value>[\w!@#$%^&*+-]{8,}+)(?![/.:=]\w)",
    ),
)
