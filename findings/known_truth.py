"""What the prose of notebooks/known_truth.py states in words."""

# The demand arrow
assert demand["right"].iloc[0] > 0.9 and (demand["reversed"].iloc[1:4] > 0.25).all()
assert (demand[["right", "reversed"]].iloc[5:] == 0).all(axis=None)
assert demand.loc["PC, in logarithms"].idxmax() == "undecided"
assert (
    one["Pr"].value_counts().iloc[0] > 20
    and one.nlargest(5, "Q")["feature"].gt(0).sum() >= 4
)

# The checks at work
assert fooled["on trust"].min() > 0.6 and fooled.loc["purchase", "two checks"] > 0.85
assert fooled["two checks"].mean() > 0.4
assert fooled["all seven"].mean() < 0.05 and fooled["all seven"].max() < 0.15
assert set(stopped_by[["purchase", "count", "rating, 1 to 7", "floor"]]) == {"tied values"}
assert stopped_by[["curved effect", "curved scale", "one typing error"]].tolist() == [
    "curved reverse",
    "curved scale",
    "few events",
]
assert set(reasons) == {"tied values"}

# The light tunnel
assert not {cause for cause, _ in true} & {effect for _, effect in true}
assert wrong.iloc[:3].min() > 0.45 and (marks["absent"] >= marks["reversed"]).all()
assert marks.loc["The book's rule", "undecided"] == marks.loc["The book's rule"].sum()
assert marks.sum(axis=1).idxmin() == "PC"

# A model rejected as a whole
assert shared > 0.6 and shocks["ir_1"].abs().corr(expected) > 0.25
assert local_wrong > len(local) / 4 and evidence["model_p"].max() < 1e-10

# Is silence all that the rule offers?
assert careful["right"] > careless["right"] / 4
assert careful["reversed"] + careful["absent"] <= careful["right"] / 10

# What to do when nothing is decided
assert (
    assumed.edges["reason"].tolist() == ["assumed"] and assumed.arrows[0].coefficient < -1
)

# Exercise 1
assert unmasked.most_common(1)[0][0] == "undecided"
assert unmasked["reversed"] > (unmasked["right"] + unmasked["reversed"]) / 50

# Exercise 2
assert told["reversed"] == 0 and told["absent"] > 10
assert told["right"] > 1.5 * marks.loc["PC", "right"]

# Exercise 3
assert (
    cost["skewed effect, 250 rows"]["decided"]
    > 30
    > cost["skewed cause, 250 rows"]["decided"]
)
assert cost["skewed cause, 250 rows"]["curved reverse"] > 8
assert cost["skewed cause, 1,000 rows"]["decided"] > 30

# Exercise 4
assert mismeasured["y → x"] > 20

export(
    series=len(series),
    reversed_on_trust=f"{demand['reversed'].iloc[2]:.0%}",
    tunnel_wrong_published=f"{wrong['ICA-LiNGAM as published']:.0%}",
    tunnel_wrong_pc=f"{wrong['PC']:.0%}",
)
