"""What the prose of notebooks/architecture.py states in words."""

from retailcausal.studies.rogers.protocol import variant

# Figure 4, from the model itself
for node in inputs:
    smaller = Published.for_blocks(variant(inputs, f"no {node}"))
    assert network.weight_count - smaller.weight_count == cost.loc[node, "weights"]
assert cost["weights"].idxmax() == "BD" and cost["weights"].idxmin() == "AS"

# What the output can say
assert (total < lowest_mean).mean() > 0.1 and needed_t1 > 300
assert abs(misfit["Weibull"] - misfit["Gaussian"]) < 0.05

# Weibull or Gaussian?
assert scores["normal", 0.01] - scores["normal", 1.0] > abs(
    misfit["Weibull"] - misfit["Gaussian"]
)

# Tuning
assert np.ptp(reruns) > ranked[1] - ranked[0]
assert min(ranked[0], reruns.min()) > baselines["regression on two totals"]

# What width is for
assert chosen["straight"].max() <= 2 < chosen["curved", False] < chosen["curved", True]
assert all(by_width[name, False].min() > by_width[name, True].max() for name in truths)

# The test on the paper's network
assert not (wider["AS hidden"] >= 0.8 * surveys and wider["AS seen"] <= 0.2 * surveys)
assert linear["AS hidden"] - linear["AS seen"] > 0.02

# Exercise 1
assert by_hand == scored.weight_count < network.weight_count / 2

# Exercise 2
assert abs(curse[1]) < 0.01 < curse[10] < curse[100] < curse[1000]

# Exercise 3
assert floor_cost[0] < 0.08 and floor_cost[8] > 0.15

# Quoted by the front page
export(bd_share=cost.loc["BD", "share of the network"])
