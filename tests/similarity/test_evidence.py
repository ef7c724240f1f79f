"""What counts as evidence, in small classes whose results are made by hand."""

import random
import re
import string
from dataclasses import replace

import notebooks as nb
import pytest

from autograder.course.scores import GradeTable, Row
from autograder.grading.results import Mark, Result
from autograder.grading.traces import Traces
from autograder.similarity.page import Comparison
from labkit.checking.judge import Verdict

QUESTION = (
    "Explain in your own words why a search that keeps one path for each cell never loses the best "
    "path, name the assumption that this rests on, and give a change to the model that breaks it."
)
ESSAY = (
    "Picture two hikers who reach one hut by different trails. Whatever they climb next costs "
    "them equally, so whoever arrived tired stays behind until the summit, and we may as well send "
    "that hiker home. Blisters from earlier trails would spoil this story completely."
)
REWORDED = (
    "Blisters from previous trails would ruin this story completely! Imagine two hikers who reach "
    "one hut by different trails. Whatever they climb later costs them equally, so whoever arrived "
    "tired remains behind until the summit and we might as well send that hiker home."
)
CHINESE = (
    "想象两个登山者从不同的小路到达同一间木屋，之后无论怎么爬，花费都一样，"
    "所以先累的人到山顶也追不上，不如让他回家。只有旧路留下的水泡才会破坏这个故事。"
)
HINDI = (
    "मान लीजिए दो यात्री अलग रास्तों से एक ही झोपड़ी तक पहुँचते हैं और आगे की चढ़ाई दोनों के लिए बराबर है "
    "इसलिए जो थका हुआ आया वह चोटी तक पीछे रहेगा और हम उसे घर भेज सकते हैं"
)
REMARK = "my roommate swears this pancake flip beats sleeping"


def handout(language="python"):
    cells = [
        nb.prose(QUESTION),
        nb.marked(nb.prose("YOUR ANSWER HERE"), "why", solution=True, grade=True, points=5),
        nb.code("# Quokkas juggle seventeen marmalade jars before breakfast"),
    ]
    return {"hw": {"cells": cells, "metadata": {"kernelspec": {"language": language}}}}


def gibberish(rng, words=40):
    return " ".join("".join(rng.choices(string.ascii_lowercase, k=5)) for _ in range(words))


def row(name, text=None, code="return best", wrong=(), traces=None, **fields):
    """`wrong` has an exercise's name, signature and what else its verdict says."""
    text = gibberish(random.Random(name)) if text is None else text
    marks = [Mark("hw", "why", 5, None, text), Mark("hw", "test", 5, 5, code)]
    for cell, signature, said in wrong:
        verdict = replace(Verdict(cell, 0, "2 are wrong.", problem="values"), **said)
        marks.append(Mark("hw", cell, 5, 0, code, verdict, signature=signature))
    result = Result(name, "graded", marks, traces={"hw": traces} if traces else {})
    return Row(name, "graded", 10, result=result, **{"handed_in_by": name, **fields})


def table(*rows, size=15):
    return GradeTable([], [*rows, *(row(f"other{n}") for n in range(size - len(rows)))])


def listed(*rows, size=15, language="python"):
    groups = Comparison(table(*rows, size=size), handout(language), None).groups
    return {"".join(g.students): [e.kind for e in g.evidence] for g in groups}


@pytest.mark.parametrize("size", [2, 15, 300])
@pytest.mark.parametrize(
    ("text", "copy"),
    [
        (ESSAY, ESSAY.upper().replace(" ", "\n")),
        (ESSAY, REWORDED),
        (ESSAY, f"{QUESTION}\n\n{ESSAY} {gibberish(random.Random(0), 30)}"),
        (CHINESE, CHINESE.replace("想象", "设想").replace("故事", "说法")),
        (HINDI, HINDI.replace("इसलिए", "तो")),
    ],
    ids=["recased", "reworded", "padded", "Chinese", "Hindi"],
)
def test_a_copied_answer_is_listed(text, copy, size):
    assert listed(row("a", text), row("b", copy), size=size) == {"ab": ["answer"]}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "I don't know, sorry. I ran out of time on this one.",
        f"> {QUESTION}\n\nIt is the Markov assumption.",
        " ".join(f"{n / 7:.3f}" for n in range(60)),
        "\n".join(f"| {word} | 0.5 |" for word in ESSAY.split()),
        f"![plot](data:image/png;base64,{gibberish(random.Random(1)).replace(' ', '+')})",
        f"$${gibberish(random.Random(1))}$$",
    ],
    ids=["blank", "stock", "question", "numbers", "table", "picture", "formula"],
)
def test_what_anyone_could_write_is_no_evidence(text):
    assert listed(row("a", text), row("b", text)) == {}


def test_two_who_alone_write_in_another_language_may_converge():
    first = (
        "Dos caminos que terminan en la misma etiqueta tienen el mismo futuro, por lo que el peor "
        "nunca puede ganar. Esto se debe a la suposición de Markov. Un modelo de trigramas no."
    )
    second = (
        "Por la suposición de Markov, si dos caminos terminan en la misma etiqueta, el peor "
        "nunca puede alcanzar al otro. Con un modelo de trigramas esto ya no se cumple."
    )
    others = [row(f"o{n}", f"{QUESTION} {n}") for n in range(40)]
    assert listed(row("a", first), row("b", second), *others) == {}
    assert listed(row("a", first), row("b", first), *others) == {"ab": ["answer"]}


def test_what_the_notebook_printed_is_no_evidence():
    traces = Traces("", printed=[ESSAY])
    assert listed(*(row(name, f"It said:\n{ESSAY}", traces=traces) for name in "ab")) == {}


def test_a_ring_is_one_group_until_it_is_much_of_the_class():
    ring = [row(letter, ESSAY) for letter in string.ascii_lowercase]
    assert listed(*ring, size=200) == {string.ascii_lowercase: ["answer"]}
    assert listed(*ring, size=40) == {}


def test_a_team_is_not_compared_with_itself():
    shared = row("a", ESSAY, team="T"), row("b", ESSAY, team="T", handed_in_by="a")
    assert listed(*shared) == listed(shared[0], row("b", REWORDED, team="T")) == {}
    assert listed(*shared, row("c", REWORDED, team="U")) == {"abc": ["answer"]}


@pytest.mark.parametrize(
    ("code", "language", "is_listed"),
    [
        (f"x = 1  # {REMARK}", "python", True),
        (f'"""{REMARK}"""', "python", True),
        (f"int x; // {REMARK}", "C++", True),
        (f"x = 7 // {REMARK}", "python", False),
        (f"print('# {REMARK}')", "python", False),
        ("# Quokkas juggle seventeen marmalade jars before breakfast", "python", False),
        ("# keep the best path for each cell", "python", False),
        ("# print(zebra.shape, walrus[okapi], gecko, lemur, tapir)", "python", False),
        ("\n".join(f"{word} = {word}_of(x)" for word in ESSAY.split()), "python", False),
    ],
)
def test_only_a_rare_comment_counts_in_code(code, language, is_listed):
    found = listed(row("a", code=code), row("b", code=code), language=language)
    assert found == ({"ab": ["comments"]} if is_listed else {})


def test_several_comments_of_everyday_words_add_up():
    comments = [
        "# never keep the model in one cell, that breaks why it rests",
        "# give each search a name and your own change loses",
    ]
    assert listed(*(row(name, code=comments[0]) for name in "ab")) == {}
    assert listed(*(row(name, code="\n".join(comments)) for name in "ab")) == {"ab": ["comments"]}


def test_a_wrong_output_needs_more_than_itself():
    def pair(*wrong, code="return best"):
        return listed(row("a", code=code, wrong=wrong), row("b", code=code, wrong=wrong))

    first, second = ("step", "1f", {}), ("table", "2e", {})
    assert pair(first) == {}
    assert pair(first, second) == {"ab": ["output", "output"]}
    assert pair(first, code="return best + fudge * 0.37") == {"ab": ["output"]}
    for said in ({"mistake": "transposed"}, {"problem": "raised"}, {"problem": "unsolved"}):
        assert pair(first, ("table", "2e", said)) == {}
    assert listed(*(row(name, wrong=[first, second]) for name in "abcdef")) == {}


def test_identical_files_count_only_if_enough_was_typed_into_them():
    assert listed(*(row(name, "No idea.", traces=Traces("f")) for name in "ab")) == {}
    code = "\n".join(f"x{n} = {n} + 1000000" for n in range(30))
    assert listed(*(row(name, "", code, traces=Traces("f")) for name in "ab")) == {"ab": ["file"]}


def test_the_reports_section_keeps_text_as_text_and_is_absent_without_a_group():
    rows = row("<i>a", f"<script>{ESSAY}"), row("b", ESSAY)
    section = Comparison(table(*rows), handout(), None).for_report()
    assert "&lt;script&gt;<mark>Picture two hikers" in section
    assert "&lt;i&gt;a" in section
    assert Comparison(table(*rows), handout(), None, {"other1"}).for_report() == ""


@pytest.mark.parametrize("seed", range(5))
def test_the_groups_do_not_depend_on_the_order_of_the_class(seed):
    rng = random.Random(seed)
    texts = [gibberish(rng, rng.randrange(30, 90)) for _ in range(20)]
    rows = [row(f"{n}", text) for n, text in enumerate(texts)]
    for n in range(4):
        words = [word if rng.random() < 0.9 else gibberish(rng, 1) for word in texts[n].split()]
        rows.append(row(f"{n}copy", " ".join(words)))
    rng.shuffle(rows)
    groups = Comparison(table(*rows), handout(), None).groups
    assert sorted(sorted(g.students) for g in groups) == [[f"{n}", f"{n}copy"] for n in range(4)]


def essays(name, *texts):
    marks = [Mark("hw", f"q{n}", 5, None, text) for n, text in enumerate(texts)]
    return Row(name, "graded", 10, result=Result(name, "graded", marks), handed_in_by=name)


def compared(*rows):
    cells = [
        nb.marked(nb.prose(QUESTION), f"q{n}", solution=True, grade=True, points=5)
        for n in range(3)
    ]
    return Comparison(GradeTable([], rows), {"hw": {"cells": cells}}, None)


def telling(rng, details=()):
    """Everyday words, with the details too far apart to make a phrase."""
    everyday = gibberish(random.Random(0), 150).split()
    slots = details or gibberish(rng, 12).split()
    return " ".join(" ".join([*rng.choices(everyday, k=3), detail]) for detail in slots)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("change", "is_listed"),
    [
        (lambda details, question: details, True),
        (lambda details, question: details[::-1], False),
        (lambda details, question: () if question else details, False),
    ],
    ids=["retold", "in another order", "in one answer"],
)
def test_the_same_details_in_the_same_order_add_up_over_answers(change, is_listed, seed):
    rng = random.Random(seed + 1)
    details = [[*gibberish(rng, 11).split(), f"4.{n}5"] for n in range(3)]
    found = compared(
        essays("a", *(telling(rng, own) for own in details)),
        essays("b", *(telling(rng, change(own, n)) for n, own in enumerate(details))),
        *(essays(f"other{n}", *(telling(rng) for _ in details)) for n in range(30)),
    )
    assert [group.students for group in found.groups] == [["a", "b"]] * is_listed
    if is_listed:
        assert {evidence.kind for evidence in found.groups[0].evidence} == {"details"}
        assert found.page("hw").count(b"<mark>4.15</mark>") == 2


def test_the_same_numbers_alone_are_no_retelling():
    rng, numbers = random.Random(1), [f"{n / 7:.3f}" for n in range(12)]
    rows = [essays(name, *(telling(rng, numbers) for _ in range(3))) for name in "ab"]
    rows += [essays(f"other{n}", *(telling(rng) for _ in range(3))) for n in range(30)]
    assert compared(*rows).groups == []


def test_a_reworded_copy_stands_out_where_all_answers_converge():
    rng = random.Random(0)
    turns = [[gibberish(rng, 2) for _ in range(4)] for _ in range(20)]
    texts = [" ".join(map(rng.choice, turns)) for _ in range(300)]
    copy = " ".join(gibberish(rng, 1) if n % 5 == 4 else w for n, w in enumerate(texts[0].split()))
    found = compared(essays("copy", copy), *(essays(f"{n}", text) for n, text in enumerate(texts)))
    assert [sorted(group.students) for group in found.groups] == [["0", "copy"]]


@pytest.mark.parametrize("seed", range(3))
def test_a_copy_with_two_words_in_five_swapped_and_its_halves_moved_is_listed(seed):
    rng = random.Random(seed + 1)
    words = telling(rng, gibberish(rng, 24).split()).split()
    swaps = ["why", "loses", "one cell", "this rests"]  # the question's, so of the class's language
    edited = [rng.choice(swaps) if n % 5 in (1, 3) else word for n, word in enumerate(words)]
    found = compared(
        essays("a", " ".join(words)),
        essays("b", " ".join(edited[48:] + edited[:48])),
        *(essays(f"other{n}", telling(rng, gibberish(rng, 24).split())) for n in range(30)),
    )
    assert [group.students for group in found.groups] == [["a", "b"]]
    marked = " ".join(re.findall("<mark>(.*?)</mark>", found.page("hw").decode())[1:]).split()
    assert set(marked) == set(words) & set(edited)


def test_usual_turns_tell_an_honest_twin_from_an_edited_copy():
    rng = random.Random(0)
    turns = [[gibberish(rng, 3) for _ in range(3)] for _ in range(24)]
    texts = [list(map(rng.choice, turns)) for _ in range(300)]

    def with_twin(turn):
        twin = [turn(n, own) if n % 5 == 4 else own for n, own in enumerate(texts[0])]
        rows = (essays(f"{n}", " ".join(text)) for n, text in enumerate([*texts, twin]))
        return [group.students for group in compared(*rows).groups]

    assert with_twin(lambda n, own: turns[n][turns[n].index(own) - 1]) == []
    assert with_twin(lambda n, own: gibberish(rng, 3)) == [["0", "300"]]


def test_long_answers_share_scraps_by_chance():
    rng = random.Random(0)
    words, weights = gibberish(rng, 2000).split(), [1 / n for n in range(1, 2001)]
    texts = [" ".join(rng.choices(words, weights, k=500)) for _ in range(60)]
    assert compared(*(essays(f"{n}", text) for n, text in enumerate(texts))).groups == []
