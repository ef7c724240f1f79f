"""What goes through the pipes to a student's process, and the folder that processes share."""

import io
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from autograder.exercises import LABS, suites
from autograder.grading.stand_ins import likely_replies, stand_ins
from autograder.sandbox.limits import Policy
from autograder.sandbox.messages import next_message, pack, seal, unpack, unseal
from autograder.sandbox.session import Sandbox
from labkit.checking.codec import encode

ARRAYS = arrays.arrays(
    st.sampled_from([bool, np.int64, np.float64]), arrays.array_shapes(min_dims=0, min_side=0)
)
TREES = st.recursive(
    st.none() | st.integers() | st.floats() | st.text() | ARRAYS,
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@given(st.lists(TREES, max_size=3))
def test_messages_arrive_whole_and_one_at_a_time(trees):
    pipe = io.BytesIO(b"".join(map(pack, trees)))
    assert [encode(unpack(next_message(pipe))) for _ in trees] == list(map(encode, trees))
    assert next_message(pipe) == b""


def test_a_message_that_was_cut_short_is_no_message():
    assert next_message(io.BytesIO(pack(np.ones(3))[:-1])) == b""


@pytest.mark.parametrize("sent", [pack(np.ones(100)), b"-1 {}\n", b"{}\n", b"9" * 5000 + b" {}\n"])
def test_a_message_past_the_limit_or_with_no_size_is_refused(sent):
    with pytest.raises(ValueError):
        next_message(io.BytesIO(sent), limit=800)


@given(st.dictionaries(st.binary(), st.binary(min_size=8)), st.binary())
def test_a_sealed_reply_opens_only_to_its_question(replies, other):
    sealed = seal(replies)
    assert {asked: unseal(sealed, asked) for asked in replies} == replies
    assert unseal(sealed, other) == replies.get(other, b"")
    assert not {reply.hex() for reply in replies.values()} & set(sealed.values())


def test_foreseen_replies_are_those_that_asking_would_get():
    lab, helpers = LABS["viterbi"], ("viterbi_init", "viterbi_step")
    exercise = lab.exercises["viterbi_table"]
    inputs = [case.inputs for case in suites.cases(exercise, suites.PUBLIC_SEED)]
    foreseen = likely_replies(lab, exercise, helpers, inputs)
    assert {unpack(asked)["ask"] for asked in foreseen} == set(helpers)
    assert foreseen == {asked: stand_ins(lab, helpers)(asked) for asked in foreseen}


@pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")
def test_one_student_cant_change_the_data_that_the_next_one_reads():
    sandbox, path = Sandbox(Policy()), "labkit.files.DATA / 'words'"
    try:
        for words in (b"first", b"first", b"second"):
            sandbox.restart({"labkit/data/words": words})
            sandbox.reset()
            assert not sandbox.run(["import labkit", f"assert ({path}).read_bytes() == {words}"], 4)
            for deed in ("write_text('')", "unlink()", "with_name('new').touch()"):
                assert sandbox.run([f"({path}).{deed}"], 4).error == "PermissionError"
    finally:
        sandbox.close()
