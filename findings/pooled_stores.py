# Store and week effects
assert np.isclose(slope(panel.remove_effects(tiny, ["price", "sales"])), -2)
assert (change["sales"] / change["price"] < -4).all()
assert 0.4 < flat / steep < 0.6
assert (clouds["Store effects removed"][advertised].mean() * [-1, 1] > 0).all()

# Elasticity
assert (trials.loc["No week effects"] < -3).all()
assert (abs(trials.loc["Week effects, Poisson"] + 2) < 0.1).all()
assert trials.loc["Week effects, logarithms, zeros dropped", "1 a week"] > -1.5
assert (trials.iloc[-1] >= 0.9).all()
assert naive < adjusted < pooled
assert (estimates.iloc[:, 0] < estimates.iloc[:, 2]).mean() > 0.75
assert right_together / len(products) > right_alone and decided <= 1
assert np.mean([fit.arrows[0].reason == "dependent shocks" for fit in together]) > 0.8

# Pass-through and timing
meats = ["Pork", "Beef"]
assert (at_once.loc[meats, "upper"] < 0.3).all()
assert (long_run.loc[meats, "estimate"] > 0.6).all()
assert (long_run.loc[list(products), "estimate"] > 0).mean() > 0.75
assert (first.loc[meats, "Moves first"] == "cost").all()
assert (of_juice["Moves first"] != "neither").sum() == 1
assert predicts["Cost predicts"] > predicts["Price predicts"]
assert shared["feature"] > 5 * shared["cost"]

# Accounting
paid, short, long, late, noisy = (row for _, row in distortion.iterrows())
assert np.ptp(distortion["Elasticity"]) < 1e-9
assert abs(paid["At once"] - market.link) < 0.08 and paid["Long run"] > 0.8
assert paid["At once"] < short["At once"] < long["At once"]
assert abs(long["Long run"] - paid["Long run"]) < long["At once"] - paid["At once"]
assert noisy["At once"] < paid["At once"] and noisy["Long run"] < paid["Long run"]
assert all(row["Cost first"] < paid["Cost first"] for row in (short, long, late, noisy))
assert min(late.iloc[-1], noisy.iloc[-1]) > 3 * paid.iloc[-1]

# Exercises
assert np.isclose(forced, -1)
for fits in rivalry.values():
    plain, held = fits.values()
    assert abs(plain.estimate - held.estimate) < plain.upper - plain.estimate
for kind, found in upstream.items():
    assert found["Moves first"] == "neither"
    assert found["At once"] > 2 * at_once.loc[kind.capitalize(), "estimate"]

export(pooled=f"{-pooled:.1f}", naive=f"{-naive:.1f}")
