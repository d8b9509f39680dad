# %% [markdown]
# # The study
#
# A consultant brings the chain's chief buyer sixteen graphs. In every one, an arrow runs
# from the shelf price to the supplier's price. "You have more power than you think," says
# the consultant. "Press harder." Before she does, the buyer has three questions. Would
# another analyst get the same arrows? Would they appear for another product? And how would
# the method behave if the opposite were true?
#
# We now have the tools to answer her. This chapter runs Lai and Bessler's study from end to
# end, twice. We call the paper's own steps the *published protocol*. We call the same study
# with the safeguards of the last four chapters, which may answer "undecided", the *sound
# analysis*.
#
# > **Aims.** After this chapter you can run the paper's protocol on any weekly prices, read
# > its Tables 3 to 5 critically, find out whether a result survives choices that should not
# > matter, and judge what a short series can show.
# >
# > **Prerequisites.** [Channel power](channel_power.ipynb), [PC](pc.ipynb),
# > [LiNGAM](lingam.ipynb) and [structural VARs](structural_var.ipynb).
# >
# > **Time.** About 60 minutes. **Follows** Lai and Bessler (2015), section IV.B, with
# > footnotes 16 and 18 to 23.

# %%
from dataclasses import replace

import numpy as np
import pandas as pd

import retailcausal as rc
from retailcausal.publishing.page import Page
from retailcausal.studies.lai_bessler import claims as rules
from retailcausal.studies.lai_bessler import protocol as lb
from retailcausal.studies.lai_bessler import recovery
from retailcausal.studies.lai_bessler.figures import study as plots
from retailcausal.studies.lai_bessler.tables import USED_RAW, printed_tables

page = Page()

# %% [markdown]
# ## The protocol
#
# For each product in each store, the paper takes four steps.
#
# 1. Fit a VAR to Pr, Pm and Q (equation 11), with the number of lags that Schwarz's
#    criterion, SIC, chooses. Keep the residuals $u$. If SIC chooses no lag, keep the raw
#    data.
# 2. Test that these are stationary (Table 3) and not Gaussian (Tables 4 and 5, Figure 1).
# 3. Run PC on them at level 0.1.
# 4. Run ICA-LiNGAM on them, and prune weak arrows (Figures 2 and 3).
#
# Our sixteen series are the national brands of juice that come in two sizes, in the paper's
# four stores. We chose them by that rule and
# [described them](channel_power.ipynb#sixteen-series) in the first chapter. They can test
# the protocol. They cannot overturn a finding about cola.

# %%
juice = rc.data.load_juice()
panel = lb.select_series(juice, lb.juice_products(), stores=[21, 45, 78, 101])
protocol = replace(lb.PUBLISHED, seed=page.seed)
protocol.options()

# %% tags=["hide-input"]
pooled = pd.concat(panel, names=["product", "store"]).groupby("product", sort=False)
summary = pooled.agg(["mean", "std"]).rename(columns={"std": "s.d."}).rename_axis(None)
page.table(
    summary.apply(lambda x: x.map(("{:.0f}" if "Q" in x.name else "{:.2f}").format)),
    data="juice",
    caption="Prices in dollars a pack and packs sold a week, over the four stores. Quantity "
    "varies on a far larger scale than the prices do.",
)

# %% [markdown]
# ### One series, step by step
#
# Take the first series. Step 1 gives the residuals. Step 4 gives a causal order, and then
# needs a way to drop weak arrows.

# %%
first = panel["Tropicana Premium 64 oz", 21]
fit = rc.var_lingam(first, **protocol.options())
{"lags": fit.lags, "rows": fit.nobs, "order": fit.order}

# %% [markdown]
# For that the paper uses the *prune factor* (footnote 18). Cut the rows into ten pieces and
# estimate the coefficient in each. Keep the arrow if the mean of the ten is larger in size
# than the factor times their standard deviation. Here it is by hand, for the slope of Pr on
# Pm.

# %%
pieces = np.array_split(fit.residuals[["Pm", "Pr"]].to_numpy(), 10)
slopes = np.array([np.polyfit(*piece.T, deg=1)[0] for piece in pieces])
ratio = abs(slopes.mean()) / slopes.std(ddof=1)
pd.DataFrame([slopes], ["slope"], range(1, 11)).add_prefix("piece ").round(2)

# %% [markdown]
# The mean is {eval}`f"{ratio:.2f}"` standard deviations from zero, so at the default factor of 1 this
# arrow {eval}`"stays" if ratio > 1 else "goes"`. If the ten slopes have standard deviation $s$, their mean has a standard
# error of $s/\sqrt{10}$. So a factor of 1 is like asking for $|t| > 3.2$, and a factor
# of 0.5 for $|t| > 1.6$. Each slope rests on only about {eval}`f"{fit.nobs / 10:.0f}"` rows, which is why they
# differ so much.
#
# The rule can be read in two ways. The paper says that LiNGAM is run on each piece, which
# would find the order afresh each time. R's `pcalg` package has the same rule, but keeps
# the causal order of the whole sample, and estimates only the coefficients afresh. We
# follow `pcalg` in the results marked "As published", and try the other reading under the
# name "Pieces rerun". Now we fit all sixteen series.

# %%
published = lb.run_lingam(panel, protocol)
u, e = published.analysed("residuals"), published.analysed("shocks")
published.findings()[["lags", "rows"]].agg(["min", "max"])

# %% [markdown]
# SIC chooses one lag every time. In the paper, three of the sixteen had none.
#
# ## Are the data fit for the method?
#
# The titles of Tables 3 to 5 speak of "structural residuals", which would be the shocks
# $e$. The text works with the reduced-form residuals $u$. We show both, and judge the
# claims on $u$. Like the paper's, each of our tables tests 48 columns of residuals: three
# variables in each of sixteen series. An entry is the test's statistic. Its p-value follows
# in brackets if it exceeds 0.001, so that the exceptions stand out.

# %%
tests = {"residuals u": lb.diagnose(u), "shocks e": lb.diagnose(e)}
printed = printed_tables()

# %% [markdown]
# ### Table 3: unit roots
#
# The last chapter explained
# [all three tests](structural_var.ipynb#three-tests-and-where-to-aim-them). Recall that the
# augmented Dickey-Fuller (ADF) test rejects a unit root, a series that wanders, when its
# statistic is far below zero. We use the form with no constant, which matches the paper's
# printed p-values.


# %% tags=["hide-input"]
def counterpart(test, digits):
    halves = {k: lb.as_printed(t.loc[test], digits) for k, t in tests.items()}
    return pd.concat(halves, axis=1)


page.table(
    counterpart("ADF", 1),
    data="juice",
    caption="Our counterpart of Table 3. Every statistic rejects a unit root, and most by "
    "about the same amount.",
)

# %% tags=["hide-input"]
printed_adf = printed.loc["ADF"].statistic
of_residuals = printed_adf[~printed_adf.index.droplevel("variable").isin(USED_RAW)]
ours_adf = tests["residuals u"].loc["ADF"].statistic

# %% [markdown]
# The sameness is a clue. For any series of $n$ rows without memory, this statistic is near
# $-\sqrt{n}$. For our series that is {eval}`f"{-np.sqrt(published.findings()['rows'].median()):.1f}"`, and the median of our statistics is
# {eval}`f"{ours_adf.median():.1f}"`. For the paper's it is {eval}`f"{-np.sqrt(252):.1f}"`, and the median printed for
# its residuals is {eval}`f"{of_residuals.median():.1f}"`. A VAR removes memory whether or not the prices
# wander, so on its residuals the test can hardly fail to reject. The table tells us little
# more than the length of the series.
#
# The informative test is on the series themselves, with a constant, which the paper reports
# for its three raw retail prices.

# %%
raw = lb.diagnose(panel, published=False)
wander = (raw.loc["ADF"].pvalue >= 0.05).groupby("variable").sum()
pd.DataFrame([wander.to_dict()], ["series in which a unit root is not rejected"])

# %% [markdown]
# So of the sixteen series, we cannot rule out a unit root in {eval}`int(wander["Pr"])` retail prices
# and {eval}`int(wander["Pm"])` manufacturer's prices. In
# [the last chapter's simulation](structural_var.ipynb#if-prices-wander), a unit root
# spoiled the long-run responses but left the same-week arrow alone.
#
# ### Table 4: Kolmogorov-Smirnov
#
# Recall that the paper's Kolmogorov-Smirnov (KS) test measures the data's distance from the
# *standard* normal, with mean 0 and variance 1 (footnote 19).

# %% tags=["hide-input"]
page.table(
    counterpart("KS", 3),
    data="juice",
    caption="Our counterpart of Table 4. Every column differs from the standard normal.",
)

# %% [markdown]
# This looks like strong evidence against normality. But give the same test a price that is
# Gaussian by construction, with a standard deviation of 25 cents.

# %%
noise = rc.data.draw_shocks("gaussian", 253, page.seed)
gaussian, test = pd.DataFrame({"price": 0.25 * noise}), rc.discovery.kolmogorov_smirnov
ks = {
    "as published": test(gaussian, standardise=False),
    "standardised (Lilliefors)": test(gaussian, standardise=True),
}
pd.concat(ks).droplevel(1).round(3)

# %% [markdown]
# As published, it rejects, with a statistic much like those of the paper's prices. It has
# found that a price's standard deviation is not one dollar. Lilliefors' form standardises
# first, and so asks the intended question. The flaw would also explain the paper's two series that
# pass Jarque-Bera and yet fail KS.
#
# ### Table 5 and Figure 1: Jarque-Bera
#
# The Jarque-Bera (JB) statistic grows as skewness and kurtosis depart from the Gaussian's.
# It does not depend on units, so this is the table that counts.

# %% tags=["hide-input"]
page.table(
    counterpart("JB", 0),
    data="juice",
    caption="Our counterpart of Table 5. Most columns are far from Gaussian, and quantity is "
    "usually the furthest.",
)
page.figure(
    plots.plot_histograms(u),
    "histograms",
    data="juice",
    caption="Our counterpart of Figure 1, with the four stores laid over one another. Beside "
    "the Gaussian curve, quantity has a long right tail and the prices a left one. Ticks mark "
    "weeks beyond three standard deviations.",
    alt="Twelve panels of histograms of VAR residuals, for four products and three variables, "
    "each with a Gaussian curve. Most are more peaked than the curve and lopsided.",
)

# %% [markdown]
# The shapes are those that the paper describes, and they have a plain cause: a promotion is
# a sudden fall in price and a leap in sales. LiNGAM can bear one Gaussian shock in a series,
# so a few exceptions do no harm. Here are the counts for each form of each test, and the
# claims that rest on them.

# %% tags=["hide-input"]
counted = {
    "Printed": printed,
    "u, as published": tests["residuals u"],
    "e, as published": tests["shocks e"],
    "u, sound form": lb.diagnose(u, published=False),
    "Raw data, sound form": raw,
}
rejections = {k: (t["pvalue"] < 0.05).groupby("test").sum() for k, t in counted.items()}
page.table(
    pd.DataFrame(rejections).T[["ADF", "KS", "JB"]].rename_axis(columns=None),
    data=["printed", "juice"],
    caption="Rejections at 0.05 among 48 columns. The sound forms are ADF with a constant and "
    "Lilliefors' test. They agree that the residuals are stationary and not Gaussian.",
)
judge = rules.Judge("Juice: four products in the paper's four stores")
for claim in judge.diagnostics(published):
    page.claim(claim)

# %% [markdown]
# So the paper's conclusion from these tables, that the residuals are stationary and not
# Gaussian, stands for juice, though two of the three tests could hardly have said
# otherwise. Notice what has *not* been tested: that the shocks are independent. We come
# back to that.
#
# ## The graphs
#
# ### PC
#
# The paper sets PC's level to 0.1, as Spirtes, Glymour and Scheines advise for 100 to 300
# rows (footnote 20). We run the package's PC, with its
# [three repairs](pc.ipynb#with-real-samples).

# %%
pc = lb.run_pc(panel, alpha=0.1)

# %% tags=["hide-input"]
page.figure(
    plots.plot_graph_grid(pc.fits),
    "pc-graphs",
    data="juice",
    caption="The PC half of Figures 2 and 3. PC finds which variables are linked, and directs "
    "no edge at all.",
    alt="A four-by-four grid of graphs on Pr, Pm and Q. Every edge is a dashed line with no "
    "arrowhead.",
)

# %% [markdown]
# As in the paper, PC leaves the question open. With three variables it can direct an edge
# only at a collider, and it finds none that it can be sure of. The commonest graph, Pm – Pr
# – Q, is what both of the first chapter's rival stories predict.
#
# ### LiNGAM, as published

# %% tags=["hide-input"]
forward, back = published.count("Pr → Pm"), published.count("Pm → Pr")
page.figure(
    plots.plot_graph_grid(published.fits),
    "lingam-graphs",
    data="juice",
    caption=f"The LiNGAM half of Figures 2 and 3, at prune factor 1. Pm → Pr (orange) appears "
    f"in {back} series, and the paper's Pr → Pm{' (blue)' if forward else ''} in {forward}.",
    alt="A four-by-four grid of graphs on Pr, Pm and Q with solid arrows. Most arrows between "
    "the prices point from Pm to Pr, and many graphs have an arrow from Pr to Q.",
)

# %%
studies = lb.run_variants(panel, seed=page.seed)
counts = lb.tally(studies)
counts.loc[["As published", "Prune factor 0.5", "Pieces rerun"]]

# %% [markdown]
# The table counts the series that have each arrow. Between the juice prices, the protocol
# favours the *opposite* of the paper's arrow. The manufacturer's price leads in {eval}`back`
# series and the retail price in {eval}`forward`. In the other {eval}`published.count("no edge")` the arrow is
# pruned away. Rerunning LiNGAM on the pieces tells the same story.
#
# The demand arrow, Pr → Q, appears in {eval}`int(counts.loc["As published", "Pr → Q"])` series, and in {eval}`int(counts.loc["Prune factor 0.5", "Pr → Q"])` at factor
# 0.5. Footnote 23 reports that the lower factor also brings Pm → Q, perhaps because the
# wholesale price decides a product's place on the shelf. We see it in {eval}`int(counts.loc["Prune factor 0.5", "Pm → Q"])` of the
# sixteen. There may be nothing to explain: a bar as low as $|t| > 1.6$ also
# [lets through arrows that are not there](lingam.ipynb#exercises).
#
# It is tempting to write this up: *retailers lead in cola, manufacturers in juice*. One could
# even supply a reason. First let us see how firmly the arrows are attached.
#
# ## Choices that should not matter
#
# Measure Pm in dimes or cents instead of dollars. Nothing about the world has changed, so
# no arrow should change. We saw in a simulation that ICA-LiNGAM
# [depends on the units](lingam.ipynb#a-flaw-the-answer-depends-on-the-units). Does that
# matter for real prices?

# %%
factors = [0.5, 1, 2, 3, 5, 10, 100]
by_unit = lb.tally({f: lb.run_lingam(lb.rescaled(panel, Pm=f), protocol) for f in factors})

# %% tags=["hide-input"]
page.figure(
    plots.plot_units(by_unit),
    "units",
    data="juice",
    caption="The published protocol's answer depends on the unit of Pm. Make its numbers large "
    "enough, and the retailer leads.",
    alt="Two lines against the factor on Pm. The count of Pm → Pr falls to about zero as the "
    "factor grows, and the count of Pr → Pm rises from about zero. They cross between 2 and 10.",
)

# %% [markdown]
# In cents the finding has turned round: Pr → Pm in {eval}`int(counts.loc["Pm in cents", "Pr → Pm"])` series, and Pm → Pr
# in {eval}`int(counts.loc["Pm in cents", "Pm → Pr"])`. Why? ICA estimates an effect in each direction, and the last step of
# Table 2 chooses the causal order by giving up the smaller ones. Multiply Pm by 100, and
# the estimated effect of Pr on Pm grows a hundredfold while its reverse shrinks as much. So
# **the protocol leans towards making the variable with the smaller spread the cause.** In a
# very long series from a true model, the estimate of the false effect would be so near zero
# that this would not matter. In our series it is not near enough. The paper does not say
# that it standardised, and its Table 4 is in dollars and packs, so we take it that it did
# not.
#
# Standardising the columns removes the dependence on units, and leaves a price arrow in only
# {eval}`int(counts.loc["Standardised", ["Pr → Pm", "Pm → Pr"]].sum())` series. Restoring the minus signs that the margins
# [seem to have lost](accounts.ipynb#the-lost-minus-sign) leaves a price arrow
# in {eval}`int(counts.loc["Signs restored", ["Pr → Pm", "Pm → Pr"]].sum())` series.
#
# ### A clue in Table 4
#
# Nobody would mix dollars and cents. But even in dollars one price varies more than the
# other, and the flaw in Table 4 lets us see which. Suppose that a price's residuals have a
# standard deviation below one dollar, as those of juice do. Then they are narrower than the
# standard normal. The narrower they are, the further they are from it, and the larger their
# KS statistic. So of two prices, the one with the *smaller* statistic has the *larger*
# spread.

# %%
colas = printed.loc["KS"].statistic.unstack().drop(list(USED_RAW))
juices = tests["residuals u"].loc["KS"].statistic.unstack()

# %% tags=["hide-input"]
page.figure(
    plots.plot_spreads({"the paper's colas": colas, "our juices": juices}),
    "spreads",
    data=["printed", "juice"],
    caption="To judge by Table 4, the colas' Pm mostly varies more than their Pr. "
    "In juice it mostly varies less. The three colas that were used raw are left out.",
    alt="A scatter plot of Pm's KS statistic against Pr's. Nearly all cola points lie below the "
    "diagonal, and most juice points above it.",
)

# %% tags=["hide-input"]
wider = published.spread_ratios() > 1
agree = (juices.Pm < juices.Pr).reindex(wider.index) == wider

# %% [markdown]
# Shape affects the statistic too, so we check this reading on juice, where we know the
# standard deviations. It picks the price with the larger spread in {eval}`int(agree.sum())` of
# the 16 series. Applied to Table 4, it says that Pm varies more than Pr in {eval}`int((colas.Pm < colas.Pr).sum())`
# of the paper's {eval}`len(colas)` residual series. In juice, Pm's standard deviation is the
# larger in only {eval}`int(wider.sum())`.
#
# The protocol favours the steadier price as the leader. For cola that is the retailer's,
# and for juice the manufacturer's, and those are just the leaders that it finds. This is a
# suspicion and not yet an explanation, since most juice arrows survive a doubling of Pm.
#
# The clue also raises a question. Why should Pm, an average over all the stock in hand,
# jump about more than a shelf price does? Deep *trade deals*, the supplier's temporary
# discounts, could do it. So could a lost minus sign: once the shelf price is below cost,
# each further cent off it takes two cents off the computed Pm. Only the cola files can say
# which.
#
# ## The sound analysis
#
# The package's defaults differ from the protocol in three ways. They score each causal order
# by its likelihood, which ignores units. They prune by a Wald test on all the rows. And they
# call an arrow *decided* only if the data prefer it to its reverse and the two shocks pass a
# test of independence.

# %%
# The same as rc.var_lingam(series) for each series.
sound = lb.run_lingam(panel, replace(lb.SOUND, seed=page.seed))

# %% tags=["hide-input"]
page.figure(
    plots.plot_graph_grid(sound.fits),
    "sound-graphs",
    data="juice",
    caption="The sound analysis of the same sixteen series. Most edges are undecided, more "
    "often because the shocks are dependent than because the evidence is weak.",
    alt="A four-by-four grid of graphs on Pr, Pm and Q. Most edges are dotted or dashed lines "
    "without arrowheads, and a few are solid arrows.",
)
held = lb.assumptions_held(sound)
page.table(
    held.sum().rename("series that pass, of 16").to_frame(),
    data="juice",
    caption="LiNGAM's assumptions, each checked at 0.05. The one that the paper tests is met. "
    "Independence, which it does not test, is not.",
)

# %% tags=["hide-input"]
undirected = sound.count("undecided") + sound.count("no edge")

# %% [markdown]
# Between the prices, it decides Pm → Pr in {eval}`int(counts.loc["Sound", "Pm → Pr"])` series and Pr → Pm
# in {eval}`int(counts.loc["Sound", "Pr → Pm"])`. It leaves {eval}`studies["Sound"].count("undecided")` undecided and finds no edge
# in {eval}`studies["Sound"].count("no edge")`. So what it does decide leans towards the manufacturer. But with the
# minus signs restored it decides only {eval}`int(counts.loc["Sound, signs restored", ["Pr → Pm", "Pm → Pr"]].sum())` of the sixteen.
#
# The table gives a further reason for caution. The three shocks pass as independent
# in {eval}`int(held["independent shocks"].sum())` of the sixteen series. That is what we should expect if a promotion
# plan moves everything at once, or if sales respond to price along a curve. And in
# only {eval}`int(held["no autocorrelation"].sum())` does the portmanteau test find the residuals free of memory. So even
# the decided arrows come from a model that does not fit as a whole.
#
# Here is the chapter in one picture. The five rows under "As published" each change one
# thing in the protocol or its data. The last two rows are the sound analysis, before and
# after the minus signs are restored.

# %% tags=["hide-input"]
page.figure(
    plots.plot_findings(
        {k: s.findings()["Pr and Pm"] for k, s in studies.items()},
        "This book: 16 juice series from the same stores",
    ),
    "who-leads",
    data=["printed", "juice"],
    caption="The paper finds that the retail price leads in every cola series. On juice from "
    "the same stores its protocol favours the opposite, and changes its mind when one price is "
    "put in cents. The sound analysis, which may leave an edge undecided, names a leader in "
    f"{16 - undirected} of 16 series.",
    alt="A grid of coloured tiles, with a column for each of 16 series and a row for each "
    "analysis. The paper's row is all blue, for Pr leads. The published protocol on juice is "
    "mostly orange, for Pm leads, and turns blue with Pm in cents. The sound rows are largely "
    "grey, for undecided.",
)
for claim in judge.graphs(pc, published, studies["Prune factor 0.5"], sound):
    page.claim(claim)

# %% [markdown]
# ## Is it just too little data?
#
# A defender of the method has a fair reply: juice series are half as long as the paper's.
# Footnote 16 cites a simulation in which about 80% of three-variable orders are recovered
# from 250 rows. We check that figure, and then cut the rows to 112, the average usable
# length in the whole juice file. (Our sixteen series are a little longer.) The design is
# that of [the race between methods](lingam.ipynb#two-better-searches): three variables, an
# arrow between every pair, and eight kinds of shock. We count the causal orders that are
# right, and the shares of the true arrows that are found and that are reported backwards.

# %%
methods = {"Published": protocol.options(), "Sound": lb.SOUND.options()}
runs = page.pick(seminar=50, paper=150)
trials = recovery.order_recovery(methods, rows=[112, 250], runs=runs, seed=page.seed)
shares = trials.groupby(["method", "rows"])[["right", "decided", "reversed"]].mean()
names = ["orders right", "arrows found", "arrows reversed"]
shares.set_axis(names, axis=1).map("{:.1%}".format)

# %% tags=["hide-input"]
by_family = trials.pivot_table(["right", "decided"], "shocks", ["method", "rows"])
by_family = by_family.sort_values(("right", "Published", 250), ascending=False)
by_family = by_family.rename(columns="{} rows".format, level="rows")
panels = {
    "Published protocol: orders right": by_family["right", "Published"],
    "Sound analysis: true arrows decided": by_family["decided", "Sound"],
}
page.figure(
    plots.plot_shares(panels, line={"Published protocol: orders right": 0.8}),
    "recovery",
    data="simulation",
    caption="Footnote 16's 80% (dashed) is fair on average, but much depends on the shocks. "
    f"Fewer rows cost most where the shocks are nearest to Gaussian. {runs} data sets a point.",
    alt="Two dot plots by shock family, at 112 and 250 rows. Most points lie above 80%. Mildly "
    "skewed and heavy-tailed shocks lie lowest.",
)
page.claim(rules.recovery_claim(by_family["right", "Published", "250 rows"]))

# %% [markdown]
# The published protocol gets {eval}`f"{shares.loc[('Published', 250), 'right']:.0%}"` of orders right at 250 rows,
# and {eval}`f"{shares.loc[('Published', 112), 'right']:.0%}"` at 112. (ICA-LiNGAM's score in the race differs, because there we
# standardised the columns and drew other data sets.) The sound analysis
# decides {eval}`f"{shares.loc[('Sound', 250), 'decided']:.0%}"` of true arrows at 250 rows and {eval}`f"{shares.loc[('Sound', 112), 'decided']:.0%}"` at 112; with
# heavy-tailed shocks the fall is from {eval}`f"{by_family.loc['heavy-tailed', ('decided', 'Sound', '250 rows')]:.0%}"` to {eval}`f"{by_family.loc['heavy-tailed', ('decided', 'Sound', '112 rows')]:.0%}"`. The two methods
# pay for a short series in different ways. The protocol loses some arrows and reverses
# others. The sound analysis says "undecided", and almost never points the wrong way.
#
# Those variables all had similar scales. The buyer's last question, how the method would
# behave if the opposite were true, needs data that look more like hers. So we go back to
# the first chapter's cola simulator, which works in dollars and packs. We *plant* each
# leader in turn, by building it into the simulation, and see whether the methods find it.

# %%
planted = recovery.planted_leader(methods, [112, 253], runs, page.seed)
stretched = recovery.planted_leader(  # Pm doubled, so that it varies more than Pr
    {"Published": protocol.options()}, [253], runs, page.seed, stretch=2
)

# %% tags=["hide-input"]
page.figure(
    plots.plot_planted(planted),
    "planted",
    data="simulation",
    caption="When the model is true, the sound analysis finds either leader even in 112 weeks. "
    "At that length the published protocol often misses a leading manufacturer. "
    f"{runs} series a bar.",
    alt="Stacked bars of findings for two methods and two lengths, in two panels. Nearly every "
    "bar is filled by the planted direction, but the published protocol often misses a leading "
    "manufacturer.",
)

# %% tags=["hide-input"]
truth = planted.leader.map({"retailer": "Pr → Pm", "manufacturer": "Pm → Pr"})
found = (
    (planted.finding == truth)
    .groupby([planted.method, planted.weeks, planted.leader])
    .mean()
)
hardest = "leader == 'manufacturer' and method == 'Published' and weeks == 253"
false_lead = [(t.query(hardest).finding == "Pr → Pm").sum() for t in (planted, stretched)]

# %% [markdown]
# With shocks as lumpy as these, the sound analysis finds the true leader
# in {eval}`f"{found['Sound', 112].mean():.0%}"` of the short series. The published protocol often loses a planted Pm
# → Pr at that length, so the defender is partly right. Shortness can explain why the
# protocol prunes so many juice arrows, and why some edges have weak evidence. It does not
# explain arrows that consistently point the other way. Nor does it explain dependent
# shocks, which fewer rows would make harder to detect.
#
# In fairness to the paper, at 253 weeks its protocol seldom names the retailer when the
# manufacturer really leads. It does so in {eval}`int(false_lead[0])` of {eval}`runs` runs. If we double
# Pm, so that it varies more than Pr as Table 4 suggests, the count
# is {eval}`int(false_lead[1])`. In a world as tidy as this one, neither chance nor units
# would give sixteen wrong arrows. If the cola result is wrong, we should look to the model,
# and to how Pm is measured.
#
# ## From an arrow to power
#
# The paper reads Pr → Pm as the retailer's greater pricing power, and offers three supports.
#
# - **Other studies agree.** Kadiyali, Chintagunta and Vilcassim (2000) gave this
#   chain 58.67% of the channel's profit on Tropicana and 66.03% on Minute Maid, and
#   Villas-Boas (2007) found strong retailers in yoghurt. Footnote 22 adds that this holds
#   even against large manufacturers. But Tropicana and Minute Maid are our own two brands,
#   and on them the protocol favours Pm → Pr. So either the arrow is unreliable or it does
#   not measure the share of profit.
# - **Other stores show the same pattern.** But the stores of one chain share their buying
#   and their promotions, so each further store adds little evidence.
# - **A small brand, Canada Dry, shows it too** (footnote 21). A weak manufacturer should follow
#   the retailer. But an artefact of the accounts would also appear in every brand.
#
# [Price leadership across the chain](price_leadership.ipynb) tests all three on every juice
# series, and [What the accounts can fake](accounts.ipynb) tests the step from arrow to power.
#
# ## Findings
#
# - The paper's account of the data carries over to juice. The residuals are far from Gaussian,
#   and PC directs no edge.
# - Its main result does not. The protocol gives Pr → Pm in {eval}`forward` of 16 series and the
#   reverse in {eval}`back`. With Pm in cents, the counts are {eval}`int(counts.loc["Pm in cents", "Pr → Pm"])`
#   and {eval}`int(counts.loc["Pm in cents", "Pm → Pr"])`.
# - The protocol leans towards making the price with the smaller spread the leader. Table 4
#   suggests that for the colas this was the retail price.
# - The sound analysis leaves {eval}`undirected` of 16 series without a price leader, and rejects the independence
#   that LiNGAM needs.
# - Footnote 16's 80% is fair. Shorter series say less: at 112 weeks, the share of true
#   arrows that the sound analysis decides falls from {eval}`f"{shares.loc[('Sound', 250), 'decided']:.0%}"`
#   to {eval}`f"{shares.loc[('Sound', 112), 'decided']:.0%}"`.
# - None of this refutes the finding for cola. That needs the cola files, and
#   [Your own data](own_data.ipynb) shows how to supply them.
#
# So we can answer the buyer. Another analyst, with other units, could get other arrows. For
# another product, juice, the arrows do not appear. And if the manufacturer led in a market
# that obeyed the model, the method would usually say so. Her real doubt should be whether
# her market obeys the model.
#
# ## Exercises
#
# **Exercise 1.** Quantity is not one of the two prices, so its unit surely cannot affect the
# arrow between them. Count it in thousands of packs and rerun both analyses. Explain what you
# see.

# %% tags=["solution"]
thousands = lb.rescaled(panel, Q=0.001)
rescaled = {
    "Published, packs": published,
    "Published, thousands": lb.run_lingam(thousands, protocol),
    "Sound, packs": sound,
    "Sound, thousands": lb.run_lingam(thousands, replace(lb.SOUND, seed=page.seed)),
}
lb.tally(rescaled)

# %% [markdown] tags=["solution"]
# The sound rows are identical. The published ones are not, and now sales often *cause* the
# shelf price. In packs, the effect of a price on Q is a number in the hundreds and the
# reverse effect a tiny one, so the last step of Table 2 gives up the tiny one and puts Q
# last. In thousands of packs, Q has lost that advantage. The sensible arrow Pr → Q was
# partly a gift of the units. Once Q moves up the order, the prices are regressed on it, and
# their own arrow changes too.

# %% [markdown]
# **Exercise 2.** Table 4 prints a KS statistic of 0.988 for a raw retail price, and about 0.73
# for most quantity residuals. Work out what each number really measures. Check your second
# answer on juice.

# %% tags=["solution"]
from scipy.stats import norm

negative = pd.Series({key: (x.Q < 0).mean() for key, x in u.items()})
statistic = tests["residuals u"].loc["KS"].statistic.xs("Q", level="variable")
gap = np.abs(statistic.to_numpy() - np.maximum(negative, 1 - negative).to_numpy()).mean()
{
    "price at which Φ is 0.988": round(float(norm.ppf(0.988)), 2),
    "mean gap": round(float(gap), 3),
}

# %% [markdown] tags=["solution"]
# All raw prices lie far to the right of zero. The largest gap comes just below the lowest
# of them, where the data's distribution function is 0 and the normal's, $\Phi$, is 0.988.
# So the statistic says that the lowest price was about {eval}`f"{norm.ppf(0.988):.2f}"` dollars. Quantity
# residuals run to hundreds, and on that scale $\Phi$ is a step at zero. The statistic is
# then the share of residuals on the more crowded side of zero. For juice, the statistic and
# that share differ by {eval}`f"{gap:.2f}"` on average.

# %% [markdown]
# **Exercise 3.** The paper excuses two Gaussian-looking series on the ground that LiNGAM
# can bear one Gaussian shock. Test that by simulation, making none, one, two or all three
# of the shocks Gaussian. Before you run it, guess the share of right orders when all three
# are.

# %% [markdown] tags=["solution"]
# With three Gaussian shocks the data say nothing about order, so a blind guess would be right
# one time in six. The protocol still returns an order every time. It may beat the blind guess,
# because effects vary more than their causes in this simulation and it is swayed by scale.

# %% tags=["solution"]
mixes = {k: ["gaussian"] * k + ["bounded"] * (3 - k) for k in range(4)}
mixed = recovery.order_recovery(methods, mixes, rows=[1000], runs=40, seed=page.seed)
by_count = mixed.pivot_table(["right", "reversed"], "shocks", "method")
by_count.rename_axis("Gaussian shocks").round(2)

# %% tags=["solution", "hide-input"]
page.claim(rules.one_gaussian_claim(by_count["right", "Published"]))

# %% [markdown] tags=["solution"]
# One Gaussian shock does no harm, as the paper says. With three, the published protocol reports
# many reversed arrows, and the sound analysis declines to decide.

# %% [markdown]
# **Exercise 4 (open-ended).** You are about to receive the cola files. Write down, before you
# see them, the analysis that you will run and the results that would convince you that the
# retailer leads. What would convince you that it does not?

# %% [markdown] tags=["solution"]
# A good plan fixes the products, weeks, units, lag rule and pruning in advance. It counts four
# products as its evidence, not sixteen series. It asks that the arrow be decided, that it
# survive a change of units and the holding fixed of promotions, and that the shocks pass as
# independent. It looks at the margins for lost minus signs before it trusts Pm. And it names
# "the data cannot tell" as a possible result, distinct from "the manufacturer leads".

# %% [markdown]
# ## Reading
#
# - Lai and Bessler (2015), section IV.B. Kadiyali, Chintagunta and Vilcassim (2000), Villas-Boas
#   (2007) and Spirtes, Glymour and Scheines (2001) are as cited there.
# - Shimizu, Hyvärinen, Hoyer and Kano (2006), as cited by Lai and Bessler, is the source of the
#   80%. Our simulation has its own design.
#
# The paper closes by asking for a bootstrap, and for models with feedback. Both are
# [next](bootstrap.ipynb).
