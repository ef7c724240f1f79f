"""A progress bar that needs nothing but `print`."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")

WIDTH = 20


def progress(items: Sequence[Item], label: str) -> Iterator[Item]:
    """Yield the items, while a bar on one line of output shows how many are done."""

    def draw(done: int) -> None:
        bar = "█" * (WIDTH * done // max(len(items), 1))
        print(f"\r{label:<24} {bar:·<{WIDTH}} {done}/{len(items)}", end="", flush=True)

    for done, item in enumerate(items):
        if done % max(len(items) // WIDTH, 1) == 0:  # printing is slow, so only now and then
            draw(done)
        yield item
    draw(len(items))
    print()
