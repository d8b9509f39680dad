"""What the prose of notebooks/bootstrap.py states in words."""

from retailcausal.graphs import relation

# One sample, one graph
assert max(strongest) < 1e-20 and len({tuple(one.order) for one in blind}) > 1

# The bootstrap
assert 0.5 < widths.iloc[0] / widths.iloc[1] < 2
assert abs(estimates.median().iloc[0] - pass_through(market)) < 0.03
assert min(spread.share("Pm", "Pr"), spread.share("Pr", "Q")) > 0.9

# Does 90% mean 90%?
assert covered.mean() > 0.75

# Far enough from Gaussian?
assert right[True] > 0.93 > right[False] and lopsided > 0.2
assert rates["steady"].iloc[0] < 0.3 and rates["steady"].iloc[3] > 0.9
assert hidden["steady"] > 0.5 > hidden["decided"] and hidden["non_gaussian"] > 0.9
assert hidden["pm_first"] < 0.2

# How steady are the arrows for juice?
assert leaning.min() >= 3
assert steady < len(juice) / 2
edges = pd.concat(one.edges for one in juice.values())
at_price = edges[(edges["cause"] == "Pr") | (edges["effect"] == "Pr")]
assert set(at_price["reason"]) == {"tied values"}

# Bands for responses
retail = responses.query("shock == 'Pm' and response == 'Pr'").set_index("horizon")
assert retail["estimate"].idxmax() in (1, 2, 3)
assert (retail["upper"] - retail["lower"]).diff(4)[4] > 0
assert from_pm.loc[1, "estimate"] < 0.5 < from_pm.loc[12, "estimate"]
searched, assumed = (table.iloc[0] for table in sales.values())
assert assumed["upper"] < 0 and searched["upper"] == 0 and searched["lower"] < -100
assert searched["estimate"] == 0 and not searched["decided"]

# When each price answers the other
assert relation(acyclic.edges, "Pm", "Pr") == "undecided"
assert "dependent shocks" in acyclic.edges["reason"].tolist()
weight = acyclic.instantaneous.loc[["Pm", "Pr"], ["Pm", "Pr"]].sum().sum()
assert min(abs(weight - 0.8), abs(weight - 0.5)) > 0.08

# Two models that fit equally well
assert np.allclose(by_hand[1][[0, 1], [1, 0]], [1.25, 2])
assert len(candidates.stable) == 1 and len(candidates.models) >= 2
assert np.allclose(candidates.stable[0], haggling.instantaneous, atol=0.15)

# Is a loop what is wrong with juice?
assert with_loop > 0 and still_dependent > len(juice) / 2

# Exercise 1
assert pc_spread.share("Pm", "Pr") < 0.2
assert pc_spread.edges.query("cause == 'Pm' and effect == 'Pr'")["undecided"].item() > 0.8

# Exercise 2
assert np.mean(kept) < 0.15

# Exercise 3
assert len(mistaken.models) == 2 and mistaken.reason == "dependent shocks"

# Exercise 4
assert sizes["Pr"].autocorr() > 2 / np.sqrt(sizes["Pr"].count())
