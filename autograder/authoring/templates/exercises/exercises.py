"""The lab's exercises, in order, each on the function that draws its cases.

That function is called twice: for the public cases of `check`, and with the course's secret seed
for the hidden ones. The expected outputs come from the answer.
"""

from collections.abc import Iterator

from numpy.random import Generator
from sentences import SENTENCES

from autograder.exercises import Case, Lab, Part

from . import answers

LAB = Lab()


@LAB.exercise(answers.tokenise, Part("tokens", kind="text"))
def tokenise(rng: Generator) -> Iterator[Case]:
    for count in (2, 4, 6):
        yield Case(f"{count} sentences", {"text": " ".join(rng.choice(SENTENCES, count))})
    # Failing only cases with edge=True costs half.
    yield Case("extra spaces", {"text": rng.choice(SENTENCES).replace(" ", "   ")}, edge=True)
    yield Case("no text", {"text": ""}, edge=True)
