import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

TOUR = Path(__file__).resolve().parents[2] / "examples" / "tour.lad"
OWN_TAGS = set("html meta style title h1 pre span section p div table tr th td img".split())  # noqa: SIM905


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def report(program, folder):
    command = [sys.executable, "-m", "ladlang", "run", str(program), "--report", "page.html"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)
    return done, Page(folder / "page.html")


def test_the_tour_makes_a_page_that_needs_no_other_file(tmp_path):
    done, page = report(TOUR, tmp_path)
    assert done.returncode == 0, done.stderr
    sources = [attributes["src"] for _, attributes in page.tags if "src" in attributes]
    assert len(sources) == TOUR.read_text().count("\nplot ")
    assert all(each.startswith("data:image/svg+xml;") for each in sources)
    assert "# A table of loan applications" in page.text


def test_markup_in_names_cells_comments_and_errors_stays_text(tmp_path):
    (tmp_path / "t.csv").write_text("<u>name</u>,class\n<script>1</script>,<em>a\n</table>&lt;,<hr>\n")
    (tmp_path / "p.lad").write_text(
        'dataset D = load "t.csv" with label = "class"  # </pre><h2>\n'
        'D\nplot ((rules D with pure = true) where class != "\\"><a>")\nload "<video>.csv"\n'
    )
    done, page = report("p.lad", tmp_path)
    assert done.returncode == 2
    assert {tag for tag, _ in page.tags} == OWN_TAGS
    for text in ("<u>name</u>", "<script>1</script>", "</table>&lt;", "</pre><h2>", "<video>.csv"):
        assert text in page.text
