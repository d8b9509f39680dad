"""What the prose of notebooks/sem.py states in words."""

# Attenuation
assert shrunk < 0.72 - 0.07 and 0.03 < phantom < 0.12

# The implied covariance
assert two_ways.min() > S[:2, 2:].max() and tiny.fit["df"] == 1
assert abs(best.x[4] - paths_of(tiny).item()) < 1e-3
assert abs(len(four) * best.fun - tiny.fit["chisq"]) < 1e-3
assert abs(best.x[4] - two_ways.mean()) < 0.05

# Fit indices
assert wrong.fit["pvalue"] < 1e-6 and wrong.fit["srmr"] < 0.08
assert abs(wrong.fit["rmsea"] - 0.06) < 0.015
assert ((fits["chisq"] / fits["df"]).iloc[[0, 2]] - 1).abs().max() < 0.25
group = {item: name for name, items in survey.factors.items() for item in items}
top = wrong.modification_indices.head(4)
siblings = top["lhs"].map(group) == top["rhs"].map(group)
assert (top["op"] == "~~").all() and siblings.equals(top["epc"] > 0) and siblings.any()
assert set(paths_of(fit).nlargest(2).index) == {"SM → AS", "AS → FP"}
miss = mended.drop(columns="truth").sub(mended["truth"], axis=0).abs()
assert miss["right SEM"].max() < 0.025
assert (miss.loc[["AS → FP", "SM → FP"], "sub-factors ignored"] > [0.08, 0.04]).all()

# Is BD really the weakest?
assert largest < 0.49 and 0.03 < spread < 0.09
assert bias < 0.035 and bd_weakest > 0.95 and 0.5 < two_least < 0.93
assert detected[bd_paths].max() < 0.5 and (estimates[bd_paths].min() < 0).all()
assert effects.loc["SM_indirect", "ci_lower"] > 0
assert effects.loc["SM_total", "est"] > 2 * effects.loc["BD_total", "est"]

# Colliders, and what a good fit proves
assert abs(r_all) < 0.08 and r_top < -0.25
assert np.ptp(chisq) < 1e-6 and len({rival.fit["df"] for rival in rivals.values()}) == 1
apart = [f"{measurement}\n{text}".replace("~~ BD", "~~ 0*BD") for text in stories.values()]
assert np.ptp([rc.fit_sem(text, survey.data).fit["chisq"] for text in apart[:2]]) < 1e-6

# Composite reliability, AVE and HTMT
assert (fit.validity.factors["composite_reliability"] > 0.8).all()
for node in ("AS", "FP"):
    assert fit.validity.factors.loc[node, "ave"] < 0.5
    assert (survey.loadings[survey.blocks[node]] ** 2).mean() < 0.5
pair = fit.validity.pairs.set_index(["first", "second"]).loc["AS", "FP"]
assert np.isclose(pair["htmt"], htmt) and 0.74 < htmt < 0.9 and not pair["fornell_larcker"]

# Factor indeterminacy
assert np.allclose(survey.items.corrwith(plus), survey.items.corrwith(minus))
assert np.isclose(plus.corr(minus), 2 * rho**2 - 1) and in_both < 27
assert (actual - fit.determinacy).abs().max() < 0.06

# A real survey
assert paths_of(designed).idxmax() == "price → overall"
assert paths_of(revised).idxmax() == "results → overall"
assert (
    revised.weakest_node() == "reach"
    and paths_of(revised, "pvalue")["reach → overall"] > 0.05
)
assert 0.1 < revised.fit["rmsea.robust"] < designed.fit["rmsea.robust"]

# Exercise 2
assert np.ptp(sensitivity["chi-square"]) < 1e-6
assert sensitivity["AS → FP"].is_monotonic_decreasing

# Exercise 3
assert reputation.pairs["distinct"].tolist() == [True, False, True]
assert reputation.pairs["htmt"].max() > 0.9
assert reputation.factors.loc["performance", "ave"] < 0.4

# Missing answers
assert ways["listwise"].nobs < 180 and ways["fiml"].nobs == 359
assert np.allclose(errors["fiml"], errors["complete"], rtol=0.15)

# Exercise 4
assert tested["FP → AS"].fit["chisq"] > tested["AS → FP"].fit["chisq"] + 500

export(bd_weakest=f"{bd_weakest:.0%}")
