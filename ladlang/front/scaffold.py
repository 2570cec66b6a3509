"""`lad new-plugin`: a package that installs and passes its tests as it is."""

import re
from pathlib import Path
from string import Template

from ladlang.planner import Catalog
from ladlang.values import LadError
from ladlang.values.text import RESERVED

TEMPLATES = Path(__file__).with_name("templates")
FILES = {
    "pyproject.toml": "pyproject",
    "README.md": "readme",
    "$module/__init__.py": "plugin",
    "tests/test_$query.py": "tests",
}


def new_plugin(catalog: Catalog, name: str) -> Path:
    """Write the package into a new folder of this name."""
    folder = Path(name)
    query = folder.name.lower().replace("-", "_").removeprefix("ladlang_")
    if not re.fullmatch(r"[a-z](\w*[a-z0-9])?", query, re.ASCII):
        raise LadError(f"`{name}` cannot name a plugin", "start with a letter, and use letters, digits, `-` and `_`")
    if query in catalog.queries or query in RESERVED:
        raise LadError(f"the plugin's query would be `{query}`, and that name is taken")
    if folder.exists():
        raise LadError(f"`{folder}` exists already")
    names = {"query": query, "module": f"ladlang_{query}", "package": f"ladlang-{query}".replace("_", "-")}
    for pattern, template in FILES.items():
        path = folder / Template(pattern).substitute(names)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(Template((TEMPLATES / f"{template}.txt").read_text("utf-8")).substitute(names), "utf-8")
    return folder
