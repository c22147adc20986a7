"""`--implies LEFT=RIGHT`: the left label is 0 whenever the right one is."""

from collections.abc import Sequence

import regex

from vaglio.arrays import Ints
from vaglio.errors import UsageError
from vaglio.records.labels import LabelSet


def parse_rule(rule: str) -> tuple[str, str]:
    left, _, right = (side.strip() for side in rule.partition("="))
    if not left or not right or left.count("*") > 1 or right.count("*") > left.count("*"):
        raise UsageError(f"--implies {rule!r} is not LEFT=RIGHT; write it like 'sarcasm=irony' or '*_good=*_seen'")
    return left, right


def normalized(rules: Sequence[str]) -> tuple[str, ...]:
    return tuple("=".join(parse_rule(rule)) for rule in rules)


def pairs_of(rule: str, labels: LabelSet) -> list[tuple[int, int]]:
    """The (left, right) binary labels that a rule joins. A `*` on the right repeats what it matched on the left."""
    left, right = parse_rule(rule)
    binary = {label.name: index for index, label in enumerate(labels) if not label.classes}
    pattern = regex.compile("(.*)".join(map(regex.escape, left.split("*"))), regex.DOTALL)
    matches = filter(None, map(pattern.fullmatch, binary))
    names = ((match[0], right.replace("*", "".join(match.groups()))) for match in matches)
    return [(binary[a], binary[b]) for a, b in names if b in binary and a != b]


def check_rules(rules: Sequence[str], labels: LabelSet) -> None:
    for rule in rules:
        if not pairs_of(rule, labels):
            raise UsageError(f"--implies {rule!r} joins no two binary labels; they are {', '.join(labels.names)}")


def enforce(pairs: Sequence[tuple[int, int]], choices: Ints) -> None:
    """Set `choices` [records, labels] to 0 where a pair asks for it, along chains of pairs too."""
    changed = True
    while changed:
        changed = False
        for left, right in pairs:
            overruled = (choices[:, right] == 0) & (choices[:, left] != 0)
            if overruled.any():
                choices[overruled, left] = 0
                changed = True
