"""The exercises of the `baum_welch` lab."""

from collections.abc import Iterator
from functools import partial

from em import likelihood_curve
from numpy.random import Generator

from autograder.exercises import Case, Lab, Part

from . import answers
from .problems import curve_cases, sentence_cases, step_cases

LAB = Lab(corpus="tagged", position=3)

# In float32 a score near -900 is off by up to 1e-3, and its exp is off by that share.
probabilities = partial(Part, rtol=3e-3)
logs = partial(Part, atol=1e-4)


@LAB.exercise(answers.forward_table, logs("F", ["tag", "token"], order="columns"))
def forward_table(rng: Generator) -> Iterator[Case]:
    yield from sentence_cases(rng)


@LAB.exercise(answers.backward_table, logs("R", ["tag", "token"], order="backwards"))
def backward_table(rng: Generator) -> Iterator[Case]:
    yield from sentence_cases(rng, start=False)


@LAB.exercise(answers.posteriors, probabilities("gamma", ["tag", "token"], order="columns"))
def posteriors(rng: Generator) -> Iterator[Case]:
    yield from sentence_cases(rng)


@LAB.exercise(
    answers.expected_counts,
    probabilities("starts", ["tag"]),
    probabilities("transitions", ["tag", "next tag"]),
    probabilities("emissions", ["tag", "word"]),
)
def expected_counts(rng: Generator) -> Iterator[Case]:
    yield from sentence_cases(rng)


@LAB.exercise(
    answers.em_step,
    logs("new_log_pi", ["tag"]),
    logs("new_log_A", ["tag", "next tag"]),
    logs("new_log_B", ["tag", "word"]),
)
def em_step(rng: Generator) -> Iterator[Case]:
    yield from step_cases(rng)


@LAB.end_to_end(
    "likelihood_curve",
    likelihood_curve,
    [answers.forward_table, answers.em_step],
    logs("log_likelihood", ["step"], curve=True),
)
def curve(rng: Generator) -> Iterator[Case]:
    yield from curve_cases(rng)
