# %% [markdown]
# # The paper's own colas
#
# [The study](study.ipynb) had to make do with orange juice. This build was given a folder of
# soft-drink files, so here is the same study on as much as they hold of the paper's products,
# stores and weeks. The same rules judge the claims. If the files hold the paper's data, the verdicts
# go into [the ledger](../book/ledger.md).
#
# We wrote this page without seeing the paper's series. Every sentence about a result is
# therefore written by code, and we offer no interpretation beyond the rules. Read the checks on the
# product codes and on the margins before you trust the rest.
#
# > **Aims.** To see which of the paper's numbers and claims its own data reproduce.
# >
# > **Prerequisites.** [The study](study.ipynb). To rerun this page, set the environment variable
# > `RETAILCAUSAL_DOMINICKS` to the folder that holds `wsdr.zip` or `wsdr.csv`.
# >
# > **Time.** About 15 minutes. **Follows** Lai and Bessler (2015), section IV.
#
# The data are for academic research only, courtesy of the James M. Kilts Center for Marketing,
# University of Chicago Booth School of Business.

# %%
from dataclasses import replace

import pandas as pd

import retailcausal as rc
from retailcausal.publishing.claims import STAND_IN_RESULTS, VERDICTS
from retailcausal.publishing.page import Page
from retailcausal.studies.lai_bessler import dominicks
from retailcausal.studies.lai_bessler import protocol as lb
from retailcausal.studies.lai_bessler.figures import study as plots
from retailcausal.studies.lai_bessler.tables import COLAS, STORES, USED_RAW, WEEKS

page = Page()
if page.dominicks is None:
    raise rc.InputError("Set RETAILCAUSAL_DOMINICKS to the folder of soft-drink files.")

# %% [markdown]
# ## Which products did the paper use?
#
# The paper names four colas, but the files list each under several codes (UPCs). We try every
# candidate code and every sum of them, adding the packs and weighting the prices by packs. For
# each we compute Table 5's Jarque-Bera statistics, which are sensitive enough to serve as a
# fingerprint, from both the residuals $u$ and the shocks $e$.
#
# The *ratio* is the median factor between our statistics and the printed ones, so 1 is exact.
# We say that a candidate *fits* at 1.1 or less. For each cola we take the candidate that can be
# analysed in most stores and, among those, has the least ratio. The choice counts no arrows,
# though $e$ depends on them.

# %%
colas = dominicks.read_colas(page.dominicks)
series, chosen = colas.series(), colas.chosen
protocol = replace(lb.PUBLISHED, seed=page.seed)
studies = lb.run_variants(series, seed=page.seed)
published, sound = studies["As published"], studies["Sound"]
source = f"The Dominick's files, in which {chosen.fits.sum()} of 4 colas fit Table 5"
judge = dominicks.judge_for(published, 16, source, colas=not chosen.empty)

# %% tags=["hide-input"]
claims = []


def report(found):
    """Verdicts go to the ledger. Results on other data than the paper's stay on this page."""
    claims.extend(found)
    if any(claim.on_stand_in for claim in found):
        rows = [(claim.claim, claim.ours, claim.on_stand_in) for claim in found]
        page.table(
            pd.DataFrame(rows, columns=["claim", "ours", "on these data"]),
            data="dominicks",
            caption="These are not the paper's data, so the ledger is left as it was.",
        )
    else:
        for claim in found:
            page.claim(claim)


if chosen.empty:
    sentences = [
        "The files hold no usable series of the paper's four colas. In their place we take the "
        f"best-selling codes in its stores, and can fit {len(published.fits)} series."
    ]
else:
    page.table(
        colas.candidates.set_index(["product", "codes"])
        .rename(columns={"weeks": "fewest weeks"})
        .assign(fits=lambda table: table.fits.map({True: "yes", False: "no"})),
        data=["dominicks", "printed"],
        caption=f"The candidates, with each cola's chosen one first. Of the {len(chosen)} "
        f"chosen, {chosen.fits.sum()} fit Table 5.",
    )
    sentences = [f"We can fit {len(published.fits)} of the paper's 16 series."]
    if absent := [cola for cola in COLAS if cola not in colas.codes]:
        sentences.append(f"The files hold no usable series of {' or '.join(absent)}.")
    if not chosen.fits.all():
        sentences.append(
            f"No candidate fits for {' or '.join(chosen['product'][~chosen.fits])}. The paper "
            "may have used other codes or cleaned the rows differently, so a difference below "
            "need not be its error."
        )
if absent := sorted(set(STORES) - {store for _, store in published.fits}):
    sentences.append(f"No series can be fitted in store {' or '.join(map(str, absent))}.")
sentences.append(
    "At least 12 cola series have over 200 weeks, so the cards below give verdicts on the paper."
    if judge.original
    else "**Fewer than 12 cola series have over 200 weeks, so these are not the paper's data.** "
    "We treat them as one more stand-in."
)
page.text(" ".join(sentences))

# %% tags=["hide-input"]
lengths = pd.Series({key: len(x.dropna()) for key, x in series.items()}).unstack()
listing = lengths.reindex(colas.codes).fillna(0).astype(int).add_prefix("store ")
if colas.names:
    listing["in the product file"] = [
        " + ".join(colas.names.get(code, "not listed") for code in some)
        for some in colas.codes.values()
    ]
page.table(listing, data="dominicks", caption=f"Usable weeks of the first {WEEKS}.")
if published.left_out:
    why = pd.Series(published.left_out, name="reason").rename_axis(["product", "store"])
    page.table(why.to_frame(), data="dominicks", caption="Series that could not be fitted.")

# %% [markdown]
# ## The shape of the data

# %%
described = lb.describe({key: series[key] for key in published.fits})

# %% tags=["hide-input"]
page.figure(
    plots.plot_description(described),
    "shapes",
    data="dominicks",
    caption="Section IV.A's statistics, with a line a series. The median correlation of the two "
    f"prices is {described['correlation', 'Pr, Pm'].median():.2f}.",
    alt="Skewness and kurtosis of Pr, Pm and Q, and their correlations, for each series.",
)
report(judge.description(described))

# %% [markdown]
# ## Tables 3 to 5 and Figure 1
#
# The tables' titles speak of the shocks $e$, and the text of the residuals $u$. We set both
# beside the printed values. As in the paper, a series with no lag stands as raw data.

# %%
compared = {
    "u": dominicks.beside_printed(published, "residuals"),
    "e": dominicks.beside_printed(published, "shocks"),
}

# %% tags=["hide-input"]
if chosen.empty:
    page.text(
        "The paper prints no statistics for these products, so nothing can be compared."
    )
else:
    ratios = {
        of: table.groupby("test").apply(dominicks.typical_ratio)
        for of, table in compared.items()
    }
    nearer = min(ratios, key=lambda of: ratios[of]["JB"])
    page.figure(
        plots.plot_against_printed(compared[nearer]),
        "against-printed",
        data=["dominicks", "printed"],
        caption=f"Our statistics against the printed ones, from {nearer}, which comes at least "
        "as near to Table 5 as the other. A point on the dashed line is reproduced exactly.",
        alt="Three scatter plots of our statistic against the printed one, for the ADF, "
        "Kolmogorov-Smirnov and Jarque-Bera tests, each with a line of equality.",
    )
    columns = {"printed": compared["u"]["printed"]}
    columns |= {of: table["ours"] for of, table in compared.items()}
    for test, (number, digits) in {"ADF": (3, 1), "KS": (4, 2), "JB": (5, 0)}.items():
        wide = pd.DataFrame(columns).loc[test].unstack().swaplevel(axis=1)
        wide = wide.loc[list(published.fits), ["Q", "Pr", "Pm"]]
        page.table(
            wide.map(f"{{:,.{digits}f}}".format).rename_axis(columns=[None, None]),
            data=["dominicks", "printed"],
            caption=f"Table {number} ({test}). The typical ratio to the printed statistic is "
            f"{ratios['u'][test]:.2f} for u and {ratios['e'][test]:.2f} for e.",
        )
    raw = {key for key, fit in published.fits.items() if fit.lags == 0}
    page.text(
        f"SIC chooses no lag for {len(raw)} series, including {len(raw & set(USED_RAW))} of "
        "the paper's three. Table 5 chose the codes, so the two claims below that rest on it "
        "are not independent checks."
    )

# %% tags=["hide-input"]
page.figure(
    plots.plot_histograms(published.analysed()),
    "histograms",
    data="dominicks",
    caption="Figure 1: the residuals or raw data, with the stores laid over one another and a "
    "Gaussian curve. Ticks mark weeks beyond three standard deviations.",
    alt="Histograms of Q, Pr and Pm for each product, each with a Gaussian curve.",
)
report(judge.diagnostics(published))

# %% [markdown]
# ## Figures 2 and 3

# %%
pc = lb.run_pc(series, alpha=0.1)

# %% tags=["hide-input"]
grids = {
    "pc": ("PC at level 0.1", pc),
    "lingam": ("LiNGAM as published, at prune factor 1", published),
    "sound": ("The sound analysis", sound),
}
for name, (title, study) in grids.items():
    page.figure(
        plots.plot_graph_grid(study.fits),
        f"{name}-graphs",
        data="dominicks",
        caption=f"{title}. Between the prices it gives Pr → Pm in {study.count('Pr → Pm')} series "
        f"and Pm → Pr in {study.count('Pm → Pr')}, and leaves {study.count('undecided')} undecided.",
        alt=f"{title}: a graph on Pr, Pm and Q for each product and store.",
    )
report(judge.graphs(pc, published, studies["Prune factor 0.5"], sound))

# %% [markdown]
# ## With and without the lost minus signs
#
# If a file records a sale below cost without its minus sign, the computed Pm falls with Pr, and
# that can fake an arrow in either direction.
# [What the accounts can fake](accounts.ipynb#the-lost-minus-sign) explains the check and the mending.
# The verdicts rest on the margins as recorded, since the paper reports no mending.

# %%
signs = rc.data.sign_evidence(colas.rows)
counts = lb.price_findings(studies)

# %% tags=["hide-input"]
if signs["mirrored"] >= max(10, 0.2 * signs["deep"]):
    reading = "**That is the pattern that lost minus signs leave.**"
else:
    reading = "That is too little to show that any sign was lost."
if signs["negative"]:
    reading += " These files keep at least some minus signs, so restoring more may do harm."
page.text(
    f"Of {signs['rows']:,} rows, {signs['negative']:,} have a negative margin. In "
    f"{signs['deep']:,}, the shelf price is below the usual cost and Pm dives by over a tenth. In "
    f"{signs['mirrored']:,} of those, a minus sign would put Pm back within 2% of the usual cost. "
    f"{reading}"
)

# %% tags=["hide-input"]
lead = counts["Pr → Pm"]
page.table(
    counts.loc[["As published", "Signs restored", "Sound", "Sound, signs restored"]],
    data="dominicks",
    caption=f"The number of series with each finding. Restoring the signs takes Pr → Pm from "
    f"{lead['As published']} series to {lead['Signs restored']} under the paper's protocol, and "
    f"from {lead['Sound']} to {lead['Sound, signs restored']} in the sound analysis.",
)

# %% [markdown]
# ## Does the result survive?
#
# We repeat [the study's](study.ipynb#choices-that-should-not-matter) other changes, one at a time.

# %% tags=["hide-input"]
page.figure(
    plots.plot_findings(
        {name: study.findings()["Pr and Pm"] for name, study in studies.items()},
        "This build: the files supplied",
    ),
    "who-leads",
    data=["printed", "dominicks"],
    caption=f"As published, Pr → Pm appears in {lead['As published']} of "
    f"{len(published.fits)} series. It appears in {lead['Pm in cents']} with Pm in cents, and in "
    f"{lead['Standardised']} with the columns standardised.",
    alt="A grid of tiles that shows the finding about the prices for each series and analysis.",
)
page.text(
    "Unstandardised, the protocol leans towards making the price with the smaller spread the "
    f"cause. Here that is Pr in {(published.spread_ratios() > 1).sum()} of "
    f"{len(published.fits)} series."
)

# %% tags=["hide-input"]
page.table(lb.tally(studies), data="dominicks", caption="Series with each decided arrow.")
held = lb.assumptions_held(sound)
page.table(
    held.sum().rename(f"series that pass, of {len(held)}").to_frame(),
    data="dominicks",
    caption="LiNGAM's assumptions in the sound analysis, each checked at 0.05. All four pass in "
    f"{held.all(axis=1).sum()} series.",
)

# %% [markdown]
# ## Other stores, and Canada Dry
#
# The paper says that other stores show the same pattern, so we run its protocol on the chosen codes
# in all the others. Footnote 21 adds a brand with a small share, in stores 78 and 101. It prints no
# statistic by which to choose a code, so we sum the candidates, and report every store.

# %%
further = {
    "the chosen codes in other stores": dominicks.run_other_stores(colas, protocol),
    "Canada Dry": dominicks.run_low_share(colas, protocol),
}

# %% tags=["hide-input"]
for name, result in further.items():
    if result is None:
        page.text(f"The files do not allow the study of {name}.")
        continue
    table, claim = result
    page.table(
        table,
        data="dominicks",
        caption=f"The published protocol on {name}. As recorded, it gives Pr → Pm in "
        f"{table['Pr → Pm'].iloc[0]} of {table.iloc[0].sum()} series.",
    )
    report([claim])

# %% [markdown]
# ## Findings

# %% tags=["hide-input"]
groups = {result.capitalize(): ("", result) for result in VERDICTS}
groups |= {f"On a stand-in: {r}": (r, "needs original data") for r in STAND_IN_RESULTS if r}
for title, results in groups.items():
    if some := [c.claim for c in claims if (c.on_stand_in, c.verdict) == results]:
        page.text(
            f"**{title}** ({len(some)} of {len(claims)} claims)\n\n"
            + "\n".join(f"- {text}" for text in some)
        )

# %% [markdown]
# A reproduced arrow shows that the paper's computation can be repeated. Whether the arrow means
# that the retailer holds the power is the subject of [What the accounts can fake](accounts.ipynb).
