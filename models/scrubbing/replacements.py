"""The replacement for each pattern's match: the match without its secret, or unchanged if it holds none."""

import re

WITHHELD = "***"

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


def withhold(found: re.Match[str]) -> str:
    """Replace the group `value`, which ends the match, and keep its quotes."""
    value = found["value"]
    quote = value[: len(value) - len(value.lstrip("\\")) + 1]
    quote = quote if quote[-1] in "\"'" else ""
    if value == quote * 2:
        return found[0]  # that it is empty may be the fault
    return f"{found[0].removesuffix(value)}{quote}{WITHHELD}{quote}"


def program_only(found: re.Match[str]) -> str:
    program, *arguments = found["command"].split(maxsplit=1) or [""]
    return f"{found['before']}{program} {WITHHELD}" if arguments else found[0]


def failed_hook(found: re.Match[str]) -> str:
    """The kubelet quotes the command twice and then its output, which may repeat the arguments."""
    program = re.split(r"[\s\]]", found["rest"], maxsplit=1)[0]
    container = re.search(r'\]\) for Container "?[\w-]++"?', found["rest"])
    status = re.search(r"exited with \d++", found["rest"])
    return f"([{program} {WITHHELD}{container[0] if container else '])'} failed{f': {status[0]}' if status else ''}"


def quoted_object(found: re.Match[str]) -> str:
    """The API server quotes a whole invalid pod template, and then says what is wrong with it."""
    return without_leading_object(found["rest"])


def without_leading_object(text: str, *other_endings: str) -> str:
    """Withhold the object with which the text begins, and keep the explanation after it."""
    end = max(map(text.rfind, ("}: ", "]: ", '}": ', ']": ', "): ", *other_endings)))
    return WITHHELD + (text[text.index(": ", end) :] if end > 0 else "")


def url_without_user(found: re.Match[str]) -> str:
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


def address_without_password(found: re.Match[str]) -> str:
    """`user:password@host`, but not `oidc:ann@example.com` or `image:tag@sha256:…`."""
    login, at, host = found[0].rpartition("@")
    user, colon, password = login.partition(":")
    if user == "jdbc":
        user, colon, password = login.partition("/")
    is_host = re.match(r"(?:tcp|unix)?\(|/|[\w.-]++(?::\d|/)|[\d.]{7}|[\w-]++(?!\.\w)|[\w.-]*\.(?:svc|local)\b", host)
    if not (at and password and is_host) or password.startswith("/") or "://" in login or re.match(r"sha\d+:", host):
        return found[0]
    return f"{user}{colon}{WITHHELD}@{host}"


def query_values(found: re.Match[str]) -> str:
    query = found["query"].rstrip(":,.;)]'")
    parameters = (
        each if not each or _PUBLIC_PARAMETERS.match(each) else re.sub(r"^([\w.\[\]-]++=(?!=|$))?.*", _named, each)
        for each in query.split("&")
    )
    return "?" + "&".join(parameters) + found["query"][len(query) :]


def _named(found: re.Match[str]) -> str:
    return (found[1] or "") + WITHHELD


def assignment(found: re.Match[str]) -> str:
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
    return withhold(found)


def _names_an_object(found: re.Match[str], before: str) -> bool:
    """`cannot get secret: shop/db`, or `system:serviceaccount:vault-auth:default`."""
    if found["sign"] == ":" and found["value"][0].isalnum() and before.endswith(("-", ":")):
        return "=" not in found["value"]
    in_sentence = re.fullmatch(r"[A-Za-z][ -]|ll|ls", before) and found["key"].lower().startswith(("secret", "cred"))
    return bool(in_sentence and _OBJECT_NAME.fullmatch(found["value"]))


def unless_a_word(found: re.Match[str]) -> str:
    return found[0] if _WORD_OR_STATUS.fullmatch(found["value"]) else withhold(found)


def unless_short(found: re.Match[str]) -> str:
    """A parser's "unexpected token 'else'" quotes no credential."""
    return found[0] if len(found["value"]) < 12 else withhold(found)


def unless_plain(found: re.Match[str]) -> str:
    return found[0] if _PLAIN_WORD.fullmatch(found["value"]) else withhold(found)
