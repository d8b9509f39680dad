"""The values printed in Tables 3, 4 and 5 of Lai and Bessler (2015)."""

import numpy as np
import pandas as pd

STORES = (21, 45, 78, 101)
COLAS = ("Coke Classic 12-pack", "Pepsi 12-pack", "Coke Classic 24-pack", "Pepsi 24-pack")
WEEKS = 253
USED_RAW = ((COLAS[0], 45), (COLAS[0], 101), (COLAS[1], 101))
"""The series for which the paper found no lag, and so analysed the raw data."""

# A line a store and product, in the orders above. Q, Pr and Pm in Table 3 (ADF), then in
# Table 4 (Kolmogorov-Smirnov), then in Table 5 (Jarque-Bera).
_STATISTICS = """
-15.808 -16.801 -18.231   0.727 0.222 0.245    6470.851   2.545 258.760
-15.526 -16.982 -19.019   0.691 0.226 0.223    4851.141   3.392  68.399
-15.817 -15.547 -18.645   0.760 0.321 0.255    1043.772 253.373 350.698
-15.993 -15.865 -18.899   0.753 0.272 0.191   10129.877 182.178 187.540

-11.909  -1.631  -2.658   0.995 0.988 0.904     539.005  35.447 105.209
-15.819 -15.383 -15.882   0.710 0.296 0.164     603.817  48.284  90.773
-15.434 -15.396 -17.662   0.702 0.239 0.204     279.538  65.192 398.893
-14.963 -14.815 -17.805   0.715 0.182 0.165    1492.669  45.550 187.310

-15.876 -15.825 -18.244   0.744 0.309 0.244    2792.544  40.634 222.903
-15.800 -16.226 -19.135   0.744 0.290 0.221    1942.896  33.694  63.683
-15.922 -15.790 -19.449   0.731 0.295 0.220    1926.943 221.088 264.036
-15.850 -15.885 -18.887   0.752 0.243 0.158    1478.221 146.606 158.030

-12.116  -1.808  -2.699   1.000 0.988 0.904    1138.068  19.452 103.201
-11.455  -1.727  -2.448   1.000 0.992 0.924    1189.658  21.805 117.343
-15.796 -15.619 -17.140   0.774 0.288 0.270    1306.867  90.927 424.459
-15.875 -15.534 -17.727   0.705 0.271 0.192    1996.936  55.076 288.449
"""
# Every other p-value is printed as 0.001, the floor of the tables that the software used.
_PVALUES = {
    ("ADF", COLAS[0], 45, "Pr"): 0.097,
    ("ADF", COLAS[0], 45, "Pm"): 0.008,
    ("ADF", COLAS[0], 101, "Pr"): 0.067,
    ("ADF", COLAS[0], 101, "Pm"): 0.007,
    ("ADF", COLAS[1], 101, "Pr"): 0.08,
    ("ADF", COLAS[1], 101, "Pm"): 0.014,
    ("JB", COLAS[0], 21, "Pr"): 0.234,
    ("JB", COLAS[1], 21, "Pr"): 0.146,
    ("JB", COLAS[0], 101, "Pr"): 0.002,
    ("JB", COLAS[1], 101, "Pr"): 0.002,
}
ROW_KEYS = ["test", "product", "store", "variable"]


def printed_tables() -> pd.DataFrame:
    """Each printed ``statistic`` and ``pvalue``, by test, product, store and variable.

    The tests are "ADF" (Table 3), "KS" (Table 4) and "JB" (Table 5).

    >>> printed_tables().loc["JB", "Coke Classic 12-pack", 21, "Pr"].tolist()
    [2.545, 0.234]
    """
    index = pd.MultiIndex.from_product(
        [STORES, COLAS, ("ADF", "KS", "JB"), ("Q", "Pr", "Pm")],
        names=["store", "product", "test", "variable"],
    ).reorder_levels(ROW_KEYS)
    columns = {
        "statistic": np.array(_STATISTICS.split(), float),
        "pvalue": [_PVALUES.get(key, 0.001) for key in index],
    }
    return pd.DataFrame(columns, index=index).sort_index()
