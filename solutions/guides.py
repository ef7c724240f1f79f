"""Marking guides for the written questions, in markdown, by the id of the answer's cell.

Figures from the experiments depend on the corpus, so mark an answer against the outputs that
are saved in the student's own notebook.
"""

GUIDES: dict[str, str] = {
    "q_greedy": """\
**Model answer.** (a) At *back*, RB leads VB by 1.2 (−23.66 against −24.85), because it is much
more likely to emit that word. But *the* is almost surely DT, and the transition to DT costs −3.04
from RB and only −1.50 from VB. So VB's candidate wins, −26.35 to −26.69, on evidence that comes
after the greedy tagger has committed. (b) Viterbi discards a path only in favour of a better one
with the same tag at the same token. Every continuation adds the same amount to both, so the
discarded one can't overtake. This rests on the Markov assumption: the next tag depends only on the
current tag, and a word only on its own tag. If transitions looked back two tags, one path for each
tag would no longer be enough; we would need one for each pair.

| Points | For |
|--:|:--|
| 1 | RB leads at *back*, with the two scores or the emission as the reason |
| 1 | The transition into DT reverses the order, with the numbers |
| 1 | Paths that meet in a cell gain equally from every continuation |
| 1 | The Markov assumption, named or described |
| 1 | A change that breaks it: any score that depends on tags before the previous one |

"Viterbi tries all the paths" doesn't earn the third point. Looking at more *words* doesn't break
the argument, and doesn't earn the fifth.
""",
    "q_sweeps": """\
**Model answer.** (a) The HMM usually beats the baseline on both groups, and both do far worse on
unknown words. The baseline gives every unknown word the same tag. The HMM also has the transitions
from the tag before and into the tag after. (b) Accuracy is usually flat for small α, and then
falls. Smoothing adds Vα imaginary counts to each row of B. For a rare tag they swamp the real
counts, so its row becomes nearly uniform, and even its own words get little probability from it.
At α = 0, one unseen transition or word-tag pair rules out the right path, and every path may score
−∞. (c) Usually more text: that curve is still rising, partly because fewer words are unknown,
while the α curve is flat near its best.

| Points | For |
|--:|:--|
| 1 | Their own accuracies compared, for known and for unknown words |
| 1 | The neighbouring tags are the HMM's extra evidence |
| 1 | Their α curve described, and explained by Vα outweighing the real counts |
| 1 | At α = 0, unseen events become impossible (or a row with no counts becomes 0/0) |
| 1 | A choice in (c) that their curves support |

On a very small corpus the baseline may win, a group may be empty and the curves may be noise.
Give the points for reading such results honestly. The HMM doesn't see an unknown word's spelling.
""",
    "q_errors": """\
**Model answer.** (a) The errors depend on the corpus. The usual causes are: the word had the wrong
tag far more often in training, or never had the right one; the word is unknown, so only the
transitions and the tags of rare words decide; the deciding clue is a particular word, or is more
than one tag away; a neighbouring error pulled this one along; the gold tag is doubtful.
(b) The tagger's path always scores at least as high as the gold one, since Viterbi is exact. So
these are errors of the model, and no better search can fix them. What might: suffixes or capitals
for unknown words, transitions that look back two tags, features of nearby words, more text.

| Points | For |
|--:|:--|
| 3 | One for each error: a specific cause that fits the printed counts, probabilities or context |
| 1 | The model prefers the wrong path and the search is exact, so searching harder can't help |
| 1 | A change that addresses the cause of one of their errors |

"The word is ambiguous" alone is half a point: why did the wrong reading win? Errors in their own
sentences count if the cell found fewer than three. If gold outscores the tagger, their code has a
bug; give the fourth point for noticing that.
""",
    "q_curves": """\
**Model answer.** (a) At about ln V, because small output weights make the logits nearly equal, so
each word gets about 1/V. (b) The training loss keeps falling. The validation loss flattens, and on
a small corpus turns upward as the network memorises its examples. Stop at the lowest validation
loss, or train on if it is still falling. The training loss falls whether or not what is learnt
carries over to new text. (c) Each step is the rate times the gradient. At the smallest rate the
steps go the right way, but are too short to get far. At the largest they reach beyond where the
gradient describes the loss, and overshoot; the loss jumps about, or grows until it overflows.

| Points | For |
|--:|:--|
| 1 | ln V, because the first predictions are nearly uniform |
| 1 | Their two curves compared, with overfitting named or shown to be absent |
| 1 | A stopping step taken from their validation curve, and why training loss can't give it |
| 1 | The smallest rate: slow because the steps are short |
| 1 | The largest rate: unstable because the steps overshoot |

"Stuck in a local minimum" doesn't explain a curve that is still falling, and divergence is not
overfitting. If their curves behave otherwise, credit a true description with a sound reason.
""",
    "q_direct": """\
**Model answer.** (a) With W the training loss is usually lower, since there are many more
parameters and a short route from the embeddings to the logits. The lowest validation losses are
usually close, so W buys little here. A gap of a few hundredths could reverse with another seed or
another sample of dev. (b) Only the gradient of C would be wrong, because nothing else is computed
from the gradient of x. Those of b_o, U, W, b_h and H would be right. The loss would still fall,
since five parameters get true gradients and C gets part of its own. The gradient check would show
a ✗ at C alone, and the curve would leave the reference. Overfitting one batch would probably pass.

| Points | For |
|--:|:--|
| 1 | Their training and validation losses compared, with and without W |
| 1 | A verdict that fits those figures, and that allows for chance |
| 1 | C is wrong and the other five are right |
| 1 | Why the loss can still fall |
| 1 | The gradient check or the reference curve catches it |

Either verdict on W is fine. A common slip is to say that W's own gradient would be wrong.
""",
    "q_ngram": """\
**Model answer.** (a) The network and the trigram are usually close, either may lead, and their
average usually beats both. They fail in different places: counts are sharp on phrases seen before,
and the network is smoother on new ones. The log loss punishes a tiny probability very hard, and
the average always keeps at least half of the better model's. (b) Two words that are followed by
similar words get similar gradients, as the same weights must turn both vectors into similar
predictions. (c) The network is a smooth function of the embeddings, so a new context made of words
close to those of a familiar one gets a similar prediction. The trigram has no notion of similar
words. It falls back on a shorter context, and so loses information.

| Points | For |
|--:|:--|
| 1 | The right ranking of their own perplexities, lowest best |
| 1 | The models make different errors, and averaging limits the worst of them |
| 1 | Similar use gives similar vectors, with their own pair (or an honest "none") |
| 1 | Similar vectors give similar predictions for a new context |
| 1 | The trigram falls back on shorter contexts |

Our trigram is smoothed, so "it gives probability 0" earns half of the last point. Neighbours are
words that fill the same slot, not words that stand next to each other.
""",
}
