"""What the prose of notebooks/survey_factors.py states in words."""

# A stand-in for the survey
assert dummies.shape[1] == 39 > survey.items.shape[1]
r = survey.items.corr()
for own in survey.factors.values():
    within = r.loc[own, own].to_numpy()[np.triu_indices(len(own), 1)].mean()
    assert within > r.loc[own].drop(columns=own).mean(axis=None) > 0.1
assert survey.items.corrwith(survey.data["BD"]).abs().mean() < 0.18

# One factor, by hand
assert np.allclose(by_hand, package, atol=1e-5)
assert np.allclose(by_hand, planted, atol=0.15)

# How many factors?
assert first.kmo > 0.85 and first.bartlett["pvalue"] < 1e-6
assert above_one > 10
assert plain.factors < 5 <= reduced.factors
assert first.eigenvalues[1] > 2.5 * first.eigenvalues[2]

# Rotation
assert np.allclose(fits["none"].communalities, found.communalities)
stray = {r: np.sort(fit.loadings.abs(), axis=1)[:, :-1].mean() for r, fit in fits.items()}
assert min(stray, key=stray.get) == "oblimin"
assert (fits["none"].loadings["F1"] > 0.3).all()
assert placed >= 29 and between.min(axis=None) > 0.15

# Can we add the items up?
excess = table["omega"] - table["truth"]
assert abs(excess["SM"]) < 0.04 and (excess[["AS", "FP"]] > 0.07).all()
assert sums_r < nodes_r

# Reading Table 1
assert np.abs(axes["eigenvalue"].to_numpy() - printed["eigenvalue"]).max() < 0.6
assert axes.loc[2, "BD"] > 0.7 and axes.loc[6, "BD"] < 0.05
assert abs(axes.loc[2, "eigenvalue"] - 1) < 0.12
first_axis = 100 * axes.loc[1, printed.index]
assert (first_axis - printed["% of variance"]).abs().max() < 8
assert first_axis.idxmin() == "BD"

# A real survey
assert two.factors == 2 and test["pvalue"] < 0.001
assert two.assignment[["q1", "q2", "q3", "q4", "q5", "q6"]].nunique() == 1
assert three_factors.assignment[["q1", "q5", "q6"]].nunique() == 1
assert three_factors.assignment[["q2", "q5", "q9"]].nunique() == 3

# Exercise 1
assert np.allclose(other["eigenvalue"], axes["eigenvalue"], atol=0.2)
assert other.loc[2, "SM"] > 0.7

# Exercise 2
assert 0.17 < peeking.corr(total) < 0.38 and abs(null.data["BD"].corr(total)) < 0.15

# Exercise 3
assert rc.sem.reliability(turned).loc["all", "alpha"] < table.loc["SM", "alpha"] - 0.1
