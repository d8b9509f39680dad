"""What the prose of notebooks/study.py states in words."""

# One series, step by step
assert len(published.fits) == 16 and (published.findings()["lags"] == 1).all()

# Table 3: unit roots
assert all((t.loc["ADF"].pvalue < 0.05).all() for t in tests.values())
assert abs(ours_adf.median() + np.sqrt(118)) < 1.5 and wander["Pr"] + wander["Pm"] >= 8

# Table 4: Kolmogorov-Smirnov
assert all((t.loc["KS"].pvalue < 0.05).all() for t in tests.values())
assert ks["as published"].pvalue.iloc[0] < 0.001
assert 0.158 < ks["as published"].statistic.iloc[0] < 0.36

# Table 5 and Figure 1: Jarque-Bera
jb = tests["residuals u"].loc["JB"]
assert (jb.pvalue < 0.05).mean() > 0.75
assert (jb.statistic.unstack().idxmax(axis=1) == "Q").mean() > 0.5
assert (np.sign(pd.DataFrame([x.skew() for x in u.values()]).median()) == [-1, -1, 1]).all()
assert (rejections["u, sound form"] >= 40).all()

# PC
assert not any(each.edges["decided"].any() for each in pc.fits.values())
assert pc.findings().iloc[:, 2:].value_counts().idxmax() == (
    "undecided",
    "undecided",
    "no edge",
)

# LiNGAM, as published
assert back >= 3 * forward
assert counts.loc["Pieces rerun", "Pm → Pr"] > counts.loc["Pieces rerun", "Pr → Pm"]

# Choices that should not matter
lead = by_unit["Pm → Pr"] - by_unit["Pr → Pm"]
assert (lead.loc[:2] > 0).all() and (lead.loc[10:] < 0).all()
assert by_unit.loc[2, "Pm → Pr"] > back / 2
assert counts.loc["Standardised", ["Pr → Pm", "Pm → Pr"]].sum() < forward + back
assert counts.loc["Signs restored", ["Pr → Pm", "Pm → Pr"]].sum() < forward + back

# A clue in Table 4
assert (colas.Pm < colas.Pr).mean() > 0.9 and wider.mean() < 0.25 and agree.mean() > 0.85

# The sound analysis
reasons = pd.concat([each.edges for each in sound.fits.values()])["reason"].value_counts()
assert reasons.get("", 0) < reasons.sum() / 2
assert reasons["dependent shocks"] > reasons.get("weak evidence", 0)
assert (
    held["independent shocks"].sum() <= 3 and held["at most one Gaussian shock"].sum() >= 13
)
assert held["no autocorrelation"].sum() < 12
arrows = counts[["Pr → Pm", "Pm → Pr"]].sum(axis=1)
assert arrows["Sound, signs restored"] < arrows["Sound"] <= 8
assert sound.count("Pm → Pr") > sound.count("Pr → Pm")

# Is it just too little data?
assert shares.loc[("Published", 250), "right"] > 0.75
assert (
    shares.loc[("Sound", 112), "reversed"]
    < 0.01
    < shares.loc[("Published", 112), "reversed"]
)
assert 0.65 < shares.loc[("Sound", 112), "decided"] < shares.loc[("Sound", 250), "decided"]
cost = by_family["decided", "Sound"].diff(axis=1)["250 rows"]
assert cost.idxmax() in ("heavy-tailed", "laplace", "mildly skewed")
assert found["Sound", 112].min() > 0.75 and max(false_lead) < 0.3 * runs
assert found["Published", 112, "manufacturer"] < 0.85

# Exercise 1
assert rescaled["Sound, thousands"].findings().equals(sound.findings())
assert (
    rescaled["Published, thousands"].count("Q → Pr", "Pr and Q") > counts["Q → Pr"].iloc[0]
)
assert rescaled["Published, thousands"].count("Pm → Pr") != back

# Exercise 2
assert gap < 0.08

# Exercise 3
assert by_count.loc[1, "right"].min() > 0.8 and by_count.loc[3, "right"].max() < 0.65
backwards = by_count.loc[3, "reversed"]
assert backwards["Sound"] < 0.1 < backwards["Published"]

# Quoted by the front page
export(
    forward=forward,
    cents_forward=int(counts.loc["Pm in cents", "Pr → Pm"]),
    undirected=undirected,
)
