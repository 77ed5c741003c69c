"""The public code lengths, predictors and data sets document every parameter, with an example that runs."""

import doctest
import inspect
import re

import pytest

from dnml import codes, datasets, online

PUBLIC = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in (codes, online, datasets)
    for name in module.__all__
}
METHODS = {
    method.__qualname__: method
    for thing in PUBLIC.values()
    if inspect.isclass(thing)
    for name, method in inspect.getmembers(thing, inspect.isfunction)
    if not name.startswith("_")
}


def sections(thing):
    """Read from `__doc__`, because `inspect.getdoc` would fall back on a base class's docstring."""
    _, *parts = re.split(r"^(\w+)\n-{3,}\n", inspect.cleandoc(thing.__doc__ or ""), flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def documented(thing):
    entries = re.findall(r"^(\S.*?)(?: : .*)?\n +\S", sections(thing).get("Parameters", ""), re.MULTILINE)
    return [name.lstrip("*") for entry in entries for name in entry.split(", ")]


def parameters(thing):
    if inspect.isclass(thing) and issubclass(thing, Exception) and not inspect.isfunction(thing.__init__):
        return []  # A built-in constructor has no signature.
    return [name for name in inspect.signature(thing).parameters if name != "self"]


@pytest.mark.parametrize("name", PUBLIC | METHODS)
def test_parameters_and_results_are_documented(name):
    thing = (PUBLIC | METHODS)[name]
    assert documented(thing) == parameters(thing)
    if not inspect.isclass(thing):
        assert "Returns" in sections(thing)
    elif not issubclass(thing, Exception):
        assert "Attributes" in sections(thing)


@pytest.mark.parametrize("name", PUBLIC)
def test_the_example_runs_on_its_own(name):
    text = sections(PUBLIC[name]).get("Examples", "")
    example, report = doctest.DocTestParser().get_doctest(text, {}, name, None, None), []
    assert any(step.want for step in example.examples), "There is no Examples section that shows a result."
    assert not doctest.DocTestRunner(verbose=False).run(example, out=report.append).failed, "".join(report)
