"""Runs a suite of contract tests against every member of a table of connectors."""

import pytest


def members(table, stand_ins):
    """Each type in the table, and each further way to run one, named `type/way`."""
    samba = {"active_directory": pytest.mark.xdist_group("samba")}
    return [pytest.param(name, id=name, marks=samba.get(name, ())) for name in table | stand_ins]


def stand_in_for(member, stand_ins):
    if member not in stand_ins:
        pytest.fail(f"{member} has no stand-in. Add one to its contract tests.")
    return stand_ins[member]
