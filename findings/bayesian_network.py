"""What the prose of notebooks/bayesian_network.py states in words."""

from retailcausal.network import INITIAL_KL

# A distribution at each node
assert np.isclose(stores["joint"].sum(), 1) and np.isclose(doing, 0.2) and seeing > doing

# The ELBO
assert np.allclose(fitted["KL / n"], fitted["exact posterior"], atol=2e-3)
assert (
    fitted["KL left out"][1] < 0.005 and fitted["KL not divided by n"][1] > 2 * exact["sd"]
)
assert abs(fitted["KL not divided by n"][0]) < abs(exact["mean"])
assert abs(elbo - line.log_evidence()) < 1e-3

# Every weight pays
assert abs(per_weight - INITIAL_KL) < 0.02

# The reparameterisation trick
assert np.allclose(gradients["from the formula"], gradients["mean of the draws"], atol=0.02)
assert (gradients["sd of one draw"] > 0.3 * gradients["from the formula"].abs()).all()

# Flipout
assert np.allclose(outputs["row by row"], outputs["Flipout"])
assert (
    np.ptp(outputs["shared"], axis=0).max()
    < 1e-12
    < np.ptp(outputs["Flipout"], axis=0).max()
)

# The variance of the gradient
assert reduction[256] > 5 and reduction[4] < 2.5 and 0.75 < reduction[1] < 1.33
assert relative.loc[256, "shared"] > 0.7 * relative.loc[64, "shared"]
assert relative.loc[256, "flipout"] < 3 * relative.loc[256, "independent"]

# Vadam
assert all(np.allclose(fit["mean"], target["mean"], atol=0.03) for fit in found.values())
assert np.allclose(widths["flipout"], 1, atol=0.15) and abs(widths["vadam", 1] - 1) < 0.3
assert 1.5 < widths["vadam", 4] < widths["vadam", 32]

# A network in the shape of the graph
assert set(network.families.values()) == {"rating"}
assert (
    0.85 < covered.mean() < 0.95
    and forecast["sd"].mean() < 0.9 * forecast["observed"].std()
)

# Where the world bends
truth = 100 * np.tanh(lines / 20)
assert np.abs(curve["mean"] - truth).mean() < 0.4 * np.abs(straight - truth).mean()

# Choosing the outcome's distribution
chosen, forced = (row for _, row in scores.iterrows())
assert chosen["family"] in ("lognormal", "gamma") and chosen["intervals below zero"] == 0
assert forced["intervals below zero"] > 0.3
assert chosen["held-out log-likelihood"] > forced["held-out log-likelihood"] + 0.2
cheap = future["price"] < 1.1
short = [
    abs(b["mean"][cheap].mean() - 400 * 1.05**-3 * np.exp(0.32)) for b in bands.values()
]
assert short[0] < short[1]

# The effect of an intervention
assert abs(done_slope - 0.3) < 0.1 and seen_slope > done_slope + 0.25
assert np.allclose(effects["estimate"], pd.Series(planted), atol=0.1)
assert (
    5 * (effects["upper"] - effects["lower"]) < one_firm["upper"] - one_firm["lower"]
).all()

# Exercise 2
assert spreads.loc[0.99, "marginal_sd"] > 4 * spreads.loc[0.99, "sd"]

# Exercise 3
assert spurious["lower"] > 0 and abs(path) < 0.1

# Exercise 4
assert (wider > variance).all(axis=None)
