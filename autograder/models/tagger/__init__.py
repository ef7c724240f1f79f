"""The hidden Markov tagger of the `viterbi` lab, with a model of unknown words."""
