"""The exercises of the `nplm` lab."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.random import Generator

from autograder.exercises import Case, Lab, Leeway, Part, different_sizes
from labkit.landscape import landscape
from labkit.nplm import Arrays, forward, loss_curve

from . import answers

LAB = Lab(corpus="text", position=2)
WORDS = ["the", "cat", "sat", "on", "a", "mat", "and", "dog", "ran", "to", "it", "by", "us"]
NAMES = {"word": WORDS}
STEPS = 40
# Finite differences give 0 for gradients this small, and the chain rule doesn't.
FAINT, SMALLEST = 1e-20, 1.5e-322
FAINT_LABEL = "gradients that are tiny, but not 0"
NUDGING = ["numerical_gradient", "numerical_backward"]


def _batches(rng: Generator) -> Iterator[tuple[str, bool, Arrays, np.ndarray, np.ndarray]]:
    """A label, whether it is an edge case, parameters, contexts and targets."""
    for _ in range(2):
        n, m = different_sizes(rng, 2, 2, 4)
        B, h = different_sizes(rng, 2, 5, 7)
        yield "a small batch", False, *_batch(rng, B, n, m, h, V=int(rng.choice([9, 10, 11, 13])))
    yield "sizes that happen to be equal", False, *_batch(rng, B=6, n=2, m=3, h=6, V=6)
    yield "a batch of one", True, *_batch(rng, B=1, n=3, m=2, h=4, V=7)
    yield "a context of one word", True, *_batch(rng, B=5, n=1, m=3, h=4, V=7)
    yield "large weights, as late in training", True, *_batch(rng, 5, 3, 2, 4, 9, scale=3)


def _batch(
    rng: Generator, B: int, n: int, m: int, h: int, V: int, scale: float = 0.5
) -> tuple[Arrays, np.ndarray, np.ndarray]:
    contexts = rng.integers(V - 1, size=(B, n))  # the last word doesn't occur, unless it is put in
    contexts[0, 0] = contexts[0, -1] = contexts[-1, 0]  # repeats within a row and down a column
    targets = rng.integers(V, size=B)
    targets[-1] = targets[0]
    if B == V:  # both ends of the vocabulary
        contexts[1:3, -1] = targets[1:3] = 0, V - 1
    return _params(rng, n, m, h, V, scale), contexts, targets


def _faint_batch(rng: Generator) -> tuple[Arrays, np.ndarray, np.ndarray]:
    """One word, one hidden unit and one dimension of the embeddings hardly affect the loss."""
    m, V = 3, 7
    params, contexts, targets = _batch(rng, B=5, n=2, m=m, h=4, V=V)
    params["b_o"][-1] = np.log(FAINT)
    for rows in (params["U"][0], params["H"][::m], params["W"][::m]):
        rows *= FAINT
    return params, contexts, targets % (V - 1)


def _params(rng: Generator, n: int, m: int, h: int, V: int, scale: float) -> Arrays:
    shapes = {"C": (V, m), "H": (n * m, h), "b_h": (h,), "U": (h, V), "W": (n * m, V), "b_o": (V,)}
    return {name: rng.normal(0, scale, shape) for name, shape in shapes.items()}


# In float32, logits in the thousands leave about three decimals of the loss.
@LAB.exercise(answers.cross_entropy, Part("loss", atol=1e-3))
def cross_entropy(rng: Generator) -> Iterator[Case]:
    for label, edge, params, contexts, targets in _batches(rng):
        logits = forward(params, contexts)["logits"]
        yield Case(label, {"logits": logits, "targets": targets}, edge=edge)

    logits, targets = rng.normal(0, 2, (4, 7)), rng.integers(7, size=4)
    for label, offsets in {
        "logits in the thousands": np.array(3000),
        "logits in the minus thousands": np.array(-2000),
        "rows that are thousands apart": np.array([[2500], [0], [-1500], [1000]]),
        "a target thousands below the best word": -2000 * np.eye(7)[targets] * np.eye(4)[:, :1],
        "a target thousands above the other words": 3000 * np.eye(7)[targets] * np.eye(4)[:, :1],
    }.items():
        yield Case(label, {"logits": logits + offsets, "targets": targets}, edge=True)


# The step is the student's choice, so the tolerance leaves room for a coarse one.
@LAB.exercise(answers.numerical_gradient, Part("gradient", ["row", "column"], rtol=1e-3, atol=2e-3))
def numerical_gradient(rng: Generator) -> Iterator[Case]:
    def case(label: str, shape: tuple[int, ...], creased: bool = False, edge: bool = False) -> Case:
        x, ripples, bowl = rng.normal(0, 1, (3, *shape))
        x.flat[0] = 0  # a step in proportion to x would vanish here
        f = partial(landscape, ripples, bowl / 2, creased * rng.uniform(1, 2, shape), x.copy())
        return Case(label, {"f": f, "x": x}, edge=edge)

    rows, columns = different_sizes(rng, 2, 2, 5)
    yield case("x is a vector", (rows + columns,))
    yield case("x is a matrix", (rows, columns))
    yield case("x has one entry", (1,), edge=True)
    yield case("f has a corner at x, where the two sides differ", (columns,), True, edge=True)
    yield case("x has three axes", (2, 4, 3), edge=True)
    # Central differences are exact on the bowl, but a nudge that is left in place tilts it.
    ripples, bowl, x = rng.uniform(5, 10, rows), rng.uniform(200, 400, rows), np.zeros(rows)
    valley = partial(landscape, ripples, bowl, np.zeros(rows), np.zeros(rows))
    yield Case("x lies at the bottom of a steep valley", {"f": valley, "x": x}, edge=True)


@LAB.exercise(answers.logits_backward, Part("d_logits", ["example", "word"]), shortcuts=NUDGING)
def logits_backward(rng: Generator) -> Iterator[Case]:
    for label, edge, params, contexts, targets in _batches(rng):
        probs = forward(params, contexts)["probs"]
        yield Case(label, {"probs": probs, "targets": targets}, NAMES, edge)
    params, contexts, targets = _faint_batch(rng)
    inputs = {"probs": forward(params, contexts)["probs"], "targets": targets}
    yield Case(FAINT_LABEL, inputs, NAMES, edge=True, faint=True)


@LAB.exercise(
    answers.affine_backward,
    Part("d_inputs", ["example", "input"]),
    Part("d_weight", ["input", "output"]),
    Part("d_bias", ["output"]),
    shortcuts=NUDGING,
)
def affine_backward(rng: Generator) -> Iterator[Case]:
    for label, edge, (B, inputs, outputs) in [
        ("a small batch", False, different_sizes(rng, 3, 2, 7)),
        ("a small batch", False, different_sizes(rng, 3, 2, 7)),
        ("sizes that happen to be equal", False, [4, 4, 4]),
        ("a batch of one", True, [1, 3, 5]),
        ("a single output", True, [4, 3, 1]),
    ]:
        shapes = {"d_out": (B, outputs), "inputs": (B, inputs), "weight": (inputs, outputs)}
        yield Case(
            label, {name: rng.normal(size=shape) for name, shape in shapes.items()}, edge=edge
        )
    d_out, layer, weight = (rng.normal(size=shape) for shape in [(3, 5), (3, 4), (4, 5)])
    for entries in (d_out[:, 0], layer[:, :2], weight[0]):
        entries *= FAINT
    d_out[:, 1] = SMALLEST
    arguments = {"d_out": d_out, "inputs": layer, "weight": weight}
    yield Case(FAINT_LABEL, arguments, edge=True, faint=True)


@LAB.exercise(answers.tanh_backward, Part("d_before", ["example", "unit"]), shortcuts=NUDGING)
def tanh_backward(rng: Generator) -> Iterator[Case]:
    for label, edge, params, contexts, _ in _batches(rng):
        hidden = forward(params, contexts)["hidden"]
        yield Case(label, {"d_hidden": rng.normal(size=hidden.shape), "hidden": hidden}, edge=edge)
    d_hidden, hidden = rng.uniform(-1, 1, (2, 5, 4))
    hidden[:, 0] = np.sign(hidden[:, 0]) * (1 - 2**-50)  # a saturated unit
    yield Case(FAINT_LABEL, {"d_hidden": d_hidden, "hidden": hidden}, edge=True, faint=True)


@LAB.exercise(answers.embedding_backward, Part("d_C", ["word", "dimension"]), shortcuts=NUDGING)
def embedding_backward(rng: Generator) -> Iterator[Case]:
    for label, edge, params, contexts, _ in _batches(rng):
        d_x = rng.normal(size=(len(contexts), len(params["H"])))
        inputs = {"d_x": d_x, "contexts": contexts, "vocab_size": len(params["C"])}
        yield Case(label, inputs, NAMES, edge)
    params, contexts, _ = _faint_batch(rng)
    (V, m), d_x = params["C"].shape, rng.normal(size=(len(contexts), len(params["H"])))
    d_x[:, ::m] *= FAINT
    d_x[:, 1::m] = SMALLEST
    inputs = {"d_x": d_x, "contexts": contexts, "vocab_size": V}
    yield Case(FAINT_LABEL, inputs, NAMES, edge=True, faint=True)


# In backward order, so that the first wrong gradient is the one nearest the mistake.
@LAB.exercise(
    answers.backward,
    Part("b_o", ["word"]),
    Part("U", ["unit", "word"]),
    Part("W", ["input", "word"]),
    Part("b_h", ["unit"]),
    Part("H", ["input", "unit"]),
    Part("C", ["word", "dimension"]),
    keyed=True,
    shortcuts=NUDGING,
)
def backward(rng: Generator) -> Iterator[Case]:
    for label, edge, params, contexts, targets in _batches(rng):
        inputs = {"params": params, "cache": forward(params, contexts), "targets": targets}
        yield Case(label, inputs, NAMES, edge)
    params, contexts, targets = _faint_batch(rng)
    inputs = {"params": params, "cache": forward(params, contexts), "targets": targets}
    yield Case(FAINT_LABEL, inputs, NAMES, edge=True, faint=True)


@LAB.end_to_end(
    "loss_curve",
    loss_curve,
    [answers.backward],
    Part("loss", ["step"], rtol=1e-3, curve=True),
)
def training_run(rng: Generator) -> Iterator[Case]:
    B, n, V = 16, 2, 9
    contexts = rng.integers(V, size=(STEPS, B, n))
    targets = rng.permutation(V)[contexts[..., -1]]  # learnable: the last word decides the next
    inputs = {
        "params": _params(rng, n, 4, 5, V, scale=0.5),
        "contexts": contexts,
        "targets": targets,
    }
    yield Case(f"{STEPS} steps of SGD", {**inputs, "learning_rate": 0.4})


# Dividing float32 logits by 0.001 leaves about three digits of the probabilities.
@LAB.exercise(answers.next_word_probs, Part("probs", ["word"], rtol=2e-3, atol=1e-6))
def next_word_probs(rng: Generator) -> Iterator[Case]:
    def case(label: str, logits: np.ndarray, temperature: float, edge: bool = False) -> Case:
        return Case(label, {"logits": logits, "temperature": temperature}, NAMES, edge)

    short, long = (rng.normal(0, 1.5, V) for V in different_sizes(rng, 2, 5, 10))
    close = short - short.max() + 2
    close[close.argmin()] = 2 - rng.uniform(0.001, 0.002)  # a close second
    yield case("a low temperature", short, round(rng.uniform(0.3, 0.7), 2))
    yield case("a high temperature", long, round(rng.uniform(1.5, 3), 2))
    yield case("temperature 1", short, 1.0)
    yield case("temperature 0.001", close, 0.001, edge=True)
    yield case("temperature 0.001 and negative logits", long - 9, 0.001, edge=True)
    yield case("temperature 0", long, 0.0, edge=True)
    yield case("temperature 0 and negative logits", close - 9, 0.0, edge=True)
    tied = np.where(long == long.min(), long.max(), long)
    inputs = {"logits": tied, "temperature": 0.0}
    leeway = {"probs": Leeway(pooled=tied == tied.max())}
    yield Case("temperature 0 and a tie", inputs, NAMES, edge=True, leeway=leeway)


@LAB.exercise(
    answers.adam_step,
    Part("param", ["row", "column"], rtol=1e-3),
    Part("mean", ["row", "column"], atol=1e-6),
    Part("square", ["row", "column"], atol=1e-12),
)
def adam_step(rng: Generator) -> Iterator[Case]:
    def case(label: str, grad: np.ndarray, t: int, edge: bool = False) -> Case:
        param, mean = rng.normal(0, 0.01, (2, *grad.shape))
        square = rng.uniform(0.5, 2, grad.shape) * (1 - 0.999 ** (t - 1))
        inputs = {"param": param, "grad": grad, "mean": 30 * mean * (t > 1), "square": square}
        return Case(label, {**inputs, "t": t, "rate": round(rng.uniform(0.05, 0.2), 2)}, edge=edge)

    shape = different_sizes(rng, 2, 2, 5)
    yield case("the first step", rng.uniform(0.5, 2, shape) * rng.choice([-1, 1], shape), 1)
    yield case("an early step", rng.normal(size=shape), 3)
    yield case("a late step", rng.normal(size=shape[::-1]), 2000)
    yield case("a vector, such as a bias", rng.normal(size=sum(shape)), 10)
    yield case("small gradients", rng.uniform(8e-4, 1.2e-3, shape), 1, edge=True)
    unused = rng.uniform(0.5, 2, shape) * (np.arange(shape[0]) > 0)[:, None]
    yield case("a row whose gradient has always been 0", unused, 1, edge=True)
