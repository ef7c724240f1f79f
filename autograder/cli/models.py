"""The commands `tag` and `lm`."""

import json
import math
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from autograder import models
from autograder.errors import UserError, require_ending
from autograder.pages import PICTURE


class Split(StrEnum):
    dev = "dev"
    test = "test"


class Format(StrEnum):
    text = "text"
    conllu = "conllu"


def _finite(number: float | None) -> float | None:
    if number is not None and not math.isfinite(number):
        raise typer.BadParameter("it must be a finite number.")
    return number


def _writable(path: Path | None) -> Path | None:
    """Found out before the training, not after it."""
    if path and not path.parent.is_dir():
        raise typer.BadParameter(f"the folder {path.parent} doesn't exist.")
    return path


def _picture(path: Path | None) -> Path | None:
    if path:
        require_ending(path, PICTURE)
    return _writable(path)


def tag(
    file: Annotated[
        str | None,
        Argument(help="Text or CoNLL-U to tag; - is standard input.", metavar="FILE"),
    ] = None,
    corpus: Annotated[
        str, Option(help="What to learn from: starter, brown, ewt, or a file, folder or zip.")
    ] = "starter",
    tagset: Annotated[
        str | None, Option(help="upos or xpos; universal or full for brown; or a column's name.")
    ] = None,
    alpha: Annotated[
        float, Option(min=0, max=1e6, callback=_finite, help="Smoothing.")
    ] = models.ALPHA,
    vocab_size: Annotated[
        int | None, Option(min=0, help="Treat all but this many common words as unknown.")
    ] = None,
    split: Annotated[
        Split, Option(case_sensitive=False, help="Where to measure the accuracy.")
    ] = Split.test,
    output_format: Annotated[
        Format | None,
        Option("--format", case_sensitive=False, help="How to print tags.  [default: as FILE]"),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the figures or tags as JSON.")] = False,
) -> None:
    """Tag a text with parts of speech or, without FILE, report the tagger's accuracy."""
    from autograder.corpora import load, read_text
    from autograder.models.tagger.job import accuracy_figures, annotate, describe
    from autograder.models.tagger.model import CorpusTagger

    given = None if file is None else read_text(file)
    data = load(corpus, tagset)
    if not data.tagged:
        raise UserError(
            f"{corpus} has no tags to learn from. A tagged corpus is CoNLL-U, lines of word/TAG "
            "or word_TAG, or a word and its tag on each line. If yours is that, say which "
            "column has the tags, as in mine.txt:2."
        )
    tagger = CorpusTagger(data.train, alpha, vocab_size)
    if given:
        # As bytes, because CoNLL-U is UTF-8 whatever the console's encoding is.
        typer.echo(
            annotate(tagger, *given, "json" if as_json else output_format).encode(), nl=False
        )
    else:
        figures = accuracy_figures(tagger, data, split.value)
        typer.echo(json.dumps(figures, indent=2) if as_json else describe(figures))


def lm(
    file: Annotated[
        str | None,
        Argument(
            help="A text, folder or zip, or starter, brown or ewt; - is standard input.",
            metavar="FILE",
        ),
    ] = None,
    context: Annotated[
        int, Option(min=1, max=1000, help="How many words back it looks.")
    ] = models.CONTEXT,
    embedding: Annotated[
        int, Option(min=1, max=2000, help="Size of a word's vector.")
    ] = models.EMBEDDING,
    hidden: Annotated[int, Option(min=0, max=10_000, help="Hidden units.")] = models.HIDDEN,
    direct: Annotated[bool, Option(help="Connect the word vectors to the output.")] = False,
    vocab_size: Annotated[
        int, Option(min=1, max=500_000, help="Keep this many common words.")
    ] = models.LM_VOCABULARY,
    epochs: Annotated[int | None, Option(min=1, help="[default: 5; 50 for a short text]")] = None,
    learning_rate: Annotated[
        float | None,
        Option(
            "--learning-rate",
            "--lr",
            min=1e-9,
            max=1,
            callback=_finite,
            help="AdamW's highest rate.  [default: 0.006; 0.02 for a short text]",
        ),
    ] = None,
    dropout: Annotated[
        float, Option(min=0, max=0.9, callback=_finite, help="Share of units dropped in training.")
    ] = models.DROPOUT,
    prompt: Annotated[
        str | None, Option(help="Words to continue.  [default: the text's opening]")
    ] = None,
    words: Annotated[int, Option(min=0, max=1_000_000, help="How many words to add.")] = 50,
    temperature: Annotated[
        float, Option(min=0, callback=_finite, help="0 always takes the likeliest word.")
    ] = 0.7,
    seed: Annotated[int, Option(min=0, help="Seed of the training and the sampling.")] = 0,
    save: Annotated[
        Path | None, Option(dir_okay=False, callback=_writable, help="Save the model here.")
    ] = None,
    load: Annotated[
        Path | None,
        Option(exists=True, dir_okay=False, help="Use a saved model, and measure it on any FILE."),
    ] = None,
    plot: Annotated[
        Path | None, Option(dir_okay=False, callback=_picture, help="Save the loss curves here.")
    ] = None,
) -> None:
    """Train a neural language model on a text, and continue that text."""
    from autograder.corpora import plain, read_words, source_of
    from autograder.models.lm import job
    from autograder.models.lm.model import LanguageModel

    if file and save and save.resolve() == Path(source_of(file)).resolve():
        raise UserError(f"--save would overwrite the text, {file}. Choose another name.")
    settings = job.Settings(
        context, embedding, hidden, direct, vocab_size, epochs, learning_rate, dropout
    )
    if load:
        if plot or settings != job.Settings():
            raise UserError("--load trains nothing, so leave out --plot and the training options.")
        model = LanguageModel.load(load)
        if file:
            job.measure(model, read_words(file), typer.echo)
    elif file:
        model, curves = job.learn(read_words(file), settings, seed, typer.echo)
    else:
        raise UserError("Give a text to train on (nlplab lm FILE), or --load a saved model.")
    if save:
        model.save(save)
        typer.echo(f"Saved the model as {save}. Use it with: nlplab lm --load {save}")
    if plot:
        job.plot(curves, plot)
        typer.echo(f"Saved the loss plot as {plot}.")

    known = model.vocabulary.ids
    start = [word for line in plain.sentences([prompt or ""], known) for word in line]
    if unknown := [word for word in start if word not in known]:
        typer.echo(f"Not in the model's vocabulary: {' '.join(unknown)}", err=True)
    start = start or model.opening
    text = " ".join(start + model.continuation(start, words, temperature, seed))
    typer.echo((f"\n{text}" if file or save else text).encode())


COMMANDS = (tag, lm)
