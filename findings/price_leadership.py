"""What the prose of notebooks/price_leadership.py states in words."""

# The specification curve
assert curve["Pr → Pm"].max() < 0.5 and leans.mean() > 0.75
assert (curve["Pm → Pr"] > 0.5).mean() < 0.5
reach = by_option["no edge"].groupby(level=0).agg(np.ptp)
assert set(reach.nlargest(2).index) == {"pruning", "margins"}
assert by_option.loc["pruning", "no edge"].idxmax() == "prune factor 1"
assert (by_option["Pm → Pr"] > by_option["Pr → Pm"]).all()

# How sure are we?
assert wider > 2.5 and net["to"].max() < 0.25
assert net.loc["as recorded", "net share"] < net.loc["signs restored", "net share"] < 0
assert net.loc["signs restored", "net share"] > -0.25

# Brands
retailer = by_brand["Pr → Pm"] / by_brand.sum(axis=1)
assert set(retailer.nlargest(3).index) == set(volume.index[-3:]) and retailer.max() < 0.5
assert retailer["Dominick's"] < 0.15

# Tuna, and the book's rule
assert (
    by_tuna["Pr → Pm"].mean() < by_tuna["Pm → Pr"].mean() and tuna["week"].nunique() > 253
)
assert all((x == "Pr → Pm").mean() < 0.5 for x in tested.values())
assert lb.tally(guarded)[["Pr → Pm", "Pm → Pr"]].sum() < 0.01 * len(guarded)
assert lb.tally(guarded)["no edge"] > 0.75 * len(guarded)
assert pd.concat(fit.edges for fit in guarded.values())["reason"].mode()[0] == "tied values"

# Exercises
assert (cells.loc[favourite, ["Pr → Pm", "Pm → Pr"]].max() > 0.5).all()
edge = by_lags["no edge"].unstack()
assert np.ptp(edge.mean(axis=0)) < np.ptp(edge.mean(axis=1))

export(
    series=len(paper),
    specifications=len(curve),
    paper_retailer=f"{paper_shares['Pr → Pm']:.0%}",
)
