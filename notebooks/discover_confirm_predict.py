# %% [markdown]
# # Discover, confirm, predict
#
# A category manager is tired of arrows. She has one question: if she takes 10% off the price of
# Minute Maid next week, what happens to her sales, her costs and her profit?
#
# Neither paper answers it alone. Lai and Bessler find a graph and stop. Rogers starts from a graph,
# tests it as a structural equation model, and turns it into a network. Here we join them end to
# end, with fresh weeks for each step. Then we rehearse the whole procedure on a simulated channel,
# where we can see whether its answer is right.
#
# > **Aims.** After this chapter you can carry a discovered graph into a SEM and a network, say which
# > parts of a graph a good fit supports and which it cannot, and tell a forecast from the effect of
# > an intervention.
# >
# > **Prerequisites.** [Structural VARs](structural_var.ipynb), [SEM](sem.ipynb),
# > [Bayesian networks](bayesian_network.ipynb) and [the accounts](accounts.ipynb).
# >
# > **Time.** About 45 minutes. **Follows** both papers' methods. The study is our own.

# %%
import numpy as np
import pandas as pd

import retailcausal as rc
from retailcausal.plots.graphs import draw_graphs
from retailcausal.plots.paths import draw_paths
from retailcausal.publishing.page import Page
from retailcausal.studies.lai_bessler import pipeline as study
from retailcausal.studies.lai_bessler.figures import pipeline as plots
from retailcausal.studies.lai_bessler.leadership import MANUFACTURER

page = Page()

# %% [markdown]
# ## Three jobs, three periods
#
# The tempting way is to find a graph, fit it to the same weeks, and admire the fit. But the graph
# was chosen *because* it fits those weeks. So we split the data first, and by time. A random split
# of rows would not do: stores are near copies, so every test row would have a twin among the
# training rows.
#
# We take Minute Maid 64 oz, the best-selling national product, in all stores. We
# [restore the lost signs](accounts.ipynb#the-lost-minus-sign) within each period, take logarithms,
# and give each row last week's values and its store's demographics.

# %%
juice = rc.data.load_juice().query("product == 'Minute Maid 64 oz'")
juice = juice.assign(period=np.digitize(juice["week"], [101, 141]))
mended = rc.data.restore_losses(juice, by=["store", "period"])
panel = study.log_panel(mended).join(rc.data.load_stores(), on="store")

early, middle, late = (rows for _, rows in panel.groupby("period"))

# %% tags=["hide-input"]
page.figure(
    plots.three_periods(
        panel, {"Discover": early, "Fit and test": middle, "Predict": late}
    ),
    "periods",
    data="juice",
    caption="Each step gets weeks that the steps before it have not seen. Lines show the median store.",
    alt="Weekly shelf price, cost and sales of Minute Maid 64 oz, divided into three periods.",
)

# %% [markdown]
# ## Discover
#
# We run VAR-LiNGAM in each store, with one lag and with promotions held fixed. We also tell it
# something that we know: prices are posted before the week's sales are made. Without that, it
# [often gets the demand arrow backwards](price_leadership.ipynb#an-arrow-that-we-know).
#
# > **Rule.** An edge is kept if most stores keep it. An edge between the prices is directed if most
# > stores decide it the same way.

# %%
promotions = ["deal", "feature"]
votes = study.vote(early, promotions)
votes.round(2)

# %%
edges = study.elect(votes)
discovered = list(zip(edges["cause"], edges["effect"], strict=True))
discovered

# %% [markdown]
# Each row of the vote gives shares of stores. In the row "Pr and Q", "first → second" means
# Pr → Q. An arrow into Q is undecided only where its shocks look dependent, and we direct it by
# what we know. One arrow is elected: the shelf price moves sales. In {eval}`f"{votes.loc['Pr and Pm', 'no edge']:.0%}"` of the
# stores there is no edge between the two prices. This sparse graph makes two claims that new
# data could refute: that the prices are unrelated within a week, and that cost has no effect on
# sales at a given price.
#
# ## Confirm
#
# We write the graph as a path model. Each variable also depends on last week, and on two *exogenous*
# variables that the model does not explain: in-store deals and advertising. A neighbourhood's income
# and education enter sales alone.


# %%
def model(arrows):
    return study.path_model(arrows, promotions, sales_only=["income", "educ"])


print(model(discovered))

# %% [markdown]
# A model can fail only where it leaves something out, so count what is left out. There are two
# absent edges, written as the last two lines. Income and education are absent from both prices, which
# makes four more. Last week's cost is absent from sales. That is seven *degrees of freedom*.
#
# > **Rule.** An absent edge is *refuted* if, when we add it, its 95% interval excludes zero. The
# > interval comes from resampling blocks of four weeks, the same blocks for every store.

# %%
graphs = {"discovered": discovered, **study.GRAPHS}  # and with a price arrow each way
fits = {name: rc.fit_sem(model(arrows), middle) for name, arrows in graphs.items()}

complete = model([("Pm", "Pr"), ("Pr", "Q"), ("Pm", "Q")])
resampling = {"draws": page.pick(seminar=150, paper=450), "seed": page.seed}
resampled = study.resample_paths(complete, middle, **resampling)

# %% tags=["hide-input"]
names = {
    ("Pr", "Q"): "Pr → Q, discovered",
    ("Pm", "Pr"): "Pm and Pr, left out",
    ("Pm", "Q"): "Pm → Q, left out",
    ("feature", "Q"): "advertising → Q",
}
whole = rc.fit_sem(complete, middle).paths.set_index(["cause", "effect"])
tested = pd.DataFrame(
    {
        "estimate": whole["est"],
        "rows as if independent": whole["se"],
        "blocks of weeks": resampled.std(),
    }
).loc[list(names)]
page.figure(
    plots.path_intervals(tested.set_axis(names.values())),
    "paths",
    data="juice",
    caption="The later weeks support the demand edge, and refute the absence of a link between the "
    "prices. Bars are 95% intervals. The SEM's own are far too narrow.",
    alt="Four coefficients, each with a narrow and a wide interval. Only the wide interval of Pm → Q "
    "covers zero.",
)

# %% tags=["hide-input"]
wider = tested["blocks of weeks"] / tested["rows as if independent"]

# %% [markdown]
# The SEM believes that it has {eval}`f"{len(middle):,}"` independent rows, but it has {eval}`middle["week"].nunique()` weeks. Honest
# intervals are about {eval}`f"{wider.median():.0f}"` times as wide. Taken at its word, it would have "found" that a
# higher cost raises sales. The wide interval does not refute the absence of that edge, but
# neither does it show the effect to be small.
#
# Even so, the discovered graph fails. In these weeks the two prices *are* linked. The chain's
# habits may have changed. Or the two tests may simply differ: discovery looked at one store at
# a time, and the SEM pools them all (exercise 1). This is what fresh data are for. We must add
# the edge, and so we must give it a direction. Can the fit choose one?
#
# ### Fit cannot confirm a direction

# %% tags=["hide-input"]
titled = {
    f"{name}\nχ² = {fit.fit['chisq']:.1f}": graphs[name] for name, fit in fits.items()
}
page.figure(
    draw_graphs(titled, variables=["Pr", "Pm", "Q"]),
    "three-graphs",
    data="juice",
    caption="Adding the edge improves the fit by exactly the same amount in either direction. Last "
    "week's values and the exogenous variables are not drawn.",
    alt="Three graphs: Pr → Q alone, then with Pm → Pr, then with Pr → Pm. The last two have the same "
    "chi-square.",
)
indices = pd.DataFrame({name: fit.fit for name, fit in fits.items()}).T
shown = ["chisq", "df", "cfi", "rmsea", "srmr"]
page.table(
    indices[shown].astype({"df": int}),
    data="juice",
    caption="The two directions agree on every index of fit.",
)

# %% [markdown]
# The tie is no coincidence. Take two standardised variables with correlation $\rho$. The model
# $y = \rho x + e$ implies unit variances and covariance $\rho$, and so does $x = \rho y + e'$.
# A SEM sees only covariances. Both our prices have the same other regressors, so the argument
# carries over: the graphs are [equivalent](pc.ipynb). An author who believed either story could
# report a CFI above 0.95, with degrees of freedom to spare, and call it confirmed. Those
# degrees of freedom test *other* parts of the model. A third story, that a shared calendar
# moves both prices and neither moves the other, would fit exactly as well.
#
# Do not lean on the chi-square's size either. It counts near copies as independent rows, so its
# p-value means little here. And the repaired graphs were chosen on these weeks, so they are no longer
# being tested. We carry both forward. Here is one, with its exogenous variables.

# %% tags=["hide-input"]
page.figure(
    draw_paths(fits[MANUFACTURER], nodes=["Pr", "Pm", "Q", *promotions, "income", "educ"]),
    "path-model",
    data="juice",
    caption="The model with Pm → Pr, less last week's values. Advertising moves both price and "
    "sales, so it must be held fixed if we are to learn what price does.",
    alt="A path diagram in which deal and feature point to both prices and to sales, income and "
    "education point to sales, Pm points to Pr, and Pr points to Q.",
)

# %% [markdown]
# ## Predict
#
# `fit_network` takes its graph from a fitted SEM, and learns each variable from its parents
# without assuming straight lines. First we ask whether it can forecast sales in the last
# {eval}`late["week"].nunique()` weeks, given each week's price and promotions and the week before.
#
# > **Rule.** The network *earns its keep* if its error in log sales is at least 5% below the linear
# > SEM's, on weeks that neither has seen.

# %%
networks = {
    name: rc.fit_network(fits[name], middle, seed=page.seed) for name in study.GRAPHS
}
forecast = networks[MANUFACTURER].predict(late, "Q", level=0.9)

guesses = {
    "the mean of the fitted weeks": middle["Q"].mean(),
    "SEM": study.sem_forecast(fits[MANUFACTURER], middle, late),
    "network": forecast["mean"],
}
errors = pd.Series({k: np.sqrt(np.mean((late["Q"] - q) ** 2)) for k, q in guesses.items()})
errors.round(2).to_frame("root mean square error of log sales")

# %% tags=["hide-input"]
covered = late["Q"].between(forecast["lower"], forecast["upper"]).mean()

# %% [markdown]
# Both beat a constant, but the network does not earn its keep. Its 90% intervals cover only
# {eval}`f"{covered:.0%}"` of the new rows. One likely reason is that, like the SEM, it takes every row for
# fresh evidence, and so can mistake the quirks of a few weeks for a curve. Demand may also have
# shifted.
#
# ### A price cut
#
# A forecast asks what sales are when we *see* a price. The manager asks what they would be if she
# *set* it. The operator $\mathrm{do}(P_r)$ cuts the arrows into Pr and lets everything downstream
# respond. Under Pm → Pr her cost stays where it was. Under Pr → Pm it follows her price down.
#
# For the SEM this is arithmetic. A 10% cut changes log price by $\log 0.9$, so sales are multiplied
# by $0.9^{\,b}$, where $b$ is the path from Pr to Q.

# %%
b = study.paths(fits[MANUFACTURER])["Pr", "Q"]
margin = 1 - np.exp(late["Pm"] - late["Pr"]).mean()
by_hand = {
    "elasticity": b,
    "sales multiplied by": 0.9**b,
    "average margin": margin,
    "multiple needed to break even": margin / (margin - 0.1),
}
pd.Series(by_hand).round(2).to_frame("value")

# %% [markdown]
# Sales rise handsomely. But a pack that earned a share $m$ of the old price now earns $m - 0.1$
# of it, so sales must be multiplied by $m / (m - 0.1)$ just to break even. They fall short. Now
# do it row by row, for both graphs and both models.

# %%
effects = {}
for name, network in networks.items():
    effects[name, "SEM"] = study.sem_effects(study.paths(fits[name]), late, cut=0.1)
    effects[name, "network"] = study.network_effects(network, late, cut=0.1)
cut = pd.DataFrame({key: study.outcomes(e, late) for key, e in effects.items()}).T

# %% tags=["hide-input"]
ranges = {}
for name, arrows in study.GRAPHS.items():
    drawn = study.resample_paths(model(arrows), middle, **resampling)
    redone = drawn.apply(lambda b: study.outcomes(study.sem_effects(b, late), late), axis=1)
    ranges[name] = redone.quantile([0.05, 0.95])
page.figure(
    plots.cut_outcomes({"If the graph is": cut}, ranges),
    "price-cut",
    data="juice",
    caption="A 10% cut sells about a third more and loses money. In the SEM, the arrow's direction decides "
    "whether the supplier shares the loss. Lines are the SEM's 90% intervals, from blocks of weeks.",
    alt="Three panels for the changes in sales, unit cost and gross profit, by the SEM and the "
    "network under each direction. Sales rise and profit falls in all four cases.",
)

# %% tags=["hide-input"]
sem = cut.xs("SEM", level=1)

# %% [markdown]
# By the SEM, sales rise by {eval}`f"{sem['sales'].iloc[0]:.0f}%"` ({eval}`f"{ranges[MANUFACTURER]['sales'].iloc[0]:.0f}%"` to {eval}`f"{ranges[MANUFACTURER]['sales'].iloc[1]:.0f}%"`) under either
# graph. If the manufacturer leads, gross profit on this product falls by
# {eval}`f"{-sem.loc[MANUFACTURER, 'gross profit']:.0f}%"`. If the retailer leads, cost falls by {eval}`f"{-sem.loc[RETAILER, 'unit cost']:.1f}%"` and profit by
# {eval}`f"{-sem.loc[RETAILER, 'gross profit']:.0f}%"`. Two models with identical fit give different answers. The network, which
# lets the response to price differ from week to week, has its own figures. Its effect on cost
# changes with the seed, and deserves little trust. All four give the same advice: do not cut.
# That is safer if the manufacturer leads than if the retailer does, since the books may show
# only part of a supplier's refund. The rehearsal shows how.
#
# ## A rehearsal with a known answer
#
# Nobody ran that experiment, so the juice cannot check our answer. The [simulated
# channel](accounts.ipynb#a-channel-where-we-know-the-answer) can. We simulate thirty
# independent stores, once with each leader. The follower passes on half of each move, and half
# of the promotions are advertised. We check the steps apart: first whether discovery finds the
# graph, and then whether the models, *handed* the right graph, find the effect. Then we make
# three mistakes on purpose.
#
# > **Rule.** An analysis *recovers* the effect if it is within 6 points of the true change in sales,
# > and within 1.5 points of the true change in the wholesale price.

# %%
found, rehearsed = {}, {}
for leader in ("manufacturer", "retailer"):
    design = rc.data.Channel(leader, link=0.5, feature_lift=0.8)
    title = f"The {leader} leads"
    found[title], rehearsed[title] = study.rehearse(design, seed=page.seed)
pd.concat(found).droplevel(1)

# %% tags=["hide-input"]
page.figure(
    plots.cut_outcomes(rehearsed),
    "rehearsal",
    data="simulation",
    caption="With the right graph and true prices, both models land near the truth (green line). A "
    "mistake that misleads the SEM misleads the network too.",
    alt="For two simulated worlds, estimated changes in sales, cost and profit under the right graph "
    "and three mistakes, beside a line for the truth.",
)

# %% tags=["hide-input"]
led, leading = rehearsed.values()

# %% [markdown]
# Discovery finds the right edges in both worlds, and decides none wrongly. Sixty weeks may leave the
# prices undecided, and then the direction must come from outside. Given the right graph, both models
# recover the effect. The mistakes are the lesson.
#
# - **Advertising left out.** Advertised weeks are also cheap weeks, so price takes the credit for
#   both. The SEM promises {eval}`f"{led.loc[('advertising left out', 'SEM'), 'sales']:.0f}%"` more sales where the truth is {eval}`f"{led.loc['truth', 'sales'].item():.0f}%"`.
# - **Arrow reversed.** Sales are still right, but the model invents a refund from the supplier, or
#   misses a real one. Where the retailer leads, that turns a
#   profitable cut into an apparent loss. We have seen that no index of fit would warn us.
# - **Booked cost.** Where the retailer leads, the wholesale price falls by {eval}`f"{-leading.loc['truth', 'unit cost'].item():.1f}%"`, and
#   the books show {eval}`f"{-leading.loc[('booked cost', 'SEM'), 'unit cost']:.1f}%"` in that week. So the cut looks less profitable than it is,
#   and a gain can pass for a loss. The juice's Pm is just such a booked cost.
#
# The network's flexibility cures none of these. They are mistakes about causes and measurement, and
# not about the shape of a curve.
#
# ## Findings
#
# - Fresh weeks confirmed the link between price and sales, and refuted the discovered absence of one
#   between the prices.
# - Fit tests missing edges. It cannot confirm the direction of this one: both directions fit exactly
#   alike.
# - On held-out weeks the network forecasts no better than the linear SEM, and is overconfident.
# - Under either direction, the models say that a 10% cut in this juice raises sales by about a
#   third and lowers its gross profit as booked. If the retailer leads, the books may overstate
#   that loss.
# - In simulation the procedure recovers a known effect, provided that the graph is right, promotions
#   are recorded and the cost is the true one.
#
# ## Limits
#
# - **The real estimate assumes that we have recorded every common cause of price and sales.** We
#   have not: displays, holidays and rivals' prices are missing (exercise 3). The rehearsal shows what
#   one such omission does, and our intervals do not allow for it.
# - **The juice's Pm is a booked cost,** so the refund under Pr → Pm is a change in the books, and
#   need not be one in the invoice. The SEM also pools the stores, which differ in more than income
#   and education.
# - **It covers one product in one week.** The cut comes on top of whatever price each late week
#   had, promotions included. Some of the extra cartons come from other brands, or from next
#   week. Some shoppers come for the juice and fill a trolley. A loss here may be a gain for the
#   store.
# - **We split the weeks only once.** The intervals rest on ten blocks of weeks, and the contest
#   between network and SEM on {eval}`late["week"].nunique()` weeks. The network has its default settings.
# - **The rehearsal is kind.** Its stores are independent, its link is strong, and its demand is
#   exactly linear in logarithms, which suits the SEM. It is one simulation for each leader, and
#   it tests the procedure, not the juice estimate.
# - **The weeks were fresh to the models, but not to us.** Earlier chapters used them all, and we
#   fixed the rules after pilot runs.
#
# ## Exercises
#
# **Exercise 1.** Did discovery miss the link between the prices, or was it not there? Estimate the
# path in each period, with a standard error from blocks of weeks.

# %% tags=["solution"]
text, link = model(study.GRAPHS[MANUFACTURER]), ("Pm", "Pr")
by_period = {
    name: {
        "path": study.paths(rc.fit_sem(text, rows))[link],
        "standard error": study.resample_paths(text, rows, draws=50, seed=page.seed)[
            link
        ].std(),
    }
    for name, rows in {"early": early, "middle": middle, "late": late}.items()
}
by_period = pd.DataFrame(by_period).T
by_period.round(2)

# %% [markdown] tags=["solution"]
# The path is weaker in the early weeks, but the standard errors are too large to say firmly that it
# changed. "No edge" meant only that a link could not be seen in one store's sixty weeks.

# %% [markdown]
# **Exercise 2.** Make the fit choose a direction. Remove `deal` from the equation for Pm in both
# models, and compare them again. What have you assumed?


# %% tags=["solution"]
def without_deal(arrows):
    lines = model(arrows).splitlines()
    lines[1] = lines[1].replace(" + deal", "")
    return rc.fit_sem("\n".join(lines), middle).fit["chisq"]


broken = pd.Series({name: without_deal(arrows) for name, arrows in study.GRAPHS.items()})
broken.round(1).to_frame("chi-square")

# %% [markdown] tags=["solution"]
# The tie is broken, because `deal` now acts as an *instrument*: something that moves Pr and has no
# path of its own to Pm. But in-store deals are often paid for by the manufacturer, so that is just
# what we cannot assume. The direction comes from the exclusion, and is no more credible than it.

# %% [markdown]
# **Exercise 3 (open-ended).** Name a common cause of price and sales that the model lacks. Say which
# way it should bias the elasticity, then add it if you can. What experiment would settle the matter?

# %% [markdown] tags=["solution"]
# One candidate is the price of rival juices. If the chain promotes brands in turn, Minute Maid is
# cheap when its rivals are dear, and its own price takes too much credit. If it promotes them
# together, the bias runs the other way. The experiment is to cut the price in stores drawn at random,
# with the same advertising everywhere.

# %% tags=["solution"]
others = rc.data.load_juice().query("product != 'Minute Maid 64 oz'")
rivals = np.log(others["Pr"]).groupby([others["store"], others["week"]]).mean()
richer = study.path_model(
    study.GRAPHS[MANUFACTURER], [*promotions, "rivals"], ["income", "educ"]
)
refit = rc.fit_sem(richer, middle.join(rivals.rename("rivals"), on=["store", "week"]))
elasticities = {"without rivals' prices": b, "with them": study.paths(refit)["Pr", "Q"]}
pd.Series(elasticities).round(2).to_frame("elasticity")

# %% [markdown]
# ## Reading
#
# - Lai and Bessler (2015), section III.D, for discovery in time series.
# - Rogers (2020), for the step from a SEM to a network.
# - Pearl (2009), as cited by Lai and Bessler, for causal graphs and interventions.
