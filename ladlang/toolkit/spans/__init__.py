"""Whether one set of patterns lies in another, or meets it, with a witness and without expansion.

Only the listed patterns count here; callers deal with don't-cares.
"""

from ladlang.toolkit.spans.search import shared_string, string_outside
from ladlang.toolkit.spans.witness import Witness, covers, flattened, witness_of

__all__ = ["Witness", "covers", "flattened", "shared_string", "string_outside", "witness_of"]
