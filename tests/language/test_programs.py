import numpy as np
import pytest

import ladlang
from ladlang import AssertionFailed, LadError


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("1_000", 1000),
        ("-2.5e1", -25),
        ('"a\\"b\\u00e9"', 'a"bé'),
        ("500ms", 0.5),
        ("2m", 120),
        ("[1, 2,\n 3,].count", 3),
        ('["x", "y"].first', "x"),
        ("1 < 2 <= 2 != 3", True),
        ("not 1 == 2 and 2 in [1, 2]", True),
        ("true or false and false", True),
        ("3 not in [1, 2]", True),
        ("0.5 * 4 - 1 == 1", True),
        ("null is missing", True),
        ("{ 01-, 110 # a } in a comment\n 01- }.count", 2),
        ("{}.count", 0),
        ("(expand {1-}).patterns.first", "10"),
        ("(expand {1-}).width", 2),
    ],
)
def test_values(session, expression, expected):
    assert session.run(f"let x = {expression}")["x"] == expected


def test_clauses_come_in_any_order_and_may_start_a_line(session):
    program = """
        patterns S = { 00 01
                       11 }
        let C = cover S

            within 30s  # a comment
            with dont_care = {10},
                 seed = 1
        assert C.size == 1; assert C.query == "cover"
    """
    record = session.run(program)["C"].record
    assert (record.query, list(record.arguments[0]), record.options["seed"]) == ("cover", ["00", "01", "11"], 1)


def test_queries_and_variables_have_separate_names(session):
    values = session.run("let cover = {0, 1}\nlet patterns = cover cover\nlet to = patterns.patterns\npatterns")
    assert list(values["to"]) == ["-"]
    assert values["_"].size == 1


def test_a_result_stands_for_its_main_value(session):
    assert list(session.run("patterns P = expand (cover {00, 01})")["P"]) == ["00", "01"]


def test_nothing_runs_until_the_whole_program_is_checked(session, tmp_path):
    (tmp_path / "p.lad").write_text('save {0} to "a.txt"\ncover Q\ncover {0} with sed = 1')
    with pytest.raises(LadError) as caught:
        session.run(tmp_path / "p.lad")
    assert [each.span.line for each in caught.value.diagnostics] == [2, 3]
    assert not (tmp_path / "a.txt").exists()


def test_a_failed_assert_ends_the_program_before_a_save(session, tmp_path):
    (tmp_path / "p.lad").write_text('let C = cover {0, 1}\nassert C.size == 2\nsave C to "a.txt"')
    with pytest.raises(AssertionFailed, match=r"C\.size is 1"):
        session.run(tmp_path / "p.lad")
    assert not (tmp_path / "a.txt").exists()


def test_python_values_bind_as_they_are():
    values = ladlang.run("param n = 1\nlet C = cover S", S=np.array([[0, 1], [1, 1], [1, 1]]), n=5)
    assert (list(values["C"].patterns), values["n"]) == (["-1"], 5)


def test_a_matrix_with_other_numbers_is_refused(session):
    with pytest.raises(LadError, match="0 and 1"):
        session.query("cover", np.array([[0, 2]]))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_program_reads_the_same_however_it_was_saved(session, tmp_path, encoding, line_end):
    (tmp_path / "p.lad").write_bytes(f'# größe{line_end}let x =\xa0"café"{line_end}'.encode(encoding))
    assert session.run(tmp_path / "p.lad")["x"] == "café"


@pytest.mark.parametrize("program", ["[" * 5000 + "]" * 5000, "not " * 5000 + "true", "1" * 5000])
def test_programs_past_the_limits_are_refused(session, program):
    with pytest.raises(LadError, match=r"deep|too large"):
        session.run(program)


def test_a_save_waits_for_all_before_it_and_a_load_for_the_save(session):
    plan = session.check('let a = {0}\nassert true\nsave a to "a.txt"\nload "a.txt"\n1')
    edges = {(before.span.line, after.span.line) for before, after in plan.graph.edges}
    assert edges == {(1, 3), (2, 3), (3, 4)}
