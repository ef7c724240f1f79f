"""What students are given: complete, and free of answers."""

import ast
import contextlib
import gzip
import inspect
import json
import re
import sqlite3
import zipfile

import nbformat
import notebooks as nb
import numpy as np
import pytest
from courses import run

from autograder.exercises import LABS, suites
from autograder.notebooks import points_in
from labkit.checking.cases import load_suites
from labkit.checking.codec import encode

GUIDES = {cell: q.guide for lab in LABS.values() for cell, q in lab.questions.items()}


@pytest.fixture(scope="module")
def fresh(new_course):
    return new_course()


def released_text(course):
    """Everything under release/, unpacked, with no white space."""
    contents = []
    for path in (course.root / "release").rglob("*"):
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                contents += [(name, archive.read(name)) for name in archive.namelist()]
        elif path.is_file():
            contents.append((path.name, path.read_bytes()))
    texts = []
    for name, data in contents:
        text = (gzip.decompress(data) if name.endswith(".gz") else data).decode()
        if name.endswith(".ipynb"):
            text = "".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
        texts.append(text)
    return squeezed("".join(texts))


def squeezed(text):
    return re.sub(r"\s", "", text)


def test_no_hidden_case_or_seed_is_released(fresh):
    text = released_text(fresh)
    seed = int((fresh.root / ".nlplab" / "seed").read_text())
    assert "raiseNotImplementedError" in text
    assert str(seed) not in text
    assert "BEGINSOLUTION" not in text
    for lab in LABS.values():
        for exercise in lab.exercises.values():
            public, hidden = (
                squeezed(encode(suites.cases(exercise, s)[-1].inputs).decode())
                for s in (suites.PUBLIC_SEED, seed)
            )
            assert (public in text, hidden in text) == (True, False)


@pytest.mark.parametrize("lab", LABS)
def test_the_zip_holds_the_lab_in_one_folder(fresh, lab):
    with zipfile.ZipFile(fresh.root / "release" / f"{lab}.zip") as archive:
        names = {tuple(name.split("/")[:2]) for name in archive.namelist()}
    given = [path.name for path in LABS[lab].given.glob("*.py")]
    assert names == {(lab, name) for name in ("labkit", f"{lab}.ipynb", "environment.yml", *given)}


@pytest.mark.parametrize("lab", LABS)
def test_each_exercise_has_a_stub_and_a_test_and_each_question_a_guide(fresh, lab):
    notebook = fresh.blank(lab)
    for name, answer in LABS[lab].answers.items():
        stub = ast.parse(nb.text(notebook, name)).body[-1]
        assert [arg.arg for arg in stub.args.args] == list(inspect.signature(answer).parameters)
        assert nb.text(notebook, f"test_{name}").endswith(f"\ncheck({name})")
    declared = {exercise.test_id for exercise in LABS[lab].exercises.values()}
    assert {name for name in points_in(notebook) if name not in GUIDES} == declared
    assert "| **total** | **100** |" in json.dumps(notebook)


def test_the_key_is_never_written_where_students_would_get_it(course):
    log = course.nlplab("key", "nplm", "-o", "source/nplm/key.ipynb", ok=False)
    assert "somewhere else" in log


def test_an_answer_left_in_the_source_is_not_released_and_new_points_are(course):
    source = course.root / "source" / "nplm" / "nplm.ipynb"
    stub, answer = (
        nb.text(n, "tanh_backward") for n in (course.blank("nplm"), course.solved("nplm"))
    )
    stub = re.sub(r"# TODO.*", "# TODO: 1 line", stub)
    notebook = json.loads(source.read_text())
    nb.cell(notebook, "test_backward")["metadata"]["nbgrader"]["points"] = 30
    source.write_text(json.dumps(nb.edit(notebook, "tanh_backward", source=answer)))
    course.configure("c.NlpLab.points = {'next_word_probs': 0}")
    course.nbgrader("generate_assignment", "nplm", "--force")
    assert "hidden**2" not in released_text(course)
    assert nb.text(course.blank("nplm"), "tanh_backward") == stub
    assert "| `backward` | 30 |" in json.dumps(course.blank("nplm"))
    assert "| `next_word_probs` | optional |" in json.dumps(course.blank("nplm"))
    cases = load_suites(course.root / "release/nplm/labkit/data/nplm.cases.json.gz")
    assert cases["next_word_probs"].points == 0


def test_init_refuses_an_existing_course(fresh):
    assert "won't be overwritten" in fresh.nlplab("init", ".", ok=False)


def test_init_packs_an_own_corpus_with_its_licence_and_grades_do_not_change(tmp_path, fresh):
    (tmp_path / "own").mkdir()
    rng = np.random.default_rng(0)
    lines = [f"der/ART {rng.choice(['Hund', 'Bär'])}/NN schläft/VV {n}/CARD" for n in range(60)]
    (tmp_path / "own" / "text.txt").write_text("\n".join(lines), encoding="utf-8")
    (tmp_path / "own" / "LICENSE").write_text("Free for teaching.")
    run(tmp_path, "nlplab", "init", "german", "--corpus", "own")
    for lab in LABS:
        own, usual = (
            root / "release" / lab / "labkit" / "data" for root in (tmp_path / "german", fresh.root)
        )
        assert "schl" in gzip.decompress((own / "corpus.json.gz").read_bytes()).decode()
        assert "Free for teaching." in (own / "corpus-licence.txt").read_text(encoding="utf-8")
        assert (own / f"{lab}.cases.json.gz").read_bytes() == (
            usual / f"{lab}.cases.json.gz"
        ).read_bytes()
        nbformat.validate(nbformat.read(own.parents[1] / f"{lab}.ipynb", 4))


def test_a_new_gradebook_has_the_version_that_nbgrader_gives_one(fresh, tmp_path):
    run(tmp_path, "nbgrader", "db", "student", "list")
    versions = []
    for root in (fresh.root, tmp_path):
        with contextlib.closing(sqlite3.connect(root / "gradebook.db")) as database:
            versions += database.execute("SELECT version_num FROM alembic_version")
    assert versions == [versions[0]] * 2
