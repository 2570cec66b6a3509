"""A picture, drawn by Matplotlib when it is shown or saved."""

import io
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # A dollar sign in a user's text is a dollar sign.
    "svg.hashsalt": "ladlang",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "legend.frameon": False,
}


@dataclass(frozen=True)
class Picture:
    title: str
    draw: Callable[[Any], None]
    """Draws on an empty Matplotlib figure."""

    def render(self, file_format: str) -> bytes:
        import matplotlib
        from matplotlib.figure import Figure

        content = io.BytesIO()
        with matplotlib.rc_context(STYLE), warnings.catch_warnings(action="ignore", category=UserWarning):
            figure = Figure(figsize=(8, 5), layout="constrained")
            self.draw(figure)
            undated = {"Date": None} if file_format == "svg" else {}
            figure.savefig(content, format=file_format, dpi=130, metadata=undated)
        return content.getvalue()

    def __repr__(self) -> str:
        return f"a picture of {self.title}"

    def _repr_png_(self) -> bytes:
        return self.render("png")
