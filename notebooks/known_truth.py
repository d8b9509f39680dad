# %% [markdown]
# # Against known truth
#
# "Before I take your arrows to my supplier," says the store manager, "show me one that I can check. I set my prices before the week starts, and then the customers come. Does your method know that much?"
#
# So far we have marked our methods against simulations, which we built to obey the methods' own assumptions. Real data make no such promise. This chapter sets two examinations whose answers are known: the manager's, and a physical machine whose wiring is on record. Taken on trust, the methods fail both. We shall see why, and what the [book's decision rule](lingam.ipynb#the-decision-rule) can and cannot save.
#
# > **Aims.** After this chapter you can score a discovery method against a known graph, explain how ties, curves and rare events make an effect look like a cause, and read each `reason` as a rival explanation.
# >
# > **Prerequisites.** [PC](pc.ipynb), [LiNGAM](lingam.ipynb) and [structural VARs](structural_var.ipynb).
# >
# > **Time.** About 90 minutes. **Tests** the methods of Lai and Bessler (2015), sections II and III.

# %%
from collections import Counter
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.ticker import PercentFormatter
from scipy.special import expit

import retailcausal as rc
from retailcausal.data.bundled import by_week
from retailcausal.discovery import Knowledge
from retailcausal.discovery.evidence import margin
from retailcausal.plots.graphs import draw_graph
from retailcausal.plots.style import BLUE, GREY, INK, ORANGE, PALE, VERMILION
from retailcausal.publishing.page import Page

page = Page()
rng = np.random.default_rng(page.seed)

# %% [markdown]
# ## The demand arrow
#
# A supermarket fixes a week's shelf price ahead of time. Last week's sales may sway it, and so may a *forecast* of this week's. But the packs sold this week cannot. So within a week the arrow runs from Pr to Q, and a method that reports Q → Pr is wrong.
#
# We give the methods each juice in {eval}`page.pick(seminar="every fourth store", paper="every store")` of the chain, one series at a time. A VAR takes out the past, as in the paper. "On trust" means `decide=False`: the best order is reported as it stands, which is what LiNGAM programs usually do. "As published" is the paper's
# search, in the data's own units. We prune it by a Wald test, since the paper's prune factor
# would [drop many of these edges](study.ipynb#lingam-as-published) and leave less to mark.

# %%
juice = rc.data.load_juice()
stores = juice["store"].unique()[:: page.pick(seminar=4, paper=1)]
chosen = juice[juice["store"].isin(stores)]
series = [by_week(rows) for _, rows in chosen.groupby(["store", "product"])]

ica = {"method": "ica", "standardise": False, "decide": False, "robust": False}
methods = {
    "ICA-LiNGAM as published": lambda x: rc.var_lingam(x, **ica),
    "The same, Q in thousands": lambda x: rc.var_lingam(x / [1, 1, 1000], **ica),
    "Likelihood, on trust": lambda x: rc.var_lingam(x, decide=False),
    "The same, in logarithms": lambda x: rc.var_lingam(np.log(x), decide=False),
    "PC, in logarithms": lambda x: rc.var_pc(np.log(x)),
    "The book's rule": lambda x: rc.var_lingam(x),
    "The rule, in logarithms": lambda x: rc.var_lingam(np.log(x)),
}


def demand_arrow(fit):
    found = rc.graphs.relation(fit.edges, "Pr", "Q")
    return {"Pr → Q": "right", "Q → Pr": "reversed"}.get(found, found)


fits = {name: [method(x) for x in series] for name, method in methods.items()}
demand = pd.DataFrame(
    {name: Counter(map(demand_arrow, some)) for name, some in fits.items()}
)
demand = demand.T.fillna(0) / len(series)

# %% tags=["hide-input"]
INKS = {"right": BLUE, "reversed": VERMILION, "absent": ORANGE, "undecided": GREY}
INKS["no edge"] = PALE


def draw_scores(table, label):
    table = table[[name for name in INKS if name in table]]
    size = 4.6, 1.0 + 0.36 * len(table)
    ax = table.plot.barh(stacked=True, color=INKS, width=0.75, figsize=size, legend=False)
    ax.set(xlabel=label, ylabel="")
    ax.invert_yaxis()
    ax.figure.legend(loc="outside upper center", ncols=4, columnspacing=1, handlelength=1)
    return ax


ax = draw_scores(demand, f"Share of {len(series)} series")
ax.set_xlim(0, 1)
ax.xaxis.set_major_formatter(PercentFormatter(1))
page.figure(
    ax.figure,
    "demand-arrow",
    data="juice",
    caption="Taken on trust, LiNGAM often says that sales set the price, and its answer turns on units and scale. The book's rule decides nothing.",
    alt="Stacked bars for seven methods. The published method is right for nearly every series, but is often reversed once sales are counted in thousands. The likelihood on trust is often reversed too. PC is mostly undecided, and the book's rule is undecided wherever it keeps the edge.",
)

# %% [markdown]
# The published method looks superb: it is right in {eval}`f"{demand['right'].iloc[0]:.0%}"` of the series. But it [tends to put the column with the largest numbers last](lingam.ipynb#a-flaw-the-answer-depends-on-the-units), and sales are large numbers. Count the same sales in thousands of packs, and it reverses the arrow in {eval}`f"{demand['reversed'].iloc[1]:.0%}"`. Our likelihood has no such help from units, and is the better method in simulation. Here it says that sales set the price in {eval}`f"{demand['reversed'].iloc[2]:.0%}"` of the series, and in {eval}`f"{demand['reversed'].iloc[3]:.0%}"` in logarithms. (The rate differs much from
# juice to juice, and is lower in the study's sixteen series. In levels, a few record weeks sometimes leave the edge too uncertain to keep.)
#
# The book's rule makes no such mistake, for the plain reason that it decides nothing. (Nor is this a blind test of the rule, which was
# designed with this chapter's failures in view.) Is that caution or cowardice? Look at what the methods were given.

# %% tags=["hide-input"]
one = rc.data.juice_series(21, "Minute Maid 64 oz", promotions=True).dropna()
figure, ax = plt.subplots(figsize=(4.6, 3.2))
for advertised, weeks in one.groupby(one["feature"] > 0):
    look = ("x", VERMILION, "advertised") if advertised else ("o", BLUE, "not advertised")
    ax.scatter(weeks["Pr"], weeks["Q"], 14, marker=look[0], color=look[1], label=look[2])
ax.set(xlabel="Shelf price, Pr (dollars)", ylabel="Packs sold, Q")
ax.legend(title="Week")
page.figure(
    figure,
    "not-a-line",
    data="juice",
    caption="Minute Maid in store 21. Prices repeat, demand curves, and a few advertised weeks sell far more than the rest. LiNGAM's model allows none of this.",
    alt="A scatter plot of packs sold against price. Points stack in columns at a few prices. Sales are low and flat at high prices, and fan upward at low prices, where the advertised weeks lie.",
)

# %% [markdown]
# This is not a straight line plus an independent shock, in either direction. LiNGAM is choosing between two wrong models, and nothing says that the less wrong one has the right arrow. Let us take the faults one at a time.
#
# ## How an effect comes to look like a cause
#
# Inside the model, an effect is a sum of shocks, and a sum is [nearer to Gaussian than its parts](lingam.ipynb#independent-component-analysis). So LiNGAM is drawn to the variable with the stranger shape, and calls it the cause. Anything that distorts the *effect's* shape turns that clue round.
#
# ### Tied values
#
# Take the sharpest case by hand. The effect $y$ is 1 if a customer buys and 0 if not, each half the time. Suppose, falsely, that $y$ is the cause, and that $x$ is Gaussian with variance 1 and with mean $+\tfrac12$ for buyers and $-\tfrac12$ for the rest. That is a perfect LiNGAM: $x = y - \tfrac12 + e$, with a two-valued cause and an independent shock. Now ask what it says about buying, given $x$. By Bayes's rule the odds are the ratio of the two densities:
#
# $$\begin{aligned}
# \frac{P(y = 1 \mid x)}{P(y = 0 \mid x)}
# &= \frac{\exp\{-(x - \tfrac12)^2/2\}}{\exp\{-(x + \tfrac12)^2/2\}} \\
# &= \exp(x).
# \end{aligned}$$
#
# This is logistic regression, the standard model of $x$ causing a purchase. **The two stories give the very same data.** Only the backward one is a LiNGAM, so LiNGAM chooses it, its shocks pass every test of independence, and more rows only make it surer. A count, a rating and a reading with a floor or ceiling behave in much the same way.
#
# What they share is ties: many rows with one value. If the supposed *cause* has ties, it may be such an effect. If the supposed *effect* has ties and the cause has none, the model is false outright, since a continuous cause plus an independent shock never repeats a value. So the rule's first check looks at both variables. After a VAR it looks at the series as recorded, because subtracting a forecast hides the ties without undoing the harm.
#
# ### Curved effects and curved scales
#
# A *curved effect*, such as $y = \exp(x/2) + e$, gives $y$ a long tail that $x$ lacks. A *curved scale* does the same: if $\log y$ is linear in $x$, and we analyse $y$, it is again the skewed one. A strong curve leaves dependent shocks, and is caught. A gentle one is the danger. It is enough to tilt the likelihood, and too little for the test of independence to see. So the rule fits each rival, a curve the other way and a pair of curved scales, and asks the arrow to beat them.
#
# ### Few events
#
# One mistyped price is a huge shock that moves nothing else. That is the mark of an *effect*, so a typing error in the cause argues for the reverse arrow. The rule refits both directions without such wild rows.
#
# ### The checks at work
#
# In each world below, $x$ is Gaussian and causes $y$. We count how often the *reverse* arrow is reported: on trust; after the two checks that suffice inside the model, for dependent shocks and weak evidence; and after all seven.

# %%
rows = 300
worlds = {
    "purchase": lambda x, e: (x, rng.random(rows) < expit(x)),
    "count": lambda x, e: (x, rng.poisson(np.exp(x / 2))),
    "rating, 1 to 7": lambda x, e: (x, np.round(5.5 + x + e).clip(1, 7)),
    "floor": lambda x, e: (x, np.maximum(x + e, -1.5)),
    "curved effect": lambda x, e: (x, np.exp(x / 2) + e / 2),
    "curved scale": lambda x, e: (x, expit(x + e)),
    "one typing error": lambda x, e: (x + 12 * (np.arange(rows) == 0), x + e),
}
runs, cases = page.pick(seminar=100, paper=300), []
for name, world in worlds.items():
    for _ in range(runs):
        x, y = world(*rng.normal(size=(2, rows)))
        evidence = rc.lingam(pd.DataFrame({"x": x, "y": y}, dtype=float)).evidence
        cases.append(evidence.assign(world=name))

backward = pd.concat(cases).query("cause == 'y'")
fits_well = (backward["independence_p"] >= 0.05) & (backward["log_ratio"] > margin(rows))
stages = {
    "on trust": backward,
    "two checks": backward[fits_well & (backward["non_gaussianity"] > 1 + 2 * np.log(2))],
    "all seven": backward[backward["decided"]],
}
fooled = pd.DataFrame({name: some["world"].value_counts() for name, some in stages.items()})
fooled = fooled.reindex(list(worlds)).fillna(0) / runs
stopped_by = stages["two checks"].groupby("world")["reason"].agg(lambda r: r.mode()[0])

# %% tags=["hide-input"]
page.table(
    fooled.map("{:.0%}".format)
    .assign(**{"stopped mostly by": stopped_by})
    .rename_axis("World"),
    "outside-the-model",
    data="simulation",
    caption=f"How often the reverse arrow is reported, in {runs} data sets of {rows} rows. Testing the shocks is not enough. Each rival explanation needs a check of its own.",
)

# %% [markdown]
# On trust, LiNGAM is not guessing in these worlds, which would be right half the time. It is *biased* toward the wrong answer. The first two checks still let through {eval}`f"{fooled['two checks'].mean():.0%}"` of the data sets on average, and {eval}`f"{fooled.loc['purchase', 'two checks']:.0%}"` for the purchase. The whole rule lets through {eval}`f"{fooled['all seven'].mean():.1%}"`, and at worst {eval}`f"{fooled['all seven'].max():.0%}"`.
#
# Now we can read the juice's verdicts.

# %%
reasons = Counter(
    arrow.reason
    for fit in fits["The rule, in logarithms"]
    for arrow in fit.arrows
    if {arrow.cause, arrow.effect} == {"Pr", "Q"}
)
reasons

# %% [markdown]
# One store's shelf price returns again and again to a few values, so the first check stops it. That is a strong statement: **the book's rule will not direct an arrow to or from one store's shelf price.** It loses the series in which LiNGAM was right along with those in which it was wrong. But from inside one series we could not have told which were which. Exercise 1 tries.
#
# ## The light tunnel
#
# One known arrow is a short examination. For a longer one we leave the supermarket. Gamella, Peters and Bühlmann (2025) built a *light tunnel*, a box with a lamp at one end, two polarising filters that motors turn, and three light sensors along its length. A computer sets the controls at random and records the readings, so the arrows are known from the way it was built.
#
# | Controls | Readings that they move |
# |---|---|
# | `red`, `green`, `blue`: the lamp's three colours | `current`, which the lamp draws, and every sensor's infrared and visible light, `ir_1` to `vis_3` |
# | `pol_1`, `pol_2`: the filters' settings | their measured angles, `angle_1` and `angle_2`, and the third sensor, which lies behind them |
# | `l_11` to `l_32`: two small lights by each sensor | that sensor |
#
# Here is the part of the graph round the first sensor.

# %%
tunnel = rc.data.load_light_tunnel()
true = set(rc.data.light_tunnel_edges().itertuples(index=False, name=None))
slices = [tunnel[start : start + 1000] for start in range(0, len(tunnel), 1000)]

# %% tags=["hide-input"]
places = {
    name: (0.8 * k, 1.3) for k, name in enumerate(["red", "green", "blue", "l_11", "l_12"])
}
places |= {"current": (0.2, 0), "ir_1": (1.6, 0), "vis_1": (3.0, 0)}
figure, ax = plt.subplots(figsize=(4.6, 2.5))
draw_graph(sorted(a for a in true if set(a) <= set(places)), ax, positions=places, size=9)
page.figure(
    figure,
    "tunnel-graph",
    data="light tunnel",
    caption=f"Part of the tunnel's true graph. All {len(true)} arrows run from a control to a reading, and no reading moves another.",
    alt="Five controls above three readings. Red, green and blue each point to current, ir_1 and vis_1. The two small lights point to ir_1 and vis_1.",
)

# %% [markdown]
# The rows are independent, the controls are far from Gaussian, and light adds up. It is hard to imagine real data that would suit LiNGAM better. We cut the readings into ten slices of 1,000 rows, and mark every edge that a method keeps. A decided arrow is *right*, *reversed*, or *absent* from the true graph in both directions.


# %%
def mark(fit):
    for cause, effect, decided in fit.edges[["cause", "effect", "decided"]].to_numpy():
        if not decided:
            yield "undecided"
        elif (cause, effect) in true:
            yield "right"
        else:
            yield "reversed" if (effect, cause) in true else "absent"


def score(method, tables):
    return Counter(verdict for table in tables for verdict in mark(method(table)))


searches = {
    "PC": rc.pc,
    "ICA-LiNGAM as published": lambda x: rc.lingam(x, **ica),
    "Likelihood, on trust": lambda x: rc.lingam(x, decide=False),
    "The book's rule": rc.lingam,
}
marks = pd.DataFrame({name: score(method, slices) for name, method in searches.items()})
marks = marks.T.fillna(0).astype(int)
wrong = (marks["reversed"] + marks["absent"]) / (marks.sum(axis=1) - marks["undecided"])

# %% tags=["hide-input"]
page.figure(
    draw_scores(marks, "Edges kept, in ten slices").figure,
    "tunnel-scores",
    data="light tunnel",
    caption="About half or more of the arrows that PC or an unchecked LiNGAM reports are wrong, mostly by joining variables that have no arrow. The book's rule decides none.",
    alt="Stacked bars for four methods. PC keeps the fewest edges, and its decided ones are about half wrong. The two unchecked LiNGAMs keep nearly 500 edges each, of which half or more are absent or reversed. The book's rule leaves every edge undecided.",
)

# %% [markdown]
# Of the arrows that it reports, the published LiNGAM gets {eval}`f"{wrong['ICA-LiNGAM as published']:.0%}"` wrong, and our likelihood on trust {eval}`f"{wrong['Likelihood, on trust']:.0%}"`. PC leaves many edges open, and is still wrong in {eval}`f"{wrong['PC']:.0%}"` of those that it directs.
#
# ### A model rejected as a whole
#
# What is wrong with so clean a machine? We know the true graph, so we can regress each reading on its true causes and look at the true shocks.


# %%
def true_shock(reading):
    causes = tunnel[sorted(cause for cause, effect in true if effect == reading)]
    design = causes.assign(constant=1.0)
    return tunnel[reading] - design @ np.linalg.lstsq(design, tunnel[reading])[0]


shocks = pd.DataFrame({name: true_shock(name) for name in ("ir_1", "vis_1")})
expected = tunnel["ir_1"] - shocks["ir_1"]
shared = shocks["ir_1"].corr(shocks["vis_1"])
faint = sum(abs(tunnel[cause].corr(tunnel[effect])) < 0.06 for cause, effect in true)

# %% tags=["hide-input"]
figure, (left, right) = plt.subplots(1, 2, figsize=(4.6, 2.7), sharey=True)
z, dots = (
    (shocks / shocks.std())[:2000],
    {"s": 3, "alpha": 0.4, "color": INK, "linewidths": 0},
)
left.scatter(expected[:2000] / 1000, z["ir_1"], **dots)
left.set(xlabel="Expected ir_1 (thousands)", ylabel="Shock of ir_1 (s.d.)")
right.scatter(z["vis_1"], z["ir_1"], **dots)
right.set(xlabel="Shock of vis_1 (s.d.)")
page.figure(
    figure,
    "true-shocks",
    data="light tunnel",
    caption="Even the true graph's shocks are not independent. A reading's shock grows with the light (left), and moves with that of the sensor's other reading (right).",
    alt="Two scatter plots. On the left, the shock of ir_1 fans out as the expected reading rises. On the right, the shocks of ir_1 and vis_1 lie along a rising line.",
)

# %% [markdown]
# Two assumptions fail. The noise grows with the light, so a shock is not independent of its causes. And one sensor's two readings share a disturbance that is not in the file, a hidden cause: their shocks have a correlation of {eval}`f"{shared:.2f}"`. A method that allows no hidden cause must explain that with an arrow between two readings, and then mend the damage with further arrows. PC has a third trouble. For {eval}`faint` of the {eval}`len(true)` true arrows, the correlation of cause and effect is below 0.06, which 1,000 rows cannot tell from zero.
#
# The damage spreads. An order that is wrong in one place gives other variables the wrong causes, and a pair's own shocks can then pass the test while its arrow is false. Here are the arrows that pass the pair's test and have strong evidence, and so would be decided if we looked no further.

# %%
evidence = pd.concat(rc.lingam(table).evidence for table in slices)
local = evidence.query("reason == 'model rejected' and log_ratio > @margin(1000)")
local_wrong = sum(
    arrow not in true for arrow in zip(local["cause"], local["effect"], strict=True)
)
print(f"{len(local)} arrows, of which {local_wrong} are wrong")
print(f"Largest p-value of the whole model: {evidence['model_p'].max():.0e}")

# %% [markdown]
# That is why the rule also tests *every* pair of shocks, and decides nothing once the model is plainly rejected. It is the lesson of the [test of overall fit](higher_moments.ipynb#overall-fit-with-three-variables): the best order need not be a good one.
#
# ### Is silence all that the rule offers?
#
# A rule that never decided would make no errors either. So ask it smaller questions, some of which the model can answer. We give it each of the {eval}`len(list(combinations(tunnel, 2)))` pairs of columns alone. For a control and a reading, the other controls are independent and simply join the shock. For two readings, the controls become hidden causes, and there is no arrow to find.

# %%
some = slices[: page.pick(seminar=4, paper=10)]
pairs = [table[list(pair)] for table in some for pair in combinations(tunnel, 2)]
by_pair = {
    "on trust": score(lambda x: rc.lingam(x, decide=False), pairs),
    "the book's rule": score(rc.lingam, pairs),
}
by_pair = pd.DataFrame(by_pair).fillna(0).astype(int).T
by_pair = by_pair.reindex(
    columns=["right", "reversed", "absent", "undecided"], fill_value=0
)
careless, careful = by_pair.to_dict("records")

# %% tags=["hide-input"]
page.table(
    by_pair,
    "tunnel-pairs",
    data="light tunnel",
    caption=f"The likelihood's edges for every pair of columns, in {len(some)} slices. The rule keeps a good part of the right arrows and stops the wrong ones.",
)

# %% [markdown]
# On trust we get {eval}`careless["right"]` right arrows mixed with {eval}`careless["reversed"] + careless["absent"]` wrong ones. The rule decides {eval}`careful["right"]` right and {eval}`careful["reversed"] + careful["absent"]` wrong. It can speak on real data, where the model is near enough to true.
#
# ## What to do when nothing is decided
#
# An undecided arrow is not the end of the analysis. Its `reason` says what to try.
#
# | Reason | What to try |
# |---|---|
# | tied values | Use what you know about timing, as prior knowledge. For a purchase or a count, fit a model made for it |
# | dependent shocks, model rejected | Look for a hidden cause and hold it fixed. Try fewer variables |
# | weak evidence | More rows, unless the shocks are Gaussian |
# | few events | Look at those rows. They may be errors, or one episode |
# | curved reverse, curved scale | Choose the scale on other grounds, such as logarithms for sales |
#
# For the demand arrow, the manager has already told us the direction. We should *assume* it, say so, and spend the data on the arrow's size.

# %%
weeks = rc.data.juice_series(21, "Minute Maid 64 oz", promotions=True)
weeks[["Pr", "Q"]] = np.log(weeks[["Pr", "Q"]])
timing = Knowledge(tiers=["Pr", "Q"])
assumed = rc.var_lingam(
    weeks.drop(columns="Pm"), exog=["deal", "feature"], knowledge=timing
)
assumed

# %% [markdown]
# The arrow is marked *assumed*, so that nobody takes it for a discovery. With the store's recorded promotions held fixed, a price 1% higher goes with {eval}`f"{-assumed.arrows[0].coefficient:.1f}"`% fewer sales. Promotions that the file does not record may still be in that figure. [Hidden causes and pooled stores](pooled_stores.ipynb) deals with them.
#
# ## Findings
#
# - Accuracy in simulation does not carry over. On trust, our best method says that sales set the price in {eval}`f"{demand['reversed'].iloc[2]:.0%}"` of the juice series. The published method gets that arrow right largely because of its units.
# - Ties, curves and wild rows make an effect look like a cause. They bias LiNGAM toward the reverse arrow, and a test of independent shocks often misses them.
# - On the light tunnel about half or more of the arrows from PC and from unchecked LiNGAM are wrong. The data say plainly that LiNGAM's model fails, if we ask.
# - The book's rule avoids these errors mostly by declining to answer. It decides no demand arrow in one store's data, and no arrow in the whole tunnel. Keep that in mind for the [next chapter](price_leadership.ipynb), where we have no answer to check against.
#
# ## Exercises
#
# **Exercise 1.** A colleague gets round the check for ties by adding a tenth of a cent of noise to each price. The rule now decides some demand arrows. Are they to be trusted?

# %% tags=["solution"]
blurred = [x + rng.normal(0, [0.001, 0.001, 0], x.shape) for x in series]
unmasked = Counter(demand_arrow(rc.var_lingam(np.log(x))) for x in blurred)
unmasked

# %% [markdown] tags=["solution"]
# Less than they seem. The noise hides the symptom and leaves the data as they were. The other six checks stop most of the series, but of the {eval}`unmasked["right"] + unmasked["reversed"]` arrows that get through, {eval}`unmasked["reversed"]` are reversed. [Inside the model](lingam.ipynb#the-decision-rule), hardly any decided arrow is. A file whose ties have been blurred, as by averaging over stores, deserves the same doubt.

# %% [markdown]
# **Exercise 2.** Tell PC what any engineer would know: the tunnel's controls come before its readings. Which of its errors go away, and which stay?

# %% [markdown] tags=["solution"]
# No true arrow can now be reversed, and many more are found with their direction. Arrows between two readings stay, since they come from the hidden cause, and knowledge of timing says nothing about that.

# %% tags=["solution"]
readings = sorted({effect for _, effect in true})
known = Knowledge(tiers=[tunnel.columns.difference(readings), readings])
told = score(lambda x: rc.pc(x, knowledge=known), slices)
pd.DataFrame({"PC": marks.loc["PC"], "with tiers": told}).fillna(0).astype(int).T

# %% [markdown]
# **Exercise 3.** Caution has a price inside the model too. Simulate a true LiNGAM, $y = 0.8x + e$, in which only one of the two shocks is skewed and the other is Gaussian. Does it matter which? Try 250 and 1,000 rows.

# %% [markdown] tags=["solution"]
# It matters in a short sample. A skewed shock on the effect is hard to fake, and the arrow is decided. A skewed cause with Gaussian noise looks much like a curved effect the other way, and the rule often holds back. More rows settle it.

# %% tags=["solution"]
lopsided, cost = {"cause": ["skewed", "gaussian"], "effect": ["gaussian", "skewed"]}, {}
for where, families in lopsided.items():
    for n in (250, 1000):
        draws = [
            rc.data.simulate_linear({("x", "y"): 0.8}, n, families, seed=rng)
            for _ in range(40)
        ]
        said = [rc.lingam(draw.data).arrows[0].reason or "decided" for draw in draws]
        cost[f"skewed {where}, {n:,} rows"] = Counter(said)
pd.DataFrame(cost).fillna(0).astype(int).T

# %% [markdown]
# **Exercise 4 (open-ended).** Seven checks exclude seven rivals, and there are others. Add a world of your own to the experiment, in which $x$ causes $y$ and the rule decides $y \to x$ in more than a tenth of the data sets. What check would catch it, and what would that check cost?

# %% [markdown] tags=["solution"]
# A good answer finds a rival that is close to a backward LiNGAM, counts over many data sets, and measures its new check on true LiNGAMs too. The surest recipe is to record the cause with error. If the effect follows the true cause closely, it is the better record of that cause, and the data *are* very nearly a LiNGAM from $y$ to $x$. No check on these two columns can catch that. [What the accounts can fake](accounts.ipynb) meets it in the juice.

# %% tags=["solution"]
mismeasured = Counter()
for _ in range(40):
    cause, error, shock = rng.exponential(size=(3, rows))
    recorded = pd.DataFrame({"x": cause + error, "y": cause + 0.1 * shock})
    mismeasured[rc.graphs.relation(rc.lingam(recorded).edges, "x", "y")] += 1
mismeasured

# %% [markdown]
# ## Reading
#
# - Gamella, Peters and Bühlmann (2025) describe the light tunnel and its use as a test bed. Its readings come with this book, under their licence: see [the data](../book/data.md).
# - The [benchmarks](../book/benchmarks.md) set both examinations to the `lingam` package and to causal-learn, on every juice series and on tuna.
