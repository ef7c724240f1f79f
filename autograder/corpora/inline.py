"""One sentence a line, each token written word/TAG, word_TAG or word|TAG."""

from sys import intern

from autograder.corpora.text import MAX_TITLE_LINES, Text, mostly
from labkit.corpus import Sentence

SEPARATORS = "/_|"


def recognise(text: Text) -> str | None:
    """The separator between word and tag, if the file has this format."""
    tokens = [token for line in text.sample() for token in line.split()]
    votes = {mark: [mark in token[1:-1] for token in tokens] for mark in SEPARATORS}
    separator = max(votes, key=lambda mark: sum(votes[mark]))
    return separator if mostly(votes[separator]) else None


def parse(text: Text, separator: str) -> list[Sentence]:
    sentences: list[Sentence] = []
    for number, line in text.numbered():
        # The last separator, because words such as 1/2 hold one too.
        tokens = [token.rpartition(separator) for token in line.split()]
        words = [intern(word) for word, _, _ in tokens]
        tags = [intern(tag) for _, _, tag in tokens]
        if words and all(words) and all(tags):
            sentences.append(Sentence(words, tags))
            continue
        is_title = not sentences and number <= MAX_TITLE_LINES and not mostly(words)
        is_comment = line.lstrip().startswith("#") and not words[0]
        if words and not is_title and not is_comment:
            bad = next("".join(token) for token in tokens if not all(token))
            raise text.error(number, f"expected word{separator}TAG, found {bad[:40]!r}.")
    return sentences
