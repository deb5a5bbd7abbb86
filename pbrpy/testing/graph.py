"""Named values that follow from each other, so that one can be swapped and the rest follow."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self

Rule = Callable[..., Any]
"""Its arguments are named after the values that it reads. Its own name gives the value so far."""
Rules = Mapping[str, Rule]


def _reads(rule: Rule) -> tuple[str, ...]:
    return rule.__code__.co_varnames[: rule.__code__.co_argcount]


class Graph:
    """Each rule may read the inputs, and the results of the rules before it."""

    def __init__(self, inputs: Mapping[str, Any], rules: Rules) -> None:
        self._inputs = dict(inputs)
        self._rules: dict[str, tuple[Rule, ...]] = dict.fromkeys(inputs, ())
        self._rules |= {name: (rule,) for name, rule in rules.items() if name not in inputs}
        self._values = dict(inputs)
        self._update(set(self._rules))

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def _update(self, stale: set[str]) -> Self:
        values = self._values
        for name, rules in self._rules.items():
            if name in stale or any(not stale.isdisjoint(_reads(rule)) for rule in rules):
                stale.add(name)
                values[name] = self._inputs.get(name)
                for rule in rules:
                    values[name] = rule(*(values[read] for read in _reads(rule)))
        return self

    def mapped(self, function: Callable[[Any], Any]) -> Self:
        """A copy with `function` applied to each value, such as to take some of its rows."""
        copy = object.__new__(type(self))
        copy._rules = dict(self._rules)
        copy._inputs = {name: function(value) for name, value in self._inputs.items()}
        copy._values = {name: function(value) for name, value in self._values.items()}
        return copy

    def takes(self, edits: Rules) -> bool:
        return all(read in self for name, rule in edits.items() for read in (name, *_reads(rule)))

    def edited(self, edits: Iterable[Rules]) -> Self:
        """A copy in which each of these rules runs after the one that has its name."""
        copy, stale = self.mapped(lambda value: value), set()
        for rules in edits:
            for name, rule in rules.items():
                copy._rules[name] += (rule,)
                stale.add(name)
        return copy._update(stale)

    def fixed(self, values: Mapping[str, Any]) -> Self:
        """A copy in which these are inputs."""
        copy = self.mapped(lambda value: value)
        copy._inputs |= values
        copy._rules |= dict.fromkeys(values, ())
        return copy._update(set(values))
