# %% [markdown]
# # The paper's own colas
#
# [The study](study.ipynb) had to make do with stand-ins. This build was given soft-drink
# files, so here is the same study on as much as they hold of the paper's products, stores and
# weeks. The same rules judge the claims. If the files hold the paper's data, the verdicts go into
# [the ledger](../book/ledger.md).
#
# We wrote this page without seeing the paper's series, so every sentence about a result is
# written by code. Read the checks on the margins and on the product codes before you trust the rest.
#
# > **Aims.** To see which of the paper's numbers and claims its own data reproduce, and which
# > survive the lost minus signs.
# >
# > **Prerequisites.** [The study](study.ipynb). To rerun this page, set the environment variable
# > `RETAILCAUSAL_DOMINICKS` to the movement file, or to the folder that holds `wsdr.zip` or `wsdr.csv`.
# >
# > **Time.** About 30 minutes. **Follows** Lai and Bessler (2015), section IV.
#
# The data are for academic research only, courtesy of the James M. Kilts Center for Marketing,
# University of Chicago Booth School of Business.

# %%
import matplotlib.pyplot as plt
import pandas as pd

import retailcausal as rc
from retailcausal.plots.style import GREY, WIDTH, colour
from retailcausal.publishing.page import Page
from retailcausal.studies.lai_bessler import claims, dominicks, tables
from retailcausal.studies.lai_bessler import protocol as lb
from retailcausal.studies.lai_bessler.figures import study as plots

page = Page()
if page.dominicks is None:
    raise rc.InputError("Set RETAILCAUSAL_DOMINICKS to the soft-drink file or its folder.")
rows, names = dominicks.read_soft_drinks(page.dominicks)
printed = tables.printed_tables()

# %% [markdown]
# ## Have the margins lost their signs?
#
# A sale below cost that is recorded without its minus sign makes the computed Pm fall with Pr.
# [What the accounts can fake](accounts.ipynb#the-lost-minus-sign) explains the check and the
# repair. Only weeks that show the fault are mended.

# %%
restored, unsigned = rc.data.mend_lost_signs(rows)

# %% tags=["hide-input"]
negative = (rows.Pm > rows.Pr).sum()
finding = "No period shows the pattern that lost signs leave, so nothing is mended."
if unsigned:
    finding = (
        f"**The margins of weeks {unsigned['first']} to {unsigned['last']} have lost their signs.** "
        f"In {unsigned['deep']:,} of their rows, Pm dives by over a tenth while the shelf price is "
        f"below the usual cost. In {unsigned['mirrored']:,} of those, a minus sign puts it back "
        f"within 2% of that cost. We mend {restored.loss.sum():,} rows."
    )
page.text(
    f"We read {len(rows):,} rows, from weeks {rows.week.min()} to {rows.week.max()}, and "
    f"{negative:,} have a negative margin. {finding}"
)

# %% [markdown]
# ## Which products did the paper use?
#
# The paper names four colas, but the files list each under several codes (UPCs). We try every
# candidate code and every sum of them. For each we compute Table 5's Jarque-Bera statistics, which
# are sensitive enough to serve as a fingerprint, from both the residuals $u$ and the shocks $e$. The
# *ratio* is the median factor between our statistics and the printed ones, so 1 is exact. A candidate
# *fits* at 1.1 or less. If the files lack the paper's colas or stores, others stand in.

# %%
candidates = dominicks.rank_candidates(rows, printed)
chosen = candidates.drop_duplicates("product").set_index("product")
codes = chosen["codes"].to_dict() or {
    f"{names.get(code, 'UPC')} {code}": (code,) for code in sorted(set(rows["product"]))
}
everywhere = rows["store"].value_counts().index.tolist()
stores = [store for store in tables.STORES if store in everywhere] or sorted(everywhere[:4])

protocol = lb.PROTOCOL | {"seed": page.seed}
variants = {
    "As published": (rows, protocol),
    "Signs restored": (restored, protocol),
    "Prune factor 0.5": (rows, protocol | {"prune_factor": 0.5}),
    "Pm in cents": (rows.assign(Pm=100 * rows.Pm), protocol),
    "Standardised": (rows, protocol | {"standardise": True}),
    "The book's rule": (rows, {}),
    "The book's rule, signs restored": (restored, {}),
}
panel = dominicks.summed(rows, codes, stores)
published = lb.fit_each(panel, **protocol)  # If no series can be fitted, this says why.
fits = {
    name: dominicks.fit_any(dominicks.summed(table, codes, stores), **options)
    for name, (table, options) in variants.items()
}
counts = pd.DataFrame({name: lb.tally(each) for name, each in fits.items() if each}).T


def long_series(panel, fits):
    """The number of fitted series with over 200 weeks, as each of the paper's has."""
    return sum(len(panel[key].dropna()) > 200 for key in fits)


original = not chosen.empty and long_series(panel, published) >= 12

# %% tags=["hide-input"]
source = (
    f"The Dominick's files, in which {(chosen.ratio <= 1.1).sum()} of 4 colas fit Table 5"
)


def report(cases, evidence, settles):
    """Verdicts go to the ledger. Results on other data than the paper's stay on this page."""
    if settles:
        for id, agree in cases.items():
            page.claim(claims.judge(id, settled_by=(source, agree)), evidence)
        return
    judged = [claims.judge(id, stand_in=("Cases", agree)) for id, agree in cases.items()]
    page.table(
        pd.DataFrame(
            [(c.ours, c.on_stand_in) for c in judged],
            [c.claim for c in judged],
            ["ours", "here"],
        ),
        data="dominicks",
        caption="These are not the paper's data, so the ledger is left as it was.",
    )


if chosen.empty:
    finding = "The files hold no usable series of the paper's four colas in its stores."
else:
    page.table(
        candidates.assign(codes=candidates["codes"].str.join(" + ")).set_index(
            ["product", "codes"]
        ),
        data=["dominicks", "printed"],
        caption="The candidates, with each cola's chosen one first: the one that can be fitted in most "
        "of the paper's stores and, among those, has the least ratio.",
    )
    finding = (
        f"{source}. Where one does not, the paper may have used other codes or cleaned the rows "
        "differently, so a difference below need not be its error."
    )
status = (
    "At least 12 cola series have over 200 weeks, so the cards below give verdicts on the paper."
    if original
    else "**Fewer than 12 cola series have over 200 weeks, so these are not the paper's data.** "
    "We treat them as one more stand-in."
)
page.text(f"{finding} We can fit {len(published)} of {len(panel)} series. {status}")
lengths = pd.Series({key: len(x.dropna()) for key, x in panel.items()}).unstack(
    fill_value=0
)
page.table(
    lengths.add_prefix("store "),
    data="dominicks",
    caption=f"Usable weeks of the first {tables.WEEKS}.",
)

# %% [markdown]
# ## Who leads, as recorded and as mended

# %% tags=["hide-input"]
mended = counts.reindex(["Signs restored"], fill_value=0).iloc[0]
page.figure(
    plots.finding_bars(
        {
            "The paper's colas": pd.DataFrame({"Pr → Pm": {"as reported": 16}}),
            "The files supplied": counts,
        }
    ),
    "who-leads",
    data=["printed", "dominicks"],
    caption=f"As published, the protocol gives Pr → Pm in {counts['Pr → Pm'].iloc[0]} of "
    f"{len(published)} series and Pm → Pr in {counts['Pm → Pr'].iloc[0]}. With the signs restored "
    f"the counts are {mended['Pr → Pm']} and {mended['Pm → Pr']}.",
    alt="A stacked bar of the findings about the prices for each variant of the analysis.",
)
page.table(counts, data="dominicks", caption="The same counts, in full.")

# %% [markdown]
# ### Figures 2 and 3
#
# The verdicts rest on the margins as recorded, since the paper reports no mending.

# %%
pc = lb.fit_each(panel, rc.var_pc, **lb.PC_PROTOCOL)
left_open = [not each.edges["decided"].all() for each in pc.values()]
held = pd.DataFrame([rc.discovery.assumptions_held(each) for each in published.values()])

# %% tags=["hide-input"]
grids = {
    "pc-graphs": ("PC at level 0.1", pc),
    "lingam-graphs": ("LiNGAM as published", published),
    "restored-graphs": (
        "LiNGAM with the signs restored",
        unsigned and fits["Signs restored"],
    ),
}
for name, (title, each) in grids.items():
    if each:
        tally = lb.tally(each)
        page.figure(
            plots.plot_graph_grid(each),
            name,
            data="dominicks",
            caption=f"{title}. Between the prices it gives Pr → Pm in {tally['Pr → Pm']} series and "
            f"Pm → Pr in {tally['Pm → Pr']}, and leaves {tally['undecided']} undecided.",
            alt=f"{title}: a graph on Pr, Pm and Q for each product and store.",
        )
report({"LB-pc-open": left_open}, "pc-graphs", original)
report(claims.graph_cases(published, fits["Prune factor 0.5"]), "lingam-graphs", original)
page.table(
    held.sum().to_frame(f"series that pass, of {len(held)}"),
    data="dominicks",
    caption="LiNGAM's assumptions under the published protocol, each checked at 0.05.",
)

# %% [markdown]
# ## The shape of the data, and Tables 3 to 5
#
# The tables' titles speak of the shocks $e$, and the text of the residuals $u$. We set both beside the
# printed values. As in the paper, a series with no lag stands as raw data.

# %%
described = lb.describe({key: panel[key] for key in published})
u, e = (lb.analysed(panel, published, of) for of in ("residuals", "shocks"))
compared = {
    "u": dominicks.beside_printed(u, printed),
    "e": dominicks.beside_printed(e, printed),
}
lagged = [each.lags > 0 for each in published.values()]

# %% tags=["hide-input"]
page.figure(
    plots.plot_description(described),
    "shapes",
    data="dominicks",
    caption="Section IV.A's statistics, with a line a series. The median correlation of the two "
    f"prices is {described['correlation', 'Pr, Pm'].median():.2f}.",
    alt="Skewness and kurtosis of Pr, Pm and Q, and their correlations, for each series.",
)
report(claims.shape_cases(described), "shapes", original)
page.figure(
    plots.plot_histograms(u),
    "histograms",
    data="dominicks",
    caption="A counterpart of Figure 1: the residuals or raw data, with the stores laid over one "
    "another and a Gaussian curve. Ticks mark weeks beyond three standard deviations.",
    alt="Histograms of Q, Pr and Pm for each product, each with a Gaussian curve.",
)
report(claims.series_cases(panel, published), "histograms", original)

# %% tags=["hide-input"]
if chosen.empty:
    page.text(
        "The paper prints no statistics for these products, so nothing can be compared."
    )
else:
    ratios = {
        of: x.groupby("test").apply(dominicks.typical_ratio) for of, x in compared.items()
    }
    nearer = min(ratios, key=lambda of: ratios[of]["JB"])
    numbers = {"ADF": (3, 1), "KS": (4, 2), "JB": (5, 0)}
    figure, axes = plt.subplots(1, 3, figsize=(WIDTH, 2.9))
    for ax, (test, (number, _)) in zip(axes, numbers.items(), strict=True):
        for name, x in compared[nearer].loc[test].groupby("variable"):
            ax.scatter(x["printed"], x["ours"], s=16, color=colour(name), label=name)
        ends = compared[nearer].loc[test].stack().agg(["min", "max"])
        ax.plot(ends, ends, color=GREY, linewidth=0.8, linestyle="--")
        ax.set(title=f"Table {number}: {test}", xlabel="Printed", ylabel="Ours")
    axes[2].set(xscale="log", yscale="log")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    page.figure(
        figure,
        "against-printed",
        data=["dominicks", "printed"],
        caption=f"Our statistics against the printed ones, from {nearer}, which comes at least as near "
        "to Table 5 as the other. A point on the dashed line is reproduced exactly. Table 5 chose "
        "the codes, so it is not an independent check.",
        alt="Three scatter plots of our statistic against the printed one, each with a line of equality.",
    )
    columns = {"printed": compared["u"]["printed"]} | {
        of: x["ours"] for of, x in compared.items()
    }
    for test, (number, digits) in numbers.items():
        wide = (
            pd.DataFrame(columns).loc[test].unstack().swaplevel(axis=1)[["Q", "Pr", "Pm"]]
        )
        page.table(
            wide.map(f"{{:,.{digits}f}}".format).rename_axis(columns=[None, None]),
            data=["dominicks", "printed"],
            caption=f"Table {number} ({test}). The typical ratio to the printed statistic is "
            f"{ratios['u'][test]:.2f} for u and {ratios['e'][test]:.2f} for e.",
        )
report(claims.table_cases(lb.diagnose(u), lagged), "against-printed", original)

# %% [markdown]
# ## Other stores, and Canada Dry
#
# The paper says that other stores show the same pattern, so we run its protocol on the chosen codes in
# all the others. Footnote 21 adds a brand with a small share, in stores 78 and 101. It prints no
# statistic by which to choose a code, so we sum the candidates.

# %%
further = {  # the codes, the stores, and the long series that a verdict needs
    "LB-other-stores": ("other stores", codes, sorted(set(everywhere) - set(stores)), 12),
    "LB-low-share": ("Canada Dry", dominicks.CANADA_DRY, [78, 101], 2),
}
results = {}
for id, (_, some, where, needed) in further.items():
    series = dominicks.summed(rows, some, where)
    recorded = dominicks.fit_any(series, **protocol)
    mended = dominicks.fit_any(dominicks.summed(restored, some, where), **protocol)
    results[id] = (
        recorded,
        mended,
        not chosen.empty and long_series(series, recorded) >= needed,
    )

# %% tags=["hide-input"]
for id, (recorded, mended, settles) in results.items():
    title = further[id][0]
    if not recorded:
        page.text(f"The files do not allow the study of {title}.")
        continue
    readings = {"As recorded": recorded, "Signs restored": mended}
    page.table(
        pd.DataFrame({name: lb.tally(each) for name, each in readings.items() if each}).T,
        id.lower(),
        data="dominicks",
        caption=f"The published protocol on {title}: series with each finding about the prices.",
    )
    report({id: lb.findings(recorded)["prices"] == "Pr → Pm"}, id.lower(), settles)

# %% [markdown]
# A reproduced arrow shows that the paper's computation can be repeated. Whether the arrow means
# that the retailer holds the power is the subject of [What the accounts can fake](accounts.ipynb).
