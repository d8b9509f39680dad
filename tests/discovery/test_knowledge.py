import numpy as np
import pytest

from retailcausal import InputError, lingam
from retailcausal.discovery import Knowledge
from retailcausal.discovery.knowledge import as_rules


def test_order_is_transitive_through_required_arrows_and_tiers():
    rules = Knowledge(required=[("a", "b")], tiers=[["b"], "c"]).rules(list("abcd"))
    assert rules.after[2, 0]
    assert rules.forbidden[0, 2]
    assert not rules.forbidden[3].any()
    assert not rules.forbidden[:, 3].any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"required": [("a", "b")], "forbidden": [("a", "b")]}, "both required"),
        ({"required": [("a", "b"), ("b", "c"), ("c", "a")]}, "cycle"),
        ({"required": [("b", "x"), ("x", "a")], "tiers": [["a"], ["b"]]}, "cycle"),
        ({"tiers": [["a"], ["a", "b"]]}, "repeat 'a'"),
        ({"tiers": "ab"}, "list of groups"),
        ({"forbidden": ("Pm", "Pr")}, "pairs"),
        ({"required": [("a", "a")]}, "two different"),
    ],
)
def test_contradictory_or_malformed_knowledge_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        Knowledge(**options)


def test_unknown_names_and_other_types_are_refused():
    with pytest.raises(InputError, match="Did you mean 'Pr'"):
        as_rules(Knowledge(forbidden=[("Q", "pr")]), ["Pr", "Q"])
    with pytest.raises(InputError, match="must be a Knowledge"):
        as_rules([("Q", "Pr")], ["Pr", "Q"])


@pytest.mark.parametrize("seed", range(5))
def test_a_variable_known_to_come_last_is_not_fitted_to_find_the_order(seed):
    data = np.random.default_rng(seed).exponential(size=(150, 4)).cumsum(axis=1)
    known = Knowledge(tiers=[["x0", "x2", "x3"], ["x1"]])
    fit = lingam(data, knowledge=known)
    # Each of the other three, given each subset of the remaining two.
    assert fit.estimate.sample.likelihood.fit.cache_info().misses == 3 * 4
    assert ", ".join(fit.order) == fit.score_orders()["order"][0]
