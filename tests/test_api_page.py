import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import retailcausal as rc

PAGE = (Path(__file__).parents[1] / "book" / "api.md").read_text()
ENTRIES = re.findall(r"^\.\. auto(\w+):: retailcausal\.([\w.]+)", PAGE, re.MULTILINE)
NAMES = {name: "ismodule" if kind == "module" else "callable" for kind, name in ENTRIES}


def test_the_main_functions_are_listed_and_resolve():
    assert {"pc", "lingam", "discovery.bootstrap"} <= set(NAMES)
    assert all(callable(getattr(rc, name)) for name in NAMES if "." not in name)


@pytest.mark.parametrize(
    "package", sorted({name.split(".")[0] for name in NAMES if "." in name})
)
def test_each_name_resolves_as_the_page_writes_it(package):
    # In a fresh process, where no other test has imported a module on the name's behalf.
    names = [name for name in NAMES if name.startswith(f"{package}.")]
    checks = "; ".join(f"assert {NAMES[name]}(rc.{name})" for name in names)
    program = f"from inspect import ismodule; import retailcausal as rc; {checks}"
    environment = os.environ | {"KERAS_BACKEND": "jax"}
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)


def test_results_import_from_the_modules_that_hold_them():
    from retailcausal.discovery.bootstrap import Bootstrap
    from retailcausal.discovery.lingam import LingamResult
    from retailcausal.discovery.pc import PcResult

    assert rc.discovery.bootstrap.Bootstrap is Bootstrap
    assert rc.discovery.lingam.LingamResult is LingamResult
    assert rc.discovery.pc.PcResult is PcResult
