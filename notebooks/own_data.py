# %% [markdown]
# # Your own data
#
# A store manager has followed us this far and has one more question. "That was Chicago, thirty years ago. I have two years of till records and last spring's customer survey. What about *my* shop?"
#
# Each of the book's studies is one command, and the answer is a report that she can pass to a colleague. The hard part is no longer the method. It is the file, which was made for the accounts and not for us. So we practise on files whose truth we planted, and watch a careless reading turn that truth round, before we trust ourselves with real ones.
#
# > **Aims.** After this chapter you can run both studies on your own files, answer the questions that the commands ask, judge whether you have enough data, and read the reports critically.
# >
# > **Prerequisites.** [Structural VARs](structural_var.ipynb) for the first half, and [the structural equation model](sem.ipynb) for the second. [The manual](../book/commands.md) lists every option.
# >
# > **Time.** About 45 minutes, and then an afternoon with your own data.

# %%
import shlex
from contextlib import chdir, redirect_stderr, redirect_stdout
from io import StringIO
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
from retailcausal.graphs import relation
from retailcausal.plots.style import GREY, INK, WIDTH, colour
from retailcausal.publishing.page import Page
from retailcausal.reports.rendering import in_frame
from retailcausal.studies.lai_bessler.figures.leadership import finding_bars

page = Page()

# %% [markdown]
# You would type the commands in a terminal. Here a small function, `terminal`, runs them in a scratch folder, which we remove at the end.

# %% tags=["hide-input"]
scratch = TemporaryDirectory()
folder = Path(scratch.name)


def terminal(line):
    with chdir(folder), redirect_stdout(StringIO()) as said, redirect_stderr(said):
        main(shlex.split(line)[1:])
    for message in said.getvalue().rpartition("\r")[2].splitlines():  # skip progress bars
        print(fill(message, 80, break_on_hyphens=False))


# %% [markdown]
# ## A file is not yet a series
#
# We simulate four products in four stores, in the layout of the official Dominick's files. In every one of them **the manufacturer leads**: a dollar on the cost puts 60 cents on the shelf price in the same week.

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
fig, (raw, read) = plt.subplots(2, sharex=True, figsize=(WIDTH, 4))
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
# The tempting analysis takes the columns at their word. It computes the cost from the price and the margin, and takes each of LiNGAM's arrows on trust.


# %%
def at_face_value(rows, **options):
    cost = rows["PRICE"] * (1 - rows["PROFIT"] / 100)
    table = pd.DataFrame({"Pr": rows["PRICE"], "Pm": cost, "Q": rows["MOVE"]})
    return relation(rc.var_lingam(table, **options).edges, "Pr", "Pm")


each = movement.groupby(["STORE", "UPC"])
careless = each.apply(at_face_value, decide=False)
careless.value_counts().to_frame("series")

# %% tags=["hide-input"]
guarded = each.apply(at_face_value)

# %% [markdown]
# The retailer "leads" in {eval}`int((careless == "Pr → Pm").sum())` of the {eval}`len(careless)` series, and we know that it leads in none. The cost is computed from the price, so every false jump in the price passes into it, and LiNGAM faithfully reports our own arithmetic. The book's rule for deciding arrows would have left {eval}`int((guarded == "undecided").sum())` of the series undecided. That is safer, but it is still not the answer.
#
# The mend is to divide by the bundle, and to treat the other two kinds of row as gaps:
#
# $$P_r = \frac{\text{PRICE}}{\text{QTY}}, \qquad P_m = P_r \left(1 - \frac{\text{PROFIT}}{100}\right).$$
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
# The command reads the file in this way. For each store and product it then fits the VAR, runs LiNGAM on the residuals, checks the assumptions and draws a bootstrap. The last two options only keep this page light: fewer draws than usual, and one process.

# %%
terminal("retailcausal scanner wsdr.csv --out results --draws 100 --jobs 1")
edges = pd.read_csv(folder / "results/edges.csv", keep_default_na=False)
edges.head(4).drop(columns=["reason", "se", "pvalue"]).round(2)

# %% tags=["hide-input"]
found = edges.query("decided and cause == 'Pm' and effect == 'Pr'")

# %% [markdown]
# Now the manufacturer leads in {eval}`len(found)` of the {eval}`len(careless)` series and the retailer in none. The mean coefficient is {eval}`f"{found['coefficient'].mean():.2f}"`, where we planted 0.6.
#
# Read `edges.csv` from the column `decided` outwards. If that is false, `cause` and `effect` only name a pair, and their order is not a finding. `share` is the share of bootstrap draws that keep the arrow, `reverse_share` the share that turn it round, and `lower` and `upper` bound the coefficient. Beside this file lie `series.csv`, with each series' checks, `left_out.csv`, with the reason for every row dropped, and the report, to which we come shortly.
#
# ## A file as people save it
#
# Your file will not look like Dominick's. Here are the same records as a German spreadsheet might save them: a title, semicolons, decimal commas, dates for weeks, the margin as a fraction, and the rows in no order.

# %% tags=["hide-input"]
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
again = pd.read_csv(folder / "again/edges.csv", keep_default_na=False)
both = edges.merge(again, on=["store", "product", "cause", "effect", "decided"])
same = np.isclose(both["coefficient_x"], both["coefficient_y"]).sum()
print(f"{same} of the {len(edges)} edges are as before.")

# %% [markdown]
# Fewer rows are left out, since this export never held the suspect ones. The edges are the same.
#
# ## Do you have enough weeks?
#
# The manager has two years of records, and Lai and Bessler had nearly five. We can ask the simulator what she stands to lose. `rc.scanner` is the function behind the command. It takes a DataFrame as readily as a file, and writes nothing unless we call `.save`.

# %%
stores = range(page.pick(seminar=60, paper=180))
answers = {}
for weeks in (26, 52, 104, 253):
    rows = simulate_official(stores, [420], weeks, "manufacturer", seed=page.seed)
    result = rc.scanner(rows, draws=0, jobs=1)
    answers[f"{weeks} weeks"] = result.series["prices"].value_counts(normalize=True)

# %% tags=["hide-input"]
shares = pd.DataFrame(answers).reindex(["Pm → Pr", "Pr → Pm", "undecided", "no edge"])
shares = shares.fillna(0).T
page.figure(
    finding_bars({"The truth: the manufacturer always leads": shares}, row_height=0.3),
    "weeks-needed",
    data="simulation",
    caption=f"Half a year mostly leaves the leader undecided, and two years mostly find it. Each bar has {len(stores)} series.",
    alt="Four stacked bars, for 26, 52, 104 and 253 weeks. The share of series in which the manufacturer is found to lead grows with the weeks, and the undecided share shrinks.",
)

# %% [markdown]
# Half a year finds the leader in {eval}`f"{shares.loc['26 weeks', 'Pm → Pr']:.0%}"` of the series, and two years in {eval}`f"{shares.loc['104 weeks', 'Pm → Pr']:.0%}"`. The wrong leader is named in {eval}`round(shares["Pr → Pm"].sum() * len(stores))` of all {eval}`len(shares) * len(stores)`. A few long series stay undecided too, since a test of independence at 0.05 sometimes fails by chance. Take this as the best case. The simulated prices move every week, their shocks are strongly skewed, and no promotion moves both at once. Real prices are less obliging.
#
# ## Reading a report
#
# So let us run the study on real prices: the orange juice in the paper's four stores. The window below holds the report, just as `report.html` would.

# %%
juice = rc.scanner(rc.data.load_juice(), stores=[21, 45, 78, 101], draws=50, jobs=1)
in_frame(juice.html())

# %% tags=["hide-input"]
recorded, restored = juice.series["prices"], juice.other_reading["prices"]

# %% [markdown]
# This is real data: Dominick's orange juice, not the paper's colas. Put four questions to the report, in this order, before you believe its first sentence.
#
# 1. **Was the file read as I meant?** The last section names the column used for each role, and "Left out" accounts for every row. The little price charts show at a glance whether cost lies below price.
# 2. **Is the cost a cost?** Here the report has noticed that no margin is ever negative, and that the cost dives just where [a lost minus sign](accounts.ipynb#the-lost-minus-sign) would make it. As recorded, the prices are linked in {eval}`int((recorded != "no edge").sum())` of the {eval}`len(recorded)` series and the direction is decided in {eval}`int(recorded.str.contains("→").sum())`. With the losses restored, those counts are {eval}`int((restored != "no edge").sum())` and {eval}`int(restored.str.contains("→").sum())`. If you can get invoice prices in place of margins, do.
# 3. **Do the assumptions hold?** Some pair of shocks is dependent in {eval}`int((~juice.series["independent"]).sum())` of the {eval}`len(recorded)` series. A high bootstrap share is no answer to that: a wrong model can be wrong in every draw.
# 4. **How many findings are there really?** Stores of one chain copy one another's prices. Count products, not series.
#
# A report that says "undecided" has not failed. It has kept you from telling the board something that the data do not say.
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

# %% tags=["hide-input"]
removal = study.held_out.iloc[-1]

# %% [markdown]
# The weakest node is {eval}`study.weakest`, whose path is {eval}`f"{study.sem.node_strengths[study.weakest]:.2f}"` in size. Rogers would prune it and watch the training loss. But [that loss falls whenever weights are removed](removing_nodes.ipynb), so the command asks a fairer question: are respondents whom the network has never seen predicted any worse?
#
# The table gives the mean log likelihood of their overall ratings. The network beats a constant guess by {eval}`f"{removal['with'] - removal['constant']:.2f}"` a respondent, which is the whole worth of the three nodes. Removing {eval}`study.weakest` changes that by {eval}`f"{removal['change']:.3f}".replace("-", "−")`, with a standard error of {eval}`f"{removal['se']:.3f}"`. For predicting the overall rating, next year's questionnaire could drop those two questions and lose little. It does not follow that distribution has no effect. It may work *through* the customers that it brings, a path that our model leaves out (exercise 3).
#
# The report adds the path diagram, the fit, and a check of how the items group when no model is imposed. It is blunt about our model: the RMSEA is well above the usual guides, so all of the above is provisional. Its section on fit names the pairs of questions that the model gets most wrong.

# %%
in_frame(study.html())

# %% [markdown]
# We have finished with the files.

# %%
scratch.cleanup()

# %% [markdown]
# ## Findings
#
# - How a file is read can matter more than the method. Taken at face value, a file in which the manufacturer always leads gave the lead to the retailer in {eval}`int((careless == "Pr → Pm").sum())` of {eval}`len(careless)` series.
# - Where a file has two readings, the commands ask. Where it has one, its spelling changes nothing.
# - Short series cost answers more than they cost correctness, provided that the assumptions hold.
# - On real prices, read the cautions before the finding. Most juice series do not say who leads.
# - In a survey, look for codes that are not ratings, and judge a pruned network on respondents that it has not seen.
#
# ## Exercises
#
# **Exercise 1.** Suppose that we had answered the command's question wrongly, and called the fractions percentages. What is Pm then? Predict what happens to the coefficient between the prices, and try it. Would the report have warned you?

# %% [markdown] tags=["solution"]
# A margin of 0.24% makes Pm almost equal to Pr, so the coefficient between them is almost 1, and the true cost survives only in the third decimal. The arithmetic is sound, so the command runs. But the report warns that the typical margin is implausible, and its price charts show one line lying on the other.

# %% tags=["solution"]
roles = {"time": "Datum", "price": "Preis", "quantity": "Stück", "margin": "Marge"}
misread = rc.scanner(export, columns=roles, margin_unit="percent", draws=0)
between = misread.edges.query("cause != 'Q' and effect != 'Q'")
print(f"Median coefficient: {between['coefficient'].median():.3f}")
misread.verdicts

# %% [markdown]
# **Exercise 2.** The manager's system can also export monthly averages, which look less noisy. Average the simulated series over blocks of four weeks and run the study again. Compare with the same number of weekly rows. What is lost besides rows?

# %% [markdown] tags=["solution"]
# Averaging makes shocks more Gaussian, by the central limit theorem, and non-Gaussianity is all that LiNGAM has to direct an arrow with. So the averages decide fewer series than the same number of single weeks. In real data there is a second loss: a response that takes a week now falls within the period, where it can look like feedback. Use the shortest period that you have.

# %% tags=["solution"]
rows = simulate_official(range(40), [420], 252, "manufacturer", seed=page.seed)
weekly = read_scanner(rows).table
blocks = weekly.assign(time=(weekly["time"] - 1) // 4).groupby(
    ["store", "product", "time"], observed=True
)
tables = {"63 weeks": weekly.query("time <= 63"), "63 averages": blocks.mean()}
right = {
    name: (rc.scanner(table, draws=0, jobs=1).series["prices"] == "Pm → Pr").mean()
    for name, table in tables.items()
}
pd.Series(right).to_frame("share with the right leader")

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
# **Exercise 4 (open-ended).** Take a file of your own. Before you run anything, write down who you think sets the price, how the cost column was made, and which result would change your mind. Then run the study, and write the one paragraph that you would send to the manager.

# %% [markdown] tags=["solution"]
# A good paragraph counts products, says how many were undecided and why, and says whether the cost is an invoice price or an average over stock. It also reports a test that could have failed. One is to split the weeks in two and see whether the halves agree, as here for the juice. Agreement on "undecided" is cheap, so look at the series with an arrow.

# %% tags=["solution"]
four = rc.data.load_juice().query("store in (21, 45, 78, 101)")
early, late = (
    rc.scanner(half, draws=0, jobs=1).series.set_index(["store", "product"])["prices"]
    for _, half in four.groupby(four["week"] > 100)
)
pd.crosstab(early.rename("first half"), late.rename("second half"))

# %% [markdown]
# ## Reading
#
# - [The manual](../book/commands.md) has every option, the rules for files, and the limits.
# - Lai and Bessler (2015), section IV.A, describe the Dominick's data and how they derive the manufacturer's price.
# - [What the accounts can fake](accounts.ipynb) is the chapter to read before you publish a result that rests on margins.
