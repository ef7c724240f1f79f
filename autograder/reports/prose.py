"""A handout's Markdown as HTML that loads nothing, not even MathJax."""

import html

import mistune
from markupsafe import Markup


class _Offline(mistune.HTMLRenderer):
    def heading(self, text: str, level: int, **attrs: object) -> str:
        return f"<p><b>{text}</b></p>"

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return f"[picture{text and f': {text}'}]"

    def inline_math(self, text: str) -> str:
        return f"<var>{html.escape(text)}</var>"

    def block_math(self, text: str) -> str:
        return f"<p>{self.inline_math(text)}</p>"


_markdown = mistune.create_markdown(renderer=_Offline(escape=True), plugins=["math", "table"])


def as_html(markdown: str) -> Markup:
    return Markup(_markdown(markdown))
