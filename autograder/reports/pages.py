"""Fill a template. Every value is escaped unless it is `Markup`."""

from functools import cache
from typing import Any

import jinja2


def render(template: str, **values: Any) -> bytes:
    # A notebook's JSON can hold half of a surrogate pair, which UTF-8 can't.
    return _environment().get_template(template).render(values).encode(errors="replace")


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("autograder.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters["points"] = lambda number: f"{round(number, 2):g}"
    environment.filters["counted"] = lambda count, noun: f"{count:,} {noun}{'s' * (count != 1)}"
    return environment
