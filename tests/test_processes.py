"""Signals and clusters. Every process and server here is the test's own, on loopback."""

import asyncio
import os
import signal
import subprocess
import sys
import time
from functools import partial

import psutil
import pytest

import retailcausal as rc
from retailcausal import sweep as module
from retailcausal.data.official import simulate_official
from retailcausal.sweep import sweep

posix = pytest.mark.skipif(os.name != "posix", reason="Windows has other signals")


@pytest.fixture
def start(tmp_path):
    """Start the command, and give it back once ``ready(process)`` is true."""
    started = []

    def command(line, ready):
        arguments = [sys.executable, "-m", "retailcausal", *line.split(), "--out", "out"]
        process = psutil.Popen(
            arguments,
            cwd=tmp_path,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | {"TQDM_DISABLE": "1"},
            # A test run in the background would pass on its deafness to Ctrl-C.
            preexec_fn=partial(signal.signal, signal.SIGINT, signal.default_int_handler),
        )
        started.append(process)
        while not ready(process):
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.02)
        started.extend(process.children(recursive=True))
        return process, started[1:]

    yield command
    for process in filter(alive, started):
        process.kill()


def alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@posix
def test_sigterm_leaves_no_process(tmp_path, start):
    simulate_official(range(8)).to_csv(tmp_path / "wsdr.csv", index=False)
    process, workers = start(
        "scanner wsdr.csv --jobs 2 --draws 100000",
        lambda p: sum(child.cpu_times().user > 1.5 for child in p.children()) == 2,
    )
    process.terminate()
    # The pipe closes only when every process that shares it has ended.
    assert process.communicate(timeout=60)[1] == "retailcausal: interrupted.\n"
    psutil.wait_procs(workers, timeout=2)
    assert process.returncode == 143 and not any(map(alive, workers))
    assert not (tmp_path / "out").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="reads the names of threads")
def test_ctrl_c_while_a_network_trains_exits_with_130(tmp_path, start):
    planted = rc.data.simulate_survey()
    planted.data.to_csv(tmp_path / "answers.csv", index=False)
    (tmp_path / "model.txt").write_text(planted.model)

    def compiling(process):
        names = subprocess.getoutput(f"cat /proc/{process.pid}/task/*/comm")
        return "llvm" in names or "xla-cpu" in names

    process, _ = start("survey answers.csv --model model.txt --folds 20", compiling)
    process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=60)[1].endswith("retailcausal: interrupted.\n")
    assert process.returncode == 130


@pytest.fixture
def cluster():
    distributed = pytest.importorskip("distributed")
    settings = {"threads_per_worker": 1, "dashboard_address": None, "host": "127.0.0.1"}
    with distributed.LocalCluster(n_workers=1, silence_logs=50, **settings) as local:
        yield local


def test_processes_and_a_cluster_agree_with_one_process(cluster):
    rows = simulate_official(stores=range(2), weeks=60)
    places = [{"jobs": 1}, {"jobs": 2}, {"scheduler": cluster.scheduler_address}]
    alone, *others = (rc.scanner(rows, draws=5, **place) for place in places)
    for other in others:
        assert other.edges.equals(alone.edges) and other.products.equals(alone.products)


def test_a_worker_that_dies_once_costs_nothing_and_for_good_one_line(cluster, tmp_path):
    def die_once(x):
        if not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return x

    address = cluster.scheduler_address
    assert sweep(die_once, {"a": 1}, scheduler=address).results == {"a": 1}
    cluster.scheduler.allowed_failures = 0
    with pytest.raises(rc.InputError, match="ended every Dask worker"):
        sweep(os._exit, {"a": 1}, scheduler=address)


def test_a_worker_that_is_not_replaced_or_lacks_the_package_is_one_line(
    cluster, monkeypatch
):
    address = cluster.scheduler_address
    with cluster.get_client() as client:
        client.run(exec, "import sys; sys.modules['retailcausal'] = None")
    with pytest.raises(rc.InputError, match=r"worker lacks a package.*retailcausal"):
        sweep(abs, {"a": 1}, scheduler=address)
    with cluster.get_client() as client:
        client.run(exec, "import sys; del sys.modules['retailcausal']")
    monkeypatch.setattr(module, "PATIENCE_SECONDS", 2)
    monkeypatch.setattr(cluster.workers[0], "instantiate", partial(asyncio.sleep, 0))
    with pytest.raises(rc.InputError, match="no worker for 2 seconds"):
        sweep(os._exit, {"a": 1}, scheduler=address)
