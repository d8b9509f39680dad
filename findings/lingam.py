"""What the prose of notebooks/lingam.py states in words."""

# Four weeks by hand
assert np.allclose(np.polyfit(weeks["Pm"], weeks["Pr"], 1), [1, 1.5])
assert np.allclose(np.polyfit(weeks["Pr"], weeks["Pm"], 1), [0.5, 0])

# The Darmois-Skitovich theorem
assert (
    rc.lingam(dial[0]).evidence["log_ratio"].item()
    < 11
    < 50
    < rc.lingam(dial[2]).evidence["log_ratio"].item()
)

# Independent component analysis
assert abs(angle - np.degrees(np.arcsin(0.7)) / 2) < 5
assert abs(bell - 3).max() < 0.5 and bounded.max() < 2.6

# From sources to a graph
assert order == ["Pm", "Pr", "Q"] and np.allclose(B, ica.connections(W))
assert np.allclose(B.loc[order, order], truth.instantaneous, atol=0.2)

# Total effects
assert abs(totals.query("cause == 'Pm' and effect == 'Q'")["total"].item() + 0.96) < 0.12

# A flaw: the answer depends on the units
assert by_units["Standardised first"].nunique() == 1
assert published.min() < published["none"] - 0.3 and published["Q × 100"] > 0.85
for name in ("Pm", "Pr"):
    scaled = [x * changes[f"{name} × 100"] for x in samples[:20]]
    last = [rc.lingam(x, "ica", standardise=False).order[-1] for x in scaled]
    assert last.count(name) > 10

# Two better searches
assert fit.order == ["Pm", "Pr", "Q"]
assert pooled["Likelihood"] < pooled["DirectLiNGAM"] < pooled["ICA-LiNGAM"]
assert errors.loc["mildly skewed", "ICA-LiNGAM"] > 0.25
assert kept > 0.8 and np.mean(forward) > 0.99

# Knowing when not to answer
assert all(
    rc.lingam(x, **as_published).edges["pvalue"].item() < 1e-10 for x in traps.values()
)
from retailcausal.discovery.evidence import margin

assert margin(250) == 5 and not evidence.loc[list(traps), "decided"].any()
assert evidence.loc["Hidden cause", "reason"].item() == "dependent shocks"
assert abs(evidence.loc["Gaussian shocks", "log_ratio"].item()) < margin(1000)
assert real.loc[1000].idxmax() == "Pm → Pr" and real.loc[250, "Pm → Pr"] > 0.75
assert gaussian.loc[1000].idxmax() == "weak evidence" and guesses.mean() < 0.1
assert confounded.loc[4000].idxmax() == "dependent shocks"
assert false_arrows[[120, 250]].mean() > max(0.05, false_arrows[1000])

# A first look at real prices
assert {a.reason for a in first_look.arrows if "Pr" in a[:2]} == {"tied values"}
assert not rc.discovery.assumptions_held(first_look)["no autocorrelation"]

# Exercise 1
assert min(seen["1 Gaussian"].values()) > 0.7
assert seen["2 Gaussian"]["Pm → Pr"] < 0.2 and seen["2 Gaussian"]["Pr → Q"] > 0.7

# Exercise 2
assert levels[0.5]["in theory"] > 10 * levels[1.0]["in theory"]
assert all(abs(row["simulated"] - row["in theory"]) < 0.07 for row in levels.values())

# Exercise 3
assert objections["skewed"] > 0.9 and objections["gaussian"] < 0.2
assert {a.reason for one in told for a in one.arrows} == {"assumed"}

# Exercise 4
assert (
    tally["noise 0.05"].idxmax() == "Pm → Pr" and tally["noise 2.0"].idxmax() == "Pr → Pm"
)
