"""What the prose of notebooks/study.py states in words."""

# The protocol
assert len(published) == 16 and (lags == 1).all()

# Tables 3 to 5
assert all((t.loc[["ADF", "KS"]].pvalue < 0.05).all() for t in tests.values())
assert abs(adf_ours + np.sqrt(fit.nobs)) < 1.5 and wander["Pr"] + wander["Pm"] >= 8
assert ks["as published"].pvalue.iloc[0] < 0.001
assert 0.158 < ks["as published"].statistic.iloc[0] < 0.36
jb = tests["residuals u"].loc["JB"]
assert (jb.pvalue < 0.05).mean() > 0.75
assert (jb.statistic.unstack().idxmax(axis=1) == "Q").mean() > 0.5
assert (np.sign(pd.DataFrame([x.skew() for x in u.values()]).median()) == [-1, -1, 1]).all()
assert min(row.min() for row in rejections.values()) >= 40
assert rejections["The paper's tables"]["JB"] == 46 and all(theirs["LB-lingam-applies"])
assert set(lagged.index[~lagged]) == set(tables.USED_RAW)

# The graphs
assert not any(each.edges["decided"].any() for each in pc.values())
assert np.mean(left_open) > 0.8
assert back >= 3 * forward

# Restoring the signs
assert linked["As published"] > 0.95 * total
assert linked["Signs restored"] < linked["As published"] / 2
assert 16 - counts.loc["Signs restored", "no edge"] <= (forward + back) / 2
assert (by_drink["Pm → Pr"] > by_drink["Pr → Pm"]).mean() > 0.5
assert pepper["As published"] == 15 and pepper["Signs restored"] < 4
assert np.mean(agrees) > 0.85 and cola_wider.mean() > 0.9
assert wider.loc["Signs restored"].sum() < 0.1 * wider.loc["As published"].sum()

# Choices that should not matter
for table in (counts, drinks):
    assert table.loc["Pm in cents", "Pr → Pm"] > table.loc["Pm in cents", "Pm → Pr"]
    others = table.drop("Pm in cents")
    assert (others["Pr → Pm"] < others.sum(axis=1) / 2).all()
assert wider.loc["As published"].idxmax() == "Pm → Pr"

# The book's rule
assert (
    not pd.concat([counts, drinks])
    .filter(like="book", axis=0)
    .filter(like="→")
    .any(axis=None)
)
assert reasons.mode()[0] == "tied values"
assert held["independent shocks"] <= 5 and held["non-Gaussian shocks"] >= 13

# Is it just too little data?
assert right[250] > 0.75 and right[1000] > 0.8 and false_lead < 0.3 * runs
found_leader = planted["retailer"]["Pr → Pm"], planted["manufacturer"]["Pm → Pr"]
assert all(each["253 weeks"] > runs / 2 for each in found_leader)
assert sum(found_leader)["112 weeks"] < sum(found_leader)["253 weeks"]

# Exercises
assert rescaled["Likelihood, thousands"].equals(rescaled["Likelihood, packs"])
assert by_unit["Q → Pr"].iloc[1] > by_unit["Q → Pr"].iloc[0] + 3
assert not rescaled["Protocol, thousands"]["prices"].equals(one["prices"])
assert blind["reports an arrow"].iloc[0] > 0.9 and blind["reports an arrow"].iloc[1] < 0.3

export(
    forward=forward,
    back=back,
    drinks=total,
    drinks_linked=linked["As published"],
    drinks_linked_restored=linked["Signs restored"],
    drinks_forward=as_recorded["Pr → Pm"],
    drinks_forward_restored=as_restored["Pr → Pm"],
)
