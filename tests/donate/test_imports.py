"""Inside the donor's packages, imports run one way."""

from graphlib import TopologicalSorter

import grimp
import pytest

PACKAGES = ("contextecho_schemas", "contextecho_consent", "contextecho_relay_client", "contextecho_donate")


@pytest.fixture(scope="module")
def graph():
    return grimp.build_graph(*PACKAGES, cache_dir=None)


def test_no_module_imports_itself_by_way_of_others(graph):
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)  # a circle raises, and is named


@pytest.mark.parametrize("front", ["commands", "terminal", "web", "loopback"])
def test_the_flow_imports_nothing_that_prints_or_draws(graph, front):
    assert not graph.chain_exists("contextecho_donate.flow", f"contextecho_donate.{front}", as_packages=True)
