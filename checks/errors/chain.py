"""The chain of errors in an unpacked message: its codes from the outside in, and its innermost text."""

import re
from functools import cache
from itertools import islice
from typing import NamedTuple

from azprov.model.values import shorten
from checks.errors.patterns import pattern

_NAME = r"[A-Z][A-Za-z0-9]{2,80}(?:[_.][A-Z][A-Za-z0-9]{1,80}){0,3}"
# Each form has words without which it cannot match. Compiling only those that may match shortens a small `explain`.
_CODE_FORMS = (
    (("ode", "CODE"), rf"""(?:[Cc]ode(?<!error: code)|CODE)["']? ?[:=] ?["']?({_NAME})\b"""),
    (
        (") ", "): "),
        rf"\((?=[A-Z]\w{{0,40}}?[a-z][A-Z]|Conflict|Forbidden|Throttled|Unauthorized)({_NAME})\)(?=:? [A-Z\"'\[{{])",
    ),
    ((") ",), rf"(?:^|ERROR: )\(({_NAME})\) "),
    (("with error: ",), rf"with error: ({_NAME}):"),
    # Terraform shows the code of a polled operation as its status, and azd starts a line with it.
    (('Code: ""',), rf'Status: "({_NAME})" Code: ""'),
    (("Preflight", "Provisioning of"), rf"\. ({_NAME})(?::| -) (?=Preflight validation|Provisioning of)"),
    ((", Severity",), rf"Reason: ({_NAME}), Severity"),
    (
        ("Error: ", "ERROR: "),
        r"(?:Error|ERROR): ((?:[A-Z]{1,8}[a-z]{1,20}){2,12})(?<!Error)(?<!Exception)(?<!Credential)"
        r"(?:: | - | Message:)",
    ),
    # ASO puts Azure's code in the reason of a condition. Cluster API's own reasons only name the step that failed.
    ((" Error",), rf"(?:False Error |[Rr]eason: (?=\w{{1,90}} [Ss]everity: Error))({_NAME})(?<!Failed) "),
    (("AADSTS",), r"(AADSTS\d{4,8})"),
)
# A code of one word is mostly a state, such as Running or Created.
_ONE_WORD_ERRORS = frozenset({"Canceled", "Conflict", "Failed", "Forbidden", "Throttled", "Timeout", "Unauthorized"})
_STATES = frozenset({"InProgress", "NoContent", "NoError", "NotModified", "PowerState", "ProvisioningState"})
# These say that something failed, and leave the reason to another error.
WRAPPERS = frozenset(
    {"BadRequest", "Conflict", "DeploymentFailed", "Failed", "Forbidden", "InvalidTemplateDeployment"}
    | {"MultipleErrorsOccurred", "PreconditionFailed", "ResourceDeploymentFailure", "ValidationError"}
    | {"ResourceOperationFailure", "Unspecified"}
)
_FIELD_START = pattern(r"""(?:\b(?:[Mm]essage|err|error|msg|error_description)["']? ?[:=] ?["'<]?|: | -- |\] )""")
_END = pattern(
    r"""["'>] "?[\w./ -]{1,40}"?=|["'] ?[,}\]] ?["'}\]{]|" ?}| Trace ID:| -- | Code: | [Rr]eason: """
    r"""| with [\w./\[\]"-]{3,200},(?: on |$)"""
    r"| Activity Id:|[.,] Correlation ID:| ##\[| Details=\[\]|\. Object will (?:not )?be requeued"
    r"|: (?:GET|PUT|POST|PATCH|DELETE) https://"
)
_CODE_THEN_MESSAGE = pattern(
    r"""^([\w.]+)(?:\)|["']?,?.{0,120}?\b[Mm]essage["']? ?[:=] ?["']?|, Severity: .{0,80}?Cause:) ?"""
)
_ERROR_FIELD = pattern(r"""\b(?:err|error)"?(?:=|": ?)["<] ?|\berr: """)
_MESSAGE_FIELD = pattern(r"""\b(?:[Mm]essage|msg)["']? ?[:=] ?["']?(?=[\w(\[])""")
_HEADER = pattern(r"\A(?:[IWEF]\d{4} [\d:.]+ +\d+ \S+\] |##\[error\]|::error::|(?i:error|fatal): )+")
_HUMP = pattern(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|[_.]")
MESSAGE_LIMIT = 600


class Code(NamedTuple):
    name: str
    at: int

    @property
    def words(self) -> str:
        return _HUMP.sub(" ", self.name).lower()


def codes_in(text: str) -> list[Code]:
    forms = tuple(form for cues, form in _CODE_FORMS if any(cue in text for cue in cues))
    matches = _any_of(forms).finditer(text) if forms else ()
    found = (Code(match[match.lastindex or 0], match.start(match.lastindex or 0)) for match in matches)
    return [code for code in islice(found, 200) if _is_error(code.name)]


@cache
def _any_of(forms: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(forms))


def _is_error(code: str) -> bool:
    return code in _ONE_WORD_ERRORS if code[1:].islower() else code not in _STATES


def innermost_code(codes: list[Code]) -> Code | None:
    specific = [code for code in codes if code.name not in WRAPPERS]
    if not specific:
        return codes[-1] if codes else None
    # The first mention of a code is the one that its message follows.
    return next(code for code in specific if code.name == specific[-1].name)


def message_of_code(text: str, at: int, limit: int = MESSAGE_LIMIT) -> str:
    rest = _CODE_THEN_MESSAGE.sub(r"\1: ", text[at : at + 2 * MESSAGE_LIMIT], count=1)
    return until_end(rest, 0, limit).removesuffix(":")


def message_around(text: str, at: int) -> str:
    """The clause that holds a position, and whatever it wraps."""
    start = max(0, at - 250)
    fields = [match.end() for match in _FIELD_START.finditer(text, start, at)]
    if fields:
        start = fields[-1]
    elif start:
        start = text.find(" ", start, at) + 1 or at
    return until_end(text[start : at + MESSAGE_LIMIT], at - start)


def innermost_message(text: str) -> str:
    """For an error without a code. Go joins a chain with colons, so the end of a long one says the most."""
    text = text[:8000]
    fields = list(_ERROR_FIELD.finditer(text)) or list(_MESSAGE_FIELD.finditer(text)) or list(_HEADER.finditer(text))
    rest = text[fields[-1].end() if fields else 0 :]
    end = _END.search(rest, 1)
    clauses = rest[: end.start() if end else None].split(": ")
    message = clauses.pop()
    while clauses and len(message) < 50:
        message = f"{clauses.pop()}: {message}"
    return _tidy(message) or shorten(text, MESSAGE_LIMIT)


def start_of_error(text: str, at: int) -> int:
    """Where the error that holds a position starts, after a log line's header and other fields."""
    start = max(0, at - 2000)
    fields = list(_ERROR_FIELD.finditer(text, start, at)) or list(_HEADER.finditer(text, 0, at))
    return fields[-1].end() if fields else 0


def until_end(text: str, start: int, limit: int = MESSAGE_LIMIT) -> str:
    end = _END.search(text, start + 1)
    return _tidy(text[: end.start() if end else None], limit)


def _tidy(message: str, limit: int = MESSAGE_LIMIT) -> str:
    message = message.strip()
    for quote in "\"'":
        if message.count(quote) % 2:
            message = message.strip(quote)
    return shorten(message, limit)
