"""What goes through the pipes: a count, a line of JSON, and then that many bytes of its arrays."""

import hashlib
import io
from collections.abc import Mapping, Sequence
from typing import IO, Any

from labkit.checking.cases import Task
from labkit.checking.codec import decode, encode

_KEY_BYTES = 12


def pack(tree: object) -> bytes:
    arrays = io.BytesIO()
    line = encode(tree, keep=arrays.write)
    return b"%d %b\n%b" % (arrays.tell(), line, arrays.getvalue())


def unpack(message: bytes) -> Any:
    stream = io.BytesIO(message)
    return decode(stream.readline().partition(b" ")[2], fetch=stream.read)


def next_message(pipe: IO[bytes], limit: int = 1 << 40) -> bytes:
    """Empty once the other side has gone. Raises `ValueError` for one past the limit."""
    if not (line := pipe.readline(limit)):
        return b""
    count = int(line[: line.index(b" ", 0, 20)])
    if not 0 <= count <= limit - len(line):
        raise ValueError("too large")
    arrays = pipe.read(count)
    return line + arrays if len(arrays) == count else b""


def call_request(
    task: Task, inputs: Sequence[dict[str, Any]], is_derived: bool, foreseen: Mapping[bytes, bytes]
) -> bytes:
    """With `is_derived`, the first case is also used to look for finite differences.

    `foreseen` has the stand-ins' replies to likely questions, which then need no round trip.
    """
    fields = {"task": task, "inputs": inputs, "is_derived": is_derived, "foreseen": seal(foreseen)}
    return pack({"do": "call", **fields})


def question(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bytes:
    """A call of a stand-in."""
    return pack({"ask": name, "args": list(args), "kwargs": kwargs})


def seal(replies: Mapping[bytes, bytes]) -> dict[str, str]:
    """Replies by question, such that each can be read only by one who has its question.

    A process that holds them knows no more than it could learn by asking.
    """
    sealed = {}
    for asked, reply in replies.items():
        secret = hashlib.shake_128(asked)
        sealed[secret.hexdigest(_KEY_BYTES)] = _masked(reply, secret).hex()
    return dict(sorted(sealed.items()))


def unseal(sealed: Mapping[str, str], asked: bytes) -> bytes:
    """The reply, or nothing if this question isn't among them."""
    secret = hashlib.shake_128(asked)
    return _masked(bytes.fromhex(sealed.get(secret.hexdigest(_KEY_BYTES), "")), secret)


def _masked(data: bytes, secret: Any) -> bytes:
    mask = secret.digest(_KEY_BYTES + len(data))[_KEY_BYTES:]
    return (int.from_bytes(data) ^ int.from_bytes(mask)).to_bytes(len(data))
