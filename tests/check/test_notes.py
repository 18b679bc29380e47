import pytest

from bananalyze.catalog.parse import parse_example
from bananalyze.check.notes import label_notes


def notes(expected, shown="", **check):
    record = {"id": "a", "url": "https://jobs.acme.test/", "type": "detail", "source": "mhtml"}
    schema = {"title": "string", "company_name": "string", "fax": "phone"}
    evals = [{"expected": expected, **check}]
    return label_notes(parse_example({**record, "schema": schema, "evals": evals}), shown)


@pytest.mark.parametrize(
    "shown",
    [
        "Company: Acme",
        "Baker\nCOMPANY NAME\n\nAcme",
        "Company name\tAcme",
        "Paris | Company: Acme",
        "About the role\nAbout Acme",
    ],
)
def test_a_null_where_the_page_labels_a_value(shown):
    for expected in ({"title": "Baker", "company_name": None}, [{"title": "Baker"}]):
        (note,) = notes(expected, shown)
        assert "company_name: null is expected" in note and "Acme" in note


@pytest.mark.parametrize(
    "shown",
    [
        "Company\nAbout us\nAbout jobs",
        "Company: N/A",
        "Our company: a story",
        "Company:\nFax:",
        "Fax: call us",
    ],
)
def test_a_menu_a_sentence_or_an_empty_label_is_no_value(shown):
    assert not notes({"title": "Baker", "company_name": None}, shown)


def test_a_null_that_need_not_be_given_is_not_noted():
    expected, shown = {"title": "Baker", "company_name": None}, "Company: Acme"
    assert not notes(expected, shown, not_graded=["company_name"])
    assert not notes(expected, shown, alternatives={"company_name": ["Acme"]})
    assert not notes(None, shown, options=[expected, {"company_name": "Acme"}])


@pytest.mark.parametrize(
    ("value", "is_stray"),
    [
        ("%20ann@firm.test", True),
        ("mailto:%20ann@firm.test", True),
        ("ann%40firm.com", True),
        ("Smith &amp; Sons", True),
        ("CafÃ© du Nord", True),
        ("Caf\\u00e9", True),
        ("https://a.test/a%20b?c=1", False),
        ("See https://a.test/a%20b for more", False),
        ("files/Annual%20report.pdf", False),
        ("20% off at AT&T; SÃO PAULO", False),
    ],
)
def test_stray_encoding_in_a_label(value, is_stray):
    assert bool(notes({"title": value})) is is_stray


def test_equal_rows_are_noted():
    assert notes(["a", "b", "a"]) == ["$: of 3 rows, only 2 differ. Was a page read twice?"]
    assert notes(["a", "b"]) == []
