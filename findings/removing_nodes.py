"""What the prose of notebooks/removing_nodes.py states in words."""

import numpy as np

# Figure 1: the headline
assert drop.loc["no BD", ["loss", "val_loss"]].between(0.5, 0.65).all()
assert np.ptp(typical(curves).loc[(10, "flipout"), "loss"]) < 1.5
assert by_reading.between(0.5, 0.75).all() and by_reading.min() < 0.625 < by_reading.max()

# Figure 5: every removal
assert drop.loc["no BD", "loss"] > drop.loc["no SM", "loss"] > drop.loc["no AS", "loss"]
assert start.loc[("vadam", "no BD"), "loss"] > 0.6 * start.loc[("vadam", "full"), "loss"]
assert np.ptp(by_hand["ratio"]) < 0.05 and by_hand["ratio"].between(0.8, 0.95).all()

# Table 2: where training ends
assert our_change < 0.1
assert ends["our lowest"].groupby("inference").mean().idxmin() == "vadam"

# Vadam's rising loss
assert (m["training rise"] < 0.25).all()
assert gap.iloc[0] > 0.3 and gap.iloc[1] > gap.iloc[0] / 2 and gap.iloc[2] < gap.iloc[0] / 2

# The same experiment on a real survey
assert sem.weakest_node() == "BD"
assert real_drop["no BD"] > 0.45 > 2 * real_drop[["no SM", "no AS"]].max()
assert 0 < skill["full"] < skill["no BD"] + 0.03 < skill["regression"]
assert skills["no BD"].mean() > skills["full"].mean() - 0.02

# How each verdict varies with the scale
assert held.iloc[:, :4].all(axis=None)
assert not held[["Table 2's order", "Vadam's training loss rises"]].any(axis=None)
assert not held.iloc[:, -2:].loc["mean 25"].any() and held.iloc[:, -2:].any().all()
assert worlds["mean 25"].scores["skill"]["vadam"].mean() < 0.05
assert (
    m["Both's end"] > TABLE_2.loc["both", "full"] - TABLE_2.loc["flipout", "full"]
).all()

# Exercises
assert running[1] > running[2] > running[len(minima)]
assert 0 < large_drop < drop.loc["no BD", "loss"] - 0.08

export(
    drop=f"{drop.loc['no BD', 'loss']:.0%}",
    real_drop=f"{real_drop['no BD']:.0%}",
    real_skill_full=f"{skill['full']:z.2f}",
    real_folds_better=int((skills["full"] > 0).sum()),
    real_folds=len(skills),
    real_skill_pruned=f"{skill['no BD']:.2f}",
    real_skill_regression=f"{skill['regression']:.2f}",
)
