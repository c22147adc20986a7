"""The paper's TW_GEN, TW_POS and TW_NEG: word counts in all texts, in positive ones and in negative ones."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from vaglio.arrays import Bools, distinct, owners
from vaglio.errors import VaglioError
from vaglio.lexicons.lexicon import Entry, SocialLexicon
from vaglio.lexicons.seeds import Seeds
from vaglio.records.conditions import Condition
from vaglio.records.jsonl import Record
from vaglio.records.stream import Batch, RecordStream
from vaglio.tagging.spelling import normalize, respellings
from vaglio.tagging.stage import TagStage
from vaglio.tagging.tokens import TaggedTexts, Word


@dataclass(frozen=True)
class Sides:
    """What makes a text positive, and what negative: all of a side's conditions, or else one of its words."""

    conditions: tuple[Sequence[Condition], Sequence[Condition]]
    seeds: Seeds

    def of(self, records: list[Record], tagged: TaggedTexts) -> Bools:
        """[2, texts]. A text that would be both is neither."""
        sides = np.zeros((2, len(records)), bool)
        for side, conditions, seeds in zip(
            sides, self.conditions, (self.seeds.positive, self.seeds.negative), strict=True
        ):
            if conditions:
                side[:] = [all(matches(record) for matches in conditions) for record in records]
            else:
                is_seed = np.array(list(map(partial(_is_among, frozenset(seeds)), tagged.words)), bool)
                side[owners(tagged.bounds)[is_seed[tagged.word]]] = True
        return sides & ~sides[::-1]

    def check(self, record: Record) -> None:
        for matches in (*self.conditions[0], *self.conditions[1]):
            matches(record)


def count_words(stream: RecordStream, tags: TagStage, sides: Sides, min_count: int) -> SocialLexicon:
    def check(record: Record) -> None:
        tags.check(record)
        sides.check(record)

    counts: list[Counter[str]] = [Counter() for _ in SocialLexicon.CORPORA]
    for parts in stream.map(partial(_count_batch, tags, sides), check):
        for total, part in zip(counts, parts, strict=True):
            total.update(part)
    for corpus, total in zip(SocialLexicon.CORPORA, counts, strict=True):
        if not total:
            advice = "give a corpus" if total is counts[0] else f"check --lang, --{corpus} or --{corpus}-if"
            raise VaglioError(f"{stream.name}: has no {corpus} text; {advice}")
    words = sorted((word for word, count in counts[0].items() if count >= min_count), key=lambda w: (-counts[0][w], w))
    table = np.array([[total[word] for word in words] for total in counts], np.int64).T
    picked_by = [" and ".join(map(str, conditions)) or "words" for conditions in sides.conditions]
    made = {"method": "social", "positive": picked_by[0], "negative": picked_by[1], "min_count": min_count}
    return SocialLexicon.build(list(map(Entry, words)), table, [total.total() for total in counts], {"made": made})


def _count_batch(tags: TagStage, sides: Sides, batch: Batch) -> list[dict[str, int]]:
    tagged = tags.tagged(batch.records)
    words, word = distinct([Entry.of(word.form).word for word in tagged.words])
    tokens, in_side = word[tagged.word], sides.of(batch.records, tagged)[:, owners(tagged.bounds)]
    found = (np.unique(chosen, return_counts=True) for chosen in (tokens, *(tokens[side] for side in in_side)))
    return [{words[n]: count for n, count in zip(ns.tolist(), counts.tolist(), strict=True)} for ns, counts in found]


def _is_among(seeds: frozenset[str], word: Word) -> bool:
    form = normalize(word.form).lower()
    return not seeds.isdisjoint((form, word.lemma.lower(), *respellings(form)))
