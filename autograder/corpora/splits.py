"""Train, dev and test for a corpus that doesn't come with all three."""

import re
from pathlib import Path

from autograder.errors import UserError
from labkit.corpus import Sentence

SPLITS = ("train", "dev", "test")
SPLIT_NAMES = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["dev", "devel", "development", "val", "valid", "validation", "testa"], "dev"),
    **dict.fromkeys(["test", "testing", "testb"], "test"),
}


def split_of(relative_path: Path) -> str:
    """The split that a file's name or folder puts it in; train if they name none."""
    words = re.findall(r"[a-z]+", str(relative_path).lower())
    return next((SPLIT_NAMES[word] for word in reversed(words) if word in SPLIT_NAMES), "train")


def complete(name: str, given: dict[str, list[Sentence]]) -> list[list[Sentence]]:
    """All three splits. A missing one is the last tenth of train, so the text stays in order."""
    train, dev, test = (given.get(split, []) for split in SPLITS)
    if not train:
        train, dev, test = dev + test, [], []
    count, tenth = len(train), max(1, len(train) // 10)
    if not test:
        train, test = train[:-tenth], train[-tenth:]
    if not dev:
        train, dev = train[:-tenth], train[-tenth:]
    if not train:
        raise UserError(
            f"{name} is too short to split into train, dev and test: it has {count} "
            f"sentence{'s' * (count != 1)} and needs 3. Each sentence goes on its own line or, "
            "in a file of columns, is followed by a blank line."
        )
    return [train, dev, test]
