"""Learning a tagger from a treebank, and measuring it on another."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from itertools import chain

import numpy as np

from vaglio.archive import Meta
from vaglio.arrays import Floats, Ints, bounds_of, distinct
from vaglio.errors import VaglioError
from vaglio.progress import Progress, unreported
from vaglio.tagging.clues import WORD, clues_of, tagger_form
from vaglio.tagging.conllu import Sentence
from vaglio.tagging.lemmas import learn_lemma_rules
from vaglio.tagging.rules import Rules
from vaglio.tagging.spelling import MENTION, URL, lexicon_form, normalize
from vaglio.tagging.tagger import KnownWords, Tagger, Weights, clue_rows

_COMMON_WORDS = 2000
_RARE_TAG = 3


@dataclass(frozen=True)
class WordVectors:
    """What unlabelled text says about words. It lets the tagger know words that the treebank lacks."""

    words: list[str]
    vectors: Floats  # [words, width]


@dataclass(frozen=True)
class TaggerOptions:
    language: str
    epochs: int = 30
    seed: int = 0


def train_tagger(
    sentences: Sequence[Sentence],
    options: TaggerOptions,
    known: WordVectors | None = None,
    provenance: Meta | None = None,
    progress: Progress = unreported,
) -> Tagger:
    if not sentences:
        raise VaglioError("no sentences to learn from; give CoNLL-U files, and not the same ones as --test")
    from vaglio.tagging.network import Treebank, fit

    gold = [word for sentence in sentences for word in sentence.words]
    tags, tag = _tag_set([(word.pos, word.xpos) for word in gold])
    spellings = [normalize(word.form) for word in gold]
    # Tweets shout and skip capitals far more often than treebanks do, so training also sees words that way.
    words, word = distinct([*spellings, *map(str.lower, spellings), *map(str.upper, spellings)])
    counts = Counter(chain.from_iterable(map(clues_of, spellings)))
    clues = [clue for clue, count in counts.items() if count >= 2 or clue.startswith(WORD)]
    learned = len(clues)
    vector_rows: dict[str, int] = {}
    for row, listed in enumerate(known.words if known else []):
        vector_rows.setdefault(WORD + tagger_form(listed), row)
    clues += [clue for clue in vector_rows if clue not in counts]
    rows = {clue: row for row, clue in enumerate(clues)}
    vectors = np.zeros((len(clues) + 2, known.vectors.shape[1] if known else 1), np.float32)
    if known:
        vectors[[rows[clue] for clue in vector_rows]] = known.vectors[list(vector_rows.values())]

    treebank = Treebank(
        clues=clue_rows(words, rows),
        word=word.reshape(3, -1),
        tag=tag,
        bounds=bounds_of([len(sentence.words) for sentence in sentences]),
        clue_counts=np.array([counts[clue] for clue in clues[:learned]]),
        vectors=vectors,
    )
    embeddings, layers = fit(treebank, options.epochs, options.seed, progress)
    meta = {
        "language": options.language,
        "rules": asdict(Rules.learn(sentences, options.language)),
        "tags": tags,
        "training": {
            "sentences": len(sentences),
            "tokens": len(gold),
            **asdict(options),
            **(provenance or {}),
        },
    }
    frequent = Counter(spelling.lower() for spelling in spellings if spelling.isalpha())
    common_words = sorted(word for word, _ in frequent.most_common(_COMMON_WORDS))
    lemma_rules = learn_lemma_rules(gold, KnownWords(rows))
    return Tagger.build(meta, Weights(clues, embeddings, layers), lemma_rules, common_words)


def without(sentences: Sequence[Sentence], held_out: Iterable[Sequence[Sentence]]) -> list[Sentence]:
    """Treebanks share sentences, sometimes with other user names and links: those do not count."""

    def gist(sentence: Sentence) -> str:
        forms = (lexicon_form(normalize(word.form)) for word in sentence.words)
        return "".join(filter(str.isalnum, "".join(f for f in forms if f not in (URL, MENTION)))).lower()

    taken = set(map(gist, chain.from_iterable(held_out)))
    return [sentence for sentence in sentences if gist(sentence) not in taken]


def accuracy(tagger: Tagger, sentences: Sequence[Sentence]) -> dict[str, float]:
    """The share of gold words, contractions left out, that the tagger gets right from the raw text.

    A word that is split wrongly counts as wrong in every column.
    """
    right: Counter[str] = Counter()
    total = 0
    for sentence, tokens in zip(sentences, tagger([s.text for s in sentences]).columns(), strict=True):
        found = {key: i for i, key in enumerate(zip(tokens["start"], tokens["form"], strict=True))}
        for word in sentence.words:
            total += not word.is_contraction
            if not word.is_contraction and (i := found.get((word.start, word.form))) is not None:
                right["form"] += 1
                right["pos"] += tokens["pos"][i] == word.pos
                right["xpos"] += tokens["xpos"][i] == word.xpos
                right["lemma"] += tokens["lemma"][i].lower() == normalize(word.lemma).lower()
    return {"words": total} | {
        column: round(right[column] / max(total, 1), 4) for column in ("form", "pos", "xpos", "lemma")
    }


def _tag_set(pairs: list[tuple[str, str]]) -> tuple[list[tuple[str, str]], Ints]:
    """The (UD tag, fine tag) pairs to choose from. A very rare pair is a slip: it joins its UD tag's commonest."""
    counts = Counter(pairs)
    commonest: dict[str, tuple[str, str]] = {}
    for pair, _ in counts.most_common():
        commonest.setdefault(pair[0], pair)
    return distinct([pair if counts[pair] >= _RARE_TAG else commonest[pair[0]] for pair in pairs])
