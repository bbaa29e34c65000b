"""The forms in which a message quotes a credential.

Every pattern starts at a fixed word or sign and never reads a stretch twice, so the time is linear in the text.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from models.scrubbing import replacements as replace
from models.scrubbing.replacements import WITHHELD

# In quotes, also escaped ones, up to the end of the text if that was cut off.
_QUOTED = r"""(?:"(?:[^"\\]|\\.)*+"?|\\++"(?:[^"\\]|\\++[^"\\])*+\\*+"?|'[^']*+'?)"""
# Up to a space, a quote or the next pair, as in `a=1;b=2`. Closing punctuation belongs to the sentence.
_BARE = r"""(?:[^\s"\\;&,)\]}]|\\++(?!")|[;&,)\]}]++(?![\s"]|$|\w[\w ]{0,24}[=:]))++"""
_VALUE = rf"(?P<value>{_QUOTED}|\{{[^{{}}]*+\}}(?=;|$)|{_BARE})"
_PASSWORD = r"pass(?:word|wd|phrase)|pwd|(?<![a-z])pass|(?:db|require|store|key)pass"
_SECRET = (
    r"secret|token|credentials?|signature|(?<![a-z])(?:sig|auth)"
    r"|(?:api|access|secret|private|account|client|license|encryption|signing|master|auth|app)[_.-]?key"
    r"(?:[_-]?(?:data|base))?|api key(?: provided)?|(?-i:_KEY|JWT|SALT)"
)

_Replacement = str | Callable[[re.Match[str]], str]


class _Form(NamedTuple):
    hints: tuple[str, ...]  # the pattern is tried only if the text, in lower case, holds one of these
    pattern: re.Pattern[str]
    replacement: _Replacement
    precheck: re.Pattern[str] | None  # for a slow pattern: the text, in lower case, must hold this too


def _form(hints: str, pattern: str, replacement: _Replacement = replace.withhold, precheck: str = "") -> _Form:
    checked = re.compile(precheck) if precheck else None
    return _Form(tuple(hints.split("|")), re.compile(pattern, re.DOTALL), replacement, checked)


_KEY_HINTS = "pass|pwd|secret|token|cred|sig|auth|key|jwt|salt"
# Each key above ends like this, in lower case.
_KEY_END = rf"(?:{_KEY_HINTS})(?:word|wd|phrase|entials?|nature| provided|[_-]?(?:data|base))?"
FORMS = (
    # Keys and tokens that are known by their shape.
    _form("-----begin", r"(-----BEGIN [A-Z ]{1,40}-----).*?(-----END [A-Z ]{1,40}-----|$)", rf"\1{WITHHELD}\2"),
    _form("eyj|ls0tls1c", r"(?<![A-Za-z0-9])(?:eyJ|LS0tLS1C)[\w+/=-]{12,}+(?:\.[\w-]++)*+", WITHHELD),
    _form(
        "akia|asia|aiza|ghp_|gho_|ghs_|ghu_|_pat_|glpat-|xox|sha256~|hvs.|sk_|sk-",
        r"(?<![\w/.-])(?:A[KS]IA[A-Z0-9]{16}|(?:AIza|gh[posu]_|github_pat_|dckr_pat_|glpat-|xox[abpr]-|sha256~|hvs\."
        r"|sk_(?:live|test)_|sk-(?=[\w-]{0,24}[A-Z]))[\w-]{16,}+)",
        WITHHELD,
    ),
    _form(
        "hooks.slack.com|/api/webhooks/|telegram.org|/webhookb2/",
        r"(?:hooks\.slack\.com/services/|discord\.com/api/webhooks/|telegram\.org/bot|/webhookb2/)(?P<value>[\w/:@-]++)",
    ),
    # What is removed from a pod's spec, where the kubelet, the runtime or the API server quotes it.
    _form("lifecycle hook", r"(?<=lifecycle hook )\(\[(?P<rest>.*)", replace.failed_hook),
    _form("exec: ", r'(exec: \\*+"[^\s"]*+ [^"]*+": stat [^\s:]++) .*?(?=: no such file|$)', rf"\1 {WITHHELD}"),
    _form(
        "command|exec",
        r'(?P<before>\b(?:[Cc]ommand(?: timed out:)?|exec:) ")(?P<command>(?:[^"\\]|\\.)*+)',
        replace.program_only,
    ),
    _form(
        "command '|execsync",
        r"(?P<before>\b(?:[Cc]ommand|ExecSync \w++) ')(?P<command>.*?)(?=' (?:exited|returned|timed|failed|from)|'?$)",
        replace.program_only,
    ),
    _form("command failed", r"(?P<before>\bCommand failed: )(?P<command>[^\n]*+)", replace.program_only),
    _form("exec", r"(?P<before>\bexec(?:uting)? \[)(?P<command>[^\]]*+)", replace.program_only),
    _form(
        " value: ",
        r"(?<=Invalid value: )(?=\"?(?:\{|map\[)|&?(?:\[\])?\w{1,20}\.(?!LabelSelector|RoleRef)\w{1,60}\{)(?P<rest>.*)",
        replace.quoted_object,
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
    _form(
        "@", r"""://(?P<address>(?:[^\s":]|:(?!//))++)(?P<port>": invalid port "[^"]*+")?""", replace.url_without_user
    ),
    _form("@", r"""(?<![^\s"'=(])[^\s"'=(:]*+:[^\s"]++""", replace.address_without_password),
    _form("?", r"""(?<=[\w/])\?(?P<query>[\w%][^\s"\\<>]*+)""", replace.query_values),
    # Headers, settings and flags.
    _form(
        "authorization|cookie",
        r"""(?i)(?:authorization\\*+["']?[:=] ?\[?\\*+["']?(?:(?:bearer|basic|token|digest|negotiate) )?"""
        r"""|cookie: (?=[\w.-]++=))(?P<value>(?:[^\s"'\\\],;]|; (?=[\w.-]++=))++)""",
        replace.unless_a_word,
    ),
    _form("x-", r"(?i)(?<![\w-])x-[a-z-]{0,30}(?:token|key|secret): ?" + _VALUE, replace.unless_plain),
    _form("%3d", rf"(?i)(?:{_PASSWORD}|{_SECRET})%3D(?P<value>(?:[\w.~+-]|%(?!26|3B))++)", precheck=f"{_KEY_END}%3d"),
    _form("bearer ", r"(?i)\bbearer (?!realm=|error=)(?P<value>[\w.~+/=-]{6,}+)", replace.unless_a_word),
    _form(
        _KEY_HINTS,
        # The look ahead only saves time: few words end at a sign, and the keys are slow to try at every letter.
        r"""(?i)(?=api key|[a-z_.-]{3,24}+(?:[\\"':=]| =))"""
        rf"""(?P<key>(?P<password>{_PASSWORD})|{_SECRET})(?P<quote>\\*+["'])?"""
        rf"""(?P<sign> ?=>? ?(?<!= )|\ =>?\ |:[ \t]*+){_VALUE}""",
        replace.assignment,
        precheck=rf"""{_KEY_END}(?:\\*+["'])? ?[:=]""",
    ),
    _form("</", rf"(?i)(?:{_PASSWORD}|{_SECRET})>(?P<value>[^<>]++)(?=</)"),
    _form(
        " -",
        rf"(?i)(?<!\S)--?(?:[a-z]{{1,20}}[.-]){{0,3}}(?:{_PASSWORD}|token|api-?key|(?:client-)secret|(?:secret|access)-key)"
        rf" (?!-|(?:flag|option|or|and|was|to|requires)\b){_VALUE}",
        replace.unless_plain,
    ),
    _form("--from-literal", r"--from-literal[= ][\w.-]++=" + _VALUE),
    _form(" --key ", r" --key (?![-/.]|\S{1,200}\.(?:pem|key)\b)" + _VALUE, replace.unless_a_word),
    _form("ldap", rf"\bldap[a-z]{{3,8}} (?:\S{{1,80}}+ ){{0,12}}?-w {_VALUE}"),
    _form("auth |vault login ", r"\b(?:AUTH|vault login) (?![-<])" + _VALUE, replace.unless_a_word),
    _form("token '", r"(?i)\btoken (?=')" + _VALUE, replace.unless_short),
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
