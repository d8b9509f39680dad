"""Fetch a category of the Dominick's data from the Kilts Center."""

import os
import sys
import zipfile
from pathlib import Path
from typing import Any

import pooch
from tqdm import tqdm

from retailcausal.checks import InputError, listed, require_choice
from retailcausal.data.official import CATEGORIES

KILTS_PAGE = "https://www.chicagobooth.edu/research/kilts/research-data/dominicks"
BASE_URL = (
    "https://www.chicagobooth.edu/research/kilts/research-data/-/media/enterprise/"
    "centers/kilts/datasets/dominicks-dataset"
)
TERMS_OF_USE = f"""\
The Dominick's data belong to the Kilts Center for Marketing, University of Chicago
Booth School of Business. They are for academic research only, and any paper that uses
them must acknowledge the Kilts Center. Downloading them accepts the terms of use at
{KILTS_PAGE}
"""


def download(
    category: str, directory: str | os.PathLike[str], base_url: str = BASE_URL
) -> list[Path]:
    """Show the terms of use, then fetch a category's product and movement files.

    A file gets its name only once it has arrived whole, and one that is already in
    ``directory`` is kept. ``base_url`` names a mirror with the same layout. The Kilts
    Center's own address has not been tested.
    """
    require_choice("category", category, CATEGORIES)
    letters, folder = CATEGORIES[category], Path(directory).expanduser()
    print(TERMS_OF_USE, file=sys.stderr, flush=True)
    folder.mkdir(parents=True, exist_ok=True)
    # The archive names one movement file differently. Here all are named alike.
    remote = "wana_csv" if letters == "ana" else f"w{letters}"
    places = {
        f"upc{letters}.csv": f"upc_csv-files/upc{letters}.csv",
        f"w{letters}.zip": f"movement_csv-files/{remote}.zip",
    }
    for name, place in places.items():
        url = f"{base_url.rstrip('/')}/{place}"
        try:
            pooch.retrieve(url, None, name, folder, downloader=_fetch)
        except OSError as error:
            raise InputError(
                f"Could not fetch {url} ({_cause(error)}). Download {listed(places)} "
                f"by hand from {KILTS_PAGE} and put them in {folder}."
            ) from error
    return [folder / name for name in places]


def _fetch(url: str, temporary: str, _: Any) -> None:
    """Pooch moves the temporary file into place only if this raises nothing."""
    # Pooch's temporary file is private. Made anew, it has a file's ordinary permissions.
    os.remove(temporary)
    name = url.rpartition("/")[2]
    with tqdm(desc=name, total=1, unit="B", unit_scale=True, delay=2, leave=False) as bar:
        pooch.HTTPDownloader(progressbar=bar, timeout=60)(url, temporary, None)
    # A site whose files have moved may answer with a web page and call it a success.
    with open(temporary, "rb") as stream:
        header = stream.readline(200).upper()
    whole = zipfile.is_zipfile(temporary) if url.endswith(".zip") else b"UPC" in header
    if not whole or header.lstrip().startswith(b"<"):
        raise OSError("what came back is not the whole file")


def _cause(error: OSError) -> str:
    if (response := getattr(error, "response", None)) is not None:
        return f"the server answered {response.status_code}"
    ours = type(error).__module__ == "builtins"
    return str(error) if ours else f"the connection failed: {type(error).__name__}"
