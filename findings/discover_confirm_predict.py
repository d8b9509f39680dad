"""What the prose of notebooks/discover_confirm_predict.py states in words."""


def kept(votes):
    return [(a, b) for a, b in pairs if votes.get((f"{a} and {b}", "no edge"), 0) < 0.5]


# Discover
assert kept(votes) == graphs["discovered"]
assert set(votes["Pr and Pm"].index) == {"no edge", "undecided"}

# Confirm
z = tested["estimate"].abs() / tested["blocks of weeks"]
assert fits["discovered"].fit["df"] == 7 and wider.min() > 3
assert z["Pm", "Q"] < 1.96 < z.drop(("Pm", "Q")).min()
assert paths(whole)["Pm", "Q"] > 1.96 * paths(whole, "se")["Pm", "Q"]

# Fit cannot confirm a direction
assert np.allclose(indices.loc["Pm → Pr"], indices.loc["Pr → Pm"])
assert indices.loc["Pr → Pm", "df"] == 6 and indices.loc["Pr → Pm", "cfi"] > 0.95

# Predict
assert 0.95 * errors["SEM"] < errors["network"] < errors.iloc[0] and covered < 0.87

# A price cut
assert 0.9**b < margin / (margin - 0.1)
assert answers["sales"].between(22, 45).all() and (answers["gross profit"] < 0).all()
assert np.allclose(answers.loc["Pm → Pr", "unit cost"], 0)
assert by_sem.loc["Pr → Pm", "unit cost"] < -1
assert np.ptp(by_blocks) > 2 * np.ptp(own)

# A rehearsal with a known answer
assert kept(rehearsal_votes) == graphs["Pr → Pm"]
assert (
    rehearsal_votes["Pr and Pm"].drop(["Pr → Pm", "undecided"], errors="ignore").sum()
    < 0.15
)
miss = rehearsed - truth
assert (miss.loc["right graph", ["sales", "unit cost"]].abs() < [6, 1.5]).all(axis=None)
assert (miss.loc["advertising left out", "sales"] > 6).all()
assert (miss.loc["arrow reversed", "sales"].abs() < 6).all()
assert truth["gross profit"] > 0 > rehearsed.loc["arrow reversed", "gross profit"].max()
assert (miss.loc["average cost", "unit cost"] > 1).all()
assert (miss.loc["average cost", "gross profit"] < 0).all()

# Exercise 1
assert by_period.loc["early", "path"] < by_period.loc["middle", "path"]

# Exercise 2
assert np.ptp(broken) > 1
