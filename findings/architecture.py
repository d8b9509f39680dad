"""What the prose of notebooks/architecture.py states in words."""

import numpy as np

# Figure 4, from the model itself
for node in inputs:
    smaller = Published.for_blocks(without(split, node)["blocks"])
    assert network.weight_count - smaller.weight_count == cost.loc[node, "weights"]
assert share.idxmax() == "BD" and share.idxmin() == "AS"

# The network in Keras
kernels = [layer.kernel_mean for layer in model.layers if isinstance(layer, DenseFlipout)]
assert [tuple(kernel.shape) for kernel in kernels] == [d.shape for d in network.layers]
assert apart.mean() < 0.04 and apart.max() < 0.1

# What the output can say
assert 100 < needed_t1 < 1000 and 29 < total.mean() < 31

# Does the network predict?
assert abs(skill["mean 25"]) < 0.04 and stuck["mean 25"] >= 0.8 * SURVEYS
assert skill["mean 35"] > 0.04 and stuck["mean 35"] == 0
assert skill["mean 30, wider"] < skill["mean 35"]
assert (fits["skill"] < fits["regression"]).all()
assert (fits.query("stuck and scale != 'mean 25'")["skill"] < 0).all()
assert 0.04 < free["skill"].mean() < regression / 2
assert free["correlation"].mean() > 0.5 and free["sd"].mean() < total.std() / 2

# Tuning hyperparameters
assert np.ptp(again) > 0.01
assert slow.nunique() == 1 or searched[slow].mean() > searched[~slow].mean()

# Does width reveal a missing cause?
assert narrower.tolist() == [False, True]
assert chosen["straight"].max() <= 2 < chosen["curved", False] < chosen["curved", True]
assert all(by_width[name, False].min() > by_width[name, True].max() for name in truths)
assert not sorts and worth_of_as > 0.1

# Exercises
assert by_hand == scored.weight_count < network.weight_count / 2
assert abs(curse[1]) < 0.01 < curse[10] < curse[100] < curse[1000]
assert floor_cost[0] < 0.08 and 0.25 < floor_cost[5] / regression < 0.75

export(
    bd_share=f"{share['BD']:.0%}",
    skill_low=f"{skill['mean 25']:z.2f}",
    skill_high=f"{skill['mean 35']:.2f}",
    skill_regression=f"{regression:.2f}",
)
