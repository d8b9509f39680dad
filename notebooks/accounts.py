# %% [markdown]
# # What the accounts can fake
#
# A store manager is puzzled. Her supplier has charged the same price for three months. Yet her
# weekly report says that the cost of a carton fell sharply in the very week of her big
# promotion. Did her promotion move the supplier's price, or only the report?
#
# Lai and Bessler's manufacturer price comes from just such a report. Nobody observed it: it is
# computed from the shelf price and an accountant's margin. This chapter follows two routes by
# which that arithmetic can draw an arrow of its own. Then it builds a channel in which we know
# who leads, and asks when the books give the wrong answer.
#
# > **Aims.** After this chapter you can compute an average acquisition cost, detect margins that
# > have lost their sign, fit a simulator to real series, and say when a discovered arrow may
# > belong to the measurement and not to the market.
# >
# > **Prerequisites.** [Scanner data](channel_power.ipynb), [LiNGAM](lingam.ipynb) and
# > [price leadership across the chain](price_leadership.ipynb).
# >
# > **Time.** About 55 minutes. **Follows** Lai and Bessler (2015): the making of Pm in section
# > IV.A, and the step from arrow to power in sections IV.B and V.

# %%
from dataclasses import replace

import numpy as np
import pandas as pd

import retailcausal as rc
from retailcausal.data import Channel
from retailcausal.data.channel import LEADERS, keep_books
from retailcausal.publishing.page import Page
from retailcausal.studies.lai_bessler import accounts as study
from retailcausal.studies.lai_bessler.calibration import calibrate, product_moments
from retailcausal.studies.lai_bessler.figures import accounts as plots
from retailcausal.studies.lai_bessler.figures.leadership import finding_bars
from retailcausal.studies.lai_bessler.leadership import MANUFACTURER, RETAILER
from retailcausal.studies.lai_bessler.leadership_claims import power_claim

page = Page()
juice = rc.data.load_juice()

# %% [markdown]
# ## The average cost of stock
#
# A manufacturer offers *trade deals*: temporary cuts in its wholesale price. A sensible retailer
# answers by *forward buying*, filling the warehouse while the deal lasts. Here is a simulated
# product whose manufacturer leads, and whose retailer passes on every deal at once.

# %%
deals = Channel(
    "manufacturer", deal_weeks=1, deal_depth=0.2, list_step=0.01, promotion_rate=0
)
run = rc.data.simulate_channel(replace(deals, shelf_step=0), weeks=70, seed=page.seed)

# %% tags=["hide-input"]
page.figure(
    plots.true_and_booked(run),
    "true-and-booked",
    data="simulation",
    caption="The shelf price copies the true wholesale price. The booked cost does not: it "
    "falls with each deal, and stays low until the cheap stock is sold.",
    alt="Shelf and wholesale prices dip together for a week at a time. The booked cost dips "
    "with them and climbs back slowly. Below, stock leaps at each deal and then runs down.",
)

# %% [markdown]
# The analyst never sees the black line. The chain's margin rests on the *average acquisition
# cost* $A_t$ of the packs in stock. If the week opens with $S_{t-1}$ packs, and $X_t$ more are
# bought at the wholesale price $W_t$, then
#
# $$A_t = \frac{S_{t-1} A_{t-1} + X_t W_t}{S_{t-1} + X_t}.$$
#
# Try four weeks by hand. We hold 100 packs that cost 2 dollars each. In week 2 the price falls to
# 1 dollar and we buy 300, so $A_2 = (100 \times 2 + 300 \times 1)/400 = 1.25$. In week 3 the deal
# is over and we buy nothing. In week 4 we top up.

# %%
books = pd.DataFrame(
    {"wholesale": [2.0, 1.0, 2.0, 2.0], "sold": [50.0, 100.0, 100.0, 200.0]},
    index=pd.RangeIndex(1, 5, name="week"),
)
aim = np.array([100.0, 300.0, 100.0, 100.0])  # the stock to close each week with
booked, bought, stock = keep_books(*books.to_numpy().T, aim)
books.assign(bought=bought, stock=stock, booked=booked)

# %% [markdown]
# In week 3 the wholesale price doubles and the books show nothing. In week 4 it stands still and
# the books move, because we sold enough to need more. Recall how LiNGAM tells cause from effect:
# [the follower can move alone, and the leader cannot](channel_power.ipynb#the-tempting-regression).
# The booked cost has just moved alone. That is the first route to a false Pr → Pm.
#
# ## The lost minus sign
#
# The second route is cruder. Supermarkets sometimes sell below cost, to bring shoppers in, and
# the margin is then negative. Count the negative margins in the juice file.

# %%
evidence = rc.data.sign_evidence(juice)
evidence

# %% [markdown]
# There are none in {eval}`f"{evidence['rows']:,}"` rows. Call the median Pm of the nine weeks around a row its *usual
# cost*. In {eval}`f"{evidence['suspect']:,}"` *suspect* rows the shelf price is below the usual cost, and yet the margin
# is positive. The tempting reading is that the supplier paid for those promotions, which would be
# retailer power indeed.
#
# There is another reading. Suppose that the cost $C$ stood still, and the file holds the margin
# without its sign. A pack that cost 2.00 and sold for 1.60 made a margin of −25%. Read that as
# +25%, and the computed cost is $1.60 \times 0.75 = 1.20$. In general,
#
# $$P_m = P_r\left(1 - \left|1 - \frac{C}{P_r}\right|\right) = 2P_r - C \qquad \text{when } P_r < C.$$
#
# The two readings make different predictions, because stores charge different prices in the same
# week.
#
# > **Rule.** Among suspect stores in one week, regress Pm on Pr. A trade deal for the whole chain
# > gives a slope of 0. A supplier who protects each store's margin gives about 1. A lost sign
# > gives 2. We conclude that signs are lost if the median slope is within 0.1 of 2.

# %%
mended = rc.data.restore_losses(juice).assign(recorded=juice["Pm"])
slopes = study.slopes_across_stores(juice)
by_side = slopes.groupby("suspect")["slope"].agg(["size", "median"])
by_side.rename(columns={"size": "product-weeks", "median": "median slope"}).round(2)

# %% tags=["hide-input"]
page.figure(
    plots.the_fold(mended, slopes),
    "the-fold",
    data="juice",
    caption="Losses are recorded as profits. Left: as the shelf price falls through the usual "
    "cost, the margin bounces off zero. Right: below cost, a store that charges one cent less "
    "usually books two cents less.",
    alt="A scatter plot shaped like a V with its point at zero margin, and two histograms of "
    "slopes. Above cost the slopes pile up at 0. Below cost they pile up at 2.",
)

# %% tags=["hide-input"]
below = slopes.loc[slopes["suspect"], "slope"]
touched = mended.groupby(["store", "product"])["loss"].any()

# %% [markdown]
# The median slope is {eval}`f"{below.median():.2f}"`, and it is within 0.1 of 2 in {eval}`int((below - 2).abs().lt(0.1).sum())` of the
# {eval}`len(below)` weeks that can be tested. We know of no contract under which a supplier
# refunds two cents for each cent given away. The signs are lost. A smaller group of weeks lies
# nearer to 1, and those may be real allowances.
#
# The repair follows from the formula: in a suspect row, replace Pm by its mirror image
# $2P_r - P_m$. That is what `restore_losses` did above. Here is one of the clearest cases.

# %% tags=["hide-input"]
page.figure(
    plots.lost_sign(mended[mended["product"] == "Tropicana Premium 64 oz"], 21, 81),
    "lost-sign",
    data="juice",
    caption="Tropicana Premium 64 oz. The recorded cost dives with the shelf price, and differs "
    "from store to store. With the sign restored, the stores all paid the same.",
    alt="Left: prices in one store, with a one-week dip in recorded Pm that the repair removes. "
    "Right: recorded costs lie on a line of slope two, and restored costs on a level line.",
)

# %% [markdown]
# How much does it matter? Call the part of a log price that its last value does not predict its
# *surprise*, and correlate the two prices' surprises. A sceptic will say that erasing the weeks in
# which both prices dive must lower the correlation, fault or no fault. So we also make a *cautious*
# repair, only in the weeks whose slope is within 0.1 of 2.

# %%
proven = slopes.query("suspect and abs(slope - 2) < 0.1").set_index(["product", "week"])
sure = juice.set_index(["product", "week"]).index.isin(proven.index)
cautious = juice.assign(Pm=juice["Pm"].mask(sure, mended["Pm"]))

versions = {"as recorded": juice, "cautious": cautious, "restored": mended}
moments = {name: product_moments(table) for name, table in versions.items()}
link = {name: table["correlation, Pr with Pm"].median() for name, table in moments.items()}

# %% [markdown]
# The repair touches only {eval}`f"{mended['loss'].mean():.1%}"` of the rows, but they fall in {eval}`f"{touched.mean():.0%}"` of the
# series, and in the weeks of the deepest cuts. For the median product the correlation is
# {eval}`f"{link['as recorded']:.2f}"` as recorded, {eval}`f"{link['cautious']:.2f}"` after the cautious repair, and
# {eval}`f"{link['restored']:.2f}"` after the full one. Much of the link that we have been trying to direct is a
# fault in the file.
#
# Three cautions belong with this finding.
#
# - **The repair is a guess, row by row.** It would mistake a deep one-week trade deal for a loss,
#   and so remove some true link. Where the recorded Pm dips by over 10% (`deep`, above), the mirror image lands
#   within 2% of the usual cost (`mirrored`) in only {eval}`f"{evidence['mirrored'] / evidence['deep']:.0%}"` of rows. In the rest the cost was moving too,
#   or the guess is wrong. It also misses some losses, above all when they are common (exercise 3).
# - **We do not know where the signs were lost:** at the chain, in the archive, or in the making of
#   this extract. The tuna data, from the same chain, have {eval}`rc.data.sign_evidence(rc.data.load_tuna(), ["product"])["negative"]` weeks with Pm above
#   Pr. So not every Dominick's file has lost all its signs.
# - **We have not seen the paper's cola files.** Whether they share the fault is open. The checks
#   above take seconds, and [Your own data](own_data.ipynb) shows how to load those files.
#
# ## A channel where we know the answer
#
# Both routes *could* mislead. To learn whether they do, we need data whose truth we know. The
# simulator gives each firm moves of its own: lasting steps, and temporary cuts. Sales follow the
# shelf price, and the retailer holds stock and keeps books as above. Four *worlds* differ in what
# happens within a week.
#
# | World | Within the week | Right answer |
# |---|---|---|
# | Manufacturer | The shelf price takes a share, the *link*, of each wholesale move | Pm → Pr |
# | Retailer | The wholesale price takes a share of each of the retailer's own moves | Pr → Pm |
# | Neither | Nothing; the shelf price catches up with costs over later weeks | no edge |
# | Calendar | Both prices are cut in agreed weeks, by unrelated amounts | undecided |
#
# A simulator can be made to show anything, so we tie ours to the juice. We choose its settings to
# match thirteen summaries of the mended series, and hold nine more back as a test. This is the
# *method of simulated moments*. A gap is measured in standard deviations across the eleven
# products, and a world's *distance* is the root mean square of its thirteen gaps.
#
# > **Rule.** A world *fits* if its distance is below 0.5. If only one fits, the summaries
# > themselves point to a leader.

# %%
fits = {
    leader: calibrate(moments["restored"], Channel(leader, link=0.3), seed=page.seed)
    for leader in LEADERS
}
worlds = {leader: fit.design for leader, fit in fits.items()}

# %% tags=["hide-input"]
page.figure(
    plots.calibration_gaps(fits),
    "calibration",
    data=["simulation", "juice"],
    caption="The fitted worlds mostly lie among the real products. All miss one feature: real "
    "shelf prices stand still far more often. The juices' medians are in brackets.",
    alt="For each of 22 summaries, ticks for the eleven juices and marks for the four worlds. "
    "Most marks are within one standard deviation; those for “Pr unchanged” are far outside.",
)
fitted = {
    name: {
        "distance": fit.distance,
        "link": np.nan if name == "neither" else fit.design.link,
        "elasticity": fit.design.elasticity,
        "normal margin": fit.design.margin,
        "weeks of stock": fit.design.cover,
    }
    for name, fit in fits.items()
}
fitted = pd.DataFrame(fitted).T
page.table(
    fitted.map("{:.2f}".format).replace("nan", "none"),
    data=["simulation", "juice"],
    caption="Three different stories fit the juice about equally well.",
)

# %% [markdown]
# Only "neither" fails, since it cannot produce the link that remains. The other three fit, so
# these summaries do not name a leader. Two fitted values matter below. If the retailer leads in
# the mended juice, it leads weakly. And every world holds little stock between deals, most of
# them the least that the search allows. That is plausible for chilled juice and need not be so
# for cola.
#
# ## Four worlds, four views
#
# Now we show each world to each method in four *views*: with the true wholesale price as Pm; with
# the booked cost; with the booked cost after signs are lost; and after our repair. The runs are the
# same in every view, and as long as a juice series. The paper's protocol works in dollars, and the
# rest in logarithms. "Direct" and "likelihood" are read at face value; the "evidence rule" is the
# package's default.
#
# > **Rule.** A view *fakes an edge* if a method finds one, where neither firm leads, in a share
# > of runs at least 20 points above its share with the true price. A view *flips* a design if a
# > method finds the wrong arrow in most runs.

# %%
runs = page.pick(seminar=60, paper=180)
found = study.experiment(worlds, runs=runs, seed=page.seed)

stores = juice["store"].unique()[:: page.pick(seminar=8, paper=3)]
real = {
    ("real juice", name): study.read_table(table[table["store"].isin(stores)])
    for name, table in {"as recorded": juice, "signs restored": mended}.items()
}

# %% tags=["hide-input"]
both = pd.concat([found, pd.concat(real, names=found.index.names)])
page.figure(
    finding_bars(
        {method: both.xs(method, level="method") for method in study.METHODS},
        unit="series",
        row_height=0.19,
    ),
    "worlds",
    data=["simulation", "juice"],
    caption="In channels like the juice's, the books weaken a true arrow and lost signs invent an "
    f"edge, but neither makes a retailer seem to lead. Each simulated bar has {runs} runs; the real "
    f"ones have every product in {len(stores)} stores.",
    alt="Stacked bars of findings for five methods, in four worlds under four views, and for real "
    "juice. Blue bars for Pr → Pm are longest in the retailer's world.",
)

# %% tags=["hide-input"]
face, rule, paper = (
    found.xs(method, level="method")
    for method in ("likelihood", "evidence rule", "paper's protocol")
)
edge = 1 - face["no edge"]

# %% [markdown]
# Read down the "likelihood" column.
#
# **Averaging weakens the arrow, and does not flip it.** Where the manufacturer leads, Pm → Pr
# is found in {eval}`f"{face.loc[('manufacturer', 'true price'), MANUFACTURER]:.0%}"` of runs with the true price and {eval}`f"{face.loc[('manufacturer', 'booked cost'), MANUFACTURER]:.0%}"` with the
# booked cost. Nor does averaging fake an edge where neither firm leads. These worlds hold
# little stock, so this is a mild test. A harder one follows.
#
# **Lost signs fake an edge.** Where neither firm leads, they raise the share of runs with an
# edge from {eval}`f"{edge['neither', 'true price']:.0%}"` to {eval}`f"{edge['neither', 'signs lost']:.0%}"`. The repair brings it back to
# {eval}`f"{edge['neither', 'signs restored']:.0%}"`, and the real juice responds to the repair in the same way. The surprise
# is the direction: the false arrow is mostly *Pm → Pr*. The computed cost dives only when the
# shelf price does, while most shelf-price cuts leave it alone. So it is Pr that seems to move
# alone. (This world did not fit the juice. It shows what lost signs can do, and not that they
# did it all.)
#
# **A shared calendar needs no help from the books.** Even with true prices it is read as Pm → Pr in
# {eval}`f"{face.loc[('calendar', 'true price'), MANUFACTURER]:.0%}"` of runs. The evidence rule cuts that to {eval}`f"{rule.loc[('calendar', 'true price'), MANUFACTURER]:.0%}"`, which is still far
# too many. So the last chapter's lean towards the manufacturer has two explanations that involve no
# leader at all.
#
# **A weak retail lead is easy to miss.** From the books, the likelihood method finds it in
# {eval}`f"{face.loc[('retailer', 'booked cost'), RETAILER]:.0%}"` of runs and the paper's protocol in {eval}`f"{paper.loc[('retailer', 'booked cost'), RETAILER]:.0%}"`. PC seldom directs the edge in
# any world.
#
# ## Where the direction flips
#
# Juice is one product. We now leave its settings on purpose, to find what it takes to fake the
# paper's arrow. These maps show that something *can* happen, and not how often it does.
#
# ### By averaging
#
# The manufacturer leads, and its moves are passed on in full. We vary the kind of deal, the size of
# the retailer's own price moves, and the buyer's habits: four weeks of stock, forward buying, both
# or neither. With no stock the booked cost is the true price, so the first column is the control.

# %%
some = ["paper's protocol", "likelihood", "evidence rule"]
options = {"runs": page.pick(seminar=25, paper=75), "seed": page.seed}

stocked = study.stock_designs(worlds["manufacturer"])
averaged = study.experiment(stocked, ["booked cost"], some, **options).droplevel("view")

# %% tags=["hide-input"]
page.figure(
    plots.flip_maps(
        {
            f"{method.capitalize()}: {kind}": averaged.loc[kind].xs(method, level="method")
            for method in some[:2]
            for kind in averaged.index.unique(0)
        },
        xlabel="The buyer's habits",
        ylabel="The retailer's own moves, as a multiple of the juice's",
    ),
    "stock-map",
    data="simulation",
    caption="The manufacturer leads in every cell, so blue is wrong. The arrow flips where deals are "
    "deep and brief, and a retailer with stock makes only small moves of its own. Cells give the share "
    f"of Pr → Pm in {options['runs']} runs.",
    alt="Four grids of designs. Three are nearly all orange. In the fourth, for the likelihood method "
    "with deep one-week deals, the cells with stock and small own moves are blue.",
)

# %% tags=["hide-input"]
wrong = averaged[RETAILER].unstack("method")
corner = ("deep one-week deals", 0.1, "buys ahead")

# %% [markdown]
# The flip is real, and it can be nearly complete. With deep one-week deals and the smallest own
# moves, forward buying takes the likelihood method from {eval}`f"{wrong.loc[(*corner[:2], 'no stock'), 'likelihood']:.0%}"` wrong to
# {eval}`f"{wrong.loc[corner, 'likelihood']:.0%}"`. The shelf price is then a better record of the wholesale price than the books
# are, so it looks like the cause.
#
# The evidence rule mostly declines the bait: in no cell does it decide Pr → Pm in more than
# {eval}`f"{wrong['evidence rule'].max():.0%}"` of runs. Nor does the paper's protocol flip; its worst cell has {eval}`f"{wrong[some[0]].max():.0%}"`.
# It [tends to put first the price that varies less](study.ipynb#a-clue-in-table-4), and an average
# varies less. So on these designs, averaging does *not* explain the paper's result.
#
# ### By lost signs
#
# Now neither firm leads, and signs are lost. We thin the retailer's normal margin, so that more of
# its promotions sell below cost, and vary how much the true cost moves.

# %%
thinned = study.margin_designs(worlds["neither"])
unsigned = study.experiment(thinned, ["signs lost"], some, **options).droplevel("view")

# %% tags=["hide-input"]
losses = unsigned["below_cost"].groupby(level=1).mean()
labelled = unsigned.rename(
    {m: f"{m:.0%} ({share:.0%})" for m, share in losses.items()}, level=1
)
page.figure(
    plots.flip_maps(
        {method.capitalize(): labelled.xs(method, level="method") for method in some[:2]},
        xlabel="The normal margin (and the share of weeks sold below cost)",
        ylabel="Cost moves, as a multiple",
    ),
    "margin-map",
    data="simulation",
    caption="Neither firm leads, so any colour is wrong. When most weeks are sold below "
    "cost, lost signs make the paper's protocol report Pr → Pm. Cells give that arrow's share.",
    alt="Two grids of designs. For the paper's protocol, cells go from white through orange to blue "
    "as the margin thins. For the likelihood method they are mostly orange.",
)

# %% tags=["hide-input"]
faked = unsigned[RETAILER].unstack("method")

# %% [markdown]
# Here the paper's protocol does produce the paper's arrow from nothing. At the thinnest margin it
# reports Pr → Pm in {eval}`f"{faked[some[0]].xs(0, level=1).mean():.0%}"` of runs. But that is a product sold below cost in
# {eval}`f"{losses[0]:.0%}"` of weeks, a permanent loss leader. With fewer losses the same fault gives the
# *opposite* arrow. The evidence rule decides Pr → Pm in at most {eval}`f"{faked['evidence rule'].max():.0%}"` of any cell's runs.
#
# So could lost signs explain the cola result? By these runs, only if its files lost their signs, *and* its
# colas were very often sold below cost. One clue points that way: its Table 4 implies that
# [Pm varied more than Pr](study.ipynb#a-clue-in-table-4), though deep trade deals could do that
# too. That makes a hypothesis worth testing on
# the original files. It does not make a finding.
#
# ### From arrow to power
#
# The paper reads Pr → Pm as retailer power, while warning that the arrow need not stand for any
# one pricing game. Our firms do not bargain, so we can test only the first step, from the arrow
# to who moves whose price. For a fair test we add retailers who lead more strongly than the
# juice allows. Then we ask whether the protocol's arrow marks those worlds and no others.

# %%
links = {f"link {k}": replace(worlds["retailer"], link=k) for k in (0.25, 0.5, 1)}
strong = study.experiment(links, study.VIEWS[:2], some, runs=runs // 2, seed=page.seed)

# %% tags=["hide-input"]
page.figure(
    finding_bars({method: strong.xs(method, level="method") for method in some}, "runs"),
    "strong-lead",
    data="simulation",
    caption="The retailer leads in every bar, so orange is wrong. The books can hide even a strong "
    "lead from the paper's protocol, and often reverse it.",
    alt="Stacked bars for three strengths of retail lead. With the true price they are mostly blue. "
    "With the booked cost, the protocol's bars have much orange.",
)

# %% tags=["hide-input"]
power = strong[RETAILER].xs("booked cost", level="view").unstack()
backwards = strong[MANUFACTURER].xs("booked cost", level="view").loc["link 1"]
seen = 1 - strong.xs(("booked cost", "likelihood"), level=[1, 2])["no edge"]

# %% [markdown]
# With a link of 1, the protocol finds the retailer's lead in {eval}`f"{strong.loc[('link 1', 'true price', some[0]), RETAILER]:.0%}"` of runs from
# true prices, and {eval}`f"{power.loc['link 1', some[0]]:.0%}"` from the books. It does not merely miss the lead: in
# {eval}`f"{backwards[some[0]]:.0%}"` of runs it reports Pm → Pr. So here is a third way to get a lean towards
# the manufacturer, and in this one the retailer leads, as the paper says.
#
# The likelihood method does better, with {eval}`f"{power.loc['link 0.25', 'likelihood']:.0%}"` at a link of 0.25, though at a link of
# 1 the books reverse its arrow too, in {eval}`f"{backwards['likelihood']:.0%}"` of runs. What it seldom misses is
# the *edge*, which it finds in at least {eval}`f"{seen.min():.0%}"` of runs at every strength. In the
# mended juice it finds one in {eval}`f"{1 - real['real juice', 'signs restored'].loc['likelihood', 'no edge']:.0%}"` of the series. So a retailer who led this
# strongly throughout the juice would have shown, provided that our repair has not erased the
# link and that purchases reach the books within the week.
#
# The protocol errs both ways, then, but not equally. It misses a retail lead easily. It invents
# one, in most runs, only in the extreme designs that we went looking for. The verdict below
# turns on those designs, and without them it would be "partly". A friend of the paper may
# fairly say that, if cola is like our other designs, its arrow appeared in spite of the books.

# %% tags=["hide-input"]
from_books = paper.drop(["true price", "signs restored"], level="view")
mapped = [table.xs(some[0], level="method") for table in (averaged, unsigned)]
page.claim(
    power_claim(
        pd.concat([from_books.loc["retailer", RETAILER], power[some[0]]]),
        pd.concat([from_books.drop("retailer", level=0), *mapped], ignore_index=True),
    )
)

# %% [markdown]
# ## What an analyst can check
#
# None of these symptoms needs the true price. The table sets the juice beside the fitted
# manufacturer's world and the two designs that flipped.

# %% tags=["hide-input"]
cases = {
    "fitted world, true price": (worlds["manufacturer"], "true price"),
    "fitted world, booked cost": (worlds["manufacturer"], "booked cost"),
    "flipped by averaging": (stocked[corner], "booked cost"),
    "flipped by lost signs": (thinned[0.5, 0], "signs lost"),
}
tables = {"real juice, as recorded": juice} | {
    name: study.seen_as(rc.data.simulate_channel(design, runs=100, seed=page.seed), view)
    for name, (design, view) in cases.items()
}
signs = pd.DataFrame({name: study.symptoms(table) for name, table in tables.items()}).T
shown = signs.map("{:.1%}".format)
shown["Pm's moves over Pr's"] = signs["Pm's moves over Pr's"].map("{:.2f}".format)
page.table(
    shown,
    data=["juice", "simulation"],
    caption="Lost signs leave plain marks. The marks of averaging are fainter.",
)

# %% [markdown]
# 1. **Count negative and suspect margins.** A few suspect ones arise from honest deals. Many,
#    with no negative ones, mean trouble. With several stores, confirm it by the slope of 2.
# 2. **Compare the sizes of the moves.** An average of past prices should be calmer than the shelf
#    price. A Pm that jumps about more than Pr needs explaining.
# 3. **See whether Pm drifts.** A price list jumps, and a deal reverses. An average more often moves
#    the same way two weeks running. This shows that there is averaging, but not whether the arrow
#    has flipped.
# 4. **Use the evidence rule**, and refit without the suspect weeks. An arrow that rests on a few
#    rows should be reported as such.
# 5. **Ask for invoices and the promotion calendar.** No check on the books can replace them.
#
# ## Findings
#
# - The juice margins have lost their minus sign. Restoring it takes the correlation between the
#   prices' surprises from {eval}`f"{link['as recorded']:.2f}"` to {eval}`f"{link['restored']:.2f}"`.
# - In channels tuned to the juice, averaging weakens an arrow without flipping it. Lost signs
#   and a shared calendar each fake one, and it is mostly Pm → Pr.
# - The books can fake Pr → Pm in more extreme channels. Averaging over deep, brief deals fools
#   the likelihood method. The paper's protocol is fooled only by lost signs, on a product that
#   is very often sold at a loss.
# - The books can also hide a true retail lead, or reverse it, above all under the paper's
#   protocol.
# - The evidence rule seldom decides a false Pr → Pm. It is not proof against a shared calendar.
# - So Pr → Pm does not by itself show that the retailer leads. Whether the books faked the paper's
#   arrow is a question for its data.
#
# ## Limits
#
# - **The simulator is ours.** Its firms follow rules and do not bargain or look ahead. Its
#   shelf prices move too often (exercise 2). Eleven settings fitted to thirteen summaries make
#   a weak test, and other settings may fit as well. Forward buying and the length of deals were
#   not fitted.
# - **The worlds are fitted to our own repair.** If some suspect weeks were real allowances, we
#   have erased the weeks in which the retailer's power showed best, and the fitted link is too
#   weak. The simulator also loses signs by the very formula that the repair undoes, which
#   flatters the repair.
# - **We chose the maps after pilot runs, looking for flips.** The share of cells that flip
#   means nothing. A cell's percentage has a standard error of up to ten points. We did not map
#   channels whose true cost varies more than the shelf price, as the colas' Pm seems to. The
#   protocol may favour Pr → Pm there.
# - **The true price is not a perfect control.** A short VAR cannot hold all of the retailer's slow
#   catching up, which leaves a faint link even where neither firm leads. That is why the rule compares
#   each view with the true price, and not with zero.
# - **We book purchases in the week that they are made.** The data's manual describes a cost
#   that is struck at the end of one week for the next. In exercise 1 that timing all but
#   removes the same-week edge, true or false. If the chain kept its books so, averaging alone
#   could not have faked the paper's arrow, and a real leader could go unseen in the juice.
# - **Runs are as short as the juice series.** The paper's are twice as long. More weeks would find
#   more edges, false ones included, since a fault in measurement does not average out.
#
# ## Exercises
#
# **Exercise 1.** Take the design that averaging flipped, and let purchases reach the books a week
# late. Predict what the likelihood method finds, then run it.

# %% tags=["solution"]
timings = {
    when: replace(stocked[corner], booking=when) for when in ("same week", "next week")
}
late = study.experiment(timings, ["booked cost"], ["likelihood"], **options)
late.droplevel(["view", "method"])[[RETAILER, MANUFACTURER, "no edge"]]

# %% [markdown] tags=["solution"]
# The edge all but vanishes. This week's cost was fixed last week, so it cannot share this week's
# surprise. The manufacturer still leads, but the link has moved into the VAR's lags, where the shelf
# price now comes *first*. Under such books, a same-week edge must come from something else: prices
# planned ahead, or a fault such as the lost sign.

# %% [markdown]
# **Exercise 2.** Our shelf prices move too often. Give the retailer a `tolerance`, so that it leaves
# the price alone until it is 10% off target. Does the booked cost now flip the manufacturer's world?

# %% tags=["solution"]
sticky = {gap: replace(worlds["manufacturer"], tolerance=gap) for gap in (0.0, 0.1)}
stuck = study.experiment(sticky, ["booked cost"], ["likelihood"], runs=60, seed=page.seed)
stuck.droplevel(["view", "method"])[[RETAILER, MANUFACTURER, "no edge"]].round(2)

# %% [markdown] tags=["solution"]
# It does not: Pm → Pr remains the commoner arrow. This meets one objection to the simulator, but
# the next feature that it lacks might matter more.

# %% [markdown]
# **Exercise 3.** The repair compares each week with the median of nine. What share of the true losses
# does it find as the margin thins, and why?

# %% tags=["solution"]
caught = {}
for margin in (0.3, 0.2, 0.1, 0):
    truth = rc.data.simulate_channel(thinned[1, margin], runs=100, seed=page.seed)
    lost = truth["Pr"] < truth["Pm"]
    flagged = study.seen_as(truth, "signs restored")["loss"]
    caught[margin] = {"weeks below cost": lost.mean(), "losses found": flagged[lost].mean()}
caught = pd.DataFrame(caught).T.rename_axis("normal margin")
caught.round(2)

# %% [markdown] tags=["solution"]
# Even with few losses it misses shallow ones, where the cost was moving. When losses are common, the median is itself a mirrored cost, so it is too low and the shallower
# losses pass for profits. The repair is weakest just where lost signs can fake Pr → Pm. For such a
# product, take the cost from weeks or stores with a high shelf price.

# %% [markdown]
# **Exercise 4 (open-ended).** You are given the paper's cola files for an afternoon. Write down, in
# advance, the results that would convince you that its arrow is an artefact, and those that would
# convince you that it is not.

# %% [markdown] tags=["solution"]
# A good answer first reproduces Pr → Pm, since otherwise there is nothing to explain. It then counts
# negative margins and tests the slope across stores. If signs are kept, the lost sign is ruled out.
# If they are lost, it asks whether the arrow survives the repair, and survives treating the suspect
# weeks as gaps. It admits that an arrow which passes all this could still come from a shared
# calendar.

# %% [markdown]
# ## Reading
#
# - Lai and Bessler (2015), section IV.A, for how Pm is computed.
# - The Kilts Center's manual for the Dominick's data, in its remarks on the variable `profit`,
#   describes average acquisition cost and forward buying. It credits Peltzman's *Prices Rise Faster
#   Than They Fall*, which we know only as cited there.
# - [Discover, confirm, predict](discover_confirm_predict.ipynb) shows what a wrong arrow costs when
#   someone acts on it.
