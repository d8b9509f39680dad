"""What the prose of notebooks/accounts.py states in words."""

# The average cost of stock
assert np.allclose(booked, [2, 1.25, 1.25, 1.5])

# The lost minus sign
assert evidence["negative"] == 0
assert abs(below.median() - 2) < 0.1 and abs(by_side.loc[False, "median"]) < 0.1
assert link["restored"] < link["cautious"] < 0.6 * link["as recorded"]

# A channel where we know the answer
assert moments["restored"].shape == (11, 22)
assert fitted["distance"].drop("neither").max() < 0.5 < fitted.loc["neither", "distance"]
assert all(fit.gaps.abs().idxmax() == "Pr unchanged" for fit in fits.values())
assert fitted["weeks of stock"].max() < 1 and worlds["retailer"].link < 0.25

# Four worlds, four views
assert found[RETAILER].drop("retailer", level=0).max() < 0.45
assert edge["manufacturer", "booked cost"] < edge["manufacturer", "true price"]
assert edge["neither", "signs lost"] - edge["neither", "true price"] > 0.2
assert edge["neither"][["booked cost", "signs restored"]].max() < 0.25
assert face.loc[("neither", "signs lost"), "lead"] < 0
assert face.loc[("calendar", "true price"), MANUFACTURER] > 0.35
assert 0.08 < rule.loc[("calendar", "true price"), MANUFACTURER] < 0.6
assert paper.loc[("retailer", "booked cost"), RETAILER] < 0.2
assert found.xs("PC", level="method")[[RETAILER, MANUFACTURER]].max(axis=None) < 0.3

# By averaging
assert wrong.loc[corner, "likelihood"] > 0.5
assert wrong.xs("no stock", level=2).max(axis=None) < 0.5
assert wrong.xs(1, level=1).max(axis=None) < 0.5
assert wrong[[some[0], "evidence rule"]].max(axis=None) < 0.5

# By lost signs
assert faked[some[0]].xs(0, level=1).mean() > 0.5
assert faked[some[0]].xs(0.2, level=1).max() < 0.4 and faked["evidence rule"].max() < 0.25
assert unsigned.xs((0.2, some[0]), level=[1, 2])["lead"].max() < 0

# From arrow to power
assert (
    power.loc["link 1", some[0]]
    < 0.5
    < strong.loc[("link 1", "true price", some[0]), RETAILER]
)
assert power.loc["link 0.25", "likelihood"] > 0.6
assert backwards[some[0]] > 0.25
assert (
    power.loc["link 1", "likelihood"]
    < strong.loc[("link 1", "true price", "likelihood"), RETAILER]
)
assert (
    seen.min() > 0.7
    and real["real juice", "signs restored"].loc["likelihood", "no edge"] > 0.5
)

# What an analyst can check
ratio, keeps = signs["Pm's moves over Pr's"], signs["Pm keeps its direction"]
assert ratio["flipped by lost signs"] > 1 > ratio.drop("flipped by lost signs").max()
assert keeps["fitted world, booked cost"] > keeps["fitted world, true price"]

# Exercise 1
assert late["no edge"].iloc[0] < 0.3 and late["no edge"].iloc[1] > 0.7

# Exercise 2
assert (stuck["lead"] < 0).all()

# Exercise 3
assert caught["losses found"].iloc[0] > caught["losses found"].iloc[-1] + 0.1
