"""What the prose of notebooks/price_leadership.py states in words."""

# The specification curve
assert majorities[RETAILER] == 0 and majorities[MANUFACTURER] < len(kept) / 2
assert (kept["lead"] < 0).mean() >= 0.9  # the data lean to the manufacturer
assert winnable < len(kept) / 2 and of_edges < 0.5
assert decided["undecided"].mean() > decided[[RETAILER, MANUFACTURER]].mean().sum()
reach = pd.Series({c: np.ptp(table["no edge"]) for c, table in by_choice.items()})
assert set(reach.nlargest(2).index) == {"pruning", "margins"}
assert (averages["lead"] < 0).all()
assert by_choice["pruning"]["no edge"].idxmax() == "factor 1"

# How sure are we?
assert wider.min() > 2.5
assert (
    clear["the paper's choices"]
    and abs(errors.loc["ours", "lead"]) < 1.4 * reach_of["ours"]
)
assert (errors["lead"] + reach_of).max() < 0.25

# Big brands, small brands and the retailer's own
assert list(volume.drop("Dominick's").index[:2]) == big
assert all((table[RETAILER] < 0.5).all() for table in panels.values())
assert by_brand.loc[smallest, RETAILER] > big_share > by_brand.loc[own, RETAILER]
assert list(by_brand.index[by_brand["lead"] > 0]) == list(volume.index[-2:])

# Tuna
assert (tuna_panels["All specifications"][RETAILER] < 0.5).all()
assert tuna_shares["lead"] < 0 and tuna["week"].nunique() > 253

# Do the assumptions hold?
assert (held.loc["at most one Gaussian shock"] > 0.8).all()
assert (held.loc["independent shocks"] < 0.6).all() and (held.loc["all four"] < 0.5).all()

# An arrow that we know
assert backwards["ICA"].max() < 0.1 and guarded["Q → Pr"] < 0.15
for method in ("direct", "likelihood"):
    assert backwards[method, "levels"] > 0.5 > backwards[method, "logs"] > 0.15

# Exercise 1
assert (cells.loc[product, [RETAILER, MANUFACTURER]].max() > 0.5).all()

# Exercise 2
assert counts.loc["Q → Pr", "Q in thousands"] > counts.loc["Q → Pr", "as given"]
assert counts.loc[RETAILER, "Pm in cents"] > counts.loc[MANUFACTURER, "Pm in cents"]

# Exercise 3
assert (by_block["weeks"] > 1.5 * by_block["series as if independent"]).all()

# Quoted by the front page
export(
    series=len(series),
    specifications=len(kept),
    most_retailer=f"{kept[RETAILER].max():.0%}",
)
