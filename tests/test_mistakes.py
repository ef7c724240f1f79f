"""Every known mistake loses points and gets its own name, whatever the course's seed."""

import numpy as np
import pytest

from autograder.exercises import LABS, suites
from labkit.checking.calling import call
from labkit.checking.judge import judge

SEEDS = range(1, 21)
EXERCISES = {name: exercise for lab in LABS.values() for name, exercise in lab.exercises.items()}
SINGLE = [name for name, exercise in EXERCISES.items() if not exercise.task.driver]


def verdict_of(exercise, function, *seeds):
    cases = [case for seed in seeds for case in suites.cases(exercise, seed)]
    outcomes = [call(exercise.task, [function], case.inputs) for case in cases]
    return judge(exercise.task, cases, outcomes, suites.lazy_mistakes(exercise, *seeds))


@pytest.mark.parametrize("name", SINGLE)
def test_each_way_of_each_mistake_is_named_and_costs_the_same_on_every_seed(name):
    exercise = EXERCISES[name]
    task, shares = exercise.task, {}
    for seeds in [(suites.PUBLIC_SEED,), *((suites.PUBLIC_SEED, seed) for seed in SEEDS)]:
        cases = [case for seed in seeds for case in suites.cases(exercise, seed)]
        known = suites.mistakes(exercise, *seeds)
        for way, mistake in enumerate(known):
            verdict = judge(task, cases, mistake.outcomes, known)
            assert verdict.mistake == mistake.name, (seeds, way, str(verdict))
            assert verdict.share == shares.setdefault(way, verdict.share) < 1, (seeds, mistake.name)


def test_names_are_unique():
    names = [known.name for exercise in EXERCISES.values() for known in exercise.mistakes]
    assert len(names) == len(set(names))


@pytest.mark.parametrize("name", SINGLE)
def test_a_table_of_the_public_outputs_earns_nothing(name):
    exercise = EXERCISES[name]
    public = suites.cases(exercise, suites.PUBLIC_SEED)
    for seed in SEEDS:
        hidden = suites.cases(exercise, seed)
        outputs = [exercise.answers[0](*case.inputs.values()) for case in public]
        outcomes = [call(exercise.task, [lambda *_, out=out: out], {}) for out in outputs]
        verdict = judge(exercise.task, public + hidden, outcomes * 2, [], public=len(public))
        assert verdict.share == 0
        assert verdict.case is None
        assert "new inputs" in verdict.summary


@pytest.mark.parametrize("name", SINGLE)
def test_zeros_of_the_right_shape_earn_nothing(name):
    exercise = EXERCISES[name]

    def zeros(*inputs):
        right = exercise.answers[0](*inputs)
        if isinstance(right, dict):
            return {key: np.zeros_like(value) for key, value in right.items()}
        return (
            tuple(map(np.zeros_like, right)) if isinstance(right, tuple) else np.zeros_like(right)
        )

    assert verdict_of(exercise, zeros, suites.PUBLIC_SEED).share == 0
