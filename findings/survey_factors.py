"""What the prose of notebooks/survey_factors.py states in words."""

# A stand-in for the survey
assert dummies.shape[1] == 39 > survey.items.shape[1]
r = survey.items.corr()
for own in scales.values():
    within = r.loc[own, own].to_numpy()[np.triu_indices(len(own), 1)].mean()
    assert within > r.loc[own].drop(columns=own).mean(axis=None) > 0.1
assert r.loc[scales["AS"], scales["FP"]].mean(axis=None) > 0.25
assert survey.items.corrwith(survey.data["BD"]).abs().mean() < 0.18

# Factors, loadings and communality
assert np.allclose(by_hand, package, atol=1e-5)
assert np.allclose(by_hand, planted, atol=0.15)

# How many factors?
assert first.kmo > 0.85 and first.bartlett["pvalue"] < 1e-6 and above_one > 10
assert abs(plain.table.loc[3, "eigenvalue"] / plain.table.loc[3, "threshold"] - 1) < 0.2
assert reduced.table.loc[3, "eigenvalue"] > 1.25 * reduced.table.loc[3, "threshold"]

# Rotation
assert np.allclose(fits["none"].communalities, found.communalities)
stray = {r: np.sort(fit.loadings.abs(), axis=1)[:, :-1].mean() for r, fit in fits.items()}
assert min(stray, key=stray.get) == "oblimin"
assert (fits["none"].loadings["F1"] > 0.3).all()
assert placed >= 29 and between.min(axis=None) > 0.15

# Reliability
assert (table["omega"] - table["truth"]).abs().max() < 0.04
assert ((split_table["omega"] - split_table["truth"])[["AS", "FP"]] > 0.07).all()

# Reading Table 1
assert np.abs(six["eigenvalue"].to_numpy() - printed["eigenvalue"]).max() < 0.2
assert six.loc[2, "BD"] > 0.9 and six.loc[6, "BD"] < 0.005
first_axis = 100 * six.loc[1, printed.index]
assert (first_axis - printed["% of variance"]).abs().max() < 5
assert first_axis.idxmin() == "BD" and first_axis.iloc[:4].between(20, 25).all()
assert last_two[2] > 1.5 * last_two[0] and abs(last_two[1] - last_two[0]) < 0.05

# A real survey
assert two.factors == 2 and test["pvalue"] < 0.001
assert two.assignment[["q1", "q2", "q3", "q4", "q5", "q6"]].nunique() == 1
assert three_factors.assignment[["q1", "q5", "q6"]].nunique() == 1
assert three_factors.assignment[["q2", "q5", "q9"]].nunique() == 3

# Exercises
assert np.allclose(other["eigenvalue"], six["eigenvalue"], atol=0.2)
assert other.loc[2, "SM"] > 0.7
assert 0.17 < peeking.corr(total) < 0.38 and abs(null.data["BD"].corr(total)) < 0.15
assert rc.sem.reliability(turned).loc["all", "alpha"] < table.loc["SM", "alpha"] - 0.1
