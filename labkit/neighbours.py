"""Which words a model has learnt to treat alike."""

import numpy as np

from labkit.vocabulary import Vocabulary


def nearest_words(
    C: np.ndarray, vocabulary: Vocabulary, word: str, how_many: int = 5, among: int = 200
) -> list[str]:
    """The other words whose rows of C make the smallest angle with this word's row.

    Only the `among` most frequent words compete: a rare word's vector is still mostly noise.
    """
    if word not in vocabulary:
        raise ValueError(f"{word!r} is not in the vocabulary. Choose from `vocabulary.words`.")
    directions = C / np.maximum(np.linalg.norm(C, axis=1, keepdims=True), 1e-12)
    cosines = directions[:among] @ directions[vocabulary.ids[word]]
    ranked = vocabulary.decode(np.argsort(-cosines, kind="stable"))
    return [other for other in ranked if other != word][:how_many]
