"""What the prose of notebooks/pc.py states in words."""

# Directed acyclic graphs
assert {("Pm", "Q"), ("Crop", "Q"), ("Crop", "Pr")} <= set(correlated)

# Conditional independence
assert np.isclose(z, test.z) and abs(r) < 0.1

# A robust test
assert alarms["robust"].max() < 0.09 and alarms["Fisher's z"].iloc[-1] > 0.18
assert abs(alarms.iloc[0, 0] - alarms.iloc[0, 1]) < 0.03

# Colliders and d-separation
assert abs(fisher_z(market, *pair).correlation) < 0.1
assert fisher_z(market, *pair, "Pr").correlation < -0.2
assert (answers["d-separated"] == (answers["partial correlation"].abs() < 0.1)).all()

# The algorithm
assert ideal.trace["stage"].str.startswith("skeleton").sum() == 5
assert ideal.trace["why"].str.endswith(": a collider").sum() == 1
assert ideal.trace["change"].tail(2).tolist() == ["Pr → Q", "Rival → Q"]
assert relation(ideal.edges, "Crop", "Pm") == "undecided"

# Markov equivalence
assert np.allclose(manufacturer_leads, retailer_leads)
assert [found.edges["decided"].sum() for found in classes.values()] == [0, 0, 0, 2]
assert classes["Manufacturer leads"].edges.equals(classes["Retailer leads"].edges)
contracted = pc_oracle(stories["Manufacturer leads"], knowledge=contract)
assert contracted.edges["reason"].tolist() == ["assumed"] * 2

# The stable skeleton
assert published_changes > 0 and our_changes == 0

# Choosing the level
for size in (100, 250):
    assert total.loc[size, 0.1] < total.loc[size, 0.001]
    assert total.loc[size, 0.1] < total.loc[size].min() + 0.35

# PC on orange juice
assert undirected > len(fits) / 2
assert "rows are not independent" in repr(rc.pc(rc.data.juice_series(21, 1)))
assert any("weak evidence" in one.edges["reason"].tolist() for one in panels.values())
assert bolder > len(fits) - undirected

# Exercise 1
assert relation(misled.edges, "Rival", "Q") == "no edge"
assert relation(misled.edges, "Pr", "Q") == "Q → Pr"

# Exercise 2
assert false_colliders.iloc[0, 0] > max(
    false_colliders.iloc[1, 0], false_colliders.iloc[0, 1]
)
