"""What :func:`~retailcausal.fit_sem` returns."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from retailcausal.checks import InputError, listed, numeric_values, require_choice
from retailcausal.display import Displayed, pvalue
from retailcausal.sem import resampling, scores, tables
from retailcausal.sem.correlations import rescale
from retailcausal.sem.indices import fit_measures
from retailcausal.sem.inputs import named_columns
from retailcausal.sem.modification import modification_indices
from retailcausal.sem.ram import PATH
from retailcausal.sem.solution import Solution, improper
from retailcausal.sem.syntax import Model
from retailcausal.sem.validity import Validity, validity

# The sections of lavaan's summary, and its names for the columns.
_SECTIONS = {"=~": "Latent variables", "~": "Regressions", "~~": "Covariances"}
_SECTIONS |= {"~1": "Intercepts", "variance": "Variances", ":=": "Defined parameters"}
_HEADINGS = {"est": "Estimate", "se": "Std.Err", "z": "z-value", "pvalue": "p-value"}
_HEADINGS |= {"std_all": "Std.all"}
_SCORES = {"regression": scores.regression_scores, "bartlett": scores.bartlett_scores}


@dataclass(frozen=True, repr=False, eq=False)
class SemResult(Displayed):
    """A fitted structural equation model. Each table is computed on first use."""

    model: Model
    solution: Solution

    @property
    def observed(self) -> tuple[str, ...]:
        """The observed variables."""
        return self.model.observed

    @property
    def latent(self) -> tuple[str, ...]:
        """The factors."""
        return self.model.latent

    @property
    def estimator(self) -> str:
        """``"ML"`` or ``"MLR"``."""
        return "MLR" if self.solution.robust else "ML"

    @property
    def nobs(self) -> int:
        """The number of rows used."""
        return self.solution.data.n

    @property
    def rows_dropped(self) -> int:
        """The number of rows left out for missing values."""
        return self.solution.data.dropped

    @cached_property
    def estimates(self) -> pd.DataFrame:
        """A row a parameter, with its test, 95% interval and standardised values."""
        solution, ram = self.solution, self.solution.ram
        forms = [solution.values, solution.standardised(True), solution.standardised()]
        est, std_lv, std_all = tables.with_defined(self.model, ram, np.array(forms))
        tests = tables.wald_columns(est, self._errors(solution.values, solution.jacobian))
        numbers = {"est": est, **tests, "std_lv": std_lv, "std_all": std_all}
        return pd.DataFrame(tables.row_names(self.model, ram) | numbers)

    @cached_property
    def standardised(self) -> pd.DataFrame:
        """The standardised solution, ``est_std``, with its own tests and intervals."""
        se = self._errors(self.solution.standardised(), self.solution.standardised_jacobian)
        est = self.estimates["std_all"].to_numpy()
        tests = tables.wald_columns(est, np.where(se < 1e-12, 0, se))
        return self.estimates[["lhs", "op", "rhs", "label"]].assign(est_std=est, **tests)

    def _errors(self, values: np.ndarray, jacobian: np.ndarray) -> np.ndarray:
        """Standard errors by the delta method, given the terms' derivatives."""
        if self.model.definitions:
            # A tiny imaginary step gives a derivative with no rounding error.
            nudged = values + 1e-100j * jacobian.T
            whole = tables.with_defined(self.model, self.solution.ram, nudged)
            jacobian = np.vstack([jacobian, whole[:, len(values) :].imag.T * 1e100])
        return np.sqrt(np.abs(np.vecdot(jacobian @ self.solution.vcov, jacobian)))

    @cached_property
    def fit(self) -> dict[str, float]:
        """The chi-square test and the fit indices, under lavaan's names.

        GFI and its relatives, ECVI, MFI, CRMR and Hoelter's N are not computed.
        """
        return fit_measures(self.solution)

    @cached_property
    def r2(self) -> pd.Series:
        """The share of each dependent variable's variance that is explained.

        It is NaN where a negative variance would put it above 1.
        """
        ram = self.solution.ram
        terms = ram.variances & np.isin(ram.row, ram.row[ram.kind == PATH])
        left = pd.Series(self.solution.standardised(), ram.row, name="r2")[terms]
        return (1 - left).mask(left < 0).sort_index().rename(ram.names.__getitem__)

    @cached_property
    def problems(self) -> tuple[str, ...]:
        """A sentence for each estimate that no population could have."""
        names, point = np.array(self.solution.ram.names), self.solution.point
        wrong, variances = improper(point), np.diag(point.S)
        negative = wrong & (variances < 0)
        found = [
            f"The estimated variance {name} ~~ {name} is negative ({value:.3g})."
            for name, value in zip(names[negative], variances[negative], strict=True)
        ]
        others = wrong & ~np.any(point.S[negative] != 0, axis=0)
        if others.any():
            found.append(
                f"The estimated covariances of {listed(names[others])} are not positive "
                "definite, as when a correlation is beyond 1."
            )
        return tuple(found)

    @property
    def admissible(self) -> bool:
        """Whether there are no :attr:`problems`."""
        return not self.problems

    @cached_property
    def sample_cov(self) -> pd.DataFrame:
        """The data's covariance matrix, with divisor n; estimated by EM under FIML."""
        return self._square(self.solution.data.moments.cov)

    @cached_property
    def implied_cov(self) -> pd.DataFrame:
        """The covariance matrix that the estimates imply."""
        return self._square(self.solution.point.sigma)

    @cached_property
    def residuals(self) -> pd.DataFrame:
        """The data's correlations less the implied ones."""
        seen, implied = self.solution.data.moments.cov, self.solution.point.sigma
        return self._square(rescale(seen)[0] - rescale(implied)[0])

    def _square(self, matrix: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(matrix, list(self.observed), list(self.observed), copy=True)

    @cached_property
    def modification_indices(self) -> pd.DataFrame:
        """How far the chi-square would fall (``mi``) if each absent parameter were freed."""
        return modification_indices(self.model, self.solution)

    def scores(self, data: Any = None, method: str = "regression") -> pd.DataFrame:
        """Factor scores by ``"regression"`` or ``"bartlett"``, from each row's answers.

        Without ``data``, the rows that were fitted are scored. A regression score is the
        factor's expected value given all the model's columns, outcomes included.
        """
        require_choice("method", method, _SCORES)
        rows, index = self.solution.data.rows, self.solution.data.index
        if data is not None:
            frame = named_columns(self.model, data)
            values = numeric_values(frame[list(self.observed)], min_columns=1)
            rows, index = values - self.solution.data.origin, frame.index
        if rows is None or not self.solution.data.knows_means:
            raise InputError(
                "The model was fitted to a covariance matrix. To get scores, fit it with "
                "sample_mean as well, and pass the rows to be scored."
            )
        found = _SCORES[method](self.solution.point, rows) + self.solution.factor_origin
        return pd.DataFrame(found, index, list(self.latent))

    @cached_property
    def determinacy(self) -> pd.Series:
        """Each factor's correlation with its regression score. 1 would mean known exactly."""
        found = scores.determinacy(self.solution.point)
        return pd.Series(found, list(self.latent), name="determinacy")

    def bootstrap(
        self, draws: int = 1000, *, level: float = 0.95, seed: int = 0
    ) -> resampling.SemBootstrap:
        """Standard errors and percentile intervals from resampled rows."""
        return resampling.bootstrap(self.model, self.solution, draws, seed, level)

    @cached_property
    def paths(self) -> pd.DataFrame:
        """The regressions, cause first, less any that are fixed at zero."""
        table = self.estimates.rename(columns={"rhs": "cause", "lhs": "effect"})
        kept = (table["op"] == "~") & ((table["est"] != 0) | (table["se"] != 0))
        table = table[["cause", "effect", "est", "se", "pvalue", "std_all"]].copy()
        table[["std_lower", "std_upper"]] = self.standardised[["ci_lower", "ci_upper"]]
        return table[kept].reset_index(drop=True)

    @cached_property
    def blocks(self) -> dict[str, list[str]]:
        """Each node's columns, which are a factor's items or an observed variable itself.

        The nodes are the variables in a regression and the factors that measure no other.
        """
        model = self.model
        columns = {name: [name] for name in model.observed}
        for factor, indicators in model.indicators.items():
            columns[factor] = list(dict.fromkeys(c for i in indicators for c in columns[i]))
        linked = {*model.names("~", "lhs"), *model.names("~", "rhs")}
        nodes = linked | set(model.latent) - set(model.names("=~", "rhs"))
        return {
            name: columns[name] for name in model.latent + model.observed if name in nodes
        }

    @cached_property
    def turned(self) -> list[str]:
        """The items that run against their node, and must be turned round to be summed.

        A node points the way that most of its items do, and in a tie the way of its
        first. An item of several nodes is judged by the one that it follows most closely.
        The :attr:`estimates` stay lavaan's, in which a factor follows its first item.
        """
        r = self.implied_correlations
        closest: dict[str, float] = {}
        for node, items in self.blocks.items():
            along = r.loc[items, node] * np.sign(r.loc[items[0], node])
            along *= -1 if np.sign(along).sum() < 0 else 1
            for item in set(items) - {node}:
                closest[item] = max(closest.get(item, 0.0), along[item], key=abs)
        return [item for item in self.observed if closest.get(item, 0.0) < 0]

    @cached_property
    def implied_correlations(self) -> pd.DataFrame:
        """The correlations that the estimates imply, among columns and factors alike."""
        names = list(self.solution.ram.names)
        return pd.DataFrame(rescale(self.solution.point.C)[0], names, names)

    @cached_property
    def validity(self) -> Validity:
        """Composite reliability, AVE, the factors' correlations and HTMT."""
        return validity(self.model, self.solution)

    @cached_property
    def graph(self) -> nx.DiGraph:
        """The :attr:`paths` among the :attr:`blocks`, as a graph that knows :attr:`turned`."""
        graph = nx.DiGraph(turned=self.turned)
        graph.add_nodes_from(self.blocks)
        for path in self.paths.to_dict("records"):
            graph.add_edge(path.pop("cause"), path.pop("effect"), **path)
        return graph

    @cached_property
    def total_effects(self) -> pd.DataFrame:
        """Standardised effects among the nodes, summed over all routes. Rows are effects."""
        point, nodes = self.solution.point, list(self.blocks)
        places = [point.ram.names.index(name) for name in nodes]
        sd = rescale(point.C)[1][places]
        effects = point.T[np.ix_(places, places)] - np.eye(len(places))
        return pd.DataFrame(effects * sd / sd[:, None], nodes, nodes)

    @cached_property
    def node_strengths(self) -> pd.Series:
        """The size of each node's largest standardised path, in or out; weakest first."""
        ends = self.paths.melt("std_all", ["cause", "effect"], value_name="node")
        strengths = ends["std_all"].abs().groupby(ends["node"], sort=False).max()
        return strengths.sort_values(kind="stable").rename("strength")

    def weakest_node(self, target: str | None = None) -> str:
        """The cause with the least of the :attr:`node_strengths`.

        With a ``target``, only nodes from which a route leads to it are considered.
        """
        causes = set(self.paths["cause"])
        if target is not None:
            require_choice("target", target, self.blocks)
            causes = nx.ancestors(self.graph, target)
        ranked = [name for name in self.node_strengths.dropna().index if name in causes]
        if not ranked:
            raise InputError(
                f"No standardised path leads to {listed([target]) if target else 'any node'}, "
                "so no cause is the weakest. Add a regression with '~'."
            )
        return ranked[0]

    def _summary(self) -> tuple[str, dict[str, pd.DataFrame | str]]:
        method = self.estimator + " with FIML" * self.solution.fiml
        headline = f"Structural equation model by {method}: {self.nobs:,} rows"
        if self.rows_dropped:
            headline += f" ({self.rows_dropped:,} left out for missing values)"
        parts: dict[str, pd.DataFrame | str] = {"Fit": self._fit_sentence()}
        if self.problems:
            parts["Inadmissible"] = " ".join(self.problems)
        if self.turned:
            parts["Reversed items"] = (
                f"{listed(self.turned)}. A factor follows its first item, so if that one is "
                "reversed, so are the signs of the factor's paths."
            )
        table = self.estimates
        lhs, op, rhs, label = (table[name] for name in ("lhs", "op", "rhs", "label"))
        section = op.mask((lhs == rhs) & (op == "~~"), "variance").to_numpy()
        rhs = rhs.where((label == "") | (op == ":="), rhs + " (" + label + ")")
        table = table.set_index([lhs + " " + op, rhs.rename(None)])[list(_HEADINGS)]
        for kind, title in _SECTIONS.items():
            if kind in section:
                parts[title] = table[section == kind].rename(columns=_HEADINGS)
        if len(self.r2):
            parts["R-square"] = self.r2.to_frame("Estimate")
        return headline, parts

    def _fit_sentence(self) -> str:
        fit = self.fit
        if not fit["df"]:
            return "no degrees of freedom are left, so the data cannot test this model."
        test, kind = (".scaled", ".robust") if self.solution.robust else ("", "")
        rmsea, lower, upper = (
            fit[f"rmsea{end}{kind}"] for end in ("", ".ci.lower", ".ci.upper")
        )
        return (
            f"{'scaled ' * bool(test)}chi-square {fit['chisq' + test]:,.1f} on {fit['df']:,} "
            f"degrees of freedom (p-value {pvalue(fit['pvalue' + test])}); {'robust ' * bool(kind)}"
            f"CFI {fit['cfi' + kind]:.3f}, TLI {fit['tli' + kind]:.3f}, RMSEA {rmsea:.3f} "
            f"(90% interval {lower:.3f} to {upper:.3f}); SRMR {fit['srmr']:.3f}."
        )
