"""The exercises of the `viterbi` lab."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from autograder.exercises import Case, Lab, Part, different_sizes
from labkit.hmm import decode

from . import answers
from .hmms import blocked, close_call, impossible, problems
from .rare_words import spelling_cases

LAB = Lab(corpus="tagged", position=1)
PATH = Part("tags", ["token"], "chain", order="backwards", among="tag")


@LAB.exercise(answers.log_normalize, Part("log_probs", ["row", "column"]))
def log_normalize(rng: Generator) -> Iterator[Case]:
    def case(label: str, counts: np.ndarray, alpha: float, edge: bool = False) -> Case:
        return Case(label, {"counts": counts.astype(float), "alpha": alpha}, edge=edge)

    rows, columns = different_sizes(rng, 2, 3, 7)
    alpha = round(rng.uniform(0.2, 0.8), 2)
    sparse = rng.integers(1, 9, (rows, columns)) * (rng.random((rows, columns)) < 0.6)
    sparse[:, 0], sparse[0, 1] = rng.integers(1, 9, rows), 0
    yield case("a table of counts", rng.integers(0, 9, (rows, columns)), alpha)
    yield case("alpha above 1", rng.integers(0, 30, (columns, rows)), alpha + 2)
    yield case("a square table", rng.integers(0, 9, (rows, rows)), 1.0)
    yield case("a single row, as a vector", rng.integers(0, 9, columns), alpha, edge=True)
    yield case("alpha is 0, so unseen events are -inf", sparse, 0.0, edge=True)
    yield case("a row of zeros", sparse * (np.arange(rows) > 0)[:, None], alpha, edge=True)
    yield case("large counts and a tiny alpha", sparse * 20_000, 1e-5, edge=True)


@LAB.exercise(answers.path_log_prob, Part("log_prob"))
def path_log_prob(rng: Generator) -> Iterator[Case]:
    for problem in problems(rng):
        tags = rng.integers(len(problem.tags), size=len(problem.words))
        if np.isneginf(problem.log_B).any():  # a random tagging would be impossible
            tags = answers.backtrace(*problem.table())
        yield problem.case({**problem.inputs, "tags": tags})
    for problem, tags in blocked(rng):
        yield problem.case({**problem.inputs, "tags": tags})


@LAB.exercise(answers.viterbi_init, Part("scores", ["tag"]))
def viterbi_init(rng: Generator) -> Iterator[Case]:
    for problem in problems(rng):
        if not problem.ties and len(problem.words) < 100:
            word = int(problem.words[0])
            yield problem.case({"log_pi": problem.log_pi, "log_B": problem.log_B, "word": word})


@LAB.exercise(
    answers.viterbi_step,
    Part("scores", ["tag"]),
    Part("back", ["tag"], "choices", among="tag", scores="scores"),
)
def viterbi_step(rng: Generator) -> Iterator[Case]:
    for problem in [*problems(rng), close_call(rng)]:
        D, _ = problem.table()
        last = len(problem.words) - 1
        for i in sorted({min(2, last), last} - {0}):
            word = int(problem.words[i])
            inputs = {"prev": D[:, i - 1], "log_A": problem.log_A, "log_B": problem.log_B}
            yield problem.case({**inputs, "word": word}, back=problem.best_pointers(D, i))
    # A running best that starts at 0 returns only zeros, like a placeholder, until scores exceed 0.
    raised = {**inputs, "prev": inputs["prev"] + 50, "word": word}
    probe = problem.case(raised, back=problem.best_pointers(D, i))
    yield replace(probe, label="scores above 0, which earn no points", scored=False)


@LAB.exercise(
    answers.viterbi_table,
    Part("D", ["tag", "token"], order="columns"),
    Part("back", ["tag", "token"], "choices", order="columns", among="tag", scores="D"),
)
def viterbi_table(rng: Generator) -> Iterator[Case]:
    for problem in [*problems(rng), close_call(rng)]:
        yield problem.case(problem.inputs, back=problem.best_pointers(problem.table()[0]))


@LAB.exercise(answers.backtrace, PATH)
def backtrace(rng: Generator) -> Iterator[Case]:
    for problem in [*problems(rng), close_call(rng)]:
        D, back = problem.table()
        back[:, 0] = rng.integers(len(D), size=len(D))  # the first column means nothing
        yield problem.case({"D": D, "back": back}, tags=problem.best_paths(D))


@LAB.end_to_end("tagging", decode, [answers.viterbi_table, answers.backtrace], PATH)
def tagging(rng: Generator) -> Iterator[Case]:
    for problem in problems(rng):
        yield problem.case(problem.inputs, tags=problem.best_paths(problem.table()[0]))


@LAB.exercise(answers.forward_log_prob, Part("log_prob", rtol=2e-5, atol=1e-4))
def forward_log_prob(rng: Generator) -> Iterator[Case]:
    for problem in [*problems(rng), impossible(rng)]:
        yield problem.case(problem.inputs)


@LAB.exercise(answers.spelling_probs, Part("probs", ["tag"]))
def spelling_probs(rng: Generator) -> Iterator[Case]:
    yield from spelling_cases(rng)
