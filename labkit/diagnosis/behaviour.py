"""What an answer reacts to, and what its mistake amounts to, by the staff's evidence."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from labkit.diagnosis.attempt import FailedAttempt
from labkit.diagnosis.finding import Finding
from labkit.diagnosis.variations import SIMPLER, Inputs, alike, cut, name_of, sketch, varied

MIN_CHOICES = 8  # fewer whole numbers than this can agree by chance


class Behaviour:
    """Sketches here are indexed [sample case, part, number]."""

    def __init__(self, attempt: FailedAttempt) -> None:
        self.attempt, self.evidence, self.parts = attempt, attempt.evidence, attempt.task.parts
        self.samples = attempt.samples
        self.is_smooth = np.array([part.kind in ("values", "text") for part in self.parts])
        self.yours = np.array(
            [sketch(attempt.task, attempt.cases[i], attempt.outcomes[i]) for i in self.samples]
        )
        wrong = attempt.wrong_parts(self.samples)
        # An output that is all 0 or NaN agrees with too much to show anything.
        self.wrong = np.array([part in wrong for part in self.parts])
        self.wrong &= (self.yours[..., 1] > 0).any(axis=0)
        self.wrong &= [self._is_distinctive(part.name) for part in self.parts]

    def _is_distinctive(self, name: str) -> bool:
        values: list[Any] = [self.attempt.outcomes[i].values.get(name) for i in self.samples]
        if not all(isinstance(value, np.ndarray) for value in values):
            return len(self.samples) > 1
        flat = np.concatenate([np.ravel(value) for value in values])
        return np.unique(flat).size > 1 and (flat.size >= MIN_CHOICES or bool((flat % 1).any()))

    def _on(self, change: Callable[[Inputs], Inputs]) -> np.ndarray:
        attempt, rows = self.attempt, []
        for index in self.samples:
            case = attempt.cases[index]
            outcome = attempt.bench.run(change(case.inputs), **attempt.limits(index))
            rows.append(sketch(attempt.task, case, outcome))
        return np.array(rows)

    def _first(self, mask: np.ndarray) -> str:
        return self.parts[int(np.argmax(mask))].name

    def _matches(self, records: list[dict[str, Any]]) -> list[tuple[dict[str, Any], np.ndarray]]:
        """The records that best account for your wrong outputs, the first of them above all."""
        same: list[Any] = [(r, alike(self.yours, r["sketch"]).all(axis=0)) for r in records]
        same = [(record, mask) for record, mask in same if (mask & self.wrong).any()]

        def merit(mask: np.ndarray) -> tuple[int, int]:
            return -int(np.argmax(mask & self.wrong)), int(mask.sum())

        best = max((merit(mask) for _, mask in same), default=None)
        return [(record, mask) for record, mask in same if merit(mask) == best]

    def known_mistakes(self) -> Iterator[Finding]:
        """A listed mistake that shows in one output, or that an earlier exercise lists."""
        # It can have an earlier function's mistake only if it does that function's work itself.
        called = set().union(*(home.uses for home in self.attempt.answer.own))
        records = [r for r in self.evidence["mistakes"] if called.isdisjoint(r["done_by"])]
        matches = self._matches(records)
        # An output that several mistakes give says little by itself.
        is_whole = all(mask.all() for _, mask in matches)
        rivals = matches if is_whole else [*matches, *self._matches(self.evidence["mistakes"])]
        if len({record["cause"] for record, _ in rivals}) != 1:
            return
        # Nor has it a mistake that would spoil an output that it gets right.
        is_right = [part not in self.attempt.wrong_parts(self.samples) for part in self.parts]
        for record, mask in matches:
            if not alike(self.yours, record["sketch"], 1e-4)[:, is_right].all():
                continue
            hint = record["hint"] if mask.all() else ""
            output = self._first(mask & self.wrong)
            yield Finding("known", output, about=record["cause"], hint=hint)

    def misreadings(self) -> Iterator[Finding]:
        for record, mask in self._matches(self.evidence["misreadings"])[:1]:
            output = self._first(mask & self.wrong)
            yield Finding("as_if", output, name_of(record["input"]), about=record["change"])

    def dependence(self) -> Iterator[Finding]:
        """An input, or an end of one, that an output wrongly ignores or wrongly reacts to."""
        found: list[Finding] = []
        whole: dict[str, Any] = {}
        for probe in self.evidence["probes"]:
            name, change, should = name_of(probe["input"]), probe["change"], probe["reacts"]
            if change and (found or not (should.all(axis=0) & self.wrong).any()):
                continue
            after = self._on(lambda inputs: varied(inputs, probe["input"], change))  # noqa: B023
            stays = alike(self.yours, after, 1e-12)
            if not change:
                whole[name] = ~stays.all(axis=0) & ~np.isnan(after).any(axis=(0, 2)), should
            is_due = should.all(axis=0) if change else should.any(axis=0)
            # A choice can stay the same by luck.
            ignored = stays.all(axis=0) & is_due & self.wrong & self.is_smooth
            if ignored.any() and (len(self.samples) > 1 or not change):
                kind = "ignores_end" if change else "ignores"
                found.append(Finding(kind, self._first(ignored), name, about=change))
        # An answer that reads what the right one never needs may be working something out again.
        if any((does & self.wrong).any() and not should.any() for does, should in whole.values()):
            return
        yield from found
        for name, (does, should) in whole.items():
            if (extra := does & ~should.any(axis=0) & self.wrong & self.is_smooth).any():
                yield Finding("reacts", self._first(extra), name)

    def _is_right(self, yours: np.ndarray, expected: np.ndarray) -> bool:
        is_telling = (expected[:, self.wrong, 1] > 0).all()
        return bool(self.wrong.any() and is_telling and alike(yours, expected).all())

    def simpler_inputs(self) -> Iterator[Finding]:
        """A simpler input on which it is right, and the shortest on which it is wrong."""
        for record in self.evidence["misreadings"]:
            path, change = record["input"], record["change"]
            if change in SIMPLER:
                yours = self._on(lambda inputs: varied(inputs, path, change))  # noqa: B023
                if self._is_right(yours, record["sketch"]):
                    yield Finding("right_when", input=name_of(path), about=change)
        for record in self.evidence["cuts"]:
            for length, expected in enumerate(record["sketches"], 1):
                yours = self._on(lambda inputs: cut(inputs, record["axes"], length))  # noqa: B023
                if not self._is_right(yours, expected):
                    if length > 1 and not alike(yours, expected, 1e-2)[:, self.is_smooth].all():
                        name = name_of(record["axes"][0][0])
                        yield Finding(
                            "shortest", input=name, about=record["unit"], numbers=[length]
                        )
                    break

    def laws(self) -> Iterator[Finding]:
        for law in self.evidence["laws"]:
            for index, trial in zip(self.samples, law["trials"], strict=True):
                attempt, name = self.attempt, law["output"]
                yours, case = attempt.outcomes[index].values.get(name), attempt.cases[index]
                if yours is None or np.shape(yours) != np.shape(case.expected[name]):
                    break
                after = None
                if "inputs" in trial:
                    after = attempt.bench.run(trial["inputs"], **attempt.limits(index)).values
                if (number := breach(law, yours, after and after.get(name))) is not None:
                    facts = {"case": case.label, "about": law["text"], "numbers": [number]}
                    yield Finding(f"law_{law['kind']}", name, **facts)
                    break


def breach(law: dict[str, Any], value: Any, after: Any = None) -> float | None:
    """A number that shows that this output breaks the law, or None if it keeps it."""
    if law["kind"] == "unchanged":
        if after is None or np.shape(after) != np.shape(value):
            return None
        numbers = abs(after - value)
        broken = numbers > 1e-3 * (1 + abs(value))
    elif law["kind"] == "total":
        terms = np.exp(value) if law["logs"] else value
        numbers = np.asarray(terms.sum(axis=law["axis"]))
        broken = abs(numbers - law["total"]) > 1e-3 * abs(terms).sum(axis=law["axis"]) + 1e-9
    else:
        numbers, broken = value, (value < law["low"] - 1e-6) | (value > law["high"] + 1e-6)
    return float(np.asarray(numbers)[broken][0]) if broken.any() else None
