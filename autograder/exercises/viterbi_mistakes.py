"""Known mistakes in the `viterbi` lab, each written as a student would write it."""

from collections.abc import Callable

import numpy as np
from numpy import ndarray as Array

from autograder.exercises.viterbi import LAB
from solutions.viterbi import (
    backtrace,
    forward_log_prob,
    log_normalize,
    path_log_prob,
    viterbi_init,
    viterbi_step,
    viterbi_table,
)

Pair = tuple[Array, Array]
WHICH_WAY = "log_A[k, j] goes from tag k to tag j. Which of the two comes first in the sentence?"
LOGS_ADD = "The inputs are already logs. What does a product of probabilities become?"


@LAB.mistake(
    log_normalize,
    "adding alpha to the total only once",
    "How many cells of a row get an extra alpha? The row's probabilities must still sum to 1.",
)
def alpha_added_once(counts: Array, alpha: float) -> Array:
    return np.log((counts + alpha) / (counts.sum(axis=-1, keepdims=True) + alpha))


@LAB.mistake(
    log_normalize,
    "adding alpha to the counts but not to their total",
    "Exponentiate one row of your result and add it up. What should you get?",
)
def alpha_not_in_total(counts: Array, alpha: float) -> Array:
    return np.log((counts + alpha) / counts.sum(axis=-1, keepdims=True))


@LAB.mistake(
    log_normalize, "leaving alpha out", "What probability should an event that was never seen get?"
)
def alpha_ignored(counts: Array, alpha: float) -> Array:
    return np.log(counts / counts.sum(axis=-1, keepdims=True))


@LAB.mistake(
    log_normalize,
    "using the number of rows, or of all cells, as the number of outcomes",
    "How many outcomes share one row's probability?",
    count=[len, np.size],
)
def alpha_times_wrong_size(
    counts: Array, alpha: float, count: Callable[[Array], int] = len
) -> Array:
    total = counts.sum(axis=-1, keepdims=True) + alpha * count(counts)
    return np.log((counts + alpha) / total)


@LAB.mistake(
    log_normalize,
    "normalising the columns",
    "Each row is one distribution. Along which axis do its entries lie?",
)
def normalized_wrong_axis(counts: Array, alpha: float) -> Array:
    smoothed = counts + alpha
    return np.log(smoothed / smoothed.sum(axis=0, keepdims=True))


@LAB.mistake(
    log_normalize,
    "dividing by the total of the whole table",
    "Each row is a distribution of its own. How many totals do you need?",
)
def normalized_whole_table(counts: Array, alpha: float) -> Array:
    smoothed = counts + alpha
    return np.log(smoothed / smoothed.sum())


@LAB.mistake(
    log_normalize,
    "lining the rows' totals up with the columns",
    "Print the shape of your totals. Which axis does numpy match a vector with?",
)
def totals_broadcast_across(counts: Array, alpha: float) -> Array:
    smoothed = counts + alpha
    return np.log(smoothed / smoothed.sum(axis=-1))


@LAB.mistake(
    log_normalize,
    "returning probabilities",
    "The rest of the lab adds these numbers. What must they be?",
)
def log_not_taken(counts: Array, alpha: float) -> Array:
    smoothed = counts + alpha
    return smoothed / smoothed.sum(axis=-1, keepdims=True)


@LAB.mistake(
    log_normalize, "taking logs in base 2 or 10", "Which base does this lab use?", base=[2, 10]
)
def log_wrong_base(counts: Array, alpha: float, base: int = 2) -> Array:
    smoothed = counts + alpha
    return np.log(smoothed / smoothed.sum(axis=-1, keepdims=True)) / np.log(base)


@LAB.mistake(
    log_normalize,
    "adding a tiny number to keep the log finite",
    "An impossible event has a legal log-probability in this lab. Which?",
    tiny=[1e-8, 1e-9, 1e-10, 1e-12, 1e-15, 1e-16, 1e-20, 1e-30, 1e-100, 1e-300],
)
def log_kept_finite(counts: Array, alpha: float, tiny: float = 1e-12) -> Array:
    smoothed = counts + alpha
    return np.log(smoothed / smoothed.sum(axis=-1, keepdims=True) + tiny)


@LAB.mistake(
    path_log_prob,
    "leaving out the start probability",
    "What does the first tag cost, with no tag before it?",
)
def path_start_missing(
    log_pi: Array, log_A: Array, log_B: Array, words: Array, tags: Array
) -> float:
    return log_A[tags[:-1], tags[1:]].sum() + log_B[tags, words].sum()


@LAB.mistake(
    path_log_prob,
    "leaving out the first word's emission",
    "T words are emitted. How many emissions do you add?",
)
def path_first_emission_missing(
    log_pi: Array, log_A: Array, log_B: Array, words: Array, tags: Array
) -> float:
    return log_pi[tags[0]] + log_A[tags[:-1], tags[1:]].sum() + log_B[tags[1:], words[1:]].sum()


@LAB.mistake(path_log_prob, "reading log_A as [next, previous]", WHICH_WAY)
def path_transitions_transposed(
    log_pi: Array, log_A: Array, log_B: Array, words: Array, tags: Array
) -> float:
    return log_pi[tags[0]] + log_A[tags[1:], tags[:-1]].sum() + log_B[tags, words].sum()


@LAB.mistake(
    path_log_prob,
    "adding a transition from the last tag to the first",
    "T tags have how many transitions between them? What does index -1 mean in Python?",
)
def path_wraps_around(
    log_pi: Array, log_A: Array, log_B: Array, words: Array, tags: Array
) -> float:
    total = log_pi[tags[0]]
    for i in range(len(words)):
        total += log_A[tags[i - 1], tags[i]] + log_B[tags[i], words[i]]
    return total


@LAB.mistake(
    path_log_prob,
    "stopping one token early",
    "Which is the last value that your loop variable takes?",
)
def path_last_token_missing(
    log_pi: Array, log_A: Array, log_B: Array, words: Array, tags: Array
) -> float:
    total = log_pi[tags[0]] + log_B[tags[0], words[0]]
    for i in range(1, len(words) - 1):
        total += log_A[tags[i - 1], tags[i]] + log_B[tags[i], words[i]]
    return total


@LAB.mistake(
    path_log_prob, "multiplying the logs", LOGS_ADD, terms=["all", "each token's", "the tokens"]
)
def path_logs_multiplied(
    log_pi: Array, log_A: Array, log_B: Array, words: Array, tags: Array, terms: str = "all"
) -> float:
    moves, emissions = np.append(log_pi[tags[0]], log_A[tags[:-1], tags[1:]]), log_B[tags, words]
    if terms == "all":
        return np.prod(moves * emissions)
    return np.sum(moves * emissions) if terms == "each token's" else np.prod(moves + emissions)


@LAB.mistake(
    path_log_prob,
    "multiplying probabilities and taking the log at the end",
    "How small can a float get? Stay in log space all the way.",
)
def path_underflows(log_pi: Array, log_A: Array, log_B: Array, words: Array, tags: Array) -> float:
    pi, A, B = np.exp(log_pi), np.exp(log_A), np.exp(log_B)
    return np.log(pi[tags[0]] * A[tags[:-1], tags[1:]].prod() * B[tags, words].prod())


@LAB.mistake(
    viterbi_init,
    "leaving out the start probability",
    "Is every tag equally likely to open a sentence?",
)
def init_start_missing(log_pi: Array, log_B: Array, word: int) -> Array:
    return log_B[:, word]


@LAB.mistake(
    viterbi_init, "leaving out the emission", "Where does the first word come into your column?"
)
def init_emission_missing(log_pi: Array, log_B: Array, word: int) -> Array:
    return log_pi


@LAB.mistake(viterbi_init, "multiplying the logs", LOGS_ADD)
def init_logs_multiplied(log_pi: Array, log_B: Array, word: int) -> Array:
    return log_pi * log_B[:, word]


@LAB.mistake(
    viterbi_init,
    "reading column 0 of log_B whatever the word",
    "The columns of log_B are words of the vocabulary, not places in the sentence.",
)
def init_position_for_word(log_pi: Array, log_B: Array, word: int) -> Array:
    return log_pi + log_B[:, 0]


@LAB.mistake(
    viterbi_step,
    "reading log_A as [next, previous]",
    "Which axis of log_A should line up with prev?",
)
def step_transitions_transposed(prev: Array, log_A: Array, log_B: Array, word: int) -> Pair:
    candidates = prev[:, None] + log_A.T
    return candidates.max(axis=0) + log_B[:, word], candidates.argmax(axis=0)


@LAB.mistake(
    viterbi_step,
    "lining prev up with the next tag",
    "A plain vector broadcasts along the last axis of a matrix. Is that the axis of previous tags?",
)
def step_prev_wrong_axis(prev: Array, log_A: Array, log_B: Array, word: int) -> Pair:
    candidates = prev + log_A
    return candidates.max(axis=0) + log_B[:, word], candidates.argmax(axis=0)


@LAB.mistake(
    viterbi_step,
    "taking the best next tag for each previous tag",
    "The axis that you maximise over disappears. Which tag should be left?",
    emission_inside=[False, True],
)
def step_max_wrong_axis(
    prev: Array, log_A: Array, log_B: Array, word: int, emission_inside: bool = False
) -> Pair:
    candidates = prev[:, None] + log_A
    if emission_inside:
        candidates = candidates + log_B[:, word]
        return candidates.max(axis=1), candidates.argmax(axis=1)
    return candidates.max(axis=1) + log_B[:, word], candidates.argmax(axis=1)


@LAB.mistake(
    viterbi_step,
    "taking the pointers along the other axis than the scores",
    "A pointer says which candidate won. Do both come from the same contest?",
)
def step_pointers_wrong_axis(prev: Array, log_A: Array, log_B: Array, word: int) -> Pair:
    candidates = prev[:, None] + log_A
    return candidates.max(axis=0) + log_B[:, word], candidates.argmax(axis=1)


@LAB.mistake(
    viterbi_step,
    "adding up the candidates' scores",
    "A cell holds the score of one path. Which one?",
    emissions=[1, 0],
)
def step_sum_for_max(
    prev: Array, log_A: Array, log_B: Array, word: int, emissions: int = 1
) -> Pair:
    candidates = prev[:, None] + log_A
    return candidates.sum(axis=0) + (emissions or len(prev)) * log_B[:, word], candidates.argmax(
        axis=0
    )


@LAB.mistake(
    viterbi_step,
    "summing the probabilities of all the ways in, as the forward algorithm does",
    "Viterbi wants the single best path into a cell, not all of them together.",
)
def step_logsumexp_for_max(prev: Array, log_A: Array, log_B: Array, word: int) -> Pair:
    candidates = prev[:, None] + log_A
    return np.logaddexp.reduce(candidates, axis=0) + log_B[:, word], candidates.argmax(axis=0)


@LAB.mistake(
    viterbi_step,
    "keeping the worst candidate",
    "These are log-probabilities, not costs. Is -2 or -9 the likelier?",
    pick=[np.argmin, np.argmax],
)
def step_min_for_max(
    prev: Array, log_A: Array, log_B: Array, word: int, pick: Callable[..., Array] = np.argmin
) -> Pair:
    candidates = prev[:, None] + log_A
    return candidates.min(axis=0) + log_B[:, word], pick(candidates, axis=0)


@LAB.mistake(
    viterbi_step, "leaving out the emission", "Where does this token's word come into your scores?"
)
def step_emission_missing(prev: Array, log_A: Array, log_B: Array, word: int) -> Pair:
    candidates = prev[:, None] + log_A
    return candidates.max(axis=0), candidates.argmax(axis=0)


@LAB.mistake(
    viterbi_step,
    "letting the previous tag emit this word",
    "Which tag emits this token's word, and along which axis of your candidates does it run?",
    own_pointers=[True, False],
)
def step_emission_on_previous(
    prev: Array, log_A: Array, log_B: Array, word: int, own_pointers: bool = True
) -> Pair:
    if own_pointers:
        candidates = (prev + log_B[:, word])[:, None] + log_A
        return candidates.max(axis=0), candidates.argmax(axis=0)
    candidates = prev[:, None] + log_A
    back = candidates.argmax(axis=0)
    return candidates.max(axis=0) + log_B[back, word], back


@LAB.mistake(
    viterbi_step,
    "extending only the best cell of the previous column",
    "The best previous tag can differ from one next tag to another. What else does it depend on?",
)
def step_greedy_predecessor(prev: Array, log_A: Array, log_B: Array, word: int) -> Pair:
    best = prev.argmax()
    return prev[best] + log_A[best] + log_B[:, word], np.full(len(prev), best)


@LAB.mistake(
    viterbi_step,
    "choosing the pointers without prev, or without the transition",
    "A pointer belongs to the candidate that gave the cell its score. What makes up a candidate?",
    by=["prev", "log_A"],
)
def step_pointers_half_informed(
    prev: Array, log_A: Array, log_B: Array, word: int, by: str = "prev"
) -> Pair:
    back = np.full(len(prev), prev.argmax()) if by == "prev" else log_A.argmax(axis=0)
    return (prev[:, None] + log_A).max(axis=0) + log_B[:, word], back


@LAB.mistake(
    viterbi_step,
    "starting the running best at 0",
    "Log-probabilities are never above 0. What starting value does every candidate beat?",
    emission_after=[True, False],
    unset=[0, -1],
)
def step_best_starts_at_zero(
    prev: Array, log_A: Array, log_B: Array, word: int, emission_after: bool = True, unset: int = 0
) -> Pair:
    scores, back = np.zeros(len(prev)), np.full(len(prev), unset)
    for j, k in np.ndindex(log_A.shape):
        if prev[k] + log_A[k, j] > scores[j]:
            scores[j], back[j] = prev[k] + log_A[k, j], k
    return scores + log_B[:, word] if emission_after else scores, back


@LAB.mistake(
    viterbi_step,
    "starting the running best at a large negative number",
    "A cell that no path reaches has a legal score in this lab. Which?",
    floor=[-1e6, -1e7, -1e8, -1e9, -1e10, -1e12, -1e18, -1e20, -1e30, -1e100, -1e300],
    emission_after=[True, False],
)
def step_best_starts_finite(
    prev: Array,
    log_A: Array,
    log_B: Array,
    word: int,
    floor: float = -1e9,
    emission_after: bool = True,
) -> Pair:
    candidates = prev[:, None] + log_A
    if emission_after:
        return candidates.max(axis=0, initial=floor) + log_B[:, word], candidates.argmax(axis=0)
    return (candidates + log_B[:, word]).max(axis=0, initial=floor), candidates.argmax(axis=0)


@LAB.mistake(
    viterbi_step,
    "multiplying the logs",
    LOGS_ADD,
    where=["everywhere", "inside the max", "transition", "emission"],
)
def step_logs_multiplied(
    prev: Array, log_A: Array, log_B: Array, word: int, where: str = "everywhere"
) -> Pair:
    candidates = prev[:, None] + log_A if where == "emission" else prev[:, None] * log_A
    if where == "inside the max":
        candidates = candidates * log_B[:, word]
        return candidates.max(axis=0), candidates.argmax(axis=0)
    best = candidates.max(axis=0)
    return best + log_B[:, word] if where == "transition" else best * log_B[
        :, word
    ], candidates.argmax(axis=0)


@LAB.mistake(
    viterbi_step,
    "returning probabilities",
    "The next step will treat your scores as logs. Do you need to leave log space at all?",
    prev_is_log=[True, False],
)
def step_probabilities_for_logs(
    prev: Array, log_A: Array, log_B: Array, word: int, prev_is_log: bool = True
) -> Pair:
    candidates = (np.exp(prev) if prev_is_log else prev)[:, None] * np.exp(log_A)
    return candidates.max(axis=0) * np.exp(log_B[:, word]), candidates.argmax(axis=0)


@LAB.mistake(
    viterbi_step,
    "multiplying probabilities and taking the log afterwards",
    "What is exp of a score a thousand tokens into a text? Stay in log space all the way.",
)
def step_underflows(prev: Array, log_A: Array, log_B: Array, word: int) -> Pair:
    candidates = np.exp(prev)[:, None] * np.exp(log_A)
    return np.log(candidates.max(axis=0) * np.exp(log_B[:, word])), candidates.argmax(axis=0)


@LAB.mistake(
    viterbi_step,
    "returning the pointers first",
    "In which order does the docstring list the two results?",
)
def step_results_swapped(prev: Array, log_A: Array, log_B: Array, word: int) -> Pair:
    candidates = prev[:, None] + log_A
    return candidates.argmax(axis=0), candidates.max(axis=0) + log_B[:, word]


@LAB.mistake(
    viterbi_table,
    "computing each column from itself",
    "When you fill column i, what does it hold so far? Which column is finished?",
    empty=[0, -np.inf],
)
def table_reads_own_column(
    log_pi: Array, log_A: Array, log_B: Array, words: Array, empty: float = 0
) -> Pair:
    D = np.full((len(log_pi), len(words)), float(empty))
    back = np.zeros(D.shape, dtype=int)
    D[:, 0] = viterbi_init(log_pi, log_B, words[0])
    for i in range(1, len(words)):
        D[:, i], back[:, i] = viterbi_step(D[:, i], log_A, log_B, words[i])
    return D, back


@LAB.mistake(viterbi_table, "emitting the previous token's word", "Which word belongs to column i?")
def table_previous_word(log_pi: Array, log_A: Array, log_B: Array, words: Array) -> Pair:
    D = np.zeros((len(log_pi), len(words)))
    back = np.zeros(D.shape, dtype=int)
    D[:, 0] = viterbi_init(log_pi, log_B, words[0])
    for i in range(1, len(words)):
        D[:, i], back[:, i] = viterbi_step(D[:, i - 1], log_A, log_B, words[i - 1])
    return D, back


@LAB.mistake(
    viterbi_table,
    "giving each token a row",
    "In this lab, what does a row of the table stand for, and a column?",
)
def table_transposed(log_pi: Array, log_A: Array, log_B: Array, words: Array) -> Pair:
    D = np.zeros((len(words), len(log_pi)))
    back = np.zeros(D.shape, dtype=int)
    D[0] = viterbi_init(log_pi, log_B, words[0])
    for i in range(1, len(words)):
        D[i], back[i] = viterbi_step(D[i - 1], log_A, log_B, words[i])
    return D, back


@LAB.mistake(
    viterbi_table,
    "stopping before the last column",
    "Which is the last value that your loop variable takes?",
    empty=[0, -np.inf],
    unset=[0, -1],
)
def table_last_column_unfilled(
    log_pi: Array, log_A: Array, log_B: Array, words: Array, empty: float = 0, unset: int = 0
) -> Pair:
    D = np.full((len(log_pi), len(words)), float(empty))
    back = np.full(D.shape, unset)
    D[:, 0] = viterbi_init(log_pi, log_B, words[0])
    for i in range(1, len(words) - 1):
        D[:, i], back[:, i] = viterbi_step(D[:, i - 1], log_A, log_B, words[i])
    return D, back


@LAB.mistake(
    viterbi_table,
    "starting without the base case",
    "Column 0 has no column before it. Where do its scores come from?",
    start=["zeros", "log_pi"],
)
def table_base_case_missing(
    log_pi: Array, log_A: Array, log_B: Array, words: Array, start: str = "zeros"
) -> Pair:
    D = np.zeros((len(log_pi), len(words)))
    back = np.zeros(D.shape, dtype=int)
    if start == "log_pi":
        D[:, 0] = log_pi
    for i in range(1, len(words)):
        D[:, i], back[:, i] = viterbi_step(D[:, i - 1], log_A, log_B, words[i])
    return D, back


@LAB.mistake(
    viterbi_table,
    "storing each column's pointers one column too early",
    "The pointers of column i lead into column i-1. In which column are they kept?",
)
def table_pointers_shifted(log_pi: Array, log_A: Array, log_B: Array, words: Array) -> Pair:
    D = np.zeros((len(log_pi), len(words)))
    back = np.zeros(D.shape, dtype=int)
    D[:, 0] = viterbi_init(log_pi, log_B, words[0])
    for i in range(1, len(words)):
        D[:, i], back[:, i - 1] = viterbi_step(D[:, i - 1], log_A, log_B, words[i])
    return D, back


@LAB.mistake(
    backtrace,
    "taking the best tag of each column",
    "The best cells of two columns needn't lie on one path. What did you store `back` for?",
)
def backtrace_best_of_each_column(D: Array, back: Array) -> Array:
    return D.argmax(axis=0)


@LAB.mistake(
    backtrace,
    "following the pointer of each column's best cell",
    "Only the last tag is chosen by its score. From then on, whose pointer do you follow?",
)
def backtrace_pointer_of_best_cell(D: Array, back: Array) -> Array:
    best = D.argmax(axis=0)
    return np.append(back[best[1:], np.arange(1, len(best))], best[-1])


@LAB.mistake(
    backtrace,
    "reading each pointer one column too early",
    "back[:, i] points into column i-1. So which column tells you the tag of token i-1?",
)
def backtrace_off_by_one(D: Array, back: Array) -> Array:
    tags = np.zeros(D.shape[1], dtype=int)
    tags[-1] = D[:, -1].argmax()
    for i in range(len(tags) - 2, -1, -1):
        tags[i] = back[tags[i + 1], i]
    return tags


@LAB.mistake(
    backtrace,
    "following one pointer too many",
    "T tags are joined by how many pointers? The ones in column 0 lead nowhere.",
    kept=["all", "first T"],
)
def backtrace_one_step_too_far(D: Array, back: Array, kept: str = "all") -> Array:
    tags = [D[:, -1].argmax()]
    for i in reversed(range(D.shape[1])):
        tags.append(back[tags[-1], i])
    return np.array(tags[::-1] if kept == "all" else tags[:0:-1])


@LAB.mistake(
    backtrace,
    "stopping before the first token",
    "range() stops short of its end. Does your loop ever set the tag of token 0?",
)
def backtrace_first_tag_unset(D: Array, back: Array) -> Array:
    tags = np.zeros(D.shape[1], dtype=int)
    tags[-1] = D[:, -1].argmax()
    for i in range(len(tags) - 1, 1, -1):
        tags[i - 1] = back[tags[i], i]
    return tags


@LAB.mistake(backtrace, "returning the tags last to first", "In which order did you collect them?")
def backtrace_not_reversed(D: Array, back: Array) -> Array:
    tags = [D[:, -1].argmax()]
    for i in range(D.shape[1] - 1, 0, -1):
        tags.append(back[tags[-1], i])
    return np.array(tags)


@LAB.mistake(
    backtrace,
    "starting from the worst cell",
    "These are log-probabilities, not costs. Is -2 or -9 the likelier?",
)
def backtrace_starts_at_worst(D: Array, back: Array) -> Array:
    tags = [D[:, -1].argmin()]
    for i in range(D.shape[1] - 1, 0, -1):
        tags.append(back[tags[-1], i])
    return np.array(tags[::-1])


@LAB.mistake(
    forward_log_prob,
    "keeping only the best path, at each step or at the end",
    "Every tagging contributes to the sentence's probability. What replaces each max?",
    where=["everywhere", "steps", "end"],
)
def forward_max_for_sum(
    log_pi: Array, log_A: Array, log_B: Array, words: Array, where: str = "everywhere"
) -> float:
    combine = np.logaddexp if where == "end" else np.maximum
    column = viterbi_init(log_pi, log_B, words[0])
    for word in words[1:]:
        column = combine.reduce(column[:, None] + log_A, axis=0) + log_B[:, word]
    return np.logaddexp.reduce(column) if where == "steps" else column.max()


@LAB.mistake(
    forward_log_prob,
    "leaving log space to add the probabilities",
    "What is exp of a score a thousand tokens into a text? Can you factor the largest term out "
    "first?",
)
def forward_underflows(log_pi: Array, log_A: Array, log_B: Array, words: Array) -> float:
    column = np.exp(viterbi_init(log_pi, log_B, words[0]))
    for word in words[1:]:
        column = column @ np.exp(log_A) * np.exp(log_B[:, word])
    return np.log(column.sum())


@LAB.mistake(forward_log_prob, "reading log_A as [next, previous]", WHICH_WAY)
def forward_transitions_transposed(
    log_pi: Array, log_A: Array, log_B: Array, words: Array
) -> float:
    column = viterbi_init(log_pi, log_B, words[0])
    for word in words[1:]:
        column = np.logaddexp.reduce(column + log_A, axis=1) + log_B[:, word]
    return np.logaddexp.reduce(column)


@LAB.mistake(
    forward_log_prob,
    "subtracting a maximum that is itself -inf",
    "When no path reaches a cell, what is -inf minus -inf? What should that cell hold?",
)
def forward_shift_by_infinity(log_pi: Array, log_A: Array, log_B: Array, words: Array) -> float:
    column = viterbi_init(log_pi, log_B, words[0])
    for word in words[1:]:
        candidates = column[:, None] + log_A
        top = candidates.max(axis=0)
        column = top + np.log(np.exp(candidates - top).sum(axis=0)) + log_B[:, word]
    return np.logaddexp.reduce(column)
