"""The quiz's keys against brute force and finite differences, and its sheets in print."""

import itertools
import json
import re
import zlib
from functools import cache

import numpy as np
import pytest
from browser import chromium, offline_page
from in_process import nlplab

from autograder.errors import UserError
from autograder.exercises import LABS
from autograder.quiz.problems import entries, solution, wrong_entries
from autograder.quiz.variants import draw_variants

COUNT = 24
SHEETS_OF_0_2_0 = {"viterbi": 150075374, "nplm": 649820515, "baum_welch": 2739652862}


@cache
def variants(lab):
    return draw_variants(LABS[lab], seed=5, count=COUNT)


def numbers(table):
    return np.array([[float(text.replace("−", "-")) for text in row] for row in table.texts])


def problems(lab):
    return [problem for variant in variants(lab) for problem in (variant.worked, variant.bugged)]


def test_the_tagging_key_is_what_brute_force_finds_with_no_tie_and_greedy_fails():
    for problem in problems("viterbi"):
        pi, A, B = map(numbers, problem.givens)
        table, best = solution(LABS["viterbi"], problem)
        tags = range(len(pi))

        def ranked(paths, pi=pi, A=A, B=B):
            def total(path):
                steps = sum(A[pair] for pair in itertools.pairwise(path))
                return pi[path[0], 0] + steps + sum(B[tag, i] for i, tag in enumerate(path))

            found = sorted(((total(path), path) for path in paths), reverse=True)
            assert len(found) == 1 or found[0][0] > found[1][0]
            return found[0]

        for i, j in itertools.product(range(3), tags):
            score, path = ranked((*start, j) for start in itertools.product(tags, repeat=i))
            source = f" from {table.rows[path[-2]]}" if i else ""
            assert table.texts[j][i] == f"−{-score:g}{source}"
        _, path = ranked(itertools.product(tags, repeat=3))
        assert best.texts == [[table.rows[tag] for tag in path]]
        greedy = ()
        for _ in range(3):
            _, greedy = ranked((*greedy, tag) for tag in tags)
        assert greedy != path


def test_the_gradient_key_is_what_finite_differences_find_from_the_sheet_alone():
    for problem in problems("nplm"):
        example, by_word, H = problem.givens
        (context,), (target,), (hidden,) = example.texts
        ids = [by_word.rows.index(word) for word in context.split()]
        C, U, *W, probs = numbers(by_word).T
        hidden, W, H = float(hidden.replace("−", "-")), np.array(W), numbers(H)[:, 0]
        b_h, b_o = np.arctanh([hidden]) - C[ids] @ H, np.log(probs) - hidden * U - C[ids] @ W
        params = {"b_o": b_o, "U": U, "W": W.T, "b_h": b_h, "H": H, "C": C}

        def loss(p, ids=ids, word=by_word.rows.index(target)):  # noqa: B008
            x = p["C"][ids]
            logits = np.tanh(x @ p["H"] + p["b_h"]) * p["U"] + p["W"] @ x + p["b_o"]
            return np.logaddexp.reduce(logits) - logits[word]

        for table, (name, value) in zip(
            solution(LABS["nplm"], problem), params.items(), strict=True
        ):
            nudges = 1e-6 * np.eye(value.size).reshape(-1, *value.shape)
            slopes = [
                (loss({**params, name: value + n}) - loss({**params, name: value - n})) / 2e-6
                for n in nudges
            ]
            assert table.title == f"d_{name}"
            assert numbers(table).ravel() == pytest.approx(slopes, abs=1e-6)
            assert numbers(table) == pytest.approx(numbers(table).round(2))


@pytest.mark.parametrize("name", LABS)
def test_variants_differ_and_each_bug_is_told_from_the_other_common_ones(name):
    lab = LABS[name]
    common = lab.modules("quiz")[0].MISTAKES
    known = [m for e in lab.exercises.values() for m in e.mistakes if m.name in common]
    assert len({repr([t.texts for t in v.worked.givens]) for v in variants(name)}) == COUNT
    assert len({variant.bug.name for variant in variants(name)}) >= min(len(common), 8)
    for variant in variants(name):
        shown, right = list(entries(variant.output)), list(entries(solution(lab, variant.bugged)))
        wrong = [entry for entry in shown if entry not in right]
        assert variant.first_wrong == wrong[0]
        assert variant.should_be == right[shown.index(wrong[0])].text
        assert [m for m in known if wrong_entries(lab, variant.bugged, m) == wrong] == [variant.bug]
        assert len(variant.slips) >= 4


@pytest.mark.parametrize(("name", "checksum"), SHEETS_OF_0_2_0.items())
def test_a_seed_gives_the_variants_that_it_always_did_so_a_new_key_fits_old_sheets(name, checksum):
    shown = [
        (table.rows, table.columns, table.texts)
        for variant in variants(name)
        for table in (*variant.worked.givens, *variant.bugged.givens, *variant.output)
    ]
    assert zlib.crc32(json.dumps(shown).encode()) == checksum


def test_each_variant_prints_on_one_sheet_and_follows_the_courses_seed(course):
    nlplab(course, "new", "tokens")
    with chromium() as browser:
        for lab in (*LABS, "tokens"):
            nlplab(course, "quiz", lab, "--variants", 3, "-o", f"{lab}.html")
            with offline_page(browser, course.root / f"{lab}.html") as page:
                assert not re.search(r"\[[a-z]+-[a-z-]+\]", page.inner_text("body"))
                for paper in ("A4", "Letter"):
                    assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 3
            with offline_page(browser, course.root / f"{lab}-key.html") as page:
                assert page.get_by_text("and should be").count() == 3

    def again(count):
        nlplab(course, "quiz", "nplm", "--variants", count, "-o", "again.html")
        return (course.root / "again.html").read_text("utf-8").split("<article")[1]

    assert (
        again(1)
        == (course.root / "nplm.html").read_text("utf-8").split("<article")[1]
        + "</main>\n</body>\n</html>"
    )
    first = again(2)
    (course.root / ".nlplab" / "seed").write_text("12345")
    assert again(2) != first
    with pytest.raises(UserError, match="somewhere else"):
        nlplab(course, "quiz", "nplm", "--variants", 1, "-o", "release/nplm/quiz.html")
