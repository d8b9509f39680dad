"""What the prose of notebooks/own_data.py states in words."""

# A file is not yet a series
assert (careless == "Pr → Pm").sum() >= 6 and (guarded == "undecided").sum() >= 10
assert np.allclose([week["Pr"], week["Pm"]], [retail, retail * (1 - row["PROFIT"] / 100)])

# The scanner command
assert len(found) >= 12 and abs(found["coefficient"].mean() - 0.6) < 0.05
assert edges.query("decided and cause == 'Pr' and effect == 'Pm'").empty

# A file as people save it
assert same == len(edges) == len(again)

# Do you have enough weeks?
assert shares.loc["26 weeks", "Pm → Pr"] < 0.5 < shares.loc["104 weeks", "Pm → Pr"]
assert shares["Pr → Pm"].max() < 0.1

# Reading a report
assert juice.lost_signs and (~juice.series["independent"]).mean() > 0.5
assert (restored != "no edge").sum() < (recorded != "no edge").sum()
assert recorded.str.contains("→").mean() < 0.5

# The survey command
assert spoilt["q2"].corr(spoilt["q3"]) < ratings["q2"].corr(ratings["q3"]) / 2
assert study.fit["rmsea"] > 0.1
assert study.weakest == "distribution" and study.sem.nobs == len(ratings)
assert abs(removal["change"]) < 0.1 * (removal["with"] - removal["constant"])

# Exercise 1
assert abs(between["coefficient"].median() - 1) < 0.02
assert "typical margin" in misread.html()

# Exercise 2
assert right["63 averages"] < right["63 weeks"]

# Exercise 3
assert np.isclose(direct.fit["chisq"], mediated.fit["chisq"], rtol=1e-4)
assert mediated.sem.total_effects.loc["q1", "distribution"] > 0.15
assert (direct.weakest, mediated.weakest) == ("distribution", "price")
