"""What a column's header says about it."""

import re
from collections.abc import Sequence

_HEADERS = {
    "id": r"(sis|student|lms|user|login|net|orgdefined|integration)*(id|number|no)(number)?"
    r"|user(name)?|login|identifier",
    "email": r"(student)?e?mail(address)?",
    "name": r"(student|full)?name|student",
    "first": r"(first|given)name|forename|first",
    "last": r"(last|family|sur)name|last",
}


def squashed(title: str) -> str:
    return re.sub(r"[\W_]+", "", title.casefold())


def student_columns(header: Sequence[str]) -> dict[int, str]:
    """The kind of each column that says who a line is about."""
    return {
        index: kind
        for index, cell in enumerate(header)
        for kind, pattern in _HEADERS.items()
        if re.fullmatch(pattern, squashed(cell))
    }
