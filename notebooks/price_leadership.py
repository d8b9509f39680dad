# %% [markdown]
# # Price leadership across the chain
#
# A category manager has read that the retailer sets the price of cola and the manufacturer
# follows. She asks two things. Is that true of her products, in her stores? And would a
# second analyst, with the same file and slightly different habits, tell her the same?
#
# Lai and Bessler analysed 16 series in one way. We analyse all the juice of the same chain,
# and its tuna, in many ways that an analyst could defend. Juice cannot refute a result about
# cola. It can show whether the pattern belongs to the chain, as the paper suggests, and how
# far the answer depends on the analyst.
#
# > **Aims.** After this chapter you can draw and read a specification curve, put honest
# > error bars on a share of near-identical series, and test a discovery method on an arrow
# > whose direction you already know.
# >
# > **Prerequisites.** [Structural VARs](structural_var.ipynb), [the study](study.ipynb) and
# > [the bootstrap](bootstrap.ipynb).
# >
# > **Time.** About 45 minutes. **Follows** Lai and Bessler (2015), the end of section IV.B
# > and footnotes 17 and 21 to 23.

# %%
import numpy as np
import pandas as pd

import retailcausal as rc
from retailcausal.publishing.page import Page
from retailcausal.studies.lai_bessler import leadership as study
from retailcausal.studies.lai_bessler import leadership_checks as checks
from retailcausal.studies.lai_bessler import leadership_claims as claims
from retailcausal.studies.lai_bessler.figures import leadership as plots
from retailcausal.studies.lai_bessler.leadership import MANUFACTURER, PAPER, RETAILER, SOUND

page = Page()
juice = rc.data.load_juice()

# %% [markdown]
# ## One series, two analysts
#
# A *series* is one product in one store. Take the best-selling national product in the first of
# the paper's stores. One analyst follows the paper: prices in dollars, ICA-LiNGAM, a prune
# factor of 1, and every arrow that survives is reported. The other takes logarithms, holds
# promotions fixed, and uses the package's defaults.

# %%
one = rc.data.juice_series(21, "Minute Maid 64 oz", promotions=True)
variables = ["Pr", "Pm", "Q"]
published = {"method": "ica", "standardise": False, "prune": "pieces"}

first = rc.var_lingam(one[variables], decide=False, seed=page.seed, **published)
second = rc.var_lingam(one.assign(**np.log(one[variables])), exog=["deal", "feature"])

# %% tags=["hide-input"]
from retailcausal.graphs import relation
from retailcausal.plots.graphs import draw_graphs

said = [relation(fit.edges, "Pr", "Pm") for fit in (first, second)]
page.figure(
    draw_graphs({"The paper's choices": first, "Another analyst's": second}),
    "two-analysts",
    data="juice",
    caption=f"On the two prices of one series, one analyst reports “{said[0]}” and the other “{said[1]}”.",
    alt="Two graphs on Pr, Pm and Q, fitted to Minute Maid 64 oz in store 21.",
)

# %% [markdown]
# Neither analyst has done anything odd, and one series cannot say whose answer is typical. The
# tempting next step is to try a few more settings and report the one that looks sensible. The
# remedy is to list the settings first and report them all.
#
# ## The choices, and the rules
#
# A *specification* takes one option from each row. The paper's options come first.
#
# | Choice | Options | Why an analyst might differ |
# |---|---|---|
# | Margins | as recorded; signs restored | The file seems to hold losses as if they were profits (see below) |
# | Method | ICA; direct; likelihood | The paper's ICA depends on units; the other two do not |
# | Pruning | factor 1; factor 0.5; Wald test | The paper uses the first, tries the second (footnote 23) and mentions the third |
# | Scale | levels; logs | Demand is nearer to linear in logarithms |
# | Lags | SIC; AIC | AIC charges less for a lag |
# | Promotions | ignored; held fixed | An advertisement moves price and sales together. It may also be how a deal takes effect |
#
# The first row needs a word. Pm is computed from the retailer's margin, and the juice file has
# no negative margin, even when the shelf price is far below the cost of the weeks around it.
# [The next chapter](accounts.ipynb#the-lost-minus-sign) shows that the minus sign has been
# lost, and how we restore it.
#
# We read each fit twice. *At face value*, every arrow that survives pruning counts, as in the
# paper. Under the *evidence rule* of [the LiNGAM chapter](lingam.ipynb), an arrow is *decided*
# only if the data prefer it to its reverse and the two shocks look independent. The retailer's
# *lead* is the share of series with Pr → Pm, less the share with Pm → Pr. We also name one
# specification as *ours*: signs restored, likelihood, Wald test, logs, SIC and promotions held
# fixed.
#
# > **Rules.** A firm *leads across the chain* if its arrow is found, at face value, in more
# > than half of the series under more than half of the specifications. The data *lean* its way
# > if its arrow is the commoner one under at least nine specifications in ten. A lead is
# > *distinguishable from zero* if its 90% interval, from weeks and brands, excludes zero. Like
# > all our rules, these were fixed after pilot runs.

# %%
chosen = study.specifications()
series = study.split_series(juice)
curve = study.run_curve(series, chosen, seed=page.seed)  # takes a minute or two
curve

# %% tags=["hide-input"]
kept, decided = curve.shares("arrow"), curve.shares("finding")
paper = kept.loc[PAPER]
majorities = (kept[[RETAILER, MANUFACTURER]] > 0.5).sum()
winnable = (kept["no edge"] < 0.5).sum()
of_edges = kept[RETAILER].sum() / (1 - kept["no edge"]).sum()
by_choice = {choice: kept.groupby(choice).mean() for choice in study.CHOICES}

# %% [markdown]
# ## The specification curve
#
# Each column of the figure is one specification, applied to all {eval}`len(series)` series. Its bars
# show what was found: Pr → Pm upwards and Pm → Pr downwards, dark where the arrow is decided.
# The marks beneath show what was chosen. What the bars leave out has no edge.

# %% tags=["hide-input"]
page.figure(
    plots.specification_curve(curve, {"the paper's choices": PAPER, "ours": SOUND}),
    "specification-curve",
    data="juice",
    caption=f"Under none of {len(kept)} specifications does the retailer lead in more than "
    f"{kept[RETAILER].max():.0%} of {len(series)} juice series. The reverse arrow is commoner, "
    "and few arrows of either kind are decided.",
    alt="A specification curve. Short blue bars above zero show the share of series with Pr → Pm. "
    "Longer orange bars below zero show Pm → Pr. Most of each bar is pale, meaning undecided. "
    "Marks underneath show the choices made in each specification.",
)

# %% [markdown]
# **By our rule, the retailer does not lead across the chain.** With the paper's own choices, Pr → Pm appears
# in {eval}`f"{paper[RETAILER]:.0%}"` of all {eval}`len(series)` series, Pm → Pr in {eval}`f"{paper[MANUFACTURER]:.0%}"`, and no edge in
# {eval}`f"{paper['no edge']:.0%}"`. The specification kindest to the paper finds Pr → Pm in {eval}`f"{kept[RETAILER].max():.0%}"`.
#
# **Nor does the manufacturer.** The data lean its way, in {eval}`f"{(kept['lead'] < 0).mean():.0%}"` of the specifications. But
# its share runs from {eval}`f"{kept[MANUFACTURER].min():.0%}"` to {eval}`f"{kept[MANUFACTURER].max():.0%}"`, and passes a half
# under only {eval}`majorities[MANUFACTURER]` of the {eval}`len(kept)`.
#
# **But neither firm could have passed.** Only {eval}`winnable` specifications keep any edge
# between the prices in most series, so the rule fails before direction comes into it. The lean
# is the fairer test. Among the fits that do keep an edge, it is Pr → Pm in {eval}`f"{of_edges:.0%}"`.
#
# **Most arrows are undecided.** Over all the fits, {eval}`f"{decided[RETAILER].mean():.1%}"` decide Pr → Pm and
# {eval}`f"{decided[MANUFACTURER].mean():.1%}"` decide Pm → Pr. Another {eval}`f"{decided['undecided'].mean():.0%}"` keep an edge but cannot
# direct it, and {eval}`f"{decided['no edge'].mean():.0%}"` have none.
#
# Which choices matter? Every option meets every other equally often, so simple averages tell.

# %% tags=["hide-input"]
averages = pd.concat(
    {c: by_choice[c].reindex(study.OPTIONS[c]).dropna() for c in study.CHOICES}
)
page.figure(
    plots.finding_bars(
        {
            "At face value": averages,
            "Under the evidence rule": pd.concat(
                {c: decided.groupby(c).mean() for c in study.CHOICES}
            ),
        },
        unit="fits",
        row_height=0.18,
    ),
    "choices",
    data="juice",
    caption="Pruning and the lost signs do most to settle whether there is an edge. "
    "No option makes Pr → Pm the commoner arrow.",
    alt="Stacked bars of the findings, averaged over the specifications that take each option.",
)

# %% [markdown]
# A prune factor of 1 is the harshest option: it judges an arrow on ten pieces of about a dozen
# weeks each. Restoring the signs takes the share of fits with an edge from {eval}`f"{1 - by_choice['margins'].loc['as recorded', 'no edge']:.0%}"`
# to {eval}`f"{1 - by_choice['margins'].loc['signs restored', 'no edge']:.0%}"`. If the repair is right, a good part of the link between the two prices
# is a fault in the file. PC is left out of the curve because it has no pruning to vary; the
# next chapter [runs it on the juice](accounts.ipynb#four-worlds-four-views).
#
# ## How sure are we?
#
# With {eval}`len(series)` series, the textbook standard error of a share is under two points. That
# formula assumes that each series brings fresh evidence. Look at what the stores do.

# %% tags=["hide-input"]
minute_maid = juice[juice["product"] == "Minute Maid 64 oz"]
page.figure(
    plots.store_prices(minute_maid),
    "stores",
    data="juice",
    caption=f"Minute Maid 64 oz in all {juice['store'].nunique()} stores. They cut prices in the same "
    "weeks and book nearly the same cost.",
    alt="Many faint lines of retail and manufacturer price by week, which rise and fall together.",
)

# %% [markdown]
# One odd week in the chain's calendar turns up in every store. So we resample what really
# varies, compute the lead again for each draw, and take the standard deviation of those leads
# as the standard error.
#
# - **Weeks.** We draw blocks of eight consecutive weeks, with replacement, and use *the same
#   blocks for every store and product*. Then we refit the VAR and LiNGAM. To save time each
#   draw refits only a few stores. That adds noise of its own, whose variance we estimate from
#   the disagreement among those stores, and subtract.
# - **Brands.** The products belong to seven brands, and a brand's products share their deals.
#   We draw brands with replacement.
#
# Footnote 17 of the paper suggests a panel model with store effects. Such effects would absorb
# each store's level, as our separate intercepts do. They would not make the stores independent.

# %%
draws, each = page.pick(seminar=(40, 4), paper=(100, 5))
headline = {
    "the paper's choices": PAPER,
    "… with signs restored": PAPER._replace(margins="signs restored"),
    "ours": SOUND,
}

errors = {}
for name, choice in headline.items():
    votes = checks.resample_weeks(series, choice, draws=draws, stores=each, seed=page.seed)
    errors[name] = checks.standard_errors(curve.under(choice), votes, page.seed)
errors = pd.DataFrame(errors).T

# %% tags=["hide-input"]
page.figure(
    plots.lead_intervals(errors),
    "intervals",
    data="juice",
    caption="The lead, with 90% intervals of 1.645 standard errors. Counting each series as "
    f"independent makes them several times too narrow. Weeks are drawn {draws} times, and each "
    f"draw refits {each} stores a product.",
    alt="For three specifications, the retailer's lead with four intervals of growing width.",
)

# %% tags=["hide-input"]
wider = errors["weeks and brands"] / errors["series as if independent"]
reach_of = 1.645 * errors["weeks and brands"]
clear = errors["lead"].abs() > reach_of


def interval(name):
    lead, half = 100 * errors.loc[name, "lead"], 100 * reach_of[name]
    return f"{lead:+.0f} points ({lead - half:+.0f} to {lead + half:+.0f})".replace(
        "-", "−"
    )


# %% [markdown]
# The honest intervals are about {eval}`f"{wider.median():.0f}"` times as wide. For this question, the {eval}`len(series)`
# series are worth, very roughly, {eval}`f"{len(series) / wider.median() ** 2:.0f}"` independent ones. Under the paper's choices the
# lead is {eval}`interval("the paper's choices")`, which is distinguishable from zero, on the manufacturer's side.
# Under ours it is {eval}`interval("ours")`. That cannot be told from zero with any confidence. No
# interval reaches beyond {eval}`f"{100 * (errors['lead'] + reach_of).max():+.0f}"`. A retailer who led in every series would stand at
# +100.
#
# ## Big brands, small brands and the retailer's own
#
# If the arrow measured power, it should vary with power. Footnote 21 reasons that a brand with
# a small share has less to bargain with, and checks Canada Dry in stores 78 and 101. The paper
# finds the same arrow for every brand and so makes no comparison; this test is ours. We add the
# retailer's own label, which has no brand owner to bargain with at all.
#
# > **Rule.** The arrow *tracks power* if Pr → Pm is commoner for the smallest brand, and for the
# > retailer's own, than for the two biggest national brands, on average over the specifications.

# %%
brands = {name: checks.brand_of(name) for name in rc.data.JUICE_PRODUCTS}
volume = (juice["Q"] * juice["ounces"]).groupby(juice["product"].map(brands)).sum()
volume = (volume / volume.sum()).sort_values(ascending=False)
smallest = volume.index[-1]

readings = curve.readings.assign(brand=curve.readings["product"].map(brands))
by_brand = study.shares(readings, "brand").loc[volume.index]


# %% tags=["hide-input"]
def brands_under(choice, of):
    rows = curve.under(choice)
    return study.shares(rows, rows["product"].map(brands), of)


labels = {brand: f"{brand} ({share:.0%})" for brand, share in volume.items()}
panels = {
    "All specifications": by_brand,
    "The paper's choices": brands_under(PAPER, "arrow"),
    "Ours, evidence rule": brands_under(SOUND, "finding"),
}
page.figure(
    plots.finding_bars({title: table.rename(labels) for title, table in panels.items()}),
    "brands",
    data="juice",
    caption="Brands, with their shares of the juice sold. Pr → Pm is in a minority for each, "
    "the smallest brand and the retailer's own (Dominick's) included.",
    alt="Stacked bars of the findings for seven brands, under three readings.",
)

# %% tags=["hide-input"]
own, big = "Dominick's", ["Tropicana", "Minute Maid"]
big_share = (readings.loc[readings["brand"].isin(big), "arrow"] == RETAILER).mean()

# %% [markdown]
# By our rule the arrow does not track power, though footnote 21 gets some support. Pr → Pm is
# found in {eval}`f"{big_share:.0%}"` of the fits for Tropicana and Minute Maid. It is commoner, at
# {eval}`f"{by_brand.loc[smallest, RETAILER]:.0%}"`, for {eval}`smallest`, which has {eval}`f"{volume.iloc[-1]:.1%}"` of the market. Indeed
# the two smallest brands are the only ones for which it is commoner than its reverse, as the
# footnote's reasoning would predict. But it is rarer, at {eval}`f"{by_brand.loc[own, RETAILER]:.0%}"`, for the retailer's
# own juice. Seven brands are thin evidence either way, and an own label still has a packer, who
# may be hard to push.
#
# ## Tuna
#
# The paper sets its result beside Kadiyali et al. (2000), who found that the same retailer had
# the greater pricing power in juice and tuna. The tuna series are totals for the chain, and are
# longer than the paper's. That gives a hint of whether the juice series are simply too short.
# Only a hint, since the product differs too, and totals blur the stores. The tuna file does
# hold some negative margins, so the case for restoring signs is weaker here. We keep that
# option only to use the same list. We also keep one product's [week with a cost of almost
# zero](../book/data.md).

# %%
tuna = rc.data.load_tuna()
tuna_curve = study.run_curve(study.split_series(tuna), chosen, seed=page.seed)

# %% tags=["hide-input"]
tuna_panels = {
    "All specifications": study.shares(tuna_curve.readings, "product"),
    "… under the evidence rule": study.shares(tuna_curve.readings, "product", "finding"),
}
page.figure(
    plots.finding_bars(tuna_panels, unit="specifications"),
    "tuna",
    data="tuna",
    caption="For no tuna do most specifications find Pr → Pm.",
    alt="Stacked bars of the findings for seven tunas, at face value and under the evidence rule.",
)

# %% tags=["hide-input"]
tuna_shares = tuna_curve.shares().mean()

# %% [markdown]
# With {eval}`tuna["week"].nunique()` weeks, the picture is the same: Pr → Pm in {eval}`f"{tuna_shares[RETAILER]:.0%}"` of the
# fits and Pm → Pr in {eval}`f"{tuna_shares[MANUFACTURER]:.0%}"`. The paper's choices find Pr → Pm for
# {eval}`(tuna_curve.under(PAPER)["arrow"] == RETAILER).sum()` of the seven products. This does not contradict Kadiyali et al. They measured
# power by the share of the channel's profit, and a firm can move second and still keep most of
# it. But in the very categories where they found the retailer strong, the arrow does not show
# it. Either it measures something else, or it is too hard to see.
#
# ## Do the assumptions hold?
#
# LiNGAM needs shocks that are independent, and at most one of them Gaussian. The VAR should be
# stable and leave no autocorrelation. The paper tests for normality and for unit roots. We test
# all four conditions, each at 0.05, in every series of the curve.

# %%
both = {"the paper's choices": PAPER, "ours": SOUND}
held = pd.DataFrame(
    {k: checks.assumptions(series, c, page.seed).mean() for k, c in both.items()}
)

# %% tags=["hide-input"]
page.table(
    held.map("{:.0%}".format),
    data="juice",
    caption="Share of series that pass each check. Non-normality, which the paper tests, is the easy part.",
)

# %% [markdown]
# All four pass in {eval}`f"{held.loc['all four'].iloc[0]:.0%}"` of the series under the paper's choices, and in {eval}`f"{held.loc['all four'].iloc[1]:.0%}"`
# under ours. Chance alone would fail some, since each series faces several tests, but nothing like
# so many. And a pass is weak comfort in so few weeks.
#
# ### An arrow that we know
#
# There is a more direct check. We take it that the chain sets its prices before the week
# begins, so that this week's sales cannot cause this week's price. Any Q → Pr is an error, even
# if the chain foresees demand: a forecast would be a hidden common cause, and not an arrow from
# sales. That gives us an error rate on real data, with no simulation.

# %%
joined = curve.readings.query("demand != 'no edge'")
wrong = joined["demand"] == "Q → Pr"
backwards = wrong.groupby([joined["method"], joined["scale"]]).mean()
guarded = checks.demand_findings(series, SOUND)  # under the evidence rule

# %% tags=["hide-input"]
page.table(
    backwards.unstack().rename_axis(index=None, columns=None).map("{:.0%}".format),
    data="juice",
    caption="Among fits that join Pr and Q, the share with the arrow backwards, at face value.",
)

# %% [markdown]
# This is sobering. The likelihood method, which does best in simulation, gets this arrow
# backwards in {eval}`f"{backwards['likelihood', 'levels']:.0%}"` of its fits in levels, where demand is far from a straight
# line, and {eval}`f"{backwards['likelihood', 'logs']:.0%}"` in logs. The paper's ICA does far better than our own default,
# and is nearly always right. That is partly luck: it tends to put last the variable that varies
# most, and that is Q (exercise 2). A method that misreads the easy arrow has not earned our
# trust on the hard one. The same warning covers the lean towards Pm → Pr.
#
# The evidence rule is some protection. Under our choices it decides the demand arrow rightly in
# {eval}`f"{guarded['Pr → Q']:.0%}"` of the series and wrongly in {eval}`f"{guarded['Q → Pr']:.0%}"`, and leaves {eval}`f"{guarded['undecided']:.0%}"`
# undecided. Where we know an arrow, we should tell the method, as
# [a later chapter](discover_confirm_predict.ipynb#discover) does.
#
# ## The paper's claims
#
# Read these rows with three things in mind. The first rule is stricter than the paper's words,
# "Pr → Pm *or* Pr → Q is seen often". Taken literally they hold, but Pr → Q is plain demand and
# says nothing about who leads. The third row extends the paper, which cites Kadiyali et al. as
# agreeing and does not say that its own method would find the arrow in their categories. And all
# three use the paper's protocol, which
# [often misses a retail lead](accounts.ipynb#from-arrow-to-power) in data like these. So "fails"
# means that the arrow is not found, and not that the retailer is weak.

# %% tags=["hide-input"]
for claim in claims.chain_claims(curve.under(PAPER), tuna_curve.under(PAPER), smallest):
    page.claim(claim)

# %% [markdown]
# ## Findings
#
# - In juice from the paper's own chain, no specification has the retailer leading in most
#   series, and tuna agrees. Most fits keep no edge between the prices at all. The paper's
#   choices find Pr → Pm in {eval}`f"{paper[RETAILER]:.0%}"` of {eval}`len(series)` juice series.
# - The data lean towards Pm → Pr. But few arrows are decided, and under our preferred choices
#   the lean is small and uncertain. It is poor evidence that manufacturers lead. [Lost signs or
#   a shared calendar](accounts.ipynb#four-worlds-four-views) would give it too, and so can [a
#   leading retailer, seen through the books](accounts.ipynb#from-arrow-to-power).
# - Pr → Pm is commoner for the smallest brands, as footnote 21 would expect, but not for the
#   retailer's own.
# - Agreement among stores is not replication. They share one calendar.
# - LiNGAM's assumptions fail in most series, and it often reverses an arrow that we know.
#
# ## Limits
#
# - **These are not the paper's products.** Cola is promoted and delivered differently from
#   chilled juice. Every verdict on the paper's own result still needs its data.
# - **"The paper's choices" are our reading of them.** We have not run the authors' code. We
#   keep one causal order for all ten pruning pieces; [the
#   study](study.ipynb#lingam-as-published) also tries finding it afresh in each.
# - **The juice series are short**, under half the paper's length. That costs edges, above all
#   under the prune factor, so “no edge” is not evidence of no link.
# - **The paper's choices are poor at seeing a retail lead in data like these.** In
#   [simulation](accounts.ipynb#from-arrow-to-power) they often miss even a strong one, so their
#   {eval}`f"{paper[RETAILER]:.0%}"` says little alone. The likelihood method finds a moderate lead there, and
#   seldom finds one here. A weak lead could escape both.
# - **The specifications are not a sample.** They are our list, weighted equally, and some are
#   better than others. A share of specifications is not a probability. Rivals' prices,
#   seasons and error-correction models are not on the list.
# - **The intervals are rough.** They rest on about fifteen blocks and seven brands, and cover
#   only arrows at face value. With few draws of few stores, the part due to weeks is itself
#   noisy, and at some seeds the subtraction leaves nothing of it. The bootstrap is not exact
#   for a vote that jumps, as ours does.
# - **The rules were not registered in advance.** We had seen pilot results, and the lost signs
#   were a discovery. That is why the paper's own choices are always shown too.
# - **A week may be too long.** Deals are agreed weeks ahead. Who moves first *within* a week may
#   say little about who decided.
#
# ## Exercises
#
# **Exercise 1.** Be the analyst who wants Pr → Pm. Search the curve for the product and
# specification that suit you best, and report them as a study of that product in every store.
# Then do the same for Pm → Pr, with the same product.

# %% tags=["solution"]
cells = study.shares(curve.readings, ["product", *study.CHOICES])
product = cells[RETAILER].idxmax()[0]
best = [cells.loc[product][arrow].idxmax() for arrow in (RETAILER, MANUFACTURER)]
print(product)
cells.loc[product].loc[best, [RETAILER, MANUFACTURER]].round(2).reset_index().T

# %% [markdown] tags=["solution"]
# Each column would make a persuasive paper, with most stores in agreement. The stores agree
# because they are near copies, so their agreement is no guard against the search.

# %% [markdown]
# **Exercise 2.** The paper's ICA seldom gets the demand arrow backwards. Count sales in thousands
# of packs instead, which changes nothing real, and look again. Then price the manufacturer's side
# in cents. Predict each result first.

# %% tags=["solution"]
wald = PAPER._replace(pruning="Wald test")
some = juice[juice["store"].isin([21, 45, 78, 101])]
units = {
    "as given": some,
    "Q in thousands": some.assign(Q=some["Q"] / 1000),
    "Pm in cents": some.assign(Pm=some["Pm"] * 100),
}
found = {
    name: study.run_curve(study.split_series(table), [wald], page.seed).readings
    for name, table in units.items()
}
counts = pd.DataFrame(
    {
        name: pd.concat([rows["arrow"], rows["demand"]]).value_counts()
        for name, rows in found.items()
    }
)
counts = counts.reindex([RETAILER, MANUFACTURER, "Pr → Q", "Q → Pr"]).fillna(0).astype(int)
counts

# %% [markdown] tags=["solution"]
# The table counts series in the paper's four stores. Step 5 of the paper's Table 2 picks the order
# that discards the smallest coefficients, and a coefficient is small when its effect has small
# numbers and its cause has large ones. So the variable with large numbers tends to go last. In
# cents, Pm becomes the effect, and the retailer “leads”. In dollars Pm varies less than Pr, which
# tilts the paper's method *towards* Pm → Pr in the juice.

# %% [markdown]
# **Exercise 3.** Eight weeks was a guess. For Minute Maid 64 oz, does the standard error from
# weeks depend on the length of the blocks? Why might it not?

# %% tags=["solution"]
maid = study.split_series(minute_maid)
maid_readings = curve.under(SOUND).query("product == 'Minute Maid 64 oz'")
options = {"draws": page.pick(seminar=30, paper=90), "stores": 20, "seed": page.seed}
by_block = {}
for block in (1, 8, 20):
    votes = checks.resample_weeks(maid, SOUND, block=block, **options)
    by_block[block] = checks.standard_errors(maid_readings, votes)
by_block = pd.DataFrame(by_block).T.rename_axis("weeks in a block")
by_block[["series as if independent", "weeks"]].round(3)

# %% [markdown] tags=["solution"]
# At every length the error from weeks is well above the one that treats stores as independent.
# With so few draws, the order of the three can change with the seed. Blocks guard against
# dependence *over time*, and each week carries its own lags, which remove much of that. The
# dependence that matters here is *across stores*, and any joint draw of weeks respects it.

# %% [markdown]
# **Exercise 4 (open-ended).** Name a defensible choice that the curve leaves out. Say beforehand
# what result would change your mind about who leads, then run it.

# %% [markdown] tags=["solution"]
# A good answer gives a reason that does not mention the result, and a threshold. Candidates are
# rivals' prices as exogenous columns, weekly changes in place of levels, or averaging the stores
# first. Here is the last. We would change our mind if most products decided Pr → Pm.

# %% tags=["solution"]
mended = rc.data.restore_losses(juice)
chain = (
    mended.groupby(["product", "week"])[[*variables, "deal", "feature"]]
    .mean()
    .reset_index()
)
averaged = study.run_curve(
    study.split_series(chain), [SOUND._replace(margins="as recorded")]
)
averaged.readings["finding"].value_counts().to_frame("products")

# %% [markdown]
# ## Reading
#
# - Lai and Bessler (2015), section IV.B from “Figures 2 and 3 show”, with footnotes 21 to 23.
# - Kadiyali, Chintagunta and Vilcassim (2000), as cited by Lai and Bessler, for pricing power
#   as a share of the channel's profit.
# - [What the accounts can fake](accounts.ipynb) asks what an arrow between the two prices would
#   mean if we did find one.
