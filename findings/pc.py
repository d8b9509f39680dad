"""What the prose of notebooks/pc.py states in words."""

# A market whose graph we know
assert {("Pm", "Q"), ("Crop", "Q"), ("Crop", "Pr")} <= set(correlated)

# Holding a variable fixed
assert np.isclose(z, test.z) and abs(r) < 0.1

# Reading independence off a graph
assert abs(fisher_z(market, *pair).correlation) < 0.1
assert fisher_z(market, *pair, "Pr").correlation < -0.2
assert (answers["d-separated"] == (answers["partial correlation"].abs() < 0.1)).all()

# The algorithm
assert ideal.trace["stage"].str.startswith("skeleton").sum() == 5
assert ideal.trace["why"].str.endswith(": a collider").sum() == 1
assert ideal.trace["change"].tail(2).tolist() == ["Pr → Q", "Rival → Q"]
assert relation(ideal.edges, "Crop", "Pm") == "undecided"

# What PC cannot know
assert np.allclose(manufacturer_leads, retailer_leads)
assert [found.edges["decided"].sum() for found in classes.values()] == [0, 0, 0, 2]
assert classes["Manufacturer leads"].edges.equals(classes["Retailer leads"].edges)

# With real samples
assert published_changes > 0 and our_changes == 0

# Choosing the level
for rows in (100, 250):
    assert total.loc[rows, 0.1] < total.loc[rows, 0.001]
    assert total.loc[rows, 0.1] < total.loc[rows].min() + 0.35

# PC on orange juice
assert undirected > len(fits) / 2
assert sum(bool(table_1(one.residuals, 0.1)[1]) for one in fits) > len(fits) - undirected

# Exercise 1
assert relation(misled.edges, "Rival", "Q") == "no edge"
assert relation(misled.edges, "Pr", "Q") == "Q → Pr"

# Exercise 2
assert false_colliders.iloc[0, 0] > max(
    false_colliders.iloc[1, 0], false_colliders.iloc[0, 1]
)
