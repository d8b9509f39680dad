"""What the prose of notebooks/discover_confirm_predict.py states in words."""

from retailcausal.studies.lai_bessler.leadership import RETAILER

# Discover
assert discovered == [("Pr", "Q")]

# Confirm
z = tested["estimate"].abs() / tested["blocks of weeks"]
assert fits["discovered"].fit["df"] == 7 and wider.min() > 3
assert z["Pm", "Q"] < 1.96 < z.drop(("Pm", "Q")).min()
assert tested.loc[("Pm", "Q"), "estimate"] > 1.96 * whole.loc[("Pm", "Q"), "se"]

# Fit cannot confirm a direction
assert np.allclose(indices.loc[MANUFACTURER, shown], indices.loc[RETAILER, shown])
assert indices.loc[RETAILER, "df"] == 6 and indices.loc[RETAILER, "cfi"] > 0.95

# Predict
assert 0.95 * errors["SEM"] < errors["network"] < errors.iloc[0] and covered < 0.87

# A price cut
assert 0.9**b < margin / (margin - 0.1)
assert cut["sales"].between(22, 45).all() and (cut["gross profit"] < 0).all()
assert (
    np.allclose(cut.loc[MANUFACTURER, "unit cost"], 0)
    and sem.loc[RETAILER, "unit cost"] < -1
)

# A rehearsal with a known answer
for table in rehearsed.values():
    miss = table - table.loc["truth"].iloc[0]
    assert (miss.loc["right graph", ["sales", "unit cost"]].abs() < [6, 1.5]).all(axis=None)
    assert (miss.loc["advertising left out", "sales"] > 6).all()
    assert (miss.loc["arrow reversed", "unit cost"].abs() > 1).all()
assert (miss.loc["booked cost", "unit cost"] > 1).all()
assert (
    leading.loc["truth", "gross profit"].item()
    > 0
    > leading.loc["arrow reversed", "gross profit"].max()
)
for table, arrows in zip(found.values(), study.GRAPHS.values(), strict=True):
    assert set(map(frozenset, table[["cause", "effect"]].to_numpy())) == set(
        map(frozenset, arrows)
    )
    assert set(map(tuple, table.query("decided")[["cause", "effect"]].to_numpy())) <= set(
        arrows
    )

# Exercise 1
assert by_period.loc["early", "path"] < by_period.loc["middle", "path"]

# Exercise 2
assert np.ptp(broken) > 1
