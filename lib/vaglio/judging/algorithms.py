"""The paper's five algorithms: five rows of settings over one loop."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from vaglio.judging.questions import Ask, NoAnswerError, NotYetError, Question, RequestFailedError, Verdict
from vaglio.judging.rubric import FACTUAL_ERRORS


@dataclass(frozen=True)
class Algorithm:
    per_label: bool = False
    """One yes-or-no request for each label, and not one request for all."""
    order: tuple[str, ...] = ()
    most_labels: int | None = None
    """After this many yeses the other labels are 0, unasked."""
    temperatures: tuple[float | None, ...] = (0.0,)
    """One for each voter. None leaves it to the server."""
    at_least: int | None = None

    def ordered(self, labels: list[str]) -> list[str]:
        return list(dict.fromkeys([*(name for name in self.order if name in labels), *labels]))


_M, _F, _A, _Q = FACTUAL_ERRORS.labels
ALGORITHMS = {
    1: Algorithm(True, (_M, _F, _A, _Q), 1, (0.7,)),
    2: Algorithm(True, (_A, _M, _F, _Q), 1, (0.7,)),
    3: Algorithm(True, (_M, _A, _F, _Q), 2, (0.7,)),
    4: Algorithm(True, (_M, _F, _A, _Q), 2, (0.7,)),
    5: Algorithm(True, (_M, _A, _F, _Q), None, (0.5, 0.6, 0.7, 0.8, 0.9), at_least=2),
}


class Ballot(NamedTuple):
    """One voter's verdicts on one record. A label without one is undecided, for the `reasons`."""

    verdicts: dict[str, Verdict]
    reasons: list[str]


def cast_ballot(questions: Iterable[Question], ask: Ask, most_labels: int | None) -> Ballot:
    ballot, room, waiting = Ballot({}, []), most_labels or math.inf, 0
    for question in questions:
        if room <= 0:
            ballot.verdicts.update(dict.fromkeys(question.labels, Verdict(0)))
            continue
        if waiting >= room:  # The answers to come may make this question needless.
            break
        try:
            verdicts = ask(question)
        except NotYetError:
            waiting += 1
        except NoAnswerError as error:
            ballot.reasons.append(str(error))
            if isinstance(error, RequestFailedError):
                break
        else:
            ballot.verdicts.update(verdicts)
            room -= sum(verdict.answer for verdict in verdicts.values())
    return ballot
