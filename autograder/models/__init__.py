"""The finished tagger and language model, written for whole corpora."""
