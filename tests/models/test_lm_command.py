"""`nlplab lm`, as a user runs it."""

import json
import re

import numpy as np
import pytest
from corpus_scale import nlplab

VERSE = (
    "the tide comes in and the boats go out , the tide goes out and the boats come in , "
    "and the gulls don't mind at all . "
)


def continuation(output):
    return output.splitlines()[-1]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """The folder and the output of one run with the default training."""
    folder = tmp_path_factory.mktemp("lm")
    (folder / "verse.txt").write_text(VERSE * 3)
    files = "--save", folder / "model", "--plot", folder / "loss.png"
    return folder, nlplab("lm", folder / "verse.txt", *files)


def test_with_its_defaults_it_recites_a_repetitive_text(trained):
    folder, output = trained
    assert continuation(output).split() == (VERSE * 3).split()[:54]
    losses = [float(loss) for loss in re.findall(r"epoch +\d+ +loss (\S+)", output)]
    assert losses[0] > 1 > 0.05 > losses[-1]
    assert float(re.search(r"Held-out perplexity: (\S+)", output)[1]) < 1.1
    assert (folder / "loss.png").read_bytes().startswith(b"\x89PNG")


def test_a_short_text_is_learnt_to_its_last_word():
    assert continuation(nlplab("lm", "-", "--words", 24, stdin=VERSE)).split() == VERSE.split()


def test_a_saved_model_continues_a_prompt_and_scores_a_text(trained):
    folder, output = trained
    load = "lm", "--load", folder / "model"
    assert continuation(nlplab(*load)) == continuation(output)
    prompted = nlplab(*load, "--prompt", "come in, and", "--words", 3, "--temperature", 0)
    assert prompted == "come in , and the gulls don't\n"
    assert re.search(r"Perplexity: 1\.0\d on 84 tokens", nlplab(*load, folder / "verse.txt"))
    assert "--load trains nothing" in nlplab(*load, "--epochs", 3, status=1)


def test_the_seed_decides_the_run():
    options = "lm", "-", "--epochs", 2, "--hidden", 0, "--direct", "--context", 1, "--vocab-size", 5
    first, again, other = (nlplab(*options, "--seed", seed, stdin=VERSE) for seed in (1, 1, 2))
    assert first == again != other
    assert len(re.findall("^epoch", first, re.MULTILINE)) == 2
    assert "<unk>" not in first


def test_it_beats_the_trigram_on_the_starter_corpus():
    pattern = r"Held-out perplexity: (\S+) \(interpolated trigram: (\S+)\)"
    network, trigram = map(float, re.search(pattern, nlplab("lm", "starter")).groups())
    assert network < trigram


def test_a_file_that_is_not_a_current_model_is_refused(trained, tmp_path):
    folder, _ = trained
    assert "not a model" in nlplab("lm", "--load", folder / "verse.txt", status=1)
    with np.load(folder / "model", allow_pickle=False) as saved:
        about, parameters = json.loads(saved["about"].item()), saved["parameters"]
    np.savez(tmp_path / "new.npz", about=json.dumps(about | {"format": 2}), parameters=parameters)
    assert "has format 2" in nlplab("lm", "--load", tmp_path / "new.npz", status=1)
    np.savez(tmp_path / "pickle.npz", about=json.dumps(about), parameters=parameters.astype(object))
    assert "not a model" in nlplab("lm", "--load", tmp_path / "pickle.npz", status=1)


@pytest.mark.parametrize(
    ("text", "options", "status", "message"),
    [
        ("", [], 1, "too short"),
        ("only three words", [], 1, "it has 3 tokens"),
        (VERSE, ["--hidden", 0], 1, "Add --direct"),
        (VERSE, ["--hidden", 10_000, "--context", 20, "--embedding", 2000], 1, "the limit is"),
        (VERSE, ["--temperature", "inf"], 2, "finite"),
        (VERSE, ["--save", "nowhere/model"], 2, "doesn't exist"),
        (VERSE, ["--plot", "loss.docx"], 1, ".png"),
    ],
)
def test_what_cannot_be_trained_gets_a_message(text, options, status, message):
    assert message in nlplab("lm", "-", *options, stdin=text, status=status)


def test_a_corpus_that_spells_out_unk_has_it_as_a_word(tmp_path):
    (tmp_path / "ptb.txt").write_text("the/DET <unk>/NOUN sleeps/VERB\n" * 9)
    saved = tmp_path / "model.npz"
    assert "3 words" in nlplab("lm", tmp_path / "ptb.txt", "--save", saved)
    assert nlplab("lm", "--load", saved, "--words", 2) == "the <unk> sleeps the <unk> sleeps\n"
