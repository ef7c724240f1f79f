"""Outputs that are text, and inputs that aren't arrays."""

from collections import Counter
from functools import partial
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.errors import UserError
from autograder.exercises import Case, Lab, Leeway, Part, suites
from autograder.grading.stand_ins import stand_ins
from autograder.grading.stored_values import signature
from autograder.sandbox.messages import pack, unpack
from labkit.checking.cases import Outcome, Task
from labkit.checking.codec import decode, encode
from labkit.checking.judge import judge
from labkit.checking.text import as_text, first_difference
from labkit.landscape import landscape

PART = Part("out", kind="text")
ATOMS = st.none() | st.text("a$é \n", max_size=3) | st.integers(-5, 5) | st.sampled_from(["$array"])
KEYS = ATOMS | st.tuples(ATOMS, ATOMS)
TEXTS = st.recursive(
    ATOMS | st.floats(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner, inner)
        | st.dictionaries(KEYS, inner, max_size=3)
        | st.frozensets(KEYS, max_size=3)
    ),
    max_leaves=8,
)


def bigrams(words):
    return Counter(pairwise(words))


def declared(answer, part, *cases):
    lab = Lab()
    lab.exercise(answer, part, points=1)(lambda rng: cases)
    return lab, lab.exercises[answer.__name__]


def verdict(exercise, function):
    cases = suites.cases(exercise, 0)
    outcomes = [exercise.run([function], case.inputs) for case in cases]
    return judge(exercise.task, cases, outcomes, suites.mistakes(exercise, 0))


@given(TEXTS)
def test_text_is_the_same_after_it_has_been_stored(value):
    back = as_text(decode(encode(value)))
    assert first_difference(PART, back, value) is None
    task = Task("f", [PART], ["f"])
    assert signature(task, [Outcome({"out": back})]) == signature(task, [Outcome({"out": value})])


@pytest.mark.parametrize(
    ("yours", "expected", "message"),
    [
        (["a", "b."], ["a", "b", "."], "out[1] is 'b.', expected 'b'"),
        (["a"], ["a", "b"], "out has length 1, expected 2. The first one missing is 'b'"),
        (["a", ""], ["a"], "out has length 2, expected 1. The first extra one is ''"),
        ("ab", ["a", "b"], "out is 'ab', expected a list: ['a', 'b']"),
        ({"A": 1}, {"a": 1}, "out lacks the key 'a', and has the key 'A', which isn't expected"),
        ({"a": [100_001]}, {"a": [100_000]}, "out['a'][0] is 100001, expected 100000"),
        ({"a": "1"}, {"a": 1}, "out['a'] is '1', expected a number: 1"),
        ({"a", "b"}, {"a"}, "out has 'b', which isn't expected"),
        ("e\u0301", "\xe9", "out is 'e\\u0301', expected '\\xe9'"),
        ("x" * 99 + "a", "x" * 99 + "b", "out[89:129] is 'xxxxxxxxxxa', expected 'xxxxxxxxxxb'"),
        ([("a", 0.33333)], [["a", 1 / 3]], "None"),
        ({"b": 2.0, "a": 1}, {"a": 1, "b": 2}, "None"),
    ],
)
def test_the_first_difference_is_located(yours, expected, message):
    assert str(first_difference(PART, yours, expected)) == message


@pytest.fixture
def counter():
    texts = [list("abab"), list("ccc")]
    lab, exercise = declared(bigrams, PART, *(Case("words", {"words": text}) for text in texts))

    @lab.mistake(bigrams, "counting each pair once", "How often does it occur?")
    def counted_once(words):
        return dict.fromkeys(bigrams(words), 1)

    return lab, exercise


def test_a_counter_is_judged_and_its_mistake_is_named(counter):
    _, exercise = counter
    assert verdict(exercise, lambda words: dict(bigrams(words))).passed
    wrong = verdict(exercise, lambda words: dict.fromkeys(bigrams(words), 1))
    assert wrong.summary == "out[('a', 'b')] is 1, expected 2."
    assert (wrong.mistake, wrong.details[-1]) == (
        "counted-once",
        "Case: words (words=['a', 'b', 'a', 'b']).",
    )
    assert "iterator" in verdict(exercise, iter).summary
    assert "changes its argument words" in verdict(exercise, list.pop).notes[0]


def test_a_stand_in_answers_for_text_and_never_calls_what_it_is_sent(counter):
    def ask(argument):
        message = pack({"ask": "bigrams", "args": [argument], "kwargs": {}})
        return unpack(stand_ins(counter[0], ("bigrams",))(message))

    assert ask(["a", "b"])["value"][("a", "a")] == 0  # it is still a Counter
    assert ask([partial(landscape)]) == ask(["a"] * 100_000) == {}


def test_a_partial_is_looked_up_only_when_it_is_called():
    f = partial(landscape, *np.ones((4, 2)))
    assert decode(encode(f))(np.ones(2)) == f(np.ones(2))
    absent = decode(encode(f).replace(b"labkit.landscape", b"absent"))
    with pytest.raises(ModuleNotFoundError):
        absent(np.ones(2))


def best(scores):
    return scores.argmax(axis=1)


def test_any_lab_can_accept_several_choices():
    scores = np.array([[2, 2, 0], [0, 1, 3], [0, 0, 0]])
    leeway = Leeway(scores == scores.max(axis=1, keepdims=True), ~scores.any(axis=1))
    case = Case("ties", {"scores": scores}, {"sense": list("xyz")}, leeway={"picks": leeway})
    _, exercise = declared(best, Part("picks", ["row"], "choices", among="sense"), case)
    assert verdict(exercise, lambda scores: [1, 2, -7]).passed
    wrong = verdict(exercise, lambda scores: [2, 2, 0])
    assert wrong.details[0] == "First one: picks[0] is 2 (z), expected 0 (x) or 1 (y)."


@pytest.mark.parametrize(
    ("inputs", "leeway", "complaint"),
    [
        ({"scores": lambda: 0}, {}, "a lambda"),
        ({"scores": partial(bigrams)}, {}, "students don't get"),
        ({"scores": np.eye(2)}, {"other": Leeway()}, "names no part"),
        ({"scores": np.eye(2)}, {"picks": Leeway(anything=np.ones(3, bool))}, "doesn't fit"),
        ({"scores": np.eye(2)}, {"picks": Leeway(np.eye(2) == 0)}, "rules out"),
    ],
)
def test_an_author_is_told_of_a_case_that_cannot_work(inputs, leeway, complaint):
    _, exercise = declared(best, Part("picks", kind="choices"), Case("c", inputs, leeway=leeway))
    with pytest.raises(UserError, match=complaint):
        suites.cases(exercise, 0)


def test_no_line_of_a_known_mistake_reaches_students(counter):
    lab, exercise = counter

    @lab.mistake(bigrams, "returning what `update` returns", "What does it return?")
    def updated_in_place(words):
        return Counter().update(pairwise(words))

    assert "pairwise" in verdict(exercise, updated_in_place).summary
    assert b"pairwise" not in encode(suites.public_suite(exercise, 1).mistakes)


def test_a_case_is_quoted_as_the_students_function_gets_it():
    def first(words, n):
        return words[:n]

    case = Case("drawn", {"words": list(np.array(["a", "b"])), "n": np.int64(1)})
    _, exercise = declared(first, PART, case)
    assert (
        "Case: drawn (words=['a', 'b'], n=1)." in verdict(exercise, lambda words, n: words).details
    )
