"""What the prose of notebooks/accounts.py states in words."""

# The lost minus sign
early = files.groupby("file", sort=False).head(1)
late = files.drop(early.index)
assert len(early) == 4 and (early["suspect"] > 0).all() and not signed_early.any()
assert (
    len(late) == 2 and late["first"].min() == 181 and late["first"].max() < 190
)  # April 1993
assert (early["slope"].dropna() - 2).abs().max() < 0.1 and early["slope"].count() >= 2
suspect = (files["suspect"] / files["rows"]).groupby("file")
assert (suspect.last() < suspect.first() / 5).sum() == 2
assert after < before / 2

# The average cost of stock
assert np.allclose(average, [2, 1.25, 1.25, 1.5])

# A channel where we know the answer
misfit = gaps.drop(HELD_BACK).abs()
assert len(misfit) == 13 and misfit.stack().idxmax() == (
    "correlation of Pr and Pm",
    "neither",
)
assert (misfit.drop(columns="neither") ** 2).mean().max() < 0.5**2
assert (gaps.loc[HELD_BACK].abs().idxmax() == "Pr unchanged").all()
assert (gaps.loc["Pr unchanged"] < 0).all() and worlds["retailer"].link < 0.25

# Four worlds, three views
assert all(counts["no edge"].mean() > runs / 2 for counts in seen.values())
assert abs((seen["manufacturer"] - seen["calendar"])["Pm → Pr"].mean()) < 0.2 * runs
assert every["Pm → Pr"] > 3 * every["Pr → Pm"]
assert seen["calendar"].loc["true price", "Pm → Pr"] > 0.1 * runs
shifts = [
    abs(counts.loc["signs lost"] - counts.loc["average cost"]).max()
    for counts in seen.values()
]
assert np.mean(shifts) < 0.2 * runs

# Where a false retail lead appears
assert (
    by_margin.xs(0, level=1).mean() > 0.5 > by_margin.xs(0.2, level=1).max()
    and thinnest > 0.5
)
assert signs_kept < 0.1 and reverse > 2 * by_margin.xs(0.2, level=1).mean()
assert (
    by_habit["likelihood"].max()
    > 0.5
    > by_habit["likelihood"].xs("no stock", level=1).max()
)
assert worst[0] < 1 and guarded < 0.25 and by_habit["protocol"].max() < 0.5

# From arrow to power
assert power["average cost"]["Pr → Pm"] < 0.3 and longer < 0.4 * runs
assert strong["true price"].loc[1, "Pr → Pm"] > runs / 2
assert strong["average cost"].loc[1, "Pm → Pr"] > runs / 3

# Exercises
assert changed.loc["no forward buying", "Pr → Pm"] > runs / 2
assert changed.loc["a week late", "no edge"] > 0.7 * runs
assert caught[0.3] > caught[0] + 0.1

export(
    lead_found=f"{power['average cost']['Pr → Pm']:.0%}",
    lead_found_true_price=f"{power['true price']['Pr → Pm']:.0%}",
    lead_reversed=f"{power['average cost']['Pm → Pr']:.0%}",
)
