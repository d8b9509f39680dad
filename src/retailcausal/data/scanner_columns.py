"""Which column of a scanner file plays which role."""

from collections.abc import Collection, Mapping

from retailcausal.checks import InputError, listed, require_choice, suggestion
from retailcausal.data.reading.headers import find_column, plain

# Each role's usual names, the most trusted first.
ROLES = {
    "store": (
        "store",
        "store id",
        "store num",
        "store number",
        "store no",
        "shop",
        "outlet",
    ),
    "product": (
        *("upc", "ean", "gtin", "sku", "product id", "product code", "item id"),
        *("item code", "product", "item", "product name", "brand"),
    ),
    "time": (
        *("date", "week ending", "week end date", "week start", "year week", "iso week"),
        *("week", "week id", "week num", "week number", "time", "period", "day", "month"),
        "quarter",
    ),
    "year": ("year",),
    "month": ("month",),
    "price": ("price", "retail price", "unit price", "shelf price", "pr"),
    "quantity": ("move", "quantity", "units", "units sold", "qty", "volume", "q"),
    "cost": (
        "cost",
        "unit cost",
        "wholesale price",
        "wholesale",
        "manufacturer price",
        "pm",
    ),
    "margin": ("margin", "margin pct", "margin percent", "gross margin", "profit margin"),
    "bundle": (),
    "ok": ("ok",),
    "name": ("descrip", "description", "product name"),
}
# Elsewhere PROFIT may be an amount of money, and QTY is the quantity sold.
BESIDE_MOVE = {"margin": "profit", "bundle": "qty"}
MODELLED = ("store", "product", "time", "price", "quantity", "cost", "margin")
CONTROL = "control "
SYNONYMS = {"week": "time", "date": "time"}


def named_columns(columns: Mapping[str, str] | None) -> dict[str, str]:
    """The user's own names for columns, under their roles."""
    named = {}
    for role, name in dict(columns or {}).items():
        role = str(role).strip().lower()
        require_choice("role", role, (*ROLES, *SYNONYMS))
        named[SYNONYMS.get(role, role)] = str(name)
    if "cost" in named and "margin" in named:
        raise InputError("Name a column for the cost or for the margin, not for both.")
    return named


def known_names(named: Mapping[str, str]) -> list[str]:
    """Every name by which a header row can be recognised."""
    usual = [name for names in ROLES.values() for name in names]
    return [*usual, *BESIDE_MOVE.values(), *named.values()]


def assign_roles(
    header: list[str],
    named: Mapping[str, str],
    needed: Collection[str] = (),
    controls: Collection[str] = (),
) -> dict[str, int]:
    """The position of the column for each role that the header fills, and for each control.

    >>> assign_roles(["WEEK", "MOVE", "QTY", "PRICE", "PROFIT"], {})
    {'time': 0, 'price': 3, 'quantity': 1, 'margin': 4, 'bundle': 2}
    """
    roles = {role: _position(header, name) for role, name in named.items()}
    dominicks = "move" in map(plain, header)
    for role, names in ROLES.items():
        extra = [BESIDE_MOVE[role]] if dominicks and role in BESIDE_MOVE else []
        for name in [*names, *extra]:
            if role in roles:
                break
            position = find_column(header, name)
            if position is not None and position not in roles.values():
                roles[role] = position
    if "margin" in named:
        roles.pop("cost", None)
    elif "cost" in roles:
        roles.pop("margin", None)
    for role in ("time", "price", "quantity", *needed):
        if role not in roles:
            raise InputError(
                f"No column is known to hold the {role.replace('time', 'week or date')}; the "
                f"header has {listed(filter(None, header), 12)}. Name it with --column {role}=NAME."
            )
    if "month" not in named and plain(header[roles["time"]]) != "day":
        roles.pop("month", None)
    for position in (_position(header, name) for name in controls):
        if taken := [role for role in MODELLED if roles.get(role) == position]:
            raise InputError(
                f"{header[position]!r} is read as the {taken[0]}, so it cannot be a control. "
                "Leave it out, or name another column for that role with --column."
            )
        roles[CONTROL + header[position]] = position
    return roles


def _position(header: list[str], name: str) -> int:
    if (position := find_column(header, name)) is None:
        raise InputError(f"There is no column {name!r}. {suggestion(name, header)}")
    return position
