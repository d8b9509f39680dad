import os

import numpy as np
import pytest

from retailcausal import InputError
from retailcausal import sweep as module
from retailcausal.sweep import sweep


def test_failures_are_listed_and_do_not_stop_the_rest():
    def job(x):
        if x is None:
            raise InputError("There is nothing here.")
        return np.linalg.inv([[x]]).item()

    done = sweep(job, {"d": 2.0, "c": None, "b": 0.0, "a": 4.0}, jobs=1)
    assert list(done.results.items()) == [("d", 0.5), ("a", 0.25)]
    assert done.failures["c"] == "There is nothing here."
    assert "Singular" in done.failures["b"]


def test_a_bug_is_not_passed_off_as_bad_data():
    with pytest.raises(ZeroDivisionError):
        sweep(lambda x: 1 / x, {"a": 0})


def test_long_work_moves_to_other_processes_and_keeps_its_order(monkeypatch):
    monkeypatch.setattr(module, "START_SECONDS", 0)
    monkeypatch.setattr(module, "TRIAL_SECONDS", 0)
    done = sweep(lambda x: (x * x, os.getpid()), {f"key {x}": x for x in range(60)})
    squares, processes = zip(*done.results.values(), strict=True)
    assert squares == tuple(x * x for x in range(60))
    assert processes[0] == os.getpid()
    assert os.cpu_count() == 1 or processes[-1] != os.getpid()


def test_nothing_to_do():
    assert sweep(abs, {}, jobs=2).results == {}


def test_a_worker_that_dies_gives_a_message():
    with pytest.raises(InputError, match="--jobs 1"):
        sweep(os._exit, {"a": 1}, jobs=2)
