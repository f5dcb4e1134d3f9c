import pytest


@pytest.mark.parametrize(
    "text", ["words: guarantee, promise\n  forbidden: yes", "exact: hi\n  when:\n    queue: billing, sales"]
)
def test_a_list_without_brackets_is_not_taken_for_one_phrase(cli, write, text):
    assert "put [brackets] round a list" in cli("scorecard", "check", write("card.yaml", f"- id: a\n  {text}")).stdout


def test_a_workbook_is_no_scorecard(cli, write):
    assert "write this as YAML" in cli("scorecard", "check", write("card.xlsx", b"PK\x03\x04\0")).stdout


def test_quotes_keep_a_comma_in_one_phrase(cli, write):
    assert cli("scorecard", "check", write("card.yaml", "- id: a\n  words: 'no, sir'\n  forbidden: yes")).exit_code == 0
