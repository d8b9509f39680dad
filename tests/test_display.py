import numpy as np
import pandas as pd

import retailcausal as rc
from retailcausal.display import number, table_html


def test_tiny_p_values_all_look_alike():
    table = pd.DataFrame({"se": 3e-9, "pvalue": [0.0, 3.1e-231, 0.0432, np.nan]})
    html = table_html(table)
    assert html.count("&lt; 0.001") == 2 and "0.043" in html and "NaN" not in html
    assert html.count("3.0e-09") == 4


def test_results_show_no_p_value_of_zero():
    lingam = rc.lingam(rc.data.simulate_linear({("a", "b"): 1}, 5000).data)
    sem = rc.fit_sem("f =~ q1 + q2 + q3 + q4 + q5", rc.data.load_satisfaction())
    for text in (repr(lingam), repr(sem)):
        assert "< 0.001" in text and "p-value 0.000" not in text


def test_small_numbers_keep_two_digits():
    shown = [number(x) for x in (0.00062, -0.0049, 0.0123, 0.0, 1234.56)]
    assert shown == ["6.2e-04", "-0.0049", "0.012", "0.000", "1,234.6"]


def test_a_summary_is_text_with_every_row():
    truth = rc.data.simulate_linear(rc.data.random_dag(13), 5)
    text = truth.summary()
    assert isinstance(text, str) and repr(text) == text
    assert len(text.splitlines()) > 78 > len(repr(truth).splitlines())
    assert text._repr_html_().count("<tr>") > 78
