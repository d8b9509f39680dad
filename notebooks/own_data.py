# %% [markdown]
# # Your own data
#
# A store manager has followed us this far and has one more question. "That was Chicago, thirty years ago. I have two years of till records and last spring's customer survey. What about *my* shops?"
#
# Each of the book's studies is one command, and the answer is a report that she can pass to a colleague. The hard part is no longer the method. It is the file, which was made for the accounts and not for us. So we practise on a file whose truth we planted, and watch a careless reading lose that truth, before we trust ourselves with real ones.
#
# > **Aims.** After this chapter you can run both studies on your own files, answer the questions that the commands ask, judge whether you have enough data, read the reports critically, and tell when a survey needs another tool.
# >
# > **Prerequisites.** [Hidden causes and pooled stores](pooled_stores.ipynb) for the first half, and [the structural equation model](sem.ipynb) for the second. The manual lists every option of [`scanner`](../book/commands.md) and of [`survey`](../book/survey_command.md).
# >
# > **Time.** About 80 minutes, and then an afternoon with your own data.

# %%
import shlex
from contextlib import chdir, redirect_stderr, redirect_stdout
from io import StringIO
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import fill

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import retailcausal as rc
from retailcausal.cli import main
from retailcausal.data.official import simulate_official
from retailcausal.data.scanner_files import read_scanner
from retailcausal.plots.style import GREY, INK, colour
from retailcausal.publishing.page import Page
from retailcausal.reports.rendering import in_frame

page = Page()

# %% [markdown]
# You would type the commands in a terminal. Here a small function runs them in a scratch folder, which we remove at the end.

# %%
scratch = TemporaryDirectory()
folder = Path(scratch.name)


def terminal(line):
    with chdir(folder), redirect_stdout(StringIO()) as said, redirect_stderr(said):
        main(shlex.split(line)[1:])
    for message in said.getvalue().rpartition("\r")[2].splitlines():  # skip progress bars
        print(fill(message, 80, break_on_hyphens=False))


# %% [markdown]
# ## Bundles and gaps in a scanner file
#
# We simulate four products in four stores, in the layout of the official Dominick's files. A product costs about \$3.80, sells for \$5, and sells 200 units a week. A dollar on the cost puts 60 cents on the shelf price in the same week, and a dollar on the price loses 150 units. In percentages, the pass-through is about $0.6 \times 3.8 / 5$ and the elasticity about $-150 \times 5 / 200$.

# %%
movement = simulate_official(leader="manufacturer", seed=page.seed).iloc[:, :9]
movement.to_csv(folder / "wsdr.csv", index=False)

one = movement.query("STORE == 21 and UPC == 420")
kinds = {
    "ordinary": "PRICE > 0 and QTY == 1 and OK == 1",
    "a bundle": "PRICE > 0 and QTY == 2 and OK == 1",
    "no sales": "PRICE == 0",
    "suspect": "OK == 0",
}
examples = pd.DataFrame(
    {kind: movement.query(rule).iloc[0] for kind, rule in kinds.items()}
)
examples.T

# %% [markdown]
# MOVE is the number of units sold, and PROFIT the margin as a percentage of the price. Only in the first of these rows is PRICE the price of one unit. In the second it buys QTY units, as in "two for ten dollars". In the third nothing was sold, so the till recorded no price. In the fourth, OK = 0 says that the row is not to be trusted; our simulator makes such a price ten times too high. Here is what such rows do to a series.

# %% tags=["hide-input"]
series = read_scanner(one).series()["21", "420"].set_index("time").reindex(one["WEEK"])
fig, (raw, read) = plt.subplots(2, sharex=True, figsize=(4.6, 4))
raw.plot(one["WEEK"], one["PRICE"], color=GREY, linewidth=0.8)
for (kind, rule), marker in zip(list(kinds.items())[1:], "ovx", strict=True):
    rows = one.query(rule)
    raw.plot(rows["WEEK"], rows["PRICE"], marker, color=INK, markersize=3.5, label=kind)
fig.legend(loc="outside upper center", ncols=3)
raw.set(ylabel="PRICE as filed ($)")
for name in ("Pr", "Pm"):
    read.plot(series[name], color=colour(name), linewidth=1)
    read.text(len(one) + 3, series[name].mean(), name, color=colour(name), va="center")
read.set(xlabel="Week", ylabel="Price of a unit ($)")
page.figure(
    fig,
    "file-and-series",
    data="simulation",
    caption="The largest movements in the PRICE column (top) are not price changes at all. The two prices that we want (bottom) move by cents, and have gaps.",
    alt="Two time series for one product. The raw price column jumps to double for bundles and drops to zero in weeks without sales. Below, the retail and manufacturer prices move together in a narrow band, with short gaps.",
)

# %% [markdown]
# Suppose that we take the columns at their word. We drop the prices of 0, which have no logarithm, compute the cost from the price and the margin, and estimate.


# %%
def estimates(table):
    answers = {
        "elasticity": rc.panel.elasticity(table, "time").estimate,
        "pass-through": rc.panel.pass_through(table, "time").immediate.estimate,
    }
    return pd.Series(answers)


names = {"STORE": "store", "UPC": "product", "WEEK": "time", "PRICE": "Pr", "MOVE": "Q"}
filed = movement.query("PRICE > 0").rename(columns=names)
filed["Pm"] = filed["Pr"] * (1 - filed["PROFIT"] / 100)

planted = pd.Series({"elasticity": -150 * 5 / 200, "pass-through": 0.6 * 3.8 / 5})
careless = filed.groupby("product").apply(estimates).mean()
pd.DataFrame({"planted": planted, "at face value": careless}).round(2)

# %% [markdown]
# Customers seem not to care about the price, because its largest movements never reached the shelf. And the retailer seems to pass on the whole of every cost change. The cost is computed from the price, so each false jump in one is a jump in the other, and the regression faithfully reports our own arithmetic. Nothing failed, and both answers are wrong.
#
# The mend is to divide by the bundle, and to treat the other two kinds of row as gaps:
#
# $$\begin{aligned} P_r &= \frac{\text{PRICE}}{\text{QTY}}, \\ P_m &= P_r \left(1 - \frac{\text{PROFIT}}{100}\right). \end{aligned}$$
#
# We do it by hand for the bundle above, and compare the package's reader.

# %%
row = examples["a bundle"]
retail = row["PRICE"] / row["QTY"]
print(f"by hand: Pr = {retail:.3f}, Pm = {retail * (1 - row['PROFIT'] / 100):.3f}")

data = read_scanner(folder / "wsdr.csv", stores=row["STORE"], products=row["UPC"])
week = data.table.set_index("time").loc[row["WEEK"]]
print(f"package: Pr = {week['Pr']:.3f}, Pm = {week['Pm']:.3f}")

# %% [markdown]
# A gap is not the same as a deleted row. If week 30 is deleted, week 29 passes for the week before 31. The reader keeps the calendar, and no lag reaches across a gap.
#
# ## The scanner command
#
# The command reads the file in this way, and then works at two levels. For each *product* it pools the stores, and estimates the elasticity, the pass-through and which price moves first. For each *series*, one product in one store, it fits a VAR, runs LiNGAM on the residuals and draws a bootstrap. The last two options only keep this page light: fewer draws than usual, and one process.

# %%
terminal("retailcausal scanner wsdr.csv --out results --draws 50 --jobs 1")
products = pd.read_csv(folder / "results/products.csv", index_col="product")
elasticity, passed = products[["elasticity", "pass_through"]].mean()
products.filter(regex="^elasticity|^pass_through|moves").round(2).T

# %% [markdown]
# The elasticities average {eval}`f"{elasticity:.2f}"` and the pass-throughs {eval}`f"{passed:.2f}"`, near what we planted. The planted demand is a straight line, so its elasticity is smaller at a cut price than at \$5, and the estimate averages over prices. Each estimate has its 95% interval. `moves_first` asks whose *past* predicts the other. Here the price answers the cost within the week, so there is no delay to find.
#
# What happens within the week is in `edges.csv`.

# %%
edges = pd.read_csv(folder / "results/edges.csv", keep_default_na=False)
arrows = edges.query("decided").value_counts(["cause", "effect"])
edges.head(4).drop(columns=["se", "pvalue", "reverse_share", "name"]).round(2)

# %% [markdown]
# Read it from the column `decided` outwards. If that is false, `cause` and `effect` only name a pair, and `reason` says why their order is not a finding. An arrow into Q is marked `assumed`: prices are set before the week's sales are made, and the command takes that as known. `share` is the share of bootstrap draws that keep the arrow, and `lower` and `upper` bound its coefficient.
#
# The planted arrow Pm → Pr is decided in {eval}`int(arrows["Pm", "Pr"])` of the {eval}`movement.groupby(["STORE", "UPC"]).ngroups` series. Had the arrow come out as Pr → Pm, we could not have concluded that the retailer sets the price: a cost that moves first and is recorded with noise gives the same data within one week.
#
# Beside these files lie `series.csv`, with each series' checks, `left_out.csv`, with the reason for every row dropped, a workbook of all four, and the report, to which we come shortly.
#
# ## A file as people save it
#
# Your file will not look like Dominick's. Here are the same records as a German spreadsheet might save them: a title, semicolons, decimal commas, dates for weeks, the margin as a fraction, and the rows in no order.

# %%
sound = movement.query("OK == 1").sample(frac=1, random_state=page.seed)
dates = pd.Timestamp("2019-01-05") + pd.to_timedelta(7 * sound["WEEK"], unit="D")
export = pd.DataFrame(
    {
        "Store": sound["STORE"],
        "EAN": sound["UPC"],
        "Datum": dates.dt.strftime("%d.%m.%Y"),
        "Preis": sound["PRICE"] / sound["QTY"],
        "Stück": sound["MOVE"],
        "Marge": (sound["PROFIT"] / 100).round(4),
    }
)
text = "Wochenumsätze, alle Filialen\n\n" + export.to_csv(
    sep=";", decimal=",", index=False, lineterminator="\n"
)
(folder / "export.csv").write_text(text, encoding="latin-1")
print(*text.splitlines()[:6], sep="\n")

# %%
terminal("retailcausal scanner export.csv --out again --draws 0")

# %% [markdown]
# The command has found the header and the separator, but it speaks no German. We name the columns.

# %%
named = (
    "retailcausal scanner export.csv --out again --draws 0 --column time=Datum "
    "--column price=Preis --column quantity=Stück --column margin=Marge"
)
terminal(named)

# %% [markdown]
# It stops again, and rightly. A margin of 0.24 could be 24%, a quarter of one per cent, or 24 cents. Each reading gives a different cost, and each would run without complaint. The command works out what has only one reading, and asks about the rest.

# %%
terminal(f"{named} --margin-unit fraction")
again = pd.read_csv(folder / "again/products.csv", index_col="product")
numbers = ["elasticity", "pass_through", "long_run_pass_through"]
print("The same estimates:", np.allclose(again[numbers], products[numbers]))

# %% [markdown]
# Fewer rows are left out, since this export never held the suspect ones. The answers are the same. A file with no cost or margin at all, as most are, still gets its elasticities.
#
# ## How many stores and weeks are enough?
#
# The manager has two years of records from a handful of shops. Real data can tell her what to expect. We draw a few of the juice's stores and a run of its weeks at random, and see how wide each product's interval is.

# %%
juice = rc.data.load_juice()
rng = np.random.default_rng(page.seed)
design = product([4, 16, 64], [26, 52, 104], range(page.pick(seminar=15, paper=60)))

widths = []
for stores, weeks, _ in design:
    chosen = rng.choice(juice["store"].unique(), stores, replace=False)
    start = rng.integers(juice["week"].min(), juice["week"].max() - weeks)
    sample = juice.query("store in @chosen and @start <= week < @start + @weeks")
    for _, rows in sample.groupby("product"):
        try:
            found = rc.panel.elasticity(rows, variation="among stores")
            widths.append((stores, weeks, found.upper - found.estimate))
        except rc.InputError:  # these stores' prices hardly differ
            widths.append((stores, weeks, np.inf))

widths = pd.DataFrame(widths, columns=["stores", "weeks", "reach"])
reach = widths.groupby(["weeks", "stores"])["reach"].median().unstack()

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(4.6, 3))
for stores, line in reach.items():
    ax.plot(line, "o-", label=f"{stores} stores")
ax.set(xlabel="Weeks", ylabel="Half the 95% interval", xticks=reach.index, ylim=0)
ax.legend()
page.figure(
    fig,
    "data-needed",
    data="juice",
    caption="More weeks narrow an elasticity's interval, and so do more stores, but less than their number suggests. Each point is a median over products and random samples.",
    alt="Three falling lines, for 4, 16 and 64 stores, show half the width of the elasticity's interval at 26, 52 and 104 weeks.",
)

# %% [markdown]
# With four stores and half a year, the typical elasticity is known to within {eval}`f"±{reach.loc[26, 4]:.1f}"`, and with two years to within {eval}`f"±{reach.loc[104, 4]:.1f}"`. Sixteen times as many stores bring that to {eval}`f"±{reach.loc[104, 64]:.1f}"`. Independent stores would have cut it to a quarter, but stores in one price zone repeat the same experiment. What informs the estimate is *differences* in price among stores. If her shops all charge one price, the command must compare weeks instead, and it warns that promotions may inflate the answer.
#
# ## Reading a scanner report
#
# So let us run the study on real prices, for every fourth juice store. The file records in-store deals and newspaper features, and we hold both fixed, as `--control deal --control feature` would. `rc.scanner` is the function behind the command. It takes a DataFrame as readily as a file, and writes nothing unless we call `.save`. The window below holds the report, just as `report.html` would.

# %%
some = juice["store"].unique()[::4]
result = rc.scanner(juice, stores=some, controls=["deal", "feature"], draws=0, jobs=1)

mended, recorded = result.products, result.other_products
dependent = (~result.series["independent"]).mean()
in_frame(result.html())

# %% [markdown]
# This is real data: Dominick's orange juice, not the paper's colas. Put four questions to the report, in this order, before you quote its first sentence.
#
# 1. **Was the file read as I meant?** The last section names the column used for each role, and "Left out" accounts for every row. The series' price charts show at a glance whether cost lies below price.
# 2. **What does the elasticity compare?** Stores in the same week is the good case, and holds here for {eval}`int((mended["variation"] == "among stores").sum())` of the {eval}`len(mended)` products. Where it compares weeks, an advert can pass for the price cut that it announced.
# 3. **Is the cost a cost?** The report has noticed that no margin is ever negative, and that the cost dives just where [a lost minus sign](accounts.ipynb#the-lost-minus-sign) would make it. It has mended those rows. As recorded, the median pass-through would be {eval}`f"{recorded['pass_through'].median():.2f}"`; mended, it is {eval}`f"{mended['pass_through'].median():.2f}"`. Even so it is an average over the stock in hand. If you can get invoice prices in place of margins, do.
# 4. **Am I quoting a product or a series?** Quote products. Stores copy one another, so agreement among series is one finding seen many times, and some pair of shocks is dependent in {eval}`f"{dependent:.0%}"` of these. A real shelf price also sits at one value for weeks, so the book's [decision rule](lingam.ipynb#the-decision-rule) leaves the order of price and cost undecided.
#
# A wide interval is an answer too. It keeps you from telling the board something that the data do not say.
#
# ## The full Dominick's files
#
# The paper's own colas are in the Kilts Center's soft-drink files, which are for academic research only. These commands need a network and about 2 GB of disk, so we show them without running them.
#
# ```text
# retailcausal download soft-drinks data
# retailcausal scanner data/wsdr.zip --store 21 --product 420 --out pepsi
# retailcausal book --dominicks data
# ```
#
# The first shows the terms of use and fetches two files. We have not been able to test the Center's address; if it has moved, the command says how to fetch the files by hand. The second picks one series out of some 18 million rows, without loading the rest. The third adds a page to this book, which runs Lai and Bessler's protocol on their colas and gives [the ledger](../book/ledger.md) its verdicts.
#
# To survey thousands of series, begin with `--draws 0`, since the bootstrap takes most of the time. The work spreads over your cores by itself, and `--scheduler ADDRESS` sends it to a Dask cluster. The answers are the same wherever they are computed. The [benchmarks](../book/benchmarks.md) give the times.
#
# ## The survey command
#
# Rogers's study needs two files: the answers, one row a respondent, and a model. We borrow the [real survey of advertisers](survey_factors.ipynb#a-real-survey), and ask what drives their overall rating, q1. Survey programs often record "don't know" as 99, so we spoil one answer in two hundred in that way.

# %%
model = """
price        =~ q2 + q3 + q4
customers    =~ q5 + q6
distribution =~ q9 + q10
q1 ~ price + customers + distribution
"""
(folder / "model.txt").write_text(model)

ratings = rc.data.load_satisfaction()
unknown = np.random.default_rng(page.seed).random(ratings.shape) < 0.005
spoilt = ratings.mask(unknown, 99)
spoilt.to_csv(folder / "answers.csv", index=False)

for name, table in {"as given": ratings, "with 99s": spoilt}.items():
    print(f"{name}: q2 and q3 correlate at {table['q2'].corr(table['q3']):.2f}")

# %% [markdown]
# A handful of codes, taken for ratings, wipes out most of a correlation, and correlations are all that the model has to go on. Nothing would crash, since 99 is a perfectly good number. The command looks for such codes.

# %%
terminal("retailcausal survey answers.csv --model model.txt --out survey")

# %% [markdown]
# We add `--empty 99`, and `--missing fiml` to keep the other answers of those respondents. This time we call the function, whose arguments are the command's options.

# %%
study = rc.survey(
    folder / "answers.csv",
    folder / "model.txt",
    empty=[99],
    missing="fiml",
    folds=page.pick(seminar=3, paper=5),
    seed=page.seed,
)
study

# %%
removal = study.held_out.iloc[-1]
worth = removal["with"] - removal["constant"]
largest = study.effects.loc[study.effects["estimate"].idxmax()]

# %% [markdown]
# The manager's question is what to improve. The *one-point effects* answer it in the questionnaire's own units. If every answer about {eval}`largest["cause"]` rose by one point, the network expects the overall rating to rise by {eval}`f"{largest['estimate']:.2f}"` points, with a 95% interval of {eval}`f"{largest['lower']:.2f} to {largest['upper']:.2f}"`. That is an effect only if the arrows that we drew are right.
#
# The two tables need not agree. The SEM's paths are standardised, and join factors that are free of their items' noise. The network reads the noisy answers, so [a node can take credit for one that it resembles](bayesian_network.ipynb#exercises). Here the network gives distribution a small positive effect, where the SEM finds none, and does not share the SEM's clear preference for customers over price. Report both, and trust a ranking only where they agree.
#
# The weakest node is {eval}`study.weakest`. Rogers would prune it and watch the training loss. But [that loss falls whenever weights are removed](removing_nodes.ipynb), so the command asks a fairer question: are respondents whom the network has never seen predicted any worse?
#
# The network improves on a constant guess by {eval}`f"{worth:.2f}"` in mean log-likelihood per respondent, which is the whole worth of the three nodes. Removing {eval}`study.weakest` changes that by {eval}`f"{removal['change']:.3f}"`, with a standard error of {eval}`f"{removal['se']:.3f}"`. For predicting the overall rating, next year's questionnaire could drop those two questions and lose little. It does not follow that distribution has no effect. It may work *through* the customers that it brings, a path that our model leaves out (exercise 3).
#
# The report adds the path diagram, the fit, and what a referee will ask about the constructs: their reliability, and whether any two can be told apart. It is blunt about our model: the RMSEA is well above the usual guides, so all of the above is provisional. Its section on fit names the pairs of questions that the model gets most wrong.

# %%
in_frame(study.html())

# %% [markdown]
# The command also reads SPSS and Stata files and Qualtrics exports. If the answers are words, list them lowest first, as in `--scale Disagree Neutral Agree`. We have now finished with our files.

# %%
scratch.cleanup()

# %% [markdown]
# ## Ordinal items, groups and weights
#
# The package treats ratings as continuous, and respondents as one group with equal weights. That is rough for a scale of fewer than five points, and no help if your question is whether two markets differ. R's lavaan does these things well, and reads the same model file. This recipe is not run when the book is built. It supposes a column `region` in your answers.
#
# ```r
# library(lavaan)
# answers <- read.csv("answers.csv", na.strings = c("", "99"))
# model <- readLines("model.txt")
#
# # Ordinal items: polychoric correlations, fitted by WLSMV
# ordinal <- sem(model, answers, ordered = TRUE)
# summary(ordinal, fit.measures = TRUE, standardized = TRUE)
#
# # Several groups: are the loadings equal, and then the paths?
# free <- sem(model, answers, group = "region")
# loadings <- sem(model, answers, group = "region",
#                 group.equal = "loadings")
# paths <- sem(model, answers, group = "region",
#              group.equal = c("loadings", "regressions"))
# anova(free, loadings, paths)
# ```
#
# Compare the groups in that order. If the loadings differ, the questions mean different things to them, and their paths cannot be compared.
#
# For survey weights, add `sampling.weights = "weight"` to `sem`, with the name of your column. For partial least squares (PLS), which models weighted sums of items and not common factors, use the R package seminr.
#
# ## Findings
#
# - How a file is read can matter more than the method. Read with care, our file gave an elasticity of {eval}`f"{elasticity:.1f}"`. Taken at face value it gave {eval}`f"{careless['elasticity']:z.1f}"`, and about twice its true pass-through.
# - Where a file has two readings, the commands ask. Where it has one, its spelling changes nothing.
# - An elasticity needs weeks, and stores that differ in price. Stores that copy one another add less than their number suggests.
# - On real prices, quote products with their intervals, and find out how the cost was recorded before you quote a pass-through.
# - In a survey, look for codes that are not ratings, and judge a pruned network on respondents that it has not seen.
#
# ## Exercises
#
# **Exercise 1.** Suppose that we had answered the command's question wrongly, and called the fractions percentages. What is Pm then? Predict what happens to the elasticity and to the pass-through, and try it. Would the report have warned you?

# %% [markdown] tags=["solution"]
# A margin of 0.24% makes Pm almost equal to Pr, so the pass-through is almost exactly 1. The elasticity does not use the cost, and is as before. The report warns that the typical margin is hard to believe, and its price charts show one line lying on the other.

# %% tags=["solution"]
roles = {"time": "Datum", "price": "Preis", "quantity": "Stück", "margin": "Marge"}
misread = rc.scanner(export, columns=roles, margin_unit="percent", draws=0, jobs=1)
misread.products[["product", "elasticity", "pass_through"]].round(2)

# %% [markdown]
# **Exercise 2.** A slow seller sells about one unit a week in each store, and its elasticity is −2.5. Simulate it. Regress log sales on log price, in the weeks that have a logarithm. Then give the command the whole table, and a table in which a week without sales has a price of 0, as at Dominick's. Which answers are right?

# %% [markdown] tags=["solution"]
# The regression is far too flat. Dear weeks more often sell nothing, and dropping them keeps only their luckiest. The command's Poisson regression counts the zeros. Where they have no price, it uses the likelihood of a count that is known to be at least 1, and is still about right, with a wider interval. That rescue rests on an assumption about the distribution of sales, so give the shelf price for weeks without sales if you have it.

# %% tags=["solution"]
slow = pd.DataFrame(product(range(30), range(200)), columns=["store", "week"])
slow["price"] = 2 * np.exp(rng.normal(0, 0.15, len(slow)))
slow["units"] = rng.poisson((slow["price"] / 2) ** -2.5)
sold = slow["units"] > 0

slope = np.polyfit(np.log(slow["price"][sold]), np.log(slow["units"][sold]), 1)[0]
print(f"Regression without the zeros: {slope:.2f}")
tables = {"with a price": slow, "without": slow.assign(price=slow["price"] * sold)}
counted = pd.concat({k: rc.scanner(t, draws=0, jobs=1).products for k, t in tables.items()})
counted.droplevel(1).filter(like="elasticity").round(2)

# %% [markdown]
# **Exercise 3.** Change the survey's model so that distribution affects `customers`, while price merely correlates with both. Does the fit change? Is distribution still without effect on the overall rating? Which node is now the weakest?

# %% [markdown] tags=["solution"]
# The fit is exactly the same, because a covariance has become a regression: the models are equivalent, and the data cannot choose between them. Yet distribution now has a sizeable total effect, through customers, and price has become the weakest node. How strong a node is depends on the arrows that you drew, as well as on the answers.

# %% tags=["solution"]
added = "customers ~ distribution; price ~~ customers + distribution"
direct, mediated = (rc.survey(ratings, text, folds=0) for text in (model, model + added))
for name, fitted in {"direct": direct, "mediated": mediated}.items():
    total = fitted.sem.total_effects.loc["q1", "distribution"]
    print(
        f"{name}: chi-square {fitted.fit['chisq']:.1f}, total effect {total:.2f}, "
        f"weakest node {fitted.weakest}"
    )

# %% [markdown]
# **Exercise 4 (open-ended).** Take a file of your own. Before you run anything, write down the elasticity that you expect, how the cost column was made, and which result would change your mind. Then run the study, and write the one paragraph that you would send to the manager.

# %% [markdown] tags=["solution"]
# A good paragraph gives each estimate with its interval, says whether it compares stores or weeks and what was held fixed, and says whether the cost is an invoice price or an average over stock. It also reports a test that could have failed. One is to split the weeks in two and see whether the halves agree, as here for the juice.

# %% tags=["solution"]
late = (juice["week"] > 100).map({False: "first half", True: "second half"})
halves = juice.groupby(["product", late]).apply(
    lambda rows: "{0.estimate:.1f} ({0.lower:.1f} to {0.upper:.1f})".format(
        rc.panel.elasticity(rows, controls=["deal", "feature"])
    )
)
halves.unstack().rename_axis(columns=None)

# %% [markdown]
# ## Reading
#
# - The manual has the options of [`scanner`](../book/commands.md) and [`survey`](../book/survey_command.md), and [the rules and limits for files](../book/files.md).
# - Lai and Bessler (2015), section IV.A, describe the Dominick's data and how they derive the manufacturer's price.
# - [What the accounts can fake](accounts.ipynb) is the chapter to read before you publish a result that rests on margins.
