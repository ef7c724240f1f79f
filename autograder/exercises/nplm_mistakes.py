"""Known mistakes in the `nplm` lab, each written as a student would write it."""

from collections.abc import Callable

import numpy as np
from numpy import ndarray as Array

from autograder.exercises.nplm import LAB
from labkit.nplm import Arrays
from solutions.nplm import (
    affine_backward,
    backward,
    cross_entropy,
    embedding_backward,
    logits_backward,
    next_word_probs,
    numerical_gradient,
    tanh_backward,
)

Triple = tuple[Array, Array, Array]
Scalar = Callable[[Array], float]
TWO_ROUTES = "In the picture of the network, how many arrows leave x? Each brings a gradient back."


@LAB.mistake(cross_entropy, "summing over the batch", "Should the loss grow when the batch does?")
def loss_summed(logits: Array, targets: Array) -> float:
    log_probs = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
    return -log_probs[np.arange(len(targets)), targets].sum()


@LAB.mistake(
    cross_entropy, "leaving out the minus sign", "Log-probabilities are negative. Can a loss be?"
)
def loss_sign_reversed(logits: Array, targets: Array) -> float:
    log_probs = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
    return log_probs[np.arange(len(targets)), targets].mean()


@LAB.mistake(
    cross_entropy,
    "exponentiating the logits as they are",
    "What is exp(3000) as a float? What can you do to a row without changing its softmax?",
    via_probs=[True, False],
)
def loss_no_shift(logits: Array, targets: Array, via_probs: bool = True) -> float:
    totals, picked = np.exp(logits).sum(axis=1), logits[np.arange(len(targets)), targets]
    return np.mean(-np.log(np.exp(picked) / totals) if via_probs else np.log(totals) - picked)


@LAB.mistake(
    cross_entropy,
    "shifting the whole batch by one maximum",
    "What happens to a row that lies thousands below another? Each row is its own softmax.",
    via_probs=[False, True],
)
def loss_one_max_for_batch(logits: Array, targets: Array, via_probs: bool = False) -> float:
    shifted = logits - logits.max()
    totals, picked = np.exp(shifted).sum(axis=1), shifted[np.arange(len(targets)), targets]
    return np.mean(-np.log(np.exp(picked) / totals) if via_probs else np.log(totals) - picked)


@LAB.mistake(
    cross_entropy,
    "computing the probabilities first and their logs afterwards",
    "A probability can round to 0 while its log is an ordinary number. Can you simplify "
    "log(exp(...))?",
    tiny=[0, 1e-7, 1e-8, 1e-9, 1e-10, 1e-12, 1e-15],
)
def loss_log_of_probability(logits: Array, targets: Array, tiny: float = 0) -> float:
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    probs = weights / weights.sum(axis=1, keepdims=True)
    return -np.log(probs[np.arange(len(targets)), targets] + tiny).mean()


@LAB.mistake(
    cross_entropy,
    "taking the softmax down the batch",
    "Which probabilities must sum to 1: those of one example, or those of one word?",
    shift_axis=[0, 1],
)
def loss_softmax_wrong_axis(logits: Array, targets: Array, shift_axis: int = 0) -> float:
    shifted = logits - logits.max(axis=shift_axis, keepdims=True)
    log_probs = shifted - np.log(np.exp(shifted).sum(axis=0, keepdims=True))
    return -log_probs[np.arange(len(targets)), targets].mean()


@LAB.mistake(
    cross_entropy,
    "picking every example's target from every row",
    "Print the shape of what you pick. How many log-probabilities go into the mean?",
)
def loss_all_targets_in_each_row(logits: Array, targets: Array) -> float:
    log_probs = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
    return -log_probs[:, targets].mean()


@LAB.mistake(
    numerical_gradient,
    "dividing by one step",
    "How far apart are the two points at which you evaluate f?",
)
def difference_over_one_step(f: Scalar, x: Array) -> Array:
    nudges = 1e-5 * np.eye(x.size).reshape(-1, *x.shape)
    return np.reshape([(f(x + nudge) - f(x - nudge)) / 1e-5 for nudge in nudges], x.shape)


@LAB.mistake(
    numerical_gradient,
    "subtracting the wrong way round",
    "If f rises with x, what sign should you get?",
)
def difference_sign_reversed(f: Scalar, x: Array) -> Array:
    nudges = 1e-5 * np.eye(x.size).reshape(-1, *x.shape)
    return np.reshape([(f(x - nudge) - f(x + nudge)) / 2e-5 for nudge in nudges], x.shape)


@LAB.mistake(
    numerical_gradient,
    "stepping to one side of x only",
    "Central differences are far more accurate. Where do their two points lie?",
    step=[1e-5, -1e-5],
)
def difference_one_sided(f: Scalar, x: Array, step: float = 1e-5) -> Array:
    nudges = step * np.eye(x.size).reshape(-1, *x.shape)
    return np.reshape([(f(x + nudge) - f(x)) / step for nudge in nudges], x.shape)


@LAB.mistake(
    logits_backward,
    "differentiating the batch's total loss",
    "The loss is a mean. How much does one example count in it?",
)
def logits_not_averaged(probs: Array, targets: Array) -> Array:
    return probs - np.eye(probs.shape[1])[targets]


@LAB.mistake(
    logits_backward,
    "dividing by the size of the vocabulary, or of the whole array",
    "The loss is a mean over what?",
    whole=[False, True],
)
def logits_wrong_count(probs: Array, targets: Array, whole: bool = False) -> Array:
    return (probs - np.eye(probs.shape[1])[targets]) / (probs.size if whole else probs.shape[1])


@LAB.mistake(
    logits_backward,
    "treating the target like any other word",
    "Raising the target's logit lowers the loss. What sign must its gradient have?",
)
def logits_one_hot_missing(probs: Array, targets: Array) -> Array:
    return probs / len(targets)


@LAB.mistake(
    logits_backward,
    "reversing the sign",
    "The gradient points uphill. Does the loss rise or fall with the target's logit?",
)
def logits_sign_reversed(probs: Array, targets: Array) -> Array:
    return (np.eye(probs.shape[1])[targets] - probs) / len(targets)


@LAB.mistake(
    logits_backward,
    "marking every example's target in every row",
    "Each row has one target. How do you index one cell in each row?",
)
def logits_all_targets_in_each_row(probs: Array, targets: Array) -> Array:
    d_logits = probs.copy()
    d_logits[:, targets] -= 1
    return d_logits / len(targets)


@LAB.mistake(
    affine_backward,
    "averaging the bias's gradient over the batch",
    "The bias is added to every row, and d_out already carries the 1/B. What do its uses add up "
    "to?",
)
def bias_averaged(d_out: Array, inputs: Array, weight: Array) -> Triple:
    return d_out @ weight.T, inputs.T @ d_out, d_out.mean(axis=0)


@LAB.mistake(
    affine_backward,
    "collapsing the bias's gradient to one number",
    "A gradient has the shape of its parameter. How many biases are there?",
)
def bias_collapsed(d_out: Array, inputs: Array, weight: Array) -> Triple:
    return d_out @ weight.T, inputs.T @ d_out, d_out.sum()


@LAB.mistake(
    affine_backward,
    "summing the bias's gradient over the outputs",
    "Is there one bias for each example, or for each output?",
)
def bias_wrong_axis(d_out: Array, inputs: Array, weight: Array) -> Triple:
    return d_out @ weight.T, inputs.T @ d_out, d_out.sum(axis=1)


@LAB.mistake(
    affine_backward,
    "transposing the weight's gradient",
    "A gradient has the shape of its parameter. Do the weight's rows stand for inputs or outputs?",
)
def weight_gradient_transposed(d_out: Array, inputs: Array, weight: Array) -> Triple:
    return d_out @ weight.T, d_out.T @ inputs, d_out.sum(axis=0)


@LAB.mistake(
    affine_backward,
    "dividing the parameters' gradients by the batch size",
    "Where has the mean's 1/B already been applied?",
    bias_too=[True, False],
)
def affine_averaged(d_out: Array, inputs: Array, weight: Array, bias_too: bool = True) -> Triple:
    d_bias = d_out.mean(axis=0) if bias_too else d_out.sum(axis=0)
    return d_out @ weight.T, inputs.T @ d_out / len(d_out), d_bias


@LAB.mistake(
    tanh_backward,
    "passing the gradient straight through",
    "How does a saturated unit respond to a nudge?",
)
def tanh_derivative_missing(d_hidden: Array, hidden: Array) -> Array:
    return d_hidden


@LAB.mistake(
    tanh_backward, "applying tanh to `hidden` again", "Is `hidden` the tanh's input or its output?"
)
def tanh_applied_twice(d_hidden: Array, hidden: Array) -> Array:
    return d_hidden * (1 - np.tanh(hidden) ** 2)


@LAB.mistake(
    tanh_backward,
    "using the sigmoid's derivative",
    "How steep is tanh where its output is 0? What does your formula give there?",
)
def tanh_sigmoid_derivative(d_hidden: Array, hidden: Array) -> Array:
    return d_hidden * hidden * (1 - hidden)


@LAB.mistake(
    tanh_backward,
    "using the derivative of tan",
    "As its output nears 1, does tanh get steeper or flatter?",
)
def tanh_plus_for_minus(d_hidden: Array, hidden: Array) -> Array:
    return d_hidden * (1 + hidden**2)


@LAB.mistake(
    tanh_backward,
    "leaving out the square, or squaring the whole bracket",
    "tanh is as steep at an output of -0.5 as at 0.5. Is your formula?",
    power=[1, 2],
)
def tanh_square_misplaced(d_hidden: Array, hidden: Array, power: int = 1) -> Array:
    return d_hidden * (1 - hidden) ** power


@LAB.mistake(
    tanh_backward,
    "returning the tanh's own slope",
    "The chain rule has two factors. Where is the gradient that came from above?",
)
def tanh_upstream_dropped(d_hidden: Array, hidden: Array) -> Array:
    return 1 - hidden**2


@LAB.mistake(
    embedding_backward,
    "keeping only one of a repeated word's gradients",
    "Try `a[[0, 0]] += 1` on a tiny array. How often is a repeated index added to?",
    at_once=["batch", "column", "row"],
)
def embedding_repeats_dropped(
    d_x: Array, contexts: Array, vocab_size: int, at_once: str = "batch"
) -> Array:
    d_vectors = d_x.reshape(*contexts.shape, -1)
    d_C = np.zeros((vocab_size, d_vectors.shape[-1]))
    if at_once == "batch":
        d_C[contexts] += d_vectors
        return d_C
    if at_once == "column":
        contexts, d_vectors = contexts.T, d_vectors.swapaxes(0, 1)
    for words, d_words in zip(contexts, d_vectors, strict=True):
        d_C[words] += d_words
    return d_C


@LAB.mistake(
    embedding_backward,
    "using only the first word of each context",
    "How many words' vectors lie side by side in one row of x?",
)
def embedding_first_word_only(d_x: Array, contexts: Array, vocab_size: int) -> Array:
    d_vectors = d_x.reshape(*contexts.shape, -1)
    d_C = np.zeros((vocab_size, d_vectors.shape[-1]))
    np.add.at(d_C, contexts[:, 0], d_vectors[:, 0])
    return d_C


@LAB.mistake(
    embedding_backward,
    "cutting d_x up in another order than x was joined",
    "In one row of x, which entries belong to the oldest word? Undo the forward pass's reshape "
    "exactly.",
    order=["interleaved", "reversed", "by column", "words by column"],
)
def embedding_wrong_order(
    d_x: Array, contexts: Array, vocab_size: int, order: str = "interleaved"
) -> Array:
    B, n = contexts.shape
    d_vectors = {
        "interleaved": d_x.reshape(B, -1, n).swapaxes(1, 2),
        "reversed": d_x.reshape(B, n, -1)[:, ::-1],
        "by column": d_x.reshape(B * n, -1, order="F").reshape(B, n, -1),
        "words by column": d_x.reshape(n, B, -1).swapaxes(0, 1),
    }[order]
    d_C = np.zeros((vocab_size, d_vectors.shape[-1]))
    np.add.at(d_C, contexts, d_vectors)
    return d_C


@LAB.mistake(backward, "leaving the direct connections out of d_x", TWO_ROUTES)
def direct_route_missing(params: Arrays, cache: Arrays, targets: Array) -> Arrays:
    d_logits = logits_backward(cache["probs"], targets)
    d_hidden, d_U, d_b_o = affine_backward(d_logits, cache["hidden"], params["U"])
    d_x, d_H, d_b_h = affine_backward(
        tanh_backward(d_hidden, cache["hidden"]), cache["x"], params["H"]
    )
    d_C = embedding_backward(d_x, cache["contexts"], len(params["C"]))
    return {"C": d_C, "H": d_H, "b_h": d_b_h, "U": d_U, "W": cache["x"].T @ d_logits, "b_o": d_b_o}


@LAB.mistake(backward, "leaving the hidden layer out of d_x", TWO_ROUTES)
def hidden_route_missing(params: Arrays, cache: Arrays, targets: Array) -> Arrays:
    d_logits = logits_backward(cache["probs"], targets)
    d_hidden, d_U, d_b_o = affine_backward(d_logits, cache["hidden"], params["U"])
    _, d_H, d_b_h = affine_backward(
        tanh_backward(d_hidden, cache["hidden"]), cache["x"], params["H"]
    )
    d_x, d_W, _ = affine_backward(d_logits, cache["x"], params["W"])
    d_C = embedding_backward(d_x, cache["contexts"], len(params["C"]))
    return {"C": d_C, "H": d_H, "b_h": d_b_h, "U": d_U, "W": d_W, "b_o": d_b_o}


@LAB.mistake(
    backward,
    "going from the hidden layer to H without passing the tanh",
    "Read the forward pass from the bottom up. Does each step have its backward step?",
)
def tanh_step_skipped(params: Arrays, cache: Arrays, targets: Array) -> Arrays:
    d_logits = logits_backward(cache["probs"], targets)
    d_hidden, d_U, d_b_o = affine_backward(d_logits, cache["hidden"], params["U"])
    d_x_direct, d_W, _ = affine_backward(d_logits, cache["x"], params["W"])
    d_x, d_H, d_b_h = affine_backward(d_hidden, cache["x"], params["H"])
    d_C = embedding_backward(d_x + d_x_direct, cache["contexts"], len(params["C"]))
    return {"C": d_C, "H": d_H, "b_h": d_b_h, "U": d_U, "W": d_W, "b_o": d_b_o}


@LAB.mistake(
    backward,
    "dividing by the batch size twice",
    "Which of your functions has already applied the 1/B?",
)
def averaged_twice(params: Arrays, cache: Arrays, targets: Array) -> Arrays:
    d_logits = logits_backward(cache["probs"], targets) / len(targets)
    d_hidden, d_U, d_b_o = affine_backward(d_logits, cache["hidden"], params["U"])
    d_x_direct, d_W, _ = affine_backward(d_logits, cache["x"], params["W"])
    d_x, d_H, d_b_h = affine_backward(
        tanh_backward(d_hidden, cache["hidden"]), cache["x"], params["H"]
    )
    d_C = embedding_backward(d_x + d_x_direct, cache["contexts"], len(params["C"]))
    return {"C": d_C, "H": d_H, "b_h": d_b_h, "U": d_U, "W": d_W, "b_o": d_b_o}


@LAB.mistake(
    backward,
    "counting the output bias on both routes",
    "How many times does b_o appear in the formula for the logits?",
)
def output_bias_counted_twice(params: Arrays, cache: Arrays, targets: Array) -> Arrays:
    d_logits = logits_backward(cache["probs"], targets)
    d_hidden, d_U, d_b_o = affine_backward(d_logits, cache["hidden"], params["U"])
    d_x_direct, d_W, d_b_direct = affine_backward(d_logits, cache["x"], params["W"])
    d_x, d_H, d_b_h = affine_backward(
        tanh_backward(d_hidden, cache["hidden"]), cache["x"], params["H"]
    )
    d_C = embedding_backward(d_x + d_x_direct, cache["contexts"], len(params["C"]))
    return {"C": d_C, "H": d_H, "b_h": d_b_h, "U": d_U, "W": d_W, "b_o": d_b_o + d_b_direct}


@LAB.mistake(
    backward,
    "leaving one gradient out of the dict",
    "Compare your dict's keys with those of params.",
    forgotten=["W", "C", "H", "b_h", "U", "b_o"],
)
def gradient_key_missing(
    params: Arrays, cache: Arrays, targets: Array, forgotten: str = "W"
) -> Arrays:
    d_logits = logits_backward(cache["probs"], targets)
    d_hidden, d_U, d_b_o = affine_backward(d_logits, cache["hidden"], params["U"])
    d_x_direct, d_W, _ = affine_backward(d_logits, cache["x"], params["W"])
    d_x, d_H, d_b_h = affine_backward(
        tanh_backward(d_hidden, cache["hidden"]), cache["x"], params["H"]
    )
    d_C = embedding_backward(d_x + d_x_direct, cache["contexts"], len(params["C"]))
    grads = {"C": d_C, "H": d_H, "b_h": d_b_h, "U": d_U, "W": d_W, "b_o": d_b_o}
    return {name: grad for name, grad in grads.items() if name != forgotten}


@LAB.mistake(
    next_word_probs,
    "multiplying the logits by the temperature",
    "Should a low temperature make the distribution sharper or flatter?",
    greedy_at_zero=[True, False],
)
def temperature_multiplied(logits: Array, temperature: float, greedy_at_zero: bool = True) -> Array:
    if temperature == 0 and greedy_at_zero:
        return np.eye(len(logits))[logits.argmax()]
    weights = np.exp((logits - logits.max()) * temperature)
    return weights / weights.sum()


@LAB.mistake(
    next_word_probs,
    "applying the temperature after the exponential, or not at all",
    "Dividing every probability by the same number can't change their ratios. What should it "
    "divide?",
    normalized=[False, True],
    greedy_at_zero=[True, False],
)
def temperature_on_probabilities(
    logits: Array, temperature: float, normalized: bool = False, greedy_at_zero: bool = True
) -> Array:
    if temperature == 0 and greedy_at_zero:
        return np.eye(len(logits))[logits.argmax()]
    weights = np.exp(logits - logits.max())
    probs = weights / weights.sum() / temperature
    return probs / probs.sum() if normalized else probs


@LAB.mistake(
    next_word_probs,
    "dividing by a temperature of 0",
    "What does the distribution approach as the temperature falls? That needs a case of its own.",
)
def temperature_zero_unhandled(logits: Array, temperature: float) -> Array:
    weights = np.exp((logits - logits.max()) / temperature)
    return weights / weights.sum()


@LAB.mistake(
    next_word_probs,
    "exponentiating without a shift",
    "At temperature 0.001, a logit of 2 becomes 2000. What did you do about that in the loss?",
)
def temperature_overflows(logits: Array, temperature: float) -> Array:
    if temperature == 0:
        return np.eye(len(logits))[logits.argmax()]
    weights = np.exp(logits / temperature)
    return weights / weights.sum()
