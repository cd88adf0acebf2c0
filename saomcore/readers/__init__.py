"""Reading the files that people have: `read_tables`, then `build_data`, or a shortcut for one variable.

`sources` loads bytes, `formats` turns them into sheets, and `layouts` cuts each sheet into pieces.
`inspection` wraps each piece in a `Table`, whose waves and role `guessing` proposes. Once the user has
chosen, `spelling` gives each actor one id and asks about `lookalikes`, `codes` turns cells into numbers, and
`answers` finds who was absent or gave no answer. `variables` turns tables into a variable, and `building`
those into data.
"""

from .building import build_data
from .classic import CLASSICS, Classic, find_classics, load_classic
from .inspection import read_tables
from .layouts import LAYOUTS
from .shortcuts import read_attributes, read_dyadic_covariate, read_network, read_presence
from .sources import MAX_UNPACKED_BYTES, MAX_UPLOAD_BYTES
from .table import CODE_KINDS, ROLES, Table

__all__ = [
    "CLASSICS",
    "CODE_KINDS",
    "LAYOUTS",
    "MAX_UNPACKED_BYTES",
    "MAX_UPLOAD_BYTES",
    "ROLES",
    "Classic",
    "Table",
    "build_data",
    "find_classics",
    "load_classic",
    "read_attributes",
    "read_dyadic_covariate",
    "read_network",
    "read_presence",
    "read_tables",
]
