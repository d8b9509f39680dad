"""The time and memory of a cold build of the book, at paper size with ``--paper``.

It empties the clone's ``_build`` folder, and leaves the new site there.
"""

import shutil
import subprocess
import sys
import time
from contextlib import suppress

import psutil
from harness import HERE, OURS, duration, publish


def build(size):
    """Seconds, the most memory held by all processes and by one, and chapters executed."""
    command = [OURS, "-m", "retailcausal", "book", str(HERE.parent), "--size", size]
    start, together, alone = time.perf_counter(), 0, 0
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        while child.poll() is None:
            with suppress(psutil.NoSuchProcess):
                held = [
                    p.memory_info().rss for p in [child, *child.children(recursive=True)]
                ]
                together, alone = max(together, sum(held)), max(alone, *held)
            time.sleep(0.25)
        printed = child.stdout.read()
    print(printed)
    if child.returncode:
        raise SystemExit("The build failed")
    return {
        "Wall time": duration(time.perf_counter() - start),
        "Chapters executed": printed.count(" s of CPU"),
        "Peak memory, all processes": f"{together / 2**20:,.0f} MB",
        "Largest process": f"{alone / 2**20:,.0f} MB",
    }


def main(paper):
    size = "paper" if paper else "seminar"
    shutil.rmtree(HERE.parent / "_build", ignore_errors=True)
    rows = [{"Build": name, **build(size)} for name in ("Cold", "Nothing changed")]
    publish(
        "book_time",
        f"`retailcausal book` at {size} size, after the install. Memory is sampled four "
        "times a second.",
        rows,
        option="paper" if paper else None,
    )


if __name__ == "__main__":
    main("--paper" in sys.argv)
