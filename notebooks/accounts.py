# %% [markdown]
# # What the accounts can fake
#
# A store manager is puzzled. Her supplier has charged the same price for three months. Yet her
# weekly report says that the cost of a carton fell sharply in the very week of her big
# promotion. Did her promotion move the supplier's price, or only the report?
#
# Lai and Bessler's manufacturer price comes from just such a report. This chapter follows two
# routes by which its arithmetic can draw an arrow. Then it builds a channel in which we know who
# leads, and asks when the accounting records give the wrong answer.
#
# > **Aims.** After this chapter you can detect margins that have lost their sign, compute an
# > average acquisition cost, and say when an arrow may belong to the records and not the market.
# >
# > **Prerequisites.** [The study](study.ipynb).
# >
# > **Time.** About 70 minutes. **Follows** Lai and Bessler (2015): the making of Pm in section
# > IV.A, and the step from arrow to power in sections IV.B and V.

# %%
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import PercentFormatter
from scipy.optimize import approx_fprime, least_squares

import retailcausal as rc
from retailcausal.data import Channel, simulate_channel
from retailcausal.data.channel import channel_paths
from retailcausal.plots import style
from retailcausal.publishing.page import Page
from retailcausal.studies.lai_bessler import protocol as lb
from retailcausal.studies.lai_bessler import signs
from retailcausal.studies.lai_bessler.calibration import moments, product_moments
from retailcausal.studies.lai_bessler.claims import judge
from retailcausal.studies.lai_bessler.figures.study import MEANINGS, finding_bars

page = Page()
juice = rc.data.load_juice()

# %% [markdown]
# ## The lost minus sign
#
# Call the median Pm of the nine weeks around a row its *usual cost*. When the shelf price falls
# below that, the margin should turn negative. In the juice file it never does.


# %% tags=["hide-input"]
def the_fold(mended):
    """Recorded margins against those at the usual cost, from ``restore_losses``."""
    figure, ax = plt.subplots(figsize=(style.NARROW, 3.4))
    implied = 100 * (1 - mended["usual"] / mended["Pr"])
    for rows, shade in (
        (~mended["loss"], style.GREY),
        (mended["loss"], style.colour("Pm")),
    ):
        ax.plot(implied[rows], mended["margin"][rows], ".", color=shade, ms=2.5, alpha=0.3)
    ax.axline((0, 0), slope=1, color=style.INK, linewidth=0.9, linestyle="--")
    ax.axhline(0, color=style.INK, linewidth=0.8)
    ax.text(-12, -22, "where losses should lie")
    ax.text(-58, 3, "where they are\nrecorded", color=style.colour("Pm"))
    ax.set(xlim=(-60, 60), ylim=(-32, 62))
    ax.set(xlabel="Margin at the usual cost (%)", ylabel="Recorded margin (%)")
    return figure


page.figure(
    the_fold(rc.data.restore_losses(juice)),
    "the-fold",
    data="juice",
    caption="As the shelf price falls through the usual cost, the recorded margin bounces off zero. "
    "Each point is one product, store and week.",
    alt="A scatter plot shaped like a V, with its point at zero margin.",
)

# %% [markdown]
# Perhaps the supplier paid for those promotions, which would be retailer power indeed. Or perhaps
# the cost $C$ stood still, and the file holds the margin without its sign. Then, when $P_r < C$,
#
# $$P_m = P_r\left(1 - \left|1 - \frac{C}{P_r}\right|\right) = 2P_r - C.$$
#
# The readings differ in a way that we can test, because stores charge different prices in one week.
# Regress Pm on Pr across the stores that sell below the usual cost. A discount for the whole chain
# gives a slope of 0, a supplier who protects each store's margin about 1, and a lost sign 2. We do
# that in four extracts of the archive, before and after each one's first negative margin.

# %%
bundled = {"juice": juice, "tuna": rc.data.load_tuna().assign(store="chain")}
files = [signs.sign_counts(table).assign(file=name) for name, table in bundled.items()]
files = pd.concat([*files, pd.read_csv(page.stored("soft_drinks_signs.csv"))]).set_index(
    ["file", "weeks"]
)
signed_early = (files["negative"].gt(0) & files["first"].le(253 / 2)).groupby("file").any()

# %% tags=["hide-input"]
shown = files[["rows", "negative", "suspect"]].map("{:,}".format)
page.table(
    shown.assign(slope=files["slope"].map("{:z.2f}".format).replace("nan", "–")),
    "signs",
    data=["juice and tuna", "stored"],
    caption="No extract has a negative margin before week 181. A suspect row has a positive margin "
    "at a shelf price below the usual cost. The slope is the median over weeks, where stores can "
    "be compared. The own-label juice and soft-drink rows are stored.",
)
claim = judge(
    "LB-manufacturer-price",
    settled_by=(
        "Extracts of the archive with an early loss, soft drinks among those tried",
        signed_early,
    ),
    remark="None has a negative margin before week 181, and below cost the computed Pm falls two "
    "cents for each cent off Pr. The paper's own packs are not in the extracts.",
)
page.claim(claim, "signs", related=["LB-retail-leads"])

# %% [markdown]
# In the early weeks the slope is 2, for cola as for juice. No supplier refunds two cents for each cent given
# away: **the signs are lost.** In the two extracts that run on, negative margins appear early in 1993, and
# suspect ones all but vanish. So the fault lies in the archive itself. If soft drinks changed at the
# same time, it covers over two thirds of the paper's weeks.
#
# `mend_lost_signs` finds the unsigned period, and there replaces a suspect Pm by its mirror image,
# $2P_r - P_m$. A store that sells at a loss for weeks on end hides its usual cost, so the
# repair also looks at other stores' costs, and mends more rows than the table calls suspect.
# It is a guess row by row, and would mistake a deep one-week discount from
# the supplier for a loss.

# %%
restored, _ = rc.data.mend_lost_signs(juice)
observed = product_moments(restored)
before, after = (
    m["correlation of Pr and Pm"].median() for m in (product_moments(juice), observed)
)

# %% [markdown]
# It touches only {eval}`f"{restored.loss.mean():.1%}"` of the juice rows, but those are the deepest
# promotions. For the median product, the correlation between the two prices' innovations falls
# from {eval}`f"{before:.2f}"` to {eval}`f"{after:.2f}"`.
#
# ## The average cost of stock
#
# The second route needs no error. A manufacturer offers *trade deals*, temporary cuts in its
# wholesale price, and a sensible retailer answers by *forward buying*: filling the warehouse while
# the deal lasts. The margin rests on the *average acquisition cost* $A_t$ of the packs in stock. If
# the week opens with $S_{t-1}$ packs, and $X_t$ more are bought at the wholesale price $W_t$, then
#
# $$A_t = \frac{S_{t-1} A_{t-1} + X_t W_t}{S_{t-1} + X_t}.$$
#
# We hold 100 packs that cost 2 dollars each. In week 2 the price falls to 1 dollar and we buy 300,
# so $A_2 = (100 \times 2 + 300 \times 1)/400 = 1.25$. Then the deal ends.

# %%
weeks = pd.DataFrame(
    {"wholesale": [2.0, 1, 2, 2], "sold": [50.0, 100, 100, 200]}, [1, 2, 3, 4]
)
closing_stock = np.array([100.0, 300, 100, 100])
average, bought, _ = rc.data.channel.keep_books(*weeks.to_numpy().T, closing_stock)
weeks.assign(bought=bought, average=average).rename_axis("week")

# %% [markdown]
# In week 3 the wholesale price doubles and the record shows nothing. In week 4 it stands still and
# the record moves. LiNGAM tells cause from effect because
# [the follower can move alone, and the leader cannot](channel_power.ipynb#which-price-can-move-alone).
# An average cost moves alone whoever leads.
#
# ## A channel where we know the answer
#
# Our simulator gives each firm lasting price steps and temporary cuts of its own. Sales follow the
# shelf price, and the retailer holds stock as above. Four *worlds* differ in what happens within a week.
#
# | World | Within the week | Right answer |
# |---|---|---|
# | Manufacturer | The shelf price takes a share, the *link*, of each wholesale move | Pm → Pr |
# | Retailer | The wholesale price takes that share of each of the retailer's moves | Pr → Pm |
# | Neither | Nothing; the shelf price catches up with costs later | No arrow |
# | Calendar | Both prices are cut in agreed weeks, by unrelated amounts | No arrow |
#
# A simulator can be made to show anything, so we tie ours to the mended juice by the *method of
# simulated moments*: choose its settings to match thirteen summaries, such as spreads and correlations.
# A *gap* is a simulated summary less the real median, in standard deviations across the juices.

# %%
BOUNDS = {
    "link": (0.02, 1.5),
    "deal_rate": (0.01, 0.6),
    "deal_depth": (0.02, 0.6),
    "list_step": (0.005, 0.3),
    "promotion_rate": (0.02, 0.6),
    "promotion_depth": (0.02, 0.6),
    "shelf_step": (0.005, 0.3),
    "margin": (0.05, 0.6),
    "elasticity": (0.5, 8.0),
    "demand_noise": (0.05, 1.5),
    "cover": (0.1, 12.0),
}
HELD_BACK = ["persistence of Q", "skewness of Q", "correlation of Pm and Q", "Pr unchanged"]


def calibrate(observed, start, seed=0):
    """The channel with the least sum of squared gaps, but for those held back, and its gaps."""

    def design(point):
        return replace(start, **dict(zip(BOUNDS, np.exp(point).tolist(), strict=True)))

    def gaps(point):
        paths = channel_paths(design(point), weeks=121, runs=100, seed=seed)
        return (moments(paths).mean() - observed.median()) / observed.std()

    def misfit(point):
        return gaps(point).drop(HELD_BACK).to_numpy()

    def slopes(point):
        # Chances of events move the moments in steps, which a finer difference would miss.
        return approx_fprime(point, misfit, -0.1)

    low, high = np.transpose(list(BOUNDS.values()))
    first = np.clip([getattr(start, name) for name in BOUNDS], low, high)
    bounds = np.log(low), np.log(high)
    best = least_squares(misfit, np.log(first), slopes, bounds, ftol=0.01, max_nfev=12)
    return design(best.x), gaps(best.x)


worlds, gaps = {}, pd.DataFrame()
for leader in ("manufacturer", "retailer", "neither", "calendar"):
    worlds[leader], gaps[leader] = calibrate(observed, Channel(leader, link=0.3), page.seed)


# %% tags=["hide-input"]
def calibration_gaps(gaps):
    """A row of dots for each world (column), with a name on the largest gap of all."""
    figure, ax = plt.subplots(figsize=(style.NARROW, 2.6))
    ax.axvspan(-1, 1, color="#EDEDED", zorder=0)
    for world, values in gaps.items():
        ax.plot(values, [world] * len(values), "o", color=style.INK, alpha=0.55)
    moment, world = gaps.abs().stack().idxmax()
    at = (gaps.loc[moment, world], gaps.columns.get_loc(world))
    ax.annotate(moment.replace(" of ", " of\n"), at, (-4, 7), textcoords="offset points")
    ax.set(ylim=(gaps.shape[1] - 0.5, -0.5), ylabel="World")
    ax.set_xlabel("Simulated less real\n(standard deviations across the juices)")
    return figure


page.figure(
    calibration_gaps(gaps.drop(HELD_BACK)),
    "calibration",
    data=["simulation", "juice"],
    caption="Three different stories fit the juice about equally well. Only the world with no "
    "link within the week misses badly, on one summary. Each dot is one of the thirteen.",
    alt="Four rows of dots, nearly all within one standard deviation of zero. One dot in the row for "
    "neither lies far to the left: the correlation of Pr and Pm.",
)

# %% [markdown]
# So the summaries do not name a leader. If the retailer leads in juice it leads weakly, with a link
# of {eval}`f"{worlds['retailer'].link:.2f}"`. Of four summaries that we held back, every world misses the same
# one: real shelf prices stand still more often.
#
# ## Four worlds, three views
#
# We show the same runs of each world to the paper's protocol in three *views*: with the true wholesale
# price as Pm, with the average cost, and with that cost after the signs are lost.

# %%
views = {
    "true price": lambda table: table.assign(Pm=table["wholesale"]),
    "average cost": lambda table: table,
    "signs lost": signs.lose_signs,
}
protocol = lb.PROTOCOL | {"seed": page.seed}
runs = page.pick(seminar=50, paper=200)


def read(design, view, options=protocol, weeks=121, logs=False):
    """The count of each finding on the prices, over independent runs of a design."""
    table = views[view](simulate_channel(design, weeks=weeks, runs=runs, seed=page.seed))
    table = table.set_index(["run", "week"])[["Pr", "Pm", "Q"]]
    table = np.log(table) if logs else table
    return lb.tally(lb.fit_each({(view, i): table.loc[i] for i in range(runs)}, **options))


seen = {
    name: pd.DataFrame({v: read(world, v) for v in views}).T
    for name, world in worlds.items()
}
every = pd.concat(seen).sum()


# %% tags=["hide-input"]
def marked_bars(groups, right):
    """``finding_bars`` of runs, with a frame round each group's ``right`` findings."""
    figure = finding_bars(groups, "runs")
    ax = figure.axes[0]
    heights = iter(ax.get_yticks())
    for table, answers in zip(groups.values(), right, strict=True):
        shares = table[list(MEANINGS)].div(table.sum(axis=1), axis=0)
        starts, widths = (shares.cumsum(axis=1) - shares)[answers[0]], shares[list(answers)]
        for start, width, y in zip(starts, widths.sum(axis=1), heights, strict=False):
            ax.barh(
                y, width, 0.82, start, fill=False, ec=style.INK, linewidth=2, clip_on=False
            )
            ax.text(1.17, y, f"{width:.0%}", ha="right", va="center")
    ax.text(1.17, 0.45, "right", weight="bold", ha="right", va="bottom")
    return figure


titles = [
    "The manufacturer leads",
    "The retailer leads, weakly",
    "Neither leads",
    "A shared calendar",
]
right = [["Pm → Pr"], ["Pr → Pm"], ["undecided", "no edge"], ["undecided", "no edge"]]
page.figure(
    marked_bars(dict(zip(titles, seen.values(), strict=True)), right),
    "worlds",
    data="simulation",
    caption="In channels like the juice's, the protocol usually finds no arrow. It finds Pm → Pr about "
    "as often under a shared calendar as when the manufacturer leads. A black frame marks the right answer.",
    alt="Twelve stacked bars, all mostly grey. The manufacturer's world and the calendar's have orange "
    "segments of similar length. The retailer's world has almost no blue.",
)

# %% [markdown]
# Each run is as long as a juice series. Over all of them the protocol reports Pm → Pr {eval}`every["Pm → Pr"]`
# times and Pr → Pm {eval}`every["Pr → Pm"]` times. A shared calendar misleads it even with true prices. So the last
# chapter's lean towards the manufacturer needs no leader at all. Lost signs matter little here, where losses are rare. They mattered
# more in the real juice, so these worlds understate their harm.
#
# ## Where a false retail lead appears
#
# We now leave the juice's settings on purpose, to find what it takes to fake the paper's arrow. These
# maps show that something *can* happen, and not how often it does. In the first, neither firm leads
# and the signs are lost. We thin the retailer's normal margin, and steady the true cost.

# %%
base = worlds["neither"]
thinned = {
    (size, margin): replace(
        base,
        margin=margin,
        deal_depth=size * base.deal_depth,
        list_step=size * base.list_step,
    )
    for size in (1, 0.5, 0.2)
    for margin in (0, 0.05, 0.1, 0.2, 0.3)
}
unsigned = pd.DataFrame(
    {k: read(design, "signs lost") / runs for k, design in thinned.items()}
).T
by_margin, reverse = unsigned["Pr → Pm"], unsigned["Pm → Pr"].xs(0.2, level=1).mean()
signs_kept = read(thinned[0.5, 0], "average cost")["Pr → Pm"] / runs
thinnest = (
    simulate_channel(thinned[0.5, 0], runs=runs, seed=page.seed).eval("Pr < Pm").mean()
)
drinks = files.loc["soft drinks"].iloc[0]


# %% tags=["hide-input"]
def false_lead_map(shares, xlabel, ylabel):
    """A grid of designs. Colour and number both give the share of runs with Pr → Pm."""
    figure, ax = plt.subplots(figsize=(style.NARROW, 2.4))
    shades = LinearSegmentedColormap.from_list(
        "share", ["#F7F7F7", style.colour("Pr → Pm")]
    )
    image = ax.imshow(shares, cmap=shades, vmin=0, vmax=1, aspect="auto")
    for (i, j), share in np.ndenumerate(shares.to_numpy()):
        ink = "white" if share > 0.65 else style.INK
        ax.text(j, i, f"{share:.0%}", ha="center", va="center", color=ink)
    ax.set_xticks(range(shares.shape[1]), [c.replace(" ", "\n") for c in shares])
    ax.set_yticks(range(shares.shape[0]), shares.index)
    ax.set(xlabel=xlabel, ylabel=ylabel)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    figure.colorbar(image, format=PercentFormatter(1), label="False Pr → Pm")
    return figure


page.figure(
    false_lead_map(
        by_margin.unstack().rename(columns="{:.0%}".format),
        xlabel="The retailer's normal margin",
        ylabel="Size of cost moves\n(juice = 1)",
    ),
    "margin-map",
    data="simulation",
    caption="Neither firm leads, yet with lost signs and a margin near zero the paper's protocol "
    "reports that the retailer does.",
    alt="A grid of percentages, dark blue at a margin of zero and pale at wider margins.",
)

# %% [markdown]
# The signs are to blame: if they are kept, the middle cell of the first column falls to {eval}`f"{signs_kept:.0%}"`.
# That column is a loss leader, sold below cost in about {eval}`f"{thinnest:.0%}"` of weeks. For juice this would
# be absurd. For soft drinks it is less so, since the repair finds a loss
# in {eval}`f"{drinks.mended / drinks.rows:.0%}"` of the extract's rows. At a margin of 20% the same fault gives the *opposite*
# arrow, in {eval}`f"{reverse:.0%}"` of runs. There the computed cost dives only with the deepest promotions, so
# it is Pr that seems to move alone.
#
# In the second map the signs are kept. The manufacturer leads, with deep one-week deals that are passed
# on in full. We vary the buyer's habits, and the size of the retailer's own price moves.

# %%
base = replace(worlds["manufacturer"], link=1, deal_weeks=1, deal_depth=0.2, list_step=0.02)
habits = {"no stock": (0, 0), "holds stock": (4, 0), "buys ahead": (0, 1), "both": (4, 1)}
stocked = {
    (size, habit): replace(
        base, cover=cover, forward_buy=ahead, promotion_depth=size * base.promotion_depth
    )
    for size in (1, 0.3, 0.1)
    for habit, (cover, ahead) in habits.items()
}
analyses = {"protocol": (protocol, False), "likelihood": ({"decide": False}, True)}
by_habit = pd.DataFrame(
    {
        name: {
            k: read(d, "average cost", options, logs=logs)["Pr → Pm"] / runs
            for k, d in stocked.items()
        }
        for name, (options, logs) in analyses.items()
    }
)
worst = by_habit["likelihood"].idxmax()
guarded = read(stocked[worst], "average cost", {}, logs=True)["Pr → Pm"] / runs

# %% tags=["hide-input"]
page.figure(
    false_lead_map(
        by_habit["likelihood"].unstack()[list(habits)],
        xlabel="The buyer's habits",
        ylabel="Size of the retailer's\nown moves (juice = 1)",
    ),
    "stock-map",
    data="simulation",
    caption="The manufacturer leads, yet averaging can reverse the order that our likelihood method "
    "finds in logarithms. With no stock, the average cost is the true price.",
    alt="A grid of percentages. It is dark blue where the retailer has stock and small moves of its own.",
)

# %% [markdown]
# When the retailer does little but pass deals on, the shelf price is a better record of the wholesale
# price than the accounts are, and so looks like the cause. That is the order taken on trust: in the worst
# cell the book's rule *decides* Pr → Pm in {eval}`f"{guarded:.0%}"` of runs. The paper's protocol reports it
# in {eval}`f"{by_habit.protocol.max():.0%}"` at worst, so on these designs averaging does not explain the paper's result.
#
# ## From arrow to power
#
# Last, the opposite error. Let the retailer really lead, more and more strongly. Does the protocol see it?

# %%
links = (0.1, 0.25, 0.5, 1)
strong = {
    view: pd.DataFrame(
        {k: read(replace(worlds["retailer"], link=k), view) for k in links}
    ).T
    for view in ("true price", "average cost")
}
power = {view: counts.sum() / (runs * len(links)) for view, counts in strong.items()}
longer = np.mean(
    [
        read(replace(worlds["retailer"], link=k), "average cost", weeks=253)["Pr → Pm"]
        for k in links
    ]
)

# %% tags=["hide-input"]
page.figure(
    marked_bars(
        {f"Pm is the {view}": x.rename("link {:g}".format) for view, x in strong.items()},
        [["Pr → Pm"]] * 2,
    ),
    "strong-lead",
    data="simulation",
    caption="The retailer leads in every bar. From the average cost the protocol seldom finds that, "
    "and it often reverses a strong lead. A black frame marks the right answer.",
    alt="Eight stacked bars. With the true price, stronger links are mostly blue. With the average "
    "cost they are mostly orange.",
)
elsewhere = [*by_margin, *by_habit["protocol"]]
elsewhere += [
    n / runs for name in seen.keys() - {"retailer"} for n in seen[name]["Pr → Pm"]
]
conditions = [strong["average cost"]["Pr → Pm"].min() > runs / 2, max(elsewhere) <= 0.5]
claim = judge(
    "LB-retailer-power",
    settled_by=(
        "Conditions met in simulated channels, read from their accounts",
        conditions,
    ),
    remark=f"A true retail lead is found in {power['average cost']['Pr → Pm']:.0%} of runs. A false one is "
    f"found in most runs of {sum(x > 0.5 for x in elsewhere)} of {len(elsewhere)} other designs, which we chose "
    "to be hard. This tests the step from the arrow to who moves a price, not whether the retailer has power.",
)
page.claim(claim, "strong-lead", related=["LB-retail-leads"])

# %% [markdown]
# Over the four strengths, the protocol finds the retailer's lead
# in {eval}`f"{power['true price']['Pr → Pm']:.0%}"` of runs from true prices, and
# in only {eval}`f"{power['average cost']['Pr → Pm']:.0%}"` from the average cost. It reports the reverse
# in {eval}`f"{power['average cost']['Pm → Pr']:.0%}"`. At the paper's 253 weeks it still finds the lead in
# only {eval}`f"{longer / runs:.0%}"`. **So our failure to find Pr → Pm in juice is weak evidence that the
# retailer does not lead.** (Much of the damage comes from
# forward buying, which we assumed: see exercise 1.) The authors may fairly add that, unless their colas were often sold at a loss, their
# arrow appeared in spite of the accounts.
#
# ## Findings
#
# - The archive's early margins have lost their minus signs, in soft drinks as in juice and tuna. That
#   fakes an arrow: Pm → Pr where some weeks are sold at a loss, and Pr → Pm where very many are.
# - An average cost can hide or reverse a true leader, of either kind.
# - So neither finding Pr → Pm in these records, nor failing to, settles who leads.
# - The simulator is ours. Its firms do not bargain, it is fitted to our own repair, and its forward buying,
#   on which the reversals depend (exercise 1), is assumed and not fitted.
#
# ## Exercises
#
# **Exercise 1.** Take the retailer's world with a link of 1. Stop the forward buying. Then restore it, but let
# purchases reach the accounts a week late. Predict what the protocol finds in each case.

# %% tags=["solution"]
changes = {
    "as above": {},
    "no forward buying": {"forward_buy": 0},
    "a week late": {"booking": "next week"},
}
leading = replace(worlds["retailer"], link=1)
changed = pd.DataFrame(
    {k: read(replace(leading, **c), "average cost") for k, c in changes.items()}
).T
changed

# %% [markdown] tags=["solution"]
# Without forward buying there is little stock to average over, and the lead reappears. With late entries the
# edge all but vanishes: this week's cost was fixed last week, so it cannot share this week's innovation. The
# archive's manual describes such a delay. Under it, a same-week link must come from prices planned ahead, or
# from a fault such as the lost sign.

# %% [markdown]
# **Exercise 2.** What share of the true losses does the repair find in one store's records as the margin
# thins, and why?

# %% tags=["solution"]
caught = {}
for margin in (0.3, 0.1, 0):
    truth = simulate_channel(thinned[1, margin], runs=runs, seed=page.seed)
    flagged = rc.data.restore_losses(signs.lose_signs(truth), by=["run"])["loss"]
    caught[margin] = flagged[truth["Pr"] < truth["Pm"]].mean()
pd.Series(caught).rename_axis("normal margin").to_frame("losses found").round(2)

# %% [markdown] tags=["solution"]
# When losses are common, the usual cost is itself a mirrored one, so shallow losses pass for profits. That
# is why `mend_lost_signs` also looks at the costs of other stores, where the shelf price is higher.

# %% [markdown]
# **Exercise 3 (open-ended).** Which records would you ask the chain for, to tell our four worlds apart?

# %% [markdown] tags=["solution"]
# Invoices would remove both faults. They would not separate a leader from a shared calendar, for which we
# need the calendar itself, or a comparison that holds it fixed.

# %% [markdown]
# ## Reading
#
# - Lai and Bessler (2015), section IV.A, for how Pm is computed.
# - The Kilts Center's manual for the Dominick's data, on the variable `profit`, describes average
#   acquisition cost and forward buying.
#
# [Hidden causes and pooled stores](pooled_stores.ipynb) holds the calendar fixed, and gives the book's best
# answer to who sets the price.
