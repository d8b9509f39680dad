"""What the prose of notebooks/channel_power.py states in words."""

# Why leading might pay
offers = np.linspace(0, 4, 401)
assert offers[np.argmax(offers * (4 - offers) / 2)] == 2  # the leader's best margin

# What a scanner file holds
dives = series.index[series.Pm < 0.95 * np.minimum(series.Pm.shift(1), series.Pm.shift(-1))]
losses = rc.data.mend_lost_signs(juice)[0].loc[rows.index].set_index("week")["loss"]
assert len(dives) > 2 and losses[dives].mean() > 0.5
assert 42 not in rows.week.to_numpy()
assert len(panel) == 16 and juice.margin.min() >= 0 and lift > 2

# The shape of the data
assert (described["skewness"].idxmax(axis=1) == "Q").all()
assert (described["kurtosis"].idxmax(axis=1) == "Q").all()
assert (np.sign(described["correlation"]) == [1, -1, -1]).all(axis=None)
assert len(claims) == 6 and held >= 5

# Regression cannot draw an arrow
assert np.allclose(both["Pr on Pm"][1:], both["Pm on Pr"][1:]) and both["Pr on Pm"][1] > 5
assert abs(np.subtract(*(x.Pm.corr(x.Pr) for x in news.values()))) < 0.1

# Exercise 1
assert all(table.min(axis=None) > 0.7 for table in between.values())

# Exercise 3
assert timing.abs().idxmax() == 0 and timing[-1] < 0 and timing[1] < 0
