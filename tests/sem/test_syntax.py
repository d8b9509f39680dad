import math
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import retailcausal as rc
from retailcausal.sem import parse_model
from retailcausal.sem.expressions import evaluate

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)
NAMES = ["f", "g", "x1", "x2", "x3", "x4"]
SIGNS = "=~ ~ ~~ := + * - / ^ ( ) ; # ! ` ' \" 0 1 0.5 1e999 NA a b start c sqrt == < | :"
WORDS = [*NAMES, *SIGNS.split(), "\n", " "]


def meaning(text):
    return [(str(t), t.label, str(t.fixed), t.start) for t in parse_model(text).terms]


def test_every_operator_and_modifier():
    assert meaning("f =~ NA*x1 + a*x2 + -0.5*x3 + start(2)*x4; y ~ f + 1; x1 ~~ x2") == [
        ("f =~ x1", "", "nan", None),
        ("f =~ x2", "a", "None", None),
        ("f =~ x3", "", "-0.5", None),
        ("f =~ x4", "", "None", 2.0),
        ("y ~ f", "", "None", None),
        ("y ~1", "", "None", None),
        ("x1 ~~ x2", "", "None", None),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "f=~x1+x2+x3",
        "\ufeff# a title\r\nf =~ x1 +  ! more below\r\n\r\n x2\r\n + x3;",
        "f =~\n x1 + x2\nf =~ `x3`",
    ],
)
def test_layout_does_not_change_the_model(text):
    assert meaning(text) == meaning("f =~ x1 + x2 + x3")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("g ~= x4", "'~=' is not an operator. Did you mean '=~'"),
        ("g = x4", "Did you mean '=~'"),
        ("g =~ x4 x5", "Join terms with"),
        ("g =~ x4 +", "name is missing"),
        ("g <~ x4", "Composites"),
        ("x1 | t1", "Thresholds.*lavaan"),
        ("x1 ~*~ x1", "Scaling factors"),
        ("alpha == 1", "Equality constraints"),
        ("alpha > 0", "Inequality constraints"),
        ("y ~ x1:x2", "Interactions"),
        ("group: 1", "group:.*lavaan"),
        ("y ~ c(1, 2)*x1", "several groups.*lavaan"),
        ("y ~ equal('f=~x2')*x1", "both the same label"),
        ("g =~ x4 + label('f=~x3')*x5", "both the same label"),
        ("g =~ x4 + 'f=~x3'*x5", "both the same label"),
        ("g =~ x4 + .p2.*x5", "both the same label"),
        ("g =~ x4 + lower(0)*x5", r"lower\(\) is not supported"),
        ("g =~ 1 + 2", "backticks .* starts with a digit"),
        ("d := alpha alpha", "lacks a number, label, sign or bracket"),
        ("d := sqrt(alpha, 2)", "',' is out of place"),
        ("y ~ y", "points to itself"),
        ("x3 ~ f", "repeats line 1"),
        ("d := alpah*2", "Did you mean 'alpha'"),
        ("d := open(alpha)", r"open\(\) is not supported"),
        ("d := " + "(" * 500 + "alpha" + ")" * 500, "nested too deeply"),
        ("alpha := 2", "already in use"),
    ],
    ids=lambda text: text[:24],
)
def test_a_fault_is_named_with_its_line(line, message):
    with pytest.raises(rc.InputError, match=f"Line 3 .*{message}"):
        parse_model(f"f =~ x1 + alpha*x2 + x3\n# a comment\n{line}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "must be text"),
        ("# nothing", "is empty"),
        ("model <- '\n f =~ x1 + x2 + x3\n'\nfit <- sem(model, d)", "wrapped in R code"),
        ('library(lavaan)\nHS.model = "f =~ x1 + x2 + x3"', "wrapped in R code"),
        ("' f =~ x1 + x2 + x3\n y ~ f '", "between the quotes"),
        ("f =~ g + x1; g =~ f + x2", "measure one another"),
        ("x" * 200_001, "limit is 200,000"),
        ("f =~ " + "+".join(f"x{i}" for i in range(300)), "301 variables .* limit is 300"),
        (
            "~".join("+".join(f"{x}{i}" for i in range(150)) for x in "ab"),
            "at most 20,000 terms",
        ),
        ("y ~ a*x\n" + "".join(f"d{i} := a\n" for i in range(1001)), "1,000 definitions"),
    ],
    ids=lambda text: str(text)[:24],
)
def test_whole_models_that_are_refused(text, message):
    with pytest.raises(rc.InputError, match=message):
        parse_model(text)


@seeded
@given(st.text() | st.lists(st.sampled_from(WORDS), max_size=14).map(" ".join))
def test_any_text_gives_a_model_or_an_input_error(text):
    with suppress(rc.InputError):
        assert parse_model(text).terms


def test_any_slip_in_a_real_model_gives_a_model_or_an_input_error():
    random, parsed = np.random.default_rng(0), 0
    text = "f =~ NA * x1 + a * x2 + start ( 1 ) * x3 \n x4 ~ b * f + 1 \n d := sqrt ( a ) * - b"
    for _ in range(3000):
        words = text.split(" ")
        for place in random.integers(len(words), size=random.integers(1, 4)):
            words[place] = random.choice(["", *WORDS])
        with suppress(rc.InputError):
            parsed += bool(parse_model(" ".join(words)).terms)
    assert 0 < parsed < 3000


@pytest.mark.filterwarnings("ignore::retailcausal.sem.InadmissibleWarning")
def test_any_model_gives_a_whole_result_or_an_input_error():
    random, fits = np.random.default_rng(0), 0
    rows = random.normal(size=(80, 1)) + random.normal(size=(80, 4))
    data = pd.DataFrame(rows, columns=NAMES[2:])
    modifiers = ["", "", "", "0*", "1*", "a*", "NA*", "-2*"]
    for _ in range(120):
        lines = ["f =~ x1 + x2 + x3"] * random.integers(2)
        for _ in range(random.integers(1, 4)):
            lhs, rhs = random.choice(["f", *data], 2)
            op, rhs = [("~", rhs), ("~~", rhs), ("~", "1")][random.integers(3)]
            lines.append(f"{lhs} {op} {random.choice(modifiers)}{rhs}")
        try:
            fit = rc.fit_sem("\n".join(lines), data, random.choice(["ML", "MLR"]))
        except rc.InputError:
            continue
        fits += 1
        assert np.isfinite(fit.estimates["est"]).all() and fit.fit["df"] >= 0, lines
        assert "Fit" in repr(fit) and (fit.modification_indices["mi"] >= 0).all(), lines
    assert fits > 30


def _combined(parts):
    pairs = st.tuples(parts, st.sampled_from("+-*"), parts).map(" ".join)
    return pairs | parts.map("({})".format) | parts.map("-{}".format)


@seeded
@given(st.recursive(st.sampled_from(["a", "b", "2", "a^2", "b/a", "exp(b)"]), _combined))
def test_definitions_follow_the_rules_of_arithmetic(text):
    values = {"a": 1.5, "b": -0.7}
    (definition,) = parse_model(f"y ~ a*x1 + b*x2; d := {text}").definitions
    expected = eval(text.replace("^", "**"), {"exp": math.exp, **values})
    assert evaluate(definition.expression, values) == pytest.approx(expected)
