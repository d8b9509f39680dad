"""What the prose of notebooks/removing_nodes.py states in words."""

# Figure 1: the headline
assert 0.42 < drops.loc["flipout", "no BD"] < 0.62
assert np.ptp(protocol.at_epoch(10).median()["flipout"]) < 1.5
assert (
    readings["drop"].between(0.42, 0.72).all() and readings["drop"].idxmin() == "both heads"
)

# Figure 5: every removal
for inference in ("flipout", "both"):
    assert drops.loc[inference, "no BD"] > 0.35 > drops.loc[inference, "no SM"]
    assert drops.loc[inference, "no SM"] > drops.loc[inference, "no AS"]
    assert abs(drops.loc[inference, "no AS"]) < 0.07
typical = protocol.at_epoch(1).median()  # Vadam's first epoch has rare, wild values.
saved = typical.xs("full", level=1) - typical.xs("no BD", level=1)
assert saved["vadam"] < saved["flipout"] / 2
assert typical["vadam"].max() < 0.7 * typical["flipout", "full"]
assert np.ptp(by_hand["ratio"]) < 0.05 and by_hand["ratio"].between(0.8, 0.95).all()
assert (
    abs(fall["nll"]) < 0.12 * fall["kl"] and parts["kl"]["no BD"] < parts["kl"]["full"] / 3
)

# Table 2: where training ends
assert final.max() < 1.12 * final.min()
assert ends["lowest"]["vadam"].mean() < ends["lowest"]["flipout"].mean() + 1
assert (ends["mean"] - ends["lowest"])["vadam"].mean() > (ends["mean"] - ends["lowest"])[
    "flipout"
].mean()

# Does the network predict?
assert gain["flipout"].max() < 0.03 and other["rc.fit_network, all columns"] > 0.1
assert other["Regression, three scores"] > gain[held_out.columns].max() + 0.03
assert abs(other["Regression, no BD"] - other["Regression, three scores"]) < 0.05
assert other["Regression, no AS"] < other["Regression, three scores"] - 0.06
assert spread["flipout"] < 0.4 * line.std()
assert last_kl < 0.05 * parts["kl"]["full"]

# Vadam's rising loss
assert rises["vadam"].mean() > rises["flipout"].mean() + 0.1
assert min(overfit[:2]) > overfit[2] and overfit[1] > 0.2

# Does Vadam regularise Flipout?
assert gain["both"].mean() < other["Regression, three scores"] / 2
assert (
    abs(
        (protocol.at_epoch(50, "val_loss") - protocol.at_epoch(50))["flipout"].median(
            axis=None
        )
    )
    < 0.5
)

# Exercise 1
assert (running["lowest"].diff().dropna() < 0).all()

# Exercise 2
assert 0 < large_drop < drops.loc["flipout", "no BD"] - 0.08
