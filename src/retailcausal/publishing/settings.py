"""The settings of a build, which reach each chapter through the environment."""

import os
from dataclasses import dataclass
from pathlib import Path

from retailcausal.errors import InputError

PACKAGE = Path(__file__).resolve().parents[1]
SIZES = ("seminar", "paper")
OWN_DATA_CHAPTER = "notebooks/dominicks"


@dataclass(frozen=True)
class BuildSettings:
    """How many repetitions to run, from which seed, and where the Kilts files are."""

    size: str = "seminar"
    seed: int = 0
    dominicks: Path | None = None

    @classmethod
    def resolve(
        cls, size: str | None = None, seed: int | None = None, dominicks: Path | None = None
    ) -> BuildSettings:
        """The settings given, with the environment and then the defaults behind them."""
        size = (size or os.environ.get("RETAILCAUSAL_SIZE") or "seminar").lower()
        if size not in SIZES:
            raise InputError(f"The book's size is 'seminar' or 'paper', not {size!r}.")
        typed = (
            str(seed) if seed is not None else os.environ.get("RETAILCAUSAL_SEED") or "0"
        )
        if not typed.isdecimal():
            raise InputError(
                f"The seed must be a whole number of at least 0, not {typed!r}."
            )
        folder = dominicks or os.environ.get("RETAILCAUSAL_DOMINICKS")
        if folder and not Path(folder).exists():
            raise InputError(
                f"{folder} does not exist. Name a movement file, or the folder of the Dominick's "
                "soft-drink files; 'retailcausal download soft-drinks DIR' fetches them."
            )
        return cls(size, int(typed), Path(folder).resolve() if folder else None)

    def environment(self) -> dict[str, str]:
        """The variables from which :meth:`resolve` gives these settings again."""
        return {
            "RETAILCAUSAL_SIZE": self.size,
            "RETAILCAUSAL_SEED": str(self.seed),
            "RETAILCAUSAL_DOMINICKS": str(self.dominicks or ""),
        }


def bundled() -> Path:
    """The sources inside an installed wheel, or else the checkout that holds this package."""
    packed = PACKAGE / "_book"
    return packed if packed.is_dir() else PACKAGE.parents[1]


def repository_url() -> str:
    """The project's address when a GitHub workflow builds the book, and otherwise empty."""
    server, name = os.environ.get("GITHUB_SERVER_URL"), os.environ.get("GITHUB_REPOSITORY")
    return f"{server}/{name}" if server and name else ""
