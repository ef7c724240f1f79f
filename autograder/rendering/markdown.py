"""Markdown with formulas, as a notebook shows it."""

import html
import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

from autograder.notebooks import Json
from autograder.rendering.pictures import Pictures
from autograder.rendering.safe_html import TAGS, Html, notice, preformatted, sanitised

MAX_TEXT = 50_000  # characters, not counting pictures
MAX_FORMULA = 3000

_PLAIN_LINE = r"""(?!\d+[.)])[^\W_](?>[^\W_]|[ ,.;?!'"()%/=+’‘“”–—−-]|:(?!/))*+(?<! )"""
_PLAIN = re.compile(rf"{_PLAIN_LINE}(?>\n++{_PLAIN_LINE})*+")
_KNOWN_ATTRIBUTE = r"""\s+(?:align|alt|border|class|color|colspan|face|height|href|id|rowspan|size
    |loading|data-[\w-]+|src|start|style|target|title|width)\s*=\s*(?:"[^"]*+"|'[^']*+'|[^\s"'<>]++)"""
# As in Jupyter, formulas are set aside first, so that their _, * and | mean nothing to Markdown.
_SET_ASIDE = re.compile(
    rf"""
    (?P<code>^[ ]{{0,3}}(?P<fence>```++|~~~++)[^`\n]*+\n.*?(?:^[ ]{{0,3}}(?P=fence)|\Z)
      | (?<!`)(?P<ticks>`++)(?:(?!\n\n).){{1,{MAX_FORMULA}}}?(?<!`)(?P=ticks)(?!`) | \\[$`<])
    | \$\$(?P<display>.{{1,{MAX_FORMULA}}}?)\$\$
    | \\\\?\[(?P<display_too>(?=[^\]]{{0,200}}(?:[=^_]|\\[a-zA-Z])).{{1,{MAX_FORMULA}}}?)\\\\?\]
    | (?P<environment>\\begin\{{(?P<name>[a-zA-Z]+\*?)\}}.{{1,{MAX_FORMULA}}}?\\end\{{(?P=name)\}})
    | \\\\?\((?P<inline_too>.{{1,{MAX_FORMULA}}}?)\\\\?\)
    # Neither the tag PRP$ nor "$5 and $10" is a formula.
    | (?:(?<![A-Z])\$|\$(?=[_^\\]))(?P<inline>(?:\\.|(?!\n\n)[^$\\`]){{1,{MAX_FORMULA}}}+)
      (?<!PRP)(?<!WP)\$(?!\d)
    | (?P<tag></?(?i:{"|".join(sorted(TAGS))})(?>{_KNOWN_ATTRIBUTE})*+\s*/?>
      | \](?:\(|:[ ]*)<[^<>\n]*+> | <https?://[^\s<>]++>)
    # Any other tag is shown as it was typed, be it <unk> or <script>.
    | (?P<bracket><)
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_INLINE_PICTURE = re.compile(r"data:image/[\w+.-]+;base64,[A-Za-z0-9+/=]++")
_SPACED_PICTURE = re.compile(r"""(!\[[^\[\]\n]*+\]\()([^()<>"'\n]++)\)""")
_STAND_IN = re.compile("\ue000(\\d+)\ue001")  # characters for private use


def markdown_html(
    text: str, pictures: Pictures | None = None, pasted: Iterable[Json] = (), breaks: bool = True
) -> Html:
    """`pasted` are the cell's attachments. With `breaks`, each line that was typed stays a line."""
    text = re.sub("[\0\ue000\ue001]", "", text.replace("\r\n", "\n")).strip("\n").rstrip()
    if len(text) <= MAX_TEXT and _PLAIN.fullmatch(text):
        paragraphs = (
            part.replace("\n", "<br>\n" if breaks else "\n") for part in re.split("\n\n+", text)
        )
        return Html("\n".join(f"<p>{paragraph}</p>" for paragraph in paragraphs))
    return _rendered(text, pictures or Pictures(), pasted, breaks) if text else Html()


@lru_cache(maxsize=1024)  # one comment is given to many students
def comment_html(text: str) -> Html:
    return markdown_html(text)


def split_heading(text: str) -> tuple[str, str]:
    """The heading that a text opens with, if it is just words, and the rest."""
    heading = re.match(r"\s*#+ ([^\n$*<\[\\]+)(\n|$)", text)
    return (heading[1].replace("`", "").strip(), text[heading.end() :]) if heading else ("", text)


def fenced(code: str) -> str:
    """Markdown that shows this text exactly."""
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", code))])
    return f"{fence}\n{code}\n{fence}"


def _rendered(text: str, pictures: Pictures, pasted: Iterable[Json], breaks: bool) -> Html:
    typed_as: dict[str, str] = {}  # by the number in a stand-in
    shown_as: dict[str, str] = {}

    def set_aside(typed: str, shown: str) -> str:
        number = str(len(typed_as))
        typed_as[number], shown_as[number] = html.escape(typed), shown
        return f"\ue000{number}\ue001"

    def protect(match: re.Match[str]) -> str:
        if match["code"] or match["tag"]:
            return match[0]
        if match["bracket"]:
            return set_aside("<", "&lt;")
        inline = match["inline"] or match["inline_too"]
        latex = inline or match["display"] or match["display_too"] or match["environment"]
        return set_aside(match[0], _formula(latex, not inline) or _code(match[0]))

    def as_typed(match: re.Match[str]) -> str:
        return _STAND_IN.sub(lambda found: typed_as.get(found[1], ""), match[0])

    text = _INLINE_PICTURE.sub(lambda match: set_aside(match[0], match[0]), text)
    cut = notice(f"Cut at the limit of {MAX_TEXT:,} characters") if len(text) > MAX_TEXT else ""
    text = _SPACED_PICTURE.sub(
        lambda m: f"{m[1]}{m[2].strip().replace(' ', '%20')})", text[:MAX_TEXT]
    )
    try:
        markup = _parser(breaks)(_SET_ASIDE.sub(protect, text))
    except RecursionError:
        markup = preformatted(text)
    markup = re.sub(r"%EE%80%80(\d+)%EE%80%81", "\ue000\\1\ue001", markup)  # in an address
    markup = re.sub(r"<code\b[^<>]*>[^<]*|<[^<>]*>", as_typed, markup)
    markup = _STAND_IN.sub(lambda match: shown_as.get(match[1], ""), markup)
    return sanitised(pictures.embedded(markup, pasted) + cut)


@cache
def _parser(breaks: bool) -> Any:
    import mistune

    # The sanitiser judges addresses, and it knows of attachments and of every kind of picture.
    renderer = mistune.HTMLRenderer(escape=False, allow_harmful_protocols=True)
    plugins = ["table", "strikethrough", "url"]
    return mistune.create_markdown(renderer=renderer, hard_wrap=breaks, plugins=plugins)


def _code(text: str) -> str:
    return f"<code>{html.escape(text)}</code>"


@lru_cache(maxsize=4096)
def _formula(latex: str, is_display: bool) -> str:
    """MathML, which browsers draw by themselves, or nothing if the LaTeX can't be read."""
    from xml.etree.ElementTree import tostring

    from latex2mathml.converter import convert_to_element

    if re.search(r"\\(def|let|(re)?new[a-z]+|DeclareMathOperator)(?<!newline)\b", latex):
        return ""  # a macro can expand without end
    latex = re.sub(r"(\\(?:begin|end))\{(?:aligned|eqnarray\*?)\}", r"\1{align*}", latex)
    try:
        formula = convert_to_element(latex, display="block" if is_display else "inline")
    except Exception:  # the library's errors have no base of their own
        return ""
    for element in formula.iter():
        element.text = element.text and html.unescape(element.text)
        if element.tag == "mi" and re.fullmatch("[a-z]{2,}", element.text or ""):
            element.text = f"{element.text}\N{THIN SPACE}"  # log x, and not logx
    return tostring(formula, encoding="unicode")
