"""Search for small edits that make the public cases pass. Only their lines are ever told."""

import ast
import contextlib
import re
import traceback
from collections import defaultdict
from collections.abc import Iterator, Sequence
from types import CodeType
from typing import Any, NamedTuple

import numpy as np

from labkit.checking.cases import Outcome
from labkit.checking.compare import all_right, is_right, wrong_entries
from labkit.diagnosis.attempt import FailedAttempt
from labkit.diagnosis.bench import Spent
from labkit.diagnosis.edits import Editor, Site
from labkit.diagnosis.events import SMALL_RUN
from labkit.diagnosis.finding import Finding
from labkit.diagnosis.source import Copy, Definition, Span
from labkit.diagnosis.values import Values, neighbours
from labkit.diagnosis.variations import alike, sketch

LEADS = 4  # edits that help, on top of which a second is sought
RIVALS = 40_000  # the work of seeking a likelier line for an edit that is found
SHARING = 30  # sites, among which those that can share a copy are sought
MENDS_A_CASE = 100  # a merit above that of any output that is still wrong
Edited = dict[Definition, CodeType]


class Edit(NamedTuple):
    site: Site
    option: int

    @property
    def text(self) -> str:
        return self.site.alone(self.option)


class RepairSearch:
    def __init__(self, attempt: FailedAttempt, values: Values, sieve: int | None = None) -> None:
        self.attempt, self.bench, self.values = attempt, attempt.bench, values
        costs = attempt.costs
        self.sieve = attempt.failing[0] if sieve is None else sieve  # the case that sifts edits
        self.order = sorted(range(len(attempt.cases)), key=attempt.sizes.__getitem__)
        self.order.remove(self.sieve)
        self.pretest = None
        if costs[self.sieve] > SMALL_RUN / 10 and attempt.passing:
            ordinary = min(attempt.passing, key=lambda i: (attempt.cases[i].edge, costs[i]))
            self.pretest = ordinary if 5 * costs[ordinary] < costs[self.sieve] else None
        self.limits = {index: attempt.limits(index) for index in range(len(attempt.cases))}
        self._merits: dict[object, float] = {}
        self.familiar = self._familiar()
        self.start = self._merit(attempt.outcomes[self.sieve], is_edited=False)
        self.output = ""  # the one that the student is told of
        self.leads: list[tuple[float, Edit]] = []
        self._followed: set[int] = set()
        self._all_sites: dict[bool, list[Site]] = {}

    def _familiar(self) -> np.ndarray | None:
        """What known mistakes give on the sieve. An edit that leads to one is worth following."""
        evidence = self.attempt.evidence
        if self.sieve not in evidence.get("samples", ()) or len(self.attempt.task.parts) > 1:
            return None
        records = [*evidence["mistakes"], *evidence["misreadings"]]
        position = evidence["samples"].index(self.sieve)
        return np.array([record["sketch"][position] for record in records]) if records else None

    def _sites(self, most: int, everywhere: bool = False) -> list[Site]:
        everywhere |= self.pretest is not None
        if everywhere not in self._all_sites:
            self._all_sites[everywhere] = self._ranked_sites(everywhere)
        return [site for site in self._all_sites[everywhere] if site.rank <= most]

    def _ranked_sites(self, everywhere: bool) -> list[Site]:
        index = self.sieve if self.pretest is None else self.pretest
        series, sites = self.values.series(index), []
        seen = {node: values[-1] for node, values in series.items()}
        for home in self.attempt.answer.own:
            is_entry = home in self.attempt.answer.entries and not self.attempt.task.driver
            names = [name for name in home.variables if name != "self"]
            arguments = zip(names, self.attempt.cases[index].inputs.values(), strict=False)
            editor = Editor(self.bench.copies[home], seen, dict(arguments) if is_entry else {})
            self.bench.charge(60 * len(home.nodes))
            for site in editor.sites(everywhere):
                # What lies inside a value that the right answer has too is seldom at fault.
                is_sound = self.values.is_inside_sound(site.node, home)
                is_sound |= home in self.attempt.answer.shared  # a right exercise relies on it
                sites.append(site._replace(rank=site.rank + 2 * is_sound))
        return sorted(sites, key=lambda site: site.rank)

    def repairs(self, most: int) -> Iterator[Finding]:
        """The likely edits alone, then in pairs, then the less likely ones, up to this rank."""
        sites = self._sites(most)
        likely = [site for site in sites if site.rank <= 1]
        for some in (likely, sites[len(likely) :]):
            for edit in self._passing(some):
                site = edit.site
                if site.options[0].startswith(site.copy.of(site.node) + "\n"):
                    yield site.copy.definition.finding("missing_line", site.node.end_lineno)
                else:
                    edit, also = self._best_rival(edit)
                    yield self._finding("repair", edit, numbers=also)
                return
            if most > 1 and (found := self._pair(likely)):
                yield found
                return

    def repairs_by_the_simplest_case(self) -> Iterator[Finding]:
        """Of two mistakes, a case that skips a loop may show only one."""
        attempt = self.attempt
        simplest = min(attempt.failing, key=attempt.costs.__getitem__)
        if 2 * attempt.costs[simplest] < attempt.costs[self.sieve]:
            other = RepairSearch(attempt, self.values, simplest)
            yield from (other._finding("repair", edit) for edit in other._passing(other._sites(1)))
            self.leads = [lead for lead in other.leads if lead[0] >= MENDS_A_CASE]
            yield from filter(None, [self._pair(self._sites(1))])

    def _pair(self, sites: list[Site]) -> Finding | None:
        if self.attempt.outcomes[self.sieve].failure and self.leads:
            sites = self._sites(1, everywhere=True)
        for lead in self._best_leads():
            if id(lead) not in self._followed:
                self._followed.add(id(lead))
                for second in self._passing(sites, lead):
                    lead, lead_also = self._best_rival(lead, second)
                    second, second_also = self._best_rival(second, lead)
                    first, other = sorted((lead, second), key=lambda e: e.site.node.lineno)
                    is_one_function = first.site.copy is other.site.copy
                    if is_one_function and first.site.node.lineno == other.site.node.lineno:
                        return self._finding("repairs", first)
                    first = first if self._bears_on_the_output(first) else other
                    also = lead_also if first is lead else second_also
                    return self._finding("first_repair", first, numbers=also)
        return None

    def _bears_on_the_output(self, edit: Edit) -> bool:
        """Of two mistakes, the student should hear what and where about the same one."""
        before = self.attempt.outcomes[self.sieve].values.get(self.output)
        if not isinstance(before, np.ndarray):
            return True
        self.bench.left = RIVALS
        with contextlib.suppress(Spent):
            after = self._run(self.sieve, self._compiled([(edit.site, edit.text)]) or {})
            return not np.array_equal(after.values.get(self.output, ()), before, equal_nan=True)
        return True

    def _doubt(self, edit: Edit) -> int:
        """How many signs there are that this edit only makes up for a slip on another line."""
        site = edit.site
        own = site.copy.text[slice(*site.span)]
        # A step that is added could as well be added wherever the value comes from or goes.
        only_adds = re.search(rf"(?<![\w.]){re.escape(own)}(?!\w)", site.options[edit.option])
        is_added = isinstance(site.node, ast.expr) and bool(only_adds)
        return is_added + self.values.is_sound_step(site.copy.definition.statement_of(site.node))

    def _best_rival(self, edit: Edit, given: Edit | None = None) -> tuple[Edit, list[int]]:
        """The least doubtful edit nearby that does as well, and a line that is no more in doubt."""
        home, found = edit.site.copy.definition, [edit]
        near = neighbours(edit.site.node, home) if self._doubt(edit) else set()
        sites = [
            site
            for site in (self._sites(max(1, edit.site.rank)) if near else ())
            if site.copy is edit.site.copy
            and isinstance(site.node, ast.expr)
            and home.statement_of(site.node) in near
        ]
        self.bench.left = RIVALS
        with contextlib.suppress(Spent):
            for rival in self._passing(sites, given):
                found.append(rival)
                if not self._doubt(rival):
                    break
        least = min(map(self._doubt, found))
        lines = {each.site.node.lineno: each for each in found if self._doubt(each) == least}
        # A step that was left out is most often missed where the value is used.
        *others, last = sorted(lines)
        return lines[last], [home.number(line) for line in others[-1:]]

    def _best_leads(self) -> list[Edit]:
        best: dict[float, Edit] = {}  # edits that help alike are mostly one edit, written two ways
        for merit, edit in self.leads:
            best.setdefault(merit, edit)
        return [best[merit] for merit in sorted(best, reverse=True)[:LEADS]]

    def partial_repairs(self, outputs: int) -> Iterator[Finding]:
        """An edit that mends the ordinary cases, or this many outputs, and spoils nothing."""
        attempt = self.attempt
        for lead in self._best_leads():
            edited, wrong = self._compiled([(lead.site, lead.text)]) or {}, {}
            for index, was_wrong in attempt.wrong.items():
                case, outcome = attempt.cases[index], self._run(index, edited)
                wrong[index] = [p for p in attempt.task.parts if not is_right(p, case, outcome)]
                if any(part not in was_wrong for part in wrong[index]):
                    break
            else:
                left = [part for parts in wrong.values() for part in parts]
                mended = [p for p in attempt.wrong_parts(attempt.failing) if p not in left]
                is_edge_only = all(attempt.cases[i].edge for i in wrong if wrong[i])
                if len(wrong) < len(attempt.cases) or not left:
                    continue
                if is_edge_only and not attempt.is_edge_only:
                    yield self._finding("repair_ordinary", lead)
                elif len(mended) >= outputs and self._is_more_than_a_dodge(lead, len(mended)):
                    yield self._finding("repair_output", lead, output=mended[0].name)

    def _is_more_than_a_dodge(self, edit: Edit, mended: int) -> bool:
        """An edit can get some outputs right by skipping an error, or by making up for a slip."""
        if error := self.attempt.errors.get(self.sieve):
            home, node = edit.site.copy.definition, edit.site.node
            frames = traceback.walk_tb(error.__traceback__)
            lines = {line for frame, line in frames if frame.f_code.co_filename == home.filename}
            return any(step.lineno in lines for step in neighbours(node, home))
        return mended > 1 or self._doubt(edit) < 2

    def _compiled(self, changes: Sequence[tuple[Site, str]]) -> Edited | None:
        texts: dict[Copy, dict[Span, str]] = defaultdict(dict)
        for site, text in changes:
            texts[site.copy][site.span] = text
        with contextlib.suppress(SyntaxError):
            return {c.definition: c.definition.compile(c.replacing(t)) for c, t in texts.items()}
        return None

    def _copies(self, sites: Sequence[Site], lead: Edit | None) -> Iterator[tuple[Site, Edited]]:
        """Code for each site in turn. Compiling is slow, so sites that lie apart share a copy."""
        given = [(lead.site, lead.text)] if lead else []
        sites = [site for site in sites if not lead or site.is_apart_from(lead.site)]
        ready: dict[int, Edited | None] = {}
        for number, site in enumerate(sites):
            self.bench.charge(30 + (len(site.copy.text) + sum(map(len, site.options))) / 2)
            if number not in ready and isinstance(site.node, ast.expr):
                group: dict[int, Site] = {}
                for n, other in enumerate(sites[number : number + SHARING], number):
                    is_free = n not in ready and isinstance(other.node, ast.expr)
                    if is_free and all(map(other.is_apart_from, group.values())):
                        group[n] = other
                changes = [(each, each.switched(n)) for n, each in group.items()]
                ready |= dict.fromkeys(group, self._compiled(given + changes))
            if edited := ready.pop(number, None) or self._compiled([*given, (site, site.text)]):
                self.bench.hooks["_site"] = number
                yield site, edited

    def _run(self, index: int, edited: Edited) -> Outcome:
        return self.bench.run(self.attempt.cases[index].inputs, edited, **self.limits[index])

    def _passes(self, index: int, edited: Edited) -> bool:
        return all_right(self.attempt.task, self.attempt.cases[index], self._run(index, edited))

    def _passing(self, sites: Sequence[Site], lead: Edit | None = None) -> Iterator[Edit]:
        for site, edited in self._copies(sites, lead):
            for option in range(len(site.options)):
                self.bench.hooks["_option"] = option
                if self.pretest is not None and not self._passes(self.pretest, edited):
                    continue
                merit = self._merit(self._run(self.sieve, edited), is_edited=lead is None)
                if merit == np.inf:
                    missed = next((i for i in self.order if not self._passes(i, edited)), None)
                    if missed is None:
                        yield Edit(site, option)
                        continue
                    if self.attempt.costs.get(missed, 0) < SMALL_RUN:
                        self.order.sort(key=lambda index: index != missed)
                    merit = MENDS_A_CASE + (missed in self.attempt.failing)
                    merit += self.attempt.cases[missed].edge
                if merit > self.start and lead is None:
                    self.leads.append((merit, Edit(site, option)))

    def _merit(self, outcome: Outcome, is_edited: bool) -> float:
        """How near to right it is on the sieve: infinitely, if it is right."""
        if outcome.failure:
            return -1
        # Many edits give the same result.
        values = outcome.values.items()
        key = (
            is_edited,
            *(
                (n, np.shape(v), v.tobytes()) if type(v) is np.ndarray else repr((n, v))
                for n, v in values
            ),
        )
        if key not in self._merits:
            self._merits[key] = self._nearness(outcome, is_edited)
        return self._merits[key]

    def _nearness(self, outcome: Outcome, is_edited: bool) -> float:
        case, parts, shares = self.attempt.cases[self.sieve], self.attempt.task.parts, []
        for part in parts:
            yours, expected = outcome.values.get(part.name), case.expected[part.name]
            if part.kind == "text" or yours is None or yours.shape != expected.shape:
                shares.append(float(is_right(part, case, outcome)))
                continue
            wrong = np.count_nonzero(wrong_entries(part, case, yours))
            shares.append(0.6 - 0.5 * wrong / yours.size if wrong else 1)
        if min(shares) == 1:
            return np.inf
        merit = sum(shares)
        if self.familiar is not None and is_edited and merit > 0:
            self.bench.charge(30)
            yours = sketch(self.attempt.task, case, outcome)
            if yours[0, 1] > 0 and (same := alike(yours, self.familiar)).any():
                merit += 0.2 - np.argmax(same) / 1e4
        return merit

    def _finding(self, kind: str, edit: Edit, **facts: Any) -> Finding:
        home, node = edit.site.copy.definition, edit.site.node
        # Where the whole answer is a line or two, a line says little: point inside it.
        statements = [n for n in home.nodes[1:] if isinstance(n, ast.stmt) and home.children[n]]
        if sum(not isinstance(n, ast.Expr) for n in statements) <= 2:
            around = [n for n in (node, *home.above(node)) if isinstance(n, ast.Call | ast.BinOp)]
            whole = getattr(home.statement_of(node), "value", None)
            if around and around[0] is not whole:
                facts["quote"] = home.quote(around[0])
        return home.finding(kind, node.lineno, **facts)
