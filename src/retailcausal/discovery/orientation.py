"""How PC directs its edges (Table 1, steps 3 and 4): colliders, then Meek's rules."""

from collections.abc import Callable, Iterable
from itertools import chain, combinations
from typing import NamedTuple

import numpy as np

from retailcausal.discovery.knowledge import Rules, reachable
from retailcausal.discovery.skeleton import Triple, Votes
from retailcausal.graphs import CONFLICTING_COLLIDERS, EQUIVALENT_GRAPHS, WEAK_EVIDENCE

type Ends = tuple[int, int]


class Step(NamedTuple):
    """One change to the graph. ``why`` has ``{0}``, ``{1}``, ... for variables' names."""

    stage: str
    why: str
    arrows: tuple[Ends, ...] = ()
    conflicts: tuple[Ends, ...] = ()


class Pattern:
    """A skeleton whose edges are being directed, with a record of each step.

    An edge is open, an arrow, or in conflict. One in conflict stays so, and no
    rule builds on it. Nor does any rule build on an ``unsure`` triple.
    """

    def __init__(self, adjacent: np.ndarray, rules: Rules | None) -> None:
        self.rules = rules
        self.neighbours = [set(row.nonzero()[0].tolist()) for row in adjacent]
        self.open = [set(group) for group in self.neighbours]
        self.parents: list[set[int]] = [set() for _ in adjacent]
        self.unsure: set[Triple] = set()
        self.steps: list[Step] = []

    def arrows(self) -> np.ndarray:
        """The decided arrows as a Boolean matrix whose rows are effects."""
        matrix = np.zeros((len(self.parents),) * 2, dtype=bool)
        for effect, causes in enumerate(self.parents):
            matrix[effect, list(causes)] = True
        return matrix

    def open_edges(self) -> list[Ends]:
        """Each open edge, both ways round."""
        return [(a, b) for a, group in enumerate(self.open) for b in sorted(group)]

    def reason(self, a: int, b: int) -> str:
        """Why the edge a - b is undecided, or nothing if it is an arrow."""
        if a in self.parents[b] or b in self.parents[a]:
            return ""
        if b not in self.open[a]:
            return CONFLICTING_COLLIDERS
        triples = [(a, b, c) for c in self.neighbours[b]]
        triples += [(b, a, c) for c in self.neighbours[a]]
        return EQUIVALENT_GRAPHS if self.unsure.isdisjoint(triples) else WEAK_EVIDENCE

    def no_collider(self, a: int, b: int, c: int) -> bool:
        """Whether a and c are apart, and the vote on a - b - c was clear."""
        return c not in self.neighbours[a] and (a, b, c) not in self.unsure

    def direct(self, proposals: Iterable[Step]) -> bool:
        """Make all these steps at once, so that their order cannot matter."""
        count = len(self.steps)
        for step in proposals:
            self.steps.append(step)
            for a, b in step.arrows:
                self.open[a].discard(b)
                self.open[b].discard(a)
                self.parents[b].add(a)
        if any(step.arrows for step in self.steps[count:]):
            self._withdraw_contradictions()
        return len(self.steps) > count

    def _withdraw_contradictions(self) -> None:
        # Without knowledge, any contradiction has a variable that is both cause and effect.
        if self.rules is None and not any(self.parents[a] for a in chain(*self.parents)):
            return
        arrows = self.arrows()
        both = arrows & arrows.T
        known = np.zeros_like(arrows) if self.rules is None else self.rules.after
        cyclic = arrows & ~both & ~known & reachable(arrows & ~both | known).T
        faults = {"is directed both ways": np.triu(both), "closes a cycle": cyclic}
        for why, faulty in faults.items():
            for b, a in np.argwhere(faulty).tolist():
                self.parents[a].discard(b)
                self.parents[b].discard(a)
                self.steps.append(
                    Step("conflict", f"{{{a}}} – {{{b}}} {why}", (), ((a, b),))
                )


def orient(adjacent: np.ndarray, votes: Votes, rules: Rules | None) -> Pattern:
    """Direct what prior knowledge, the colliders and Meek's rules can direct."""
    pattern = Pattern(adjacent, rules)
    meek = MEEK[:3] if rules is None else MEEK
    if rules is not None:
        pattern.direct(
            Step("knowledge", f"{{{b}}} → {{{a}}} is ruled out", ((a, b),))
            for a, b in pattern.open_edges()
            if rules.forbidden[a, b]
        )
    pattern.direct([_judge(pattern, triple, *vote) for triple, vote in votes.items()])
    while any([_apply(pattern, *rule) for rule in meek] + [_follow_tiers(pattern)]):
        pass
    return pattern


def _judge(pattern: Pattern, triple: Triple, holding: int, total: int) -> Step:
    """The majority rule: b is a collider if most sets that separate a and c lack it."""
    a, b, c = triple
    tally = f"{{{b}}} is in {holding} of {total} sets that separate {{{a}}} and {{{c}}}"
    if 2 * holding > total:
        return Step("colliders", f"{tally}: no collider")
    allowed = {a, c} <= pattern.open[b] | pattern.parents[b]
    if 2 * holding < total and allowed:
        return Step("colliders", f"{tally}: a collider", ((a, b), (c, b)))
    pattern.unsure |= {(a, b, c), (c, b, a)}
    verdict = "no majority" if 2 * holding == total else "a collider, but it is ruled out"
    return Step("colliders", f"{tally}: {verdict}")


def _apply(pattern: Pattern, rule: Callable[[Pattern, int, int], bool], why: str) -> bool:
    forced = [(a, b) for a, b in pattern.open_edges() if rule(pattern, a, b)]
    return pattern.direct(
        Step("Meek's rules", f"{{{b}}} → {{{a}}} {why}", ((a, b),)) for a, b in forced
    )


def _follow_tiers(pattern: Pattern) -> bool:
    """Direct edges of variables in no tier, if a later tier would else cause an earlier."""
    if pattern.rules is None:
        return False
    after = reachable(pattern.arrows() | pattern.rules.after)
    return pattern.direct(
        Step("knowledge", f"{{{a}}} must come before {{{b}}}", ((a, b),))
        for a, b in pattern.open_edges()
        if after[b, a]
    )


def _rule_1(p: Pattern, a: int, b: int) -> bool:
    """c → a - b, with c and b apart."""
    return any(p.no_collider(c, a, b) for c in p.parents[a])


def _rule_2(p: Pattern, a: int, b: int) -> bool:
    """a → c → b."""
    return any(a in p.parents[c] for c in p.parents[b])


def _rule_3(p: Pattern, a: int, b: int) -> bool:
    """a - c → b and a - e → b, with c and e apart."""
    return any(p.no_collider(c, a, e) for c, e in combinations(p.open[a] & p.parents[b], 2))


def _rule_4(p: Pattern, a: int, b: int) -> bool:
    """a - c → e → b, with c and b apart. Only prior knowledge gives rise to this."""
    return any(
        p.no_collider(c, a, b)
        for e in p.parents[b] & p.neighbours[a]
        for c in p.parents[e] & p.open[a]
    )


MEEK = (
    (_rule_1, "would make a new collider (rule 1)"),
    (_rule_2, "would close a cycle (rule 2)"),
    (_rule_3, "would force a new collider or a cycle (rule 3)"),
    (_rule_4, "would force a new collider or a cycle (rule 4)"),
)
