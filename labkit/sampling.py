"""Writing with a language model, one word at a time."""

from collections.abc import Callable, Sequence

import numpy as np

from labkit.nplm import Arrays, forward
from labkit.vocabulary import UNKNOWN_ID, Vocabulary
from labkit.windows import BOUNDARY


def generate(
    next_word_probs: Callable[[np.ndarray, float], np.ndarray],
    params: Arrays,
    vocabulary: Vocabulary,
    temperature: float,
    *,
    prompt: Sequence[str] = (),
    max_words: int = 20,
    seed: int = 0,
) -> str:
    """Continue the prompt until the model ends the sentence, or for `max_words` words."""
    rng = np.random.default_rng(seed)
    n = len(params["H"]) // params["C"].shape[1]
    choices = np.delete(np.arange(len(vocabulary)), UNKNOWN_ID)  # <unk> makes dull reading
    words = list(prompt)
    for _ in range(max_words):
        context = vocabulary.encode(([BOUNDARY] * n + words)[-n:])
        logits = forward(params, context[None, :])["logits"][0, choices].astype(float)
        probs = np.asarray(next_word_probs(logits, temperature), dtype=float)
        word = vocabulary.words[rng.choice(choices, p=probs / probs.sum())]
        if word == BOUNDARY:
            return " ".join(words)
        words.append(word)
    return " ".join([*words, "…"])
