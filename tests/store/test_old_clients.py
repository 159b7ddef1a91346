"""A quick guard for old DuckDB clients. `.ci/wheel-check` tries the oldest one itself."""

import re

from warehouse.store import views


def test_no_macro_has_a_common_table_expression():
    """DuckDB 1.4.0 and 1.4.1 cannot run such a macro, nor any view that uses it."""
    macros = [query for query in views.queries() if query.kind != "view"]
    assert macros
    assert [each.name for each in macros if re.search(r"(?m)^[\s(]*with\b", each.statement)] == []
