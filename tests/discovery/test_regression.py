import numpy as np
import pytest

from retailcausal.discovery.regression import robust_least_squares


def test_robust_errors_and_wald_test_match_statsmodels():
    from statsmodels.regression.linear_model import OLS

    rng = np.random.default_rng(0)
    design = np.column_stack([np.ones(60), rng.normal(size=(60, 3)) * [1, 1e4, 1e-3]])
    y = design[:, 1] * (1 + rng.normal(size=60))
    ours, theirs = robust_least_squares(design, y), OLS(y, design).fit(cov_type="HC3")
    assert ours.coefficients == pytest.approx(theirs.params)
    assert ours.se == pytest.approx(theirs.bse)
    test = theirs.f_test(np.eye(4)[2:])
    assert ours.wald([2, 3]) == pytest.approx((test.fvalue, test.pvalue))
