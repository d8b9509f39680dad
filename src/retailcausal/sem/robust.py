"""Corrections to the chi-square for data that are not normal, or not complete."""

from functools import cached_property

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from retailcausal.sem.inputs import least_loss
from retailcausal.sem.likelihood import NormalLoss
from retailcausal.sem.missing import Filled
from retailcausal.sem.sample import Incomplete
from retailcausal.sem.solution import Solution, inverse


class Corrections:
    r"""Yuan and Bentler's scaling, and Zhang and Savalei's for fit indices under FIML.

    Both rest on :math:`\operatorname{tr}(A^{-1}B)`, where :math:`A` is a model's
    information and :math:`B` the covariance of its scores. For normal data this
    counts the parameters; heavy tails make it larger.
    """

    def __init__(self, model: Solution, baseline: Solution) -> None:
        self.model, self.baseline, self.data = model, baseline, model.data

    def scaling(self, solution: Solution) -> float:
        """What the chi-square is divided by for MLR."""
        excess = self.unrestricted_trace - own_trace(solution)
        return excess / solution.df if solution.df else np.nan

    @cached_property
    def unrestricted_trace(self) -> float:
        """The trace of the model that leaves all moments free."""
        if self.model.fiml:
            return self._fiml_traces[0]
        return self._complete_trace(np.arange(self.model.ram.p)) - self._given_trace

    def as_if_complete(self, solution: Solution) -> tuple[float, float]:
        """The chi-square against the estimated complete-data moments, and its scaling."""
        moments = self.data.moments
        loss = NormalLoss(solution.ram, solution.point.values, moments).loss
        chisq = 2 * self.data.n * float(loss - least_loss(moments.cov))
        expected = self._fiml_traces[1 if solution is self.model else 2]
        return chisq, expected / solution.df if solution.df else np.nan

    @cached_property
    def _given_trace(self) -> float:
        given = self.model.covariates if self.model.fixed_x else ()
        if not self.model.robust or not len(given):
            return len(given) * (len(given) + 3) / 2
        return self._complete_trace(self.model.covariates)

    def _complete_trace(self, columns: np.ndarray) -> float:
        """For complete columns, the trace follows from Mardia's kurtosis."""
        assert self.data.rows is not None
        mean, cov = self.data.moments.margin(columns)
        deviations = self.data.rows[:, columns] - mean
        distance = np.vecdot(deviations @ np.linalg.inv(cov), deviations)
        p = len(columns)
        return float(np.mean(distance**2) - p) / 2 + p * self.model.ram.has_means

    @cached_property
    def _fiml_traces(self) -> np.ndarray:
        """The unrestricted trace, and each model's expected as-if-complete chi-square.

        That is the mean squared length of the sampling error in the unrestricted
        estimates, once the part that the model can absorb is taken away.
        """
        assert self.data.rows is not None
        mean, cov = self.data.moments
        sample = self.data.incomplete or Incomplete(self.data.rows)
        filled = Filled(sample, mean, np.linalg.inv(cov))
        complete = filled.complete_information()
        kept = complete - filled.lost_information()
        try:
            errors = cho_solve(cho_factor(kept), np.eye(len(kept)), overwrite_b=True)
        except np.linalg.LinAlgError:  # too few rows for the unrestricted model
            return np.full(3, np.nan)
        if self.model.robust:
            influences = (scores @ errors for scores in filled.scores())
            errors = sum(block.T @ block for block in influences) / self.data.n
        traces = [np.vdot(errors, kept)]
        for point in (self.model.point, self.baseline.point):
            moves = point.natural_directions(filled.precision)
            absorb = inverse(moves.T @ kept @ moves) @ moves.T @ kept
            shared, lengths = absorb @ errors, moves.T @ complete
            absorbed = np.vdot(lengths, 2 * shared - shared @ absorb.T @ moves.T)
            traces.append(np.vdot(errors, complete) - absorbed)
        return np.array(traces) - self._given_trace


def own_trace(solution: Solution) -> float:
    """The trace for a fitted model's own parameters."""
    return float(np.sum(solution.inverse_information * solution.score_covariance))
