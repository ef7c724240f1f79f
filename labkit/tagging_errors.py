"""Sentences that a tagger gets wrong, with the evidence that it had."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from labkit.corpus import Sentence
from labkit.counts import Counts
from labkit.taggers import HMMTagger

PathScore = Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray], float]


class Error(NamedTuple):
    sentence: Sentence
    predicted: list[str]
    position: int  # of the first wrong tag


def varied_errors(tagger: HMMTagger, sentences: Sequence[Sentence]) -> Iterator[Error]:
    """Wrongly tagged sentences, short ones first, each with a different confusion."""
    seen = set()
    # The very shortest have too little context to be interesting.
    for sentence in sorted(sentences, key=lambda sentence: abs(len(sentence.words) - 7)):
        if not set(sentence.tags) <= set(tagger.counts.tags):
            continue  # the model can't score a tag that it has never met
        predicted = tagger.tag(sentence.words)
        wrong = [i for i, tag in enumerate(predicted) if tag != sentence.tags[i]]
        if wrong and (confusion := (sentence.tags[wrong[0]], predicted[wrong[0]])) not in seen:
            seen.add(confusion)
            yield Error(sentence, predicted, wrong[0])


def choose(errors: Iterator[Error], counts: Counts, how_many: int) -> list[Error]:
    """One error on an unknown word is enough, since they all have much the same cause."""
    pool = list(islice(errors, 10 * how_many))
    known = [error for error in pool if error.sentence.words[error.position] in counts.vocabulary]
    unknown = [error for error in pool if error not in known]
    return (unknown[:1] + known + unknown[1:])[:how_many]


def print_errors(
    tagger: HMMTagger,
    sentences: Sequence[Sentence],
    path_log_prob: PathScore,
    how_many: int = 3,
    with_factors: bool = False,
) -> None:
    """Print some errors, with both taggings scored by your `path_log_prob`."""
    errors = choose(varied_errors(tagger, sentences), tagger.counts, how_many)
    for number, ((words, gold), predicted, position) in enumerate(errors, start=1):
        word, right, wrong = words[position], gold[position], predicted[position]
        print(f"Error {number}: “{word}” was tagged {wrong}, and should be {right}")
        for name, tags in {"gold": gold, "tagger": predicted}.items():
            ids = np.array([tagger.counts.tags.index(tag) for tag in tags])
            score = float(path_log_prob(*tagger.inputs(words), ids))
            tokens = ["/".join(pair) for pair in zip(words, tags, strict=True)]
            tokens[position] = f"[{tokens[position]}]"
            nearby = " ".join(tokens[max(position - 8, 0) : position + 9])
            print(f"  {name:<6} {score:8.2f}  {nearby}")
            if with_factors:
                print(" " * 19 + factors(tagger, word, tags, position))
        print(f"  In training: {evidence(tagger.counts, word)}\n")
    if len(errors) < how_many:
        print(f"These sentences gave {len(errors)} of the {how_many} errors that you asked for.")


def factors(tagger: HMMTagger, word: str, tags: Sequence[str], position: int) -> str:
    """The probabilities that one token's tag takes part in: way in, emission and way out."""
    row, vocabulary = tagger.counts.tags.index, tagger.counts.vocabulary
    tag, [column] = tags[position], vocabulary.encode([word])
    before = tags[position - 1] if position else "start"
    ways_in = tagger.log_A[row(before)] if position else tagger.log_pi
    logs = [
        (f"{before}→{tag}", ways_in[row(tag)]),
        (f"{tag} emits {vocabulary.words[column]}", tagger.log_B[row(tag), column]),
    ]
    for after in tags[position + 1 : position + 2]:  # the last token has no way out
        logs.append((f"{tag}→{after}", tagger.log_A[row(tag), row(after)]))
    return ",  ".join(f"{name} {np.exp(log):.2g}" for name, log in logs)


def evidence(counts: Counts, word: str) -> str:
    """The tags that this word had most often in training."""
    column = counts.emissions[:, counts.vocabulary.encode([word])[0]]
    leaders = [tag for tag in np.argsort(-column, kind="stable")[:4] if column[tag]]
    tally = ", ".join(f"{counts.tags[tag]} ×{column[tag]:.0f}" for tag in leaders) or "absent"
    return tally if word in counts.vocabulary else f"an unknown word. Rare words were {tally}"
