"""What the prose of notebooks/structural_var.py states in words."""

# A market with a memory
assert passed_on.median().iloc[0] > 0.7 and abs(passed_on.median().iloc[1] - 0.5) < 0.05
assert demand.median().iloc[0] > -0.8 and found_var > 0.75 * runs > found_raw

# By hand
assert m1[2, 0] < -0.4 and abs(b1[2, 0]) < 0.3
assert fit.lags == 1 and np.allclose(fit.instantaneous, b0)
assert np.allclose(fit.lagged[0], b1) and np.allclose(fit.residuals, u)

# Standard errors of lagged effects
sales = fit.coefficients.query("effect == 'Q'").set_index("cause")
assert sales.loc["Pr", "pvalue"] < 0.01
assert sales["coefficient"].abs().idxmax() == "Pr"

# Granger causality
assert predicts.loc["Pm"].min() > 0.9 and predicts["Pm"].max() < 0.17
assert predicts.loc["Pr", "Q"] < 0.5

# Impulse responses
lost = responses.query("shock == 'Pr' and response == 'Q'")["estimate"].to_numpy()
assert abs(lost[0] + 1) < 0.2 and abs(lost[1:]).max() < 0.5
right, wrong = assumed.values()
assert np.allclose(wrong.loc[0, ["Pr", "Q"]], 0) and right.loc[0, "Pr"] > 0.3

# How many lags?
assert chosen["AIC"][0].lags == 2 and held["no autocorrelation"][0]
assert not held["independent shocks"][0]
assert one_lag > 40 and 0 < memory_left < len(panel) / 2 and reordered > 0

# Missing weeks
assert gapped.median()["gaps closed"] > 0.55 > gapped.median()["gaps kept"] > 0.45

# Three tests, and where to aim them
steady, promoted, walk, residual = (row for _, row in rejected.iterrows())
assert steady["ADF", "no constant"] < 0.2 and steady["ADF", "constant"] > 0.9
assert walk["ADF", "constant"] < 0.2 and residual["ADF"].min() > 0.9
assert (rejected["KS", "N(0, 1)"] == 1).all() and promoted.iloc[2:].min() > 0.9
assert max(steady.iloc[3:].max(), residual.iloc[3:].max()) < 0.2
assert walk.iloc[3:].min() > 0.4

# If prices wander
assert stable["Estimated root below 1"].min() > 0.85
assert (
    stable["Unit root rejected"].iloc[0] < 0.17 < 0.9 < stable["Unit root rejected"].iloc[1]
)
ends = pd.DataFrame(long_run).iloc[[0, -1]]
assert (ordered > 0.9 * runs).all() and np.allclose(ends.iloc[0], 0.5, atol=0.06)
assert ends.iloc[1, :2].max() < 0.75 and abs(ends.iloc[1, 2] - 1) < 0.1

# Who closes the gap?
assert (alpha["Pr"] < 0).all() and retail_adjusts > 0.8 * len(panel)
assert 0.7 * len(panel) < agrees["error correction"] < len(panel)

# Exercise 1
assert both.order == ["Pr", "Pm"]
assert both.granger().set_index("cause")["pvalue"].idxmin() == "Pm"
assert np.allclose(both.var.reduced[0], [[0, 0.5], [0, 0.3]], atol=0.1)

# Exercise 2
assert abs(links[0]) < 0.07 and links[1] > 0.4
