"""What the prose of notebooks/sem.py states in words."""

# The tempting analysis: regress the totals
assert naive.loc["AS → FP", "from totals"] < 0.72 - 0.15
assert 0.05 < naive.loc["SM → FP", "from totals"] < 0.12

# Equations 3 and 4
assert two_ways.min() > S[:2, 2:].max() and tiny.fit["df"] == 1
assert abs(best.x[4] - paths_of(tiny).item()) < 1e-3
assert abs(len(four) * best.fun - tiny.fit["chisq"]) < 1e-3
assert abs(best.x[4] - two_ways.mean()) < 0.05

# Fitting Figure 3
assert flat.fit["pvalue"] < 1e-6 and flat.fit["cfi"] < 0.95 and flat.fit["rmsea"] < 0.08
assert fit.fit["cfi"] > 0.97 and fit.fit["chisq"] < 1.25 * fit.fit["df"]
group = {item: name for name, items in survey.factors.items() for item in items}
top = flat.modification_indices.head(4)
siblings = top["lhs"].map(group) == top["rhs"].map(group)
assert (top["op"] == "~~").all() and siblings.equals(top["epc"] > 0) and siblings.any()
assert set(paths_of(fit).nlargest(2).index) == {"SM → AS", "AS → FP"}
miss = mended.drop(columns="truth").sub(mended["truth"], axis=0).abs()
assert miss["with sub-factors"].max() < 0.025
assert miss.loc["AS → FP"].is_monotonic_decreasing and miss.loc["AS → FP"].iloc[1] > 0.08
assert mended.loc["SM → FP", "as in Figure 3"] > 0.04

# Is BD really the weakest?
assert bias < 0.035 and bd_weakest > 0.95 and 0.5 < two_least < 0.93
assert detected[bd_paths].max() < 0.5 and (estimates[bd_paths].min() < 0).all()
assert effects.loc["SM_indirect", "ci_lower"] > 0
assert effects.loc["SM_total", "est"] > 2 * effects.loc["BD_total", "est"]

# Colliders, and what a good fit proves
assert abs(r_all) < 0.08 and r_top < -0.25
assert np.ptp(chisq) < 1e-6 and len({rival.fit["df"] for rival in rivals.values()}) == 1
apart = [f"{measurement}\n{text}".replace("~~ BD", "~~ 0*BD") for text in stories.values()]
assert np.ptp([rc.fit_sem(text, survey.data).fit["chisq"] for text in apart[:2]]) < 1e-6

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
assert ways["listwise"].nobs < 180 and ways["fiml"].nobs == 359
assert np.allclose(errors["fiml"], errors["complete"], rtol=0.15)

# Exercise 4
assert tested["FP → AS"].fit["chisq"] > tested["AS → FP"].fit["chisq"] + 500
