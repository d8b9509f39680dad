"""What the prose of notebooks/higher_moments.py states in words."""

# Two models
backward = data.x - np.polyval(np.polyfit(data.y, data.x, 1), data.y)
assert np.corrcoef(data.y, backward**2)[0, 1] > 0.3

# Third moments can
assert np.allclose(predictions["observed"], predictions["Model 1, x → y"])
assert (
    np.array(predictions["Model 2, y → x"]) < np.array(predictions["observed"]) - 0.5
).all()

# The test of overall fit
assert reverse_score > 100 > 4 * true_score

# Four outcomes
assert named > 0.8 and decided < 0.3
for some, reason in zip(
    tests.values(), ["", "", "weak evidence", "dependent shocks"], strict=True
):
    assert np.mean([t.reason == reason for t in some]) > 0.65

# Overall fit with three variables
assert rejected["chain"].iloc[0] < 0.3 and rejected["chain"].iloc[1:].min() > 0.85
assert rejected["with an advert"].min() > 0.7
assert 10 < fits.query("Market == 'chain' and Order == 'Pm, Pr, Q'")["T2"].median() < 20

# Size and power of the test
assert abs(overall.loc["model", "size"] - 0.05) < 4 * error
assert overall.loc["sample", "size"] > 0.055
assert (
    rates["power"].iloc[:, 0].min() > 0.8
    and rates.loc["heavy-tailed", "power"].iloc[1] < 0.3
)

# How non-Gaussian is enough?
assert curve["right"].iloc[0] < 0.8 and curve["right"].loc[1:].min() > 0.9
assert (
    curve["named"].min() > 0.8
    and curve["decided"].iloc[0] < 0.35 < 0.8 < curve["decided"][1]
)
assert {claim.verdict for claim in claims.values()} == {"reproduced"}

# Real prices
assert recorded.idxmax() == "Pm → Pr" and restored.idxmax() == "both fit" and mended < 0.05
assert restored.get("Pm → Pr", 0) < recorded["Pm → Pr"] / 2
assert t2["As recorded"] > 11.07 > t2["Signs restored"]

# Exercise 1
assert abs(rows["skewed cause"][1] - rows["skewed cause"][2]) < 0.1
assert rows["skewed shock"][1] > rows["skewed shock"][0] + 0.5
assert all(row[3] == "x → y" for row in rows.values())

# Exercise 2
assert one_row[10] > 0.7 and one_row[2] < 0.2

# Exercise 3
assert curved.reason == "dependent shocks"

# Exercise 4
assert fooled.table["T2"].idxmin() == "y → x"
