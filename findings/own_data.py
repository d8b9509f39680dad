"""What the prose of notebooks/own_data.py states in words."""

# Bundles and gaps in a scanner file
assert abs(careless["elasticity"]) < 0.2 and abs(careless["pass-through"] - 1) < 0.1
assert np.allclose([week["Pr"], week["Pm"]], [retail, retail * (1 - row["PROFIT"] / 100)])

# The scanner command
assert np.allclose([elasticity, passed], planted, rtol=0.2)
assert (products["moves_first"] == "neither").sum() >= 3
assert arrows["Pm", "Pr"] > 8 and set(edges.query("effect == 'Q'")["reason"]) == {"assumed"}

# A file as people save it
assert np.allclose(again[numbers], products[numbers])

# How many stores and weeks are enough?
assert (reach.loc[104] < reach.loc[26]).all() and (reach[64] < reach[4]).all()
assert reach.loc[104, 64] > reach.loc[104, 4] / 4

# Reading a scanner report
assert result.lost_signs["negative"] == 0 and result.restored
assert not result.series["prices"].str.contains("→").any()

# The survey command
assert spoilt["q2"].corr(spoilt["q3"]) < ratings["q2"].corr(ratings["q3"]) / 2
assert study.fit["rmsea"] > 0.1 and largest["lower"] > 0
assert study.weakest == "distribution" and study.sem.nobs == len(ratings)
assert abs(removal["change"]) < 0.1 * worth
by_sem = study.sem.paths.set_index("cause")["std_all"]
by_network = study.effects.set_index("cause")["estimate"]
assert by_sem["distribution"] < 0 < by_network["distribution"] < 0.15
assert by_sem["customers"] - by_sem["price"] > 0.1
assert by_network["customers"] - by_network["price"] < 0.05

# Findings
assert 1.7 < careless["pass-through"] / planted["pass-through"] < 2.5

# Exercise 1
assert np.allclose(misread.products["pass_through"], 1, atol=0.02)
assert np.allclose(misread.products["elasticity"], products["elasticity"])
assert "typical margin" in misread.html()

# Exercise 2
assert slope > -1.5 and np.allclose(counted["elasticity"], -2.5, atol=0.4)
assert (counted["elasticity_upper"] - counted["elasticity_lower"]).is_monotonic_increasing

# Exercise 3
assert np.isclose(direct.fit["chisq"], mediated.fit["chisq"], rtol=1e-4)
assert mediated.sem.total_effects.loc["q1", "distribution"] > 0.15
assert (direct.weakest, mediated.weakest) == ("distribution", "price")
