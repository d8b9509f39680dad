"""Table 1 of Rogers (2020), and what its columns can and cannot say about a node."""

import numpy as np
import pandas as pd

from retailcausal.data.survey import Survey


def printed_table() -> pd.DataFrame:
    """Table 1 as printed, under this book's names for its rows."""
    return pd.DataFrame(
        {
            "features": [6, 6, 5, 5, 9, 39],
            "eigenvalue": [3.24, 1.0, 0.73, 0.61, 0.23, 0.182],
            "% of variance": [22.41, 23.27, 24.21, 22.04, 8.05, 0.03],
        },
        index=["AS_plan", "AS_rivals", "FP_plan", "FP_rivals", "SM", "BD"],
    )


def group_scores(survey: Survey) -> pd.DataFrame:
    """One score for each row of Table 1: the sum of its items, and BD's own score."""
    sums = {name: survey.data[items].sum(axis=1) for name, items in survey.factors.items()}
    return pd.DataFrame({**sums, "BD": survey.data["BD"]})[printed_table().index]


def principal_axes(scores: pd.DataFrame) -> pd.DataFrame:
    """Each eigenvalue of the scores' correlations, and each score's share of its axis.

    A share is the square of an entry of the eigenvector, so a row's shares sum to 1.
    """
    roots, axes = np.linalg.eigh(scores.corr())
    ranks = pd.RangeIndex(1, len(roots) + 1, name="rank")
    table = pd.DataFrame(axes.T[::-1] ** 2, ranks, scores.columns)
    table.insert(0, "eigenvalue", roots[::-1])
    return table
