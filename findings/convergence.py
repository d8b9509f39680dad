"""What the prose of notebooks/convergence.py states in words."""

# Two stories, one set of facts
assert nodes["drop"].is_monotonic_decreasing and nodes["weights"].is_monotonic_decreasing

# The gain, by hand
assert abs(predicted_gain(39 * 85) - nodes.loc["BD", "gain"]) < 1.5

# Pulling weakness and width apart
assert miss < 2 and abs(for_strength["mean"]) < 0.1 * mean_gain["weak BD"]
assert mean_gain["weak SM"] < 0.35 * mean_gain["weak BD"]
assert mean_gain["weak BD, held as one score"] < 2

# Try it
assert (losses.max() - losses.min()).max() < 2 and (losses[60] - losses[0]).min() > 30

# Would a larger or noisier network gain more?
assert sizes["mean"].is_monotonic_increasing
assert np.allclose(sizes["mean"].pct_change()[1:], 1, atol=0.5)
assert noises["mean"].iloc[:4].is_monotonic_decreasing and noises.loc[1, "kl_gain"] < 0.5
assert by_noise[1]["loss"].mean() > 2 * nodes.loc["BD", "loss"]

# Is a lower loss faster learning?
assert sooner["loss"].drop(1, level=1).between(0.8, 2.8).all()
assert sooner["nll"].max() < 0.2
for curve in curves.values():
    tenth = curve.xs(10, level="epoch").groupby("network")["kl"].mean()
    assert tenth["before"] - tenth["after"] < 1

# SEM-guided node dropout
assert abs(slope - (1 - p)) < 0.02

# The trial
means = pd.DataFrame({world: gain.mean() for world, gain in over_nothing.items()})
assert (means.loc[GUIDED] - means.loc["uniform dropout"])[[paper, narrow]].min() > 0.005
assert means.loc[GUIDED].abs().max() < 0.02
assert means.loc["hard removal", paper] > 0 > 0.015 + means.loc["hard removal", even]
assert scores[paper]["nothing"].mean() > 0.15
assert first_drops.drop("hard removal").abs().max(axis=None) < 0.05
assert first_drops.loc["hard removal", paper] > 2 * first_drops.loc["hard removal", narrow]

# Objections and limits
assert np.allclose(by_reading["weak BD"], by_reading["strong BD"], atol=0.05)

# Exercise 1
assert abs(before["kl"] - after["kl"] - predicted_gain(12 * 85)) < 0.6

# Exercise 2
assert abs(slow - by_hand) < 0.5 and slow > weak["kl_gain"] + 2

# Exercise 3
assert misled.weakest_node("FP") == "BD"
assert found["score"].idxmin() == "hard removal"
assert found.loc["hard removal", "score"] < found.loc[GUIDED, "score"] - 0.05

# Quoted by the front page
export(weak_drop=f"{nodes.loc['BD', 'drop']:.0%}", strong_drop=f"{drops['strong BD']:.0%}")
