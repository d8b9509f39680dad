"""Lai and Bessler's protocol, and the lost minus signs, in two files that cannot be shipped.

    python benchmarks/soft_drinks.py SOFT_DRINKS.csv OWN_LABEL_JUICE.csv

Only counts and medians are stored, with each file's source and checksum. The data are the
Kilts Center's, at Chicago Booth, for academic research only.
"""

import argparse
import hashlib
from pathlib import Path

import pandas as pd

from retailcausal.data import mend_lost_signs
from retailcausal.studies.lai_bessler import protocol as lb
from retailcausal.studies.lai_bessler.dominicks import read_rows
from retailcausal.studies.lai_bessler.signs import sign_counts
from retailcausal.studies.lai_bessler.tables import STORES

RESULTS = Path(__file__).with_name("results")
SOURCES = {
    "soft drinks": "Dominick's soft drinks: 10 products in 15 stores, weeks 1 to 104, priced "
    "by the ounce. From input/WSDR.csv of the GitHub repository kmrnykgbn/Waseda-Grad-IO",
    "own-label juice": "Dominick's own 64 oz juice: about a third of the store-weeks of "
    "weeks 1 to 399. From the GitHub repository cpkoywk/SCM651",
}


def count_findings(recorded):
    """The number of series with each finding on the prices, by variant and product.

    ``mended`` says that the series has a loss to restore, and ``wider`` that its Pm's
    residuals vary more than its Pr's.
    """
    restored, _ = mend_lost_signs(recorded)
    mended = restored.groupby(["product", "store"])["loss"].any()
    variants = {
        "As published": (recorded, lb.PROTOCOL),
        "Signs restored": (restored, lb.PROTOCOL),
        "Pm in cents": (recorded.assign(Pm=100 * recorded["Pm"]), lb.PROTOCOL),
        "The book's rule": (recorded, {}),
        "The book's rule, signs restored": (restored, {}),
    }
    series = []
    for variant, (table, options) in variants.items():
        panel = lb.select_series(table, table["product"].unique(), table["store"].unique())
        fits = lb.fit_each(panel, **options)
        wider = [u["Pm"].std() > u["Pr"].std() for u in lb.analysed(panel, fits).values()]
        series.append(lb.findings(fits).assign(variant=variant, mended=mended, wider=wider))
    found = pd.concat(series).reset_index()
    found["papers_store"] = found["store"].isin(STORES)
    groups = ["variant", "product", "papers_store", "mended", "wider", "prices"]
    return found.groupby(groups, sort=False).size().reset_index(name="series")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("soft_drinks", type=Path)
    parser.add_argument("own_label_juice", type=Path)
    files = dict(zip(SOURCES, vars(parser.parse_args()).values(), strict=True))
    rows = {name: read_rows(path) for name, path in files.items()}
    sources = [
        (name, SOURCES[name], hashlib.sha256(path.read_bytes()).hexdigest())
        for name, path in files.items()
    ]
    tables = {
        "soft_drinks": count_findings(rows["soft drinks"]),
        "soft_drinks_signs": pd.concat(
            sign_counts(x).assign(file=k) for k, x in rows.items()
        ),
        "soft_drinks_sources": pd.DataFrame(sources, columns=["file", "source", "sha256"]),
    }
    for name, table in tables.items():
        table.to_csv(RESULTS / f"{name}.csv", index=False)


if __name__ == "__main__":
    main()
