"""What the prose of notebooks/convergence.py states in words."""

import numpy as np

# Two stories, one set of facts
assert nodes["drop"].is_monotonic_decreasing and nodes["weights"].is_monotonic_decreasing

# The saving, by hand
assert abs(predicted_saving(39 * 85) - nodes.loc["BD", "saving"]) < 1.5

# Pulling weakness and width apart
assert miss < 0.06 and np.ptp([weak_bd, strong_bd, noise, rescored]) < 0.06
assert max(weak_sm, strong_sm, narrow_bd) < 0.35 * weak_bd
assert (real["saving"] - real["predicted"]).abs().max() < 2
assert grid["loss"].groupby(level=1).agg(np.ptp).max() < 2 and strongest > 0.45

# Would a larger or noisier network gain more?
assert np.allclose(by_size.pct_change().iloc[1:], 1, atol=0.5)
assert by_sd.is_monotonic_decreasing

# Is a lower loss faster learning?
assert sooner.min() > 0.8 and np.ptp(sooner) < 0.8 and nll_apart.max() < 2

# SEM-guided node dropout
assert abs(slope - (1 - p)) < 0.02
assert weak["guided dropout"] > weak["uniform dropout"] + 0.005
assert max(abs(weak["guided dropout"]), abs(even["guided dropout"])) < 0.025
assert weak["hard removal"] > 0 > even["hard removal"] + 0.015

# The author's best reply
assert np.allclose(robust["Weak BD"], robust["Strong BD"], atol=0.05)

# Exercises
assert lean["weights"] == 12 * 85 and abs(lean["saving"] - predicted_saving(12 * 85)) < 1.5
assert abs(slow - by_hand) < 0.5 and slow > nodes.loc["BD", "kl"] + 2
assert rc.fit_sem(whole.flat_model, bumped[:1000]).weakest_node("FP") == "BD"
assert misled.idxmin() == "hard removal" and misled.idxmax() == "nothing"
assert misled["hard removal"] < misled["guided dropout"] - 0.05

export(weak_drop=f"{weak_bd:.0%}", strong_drop=f"{strong_bd:.0%}")
