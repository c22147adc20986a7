"""The `featurize` command."""

from functools import partial
from typing import Annotated

import typer

from vaglio.errors import UsageError
from vaglio_tools.common import streams
from vaglio_tools.common.options import Featurizing
from vaglio_tools.common.running import command, new_app, run
from vaglio_tools.common.streams import HeavyInput, Output

app = new_app()


@command(app)
def featurize(
    *,
    two_d: Annotated[bool, typer.Option("--2d", help="A vector for each text, for train-svm.")] = False,
    three_d: Annotated[bool, typer.Option("--3d", help="A vector for each token, for train-bilstm.")] = False,
    readable: Annotated[bool, typer.Option("--readable", help="Write named values and plain arrays.")] = False,
    featurizing: Featurizing,
    source: HeavyInput,
    output: Output = None,
) -> None:
    """Add the features that a trainer learns from, tagging the text first if need be.

    The groups of --3d are embeddings, polarity, social, pos and end-of-sentence. The first four also drop the like
    groups of --2d, which are char-ngrams, word-ngrams, lemma-ngrams, repetitions, tokens, mentions, hashtags,
    punctuation, coarse-pos-ngrams, fine-pos-ngrams, pos-distribution, emoticons, polarity-ngrams, polarity-modifier,
    pmi, polarity-distribution, frequent-polarity, polarity-sections, embeddings, embeddings-pooling and
    lemma-pairs. --source-field adds unsupported-numbers, -names, -quotations, -speakers, -words, -sentences, -meaning
    and -lemmas.

    \b
    Example:
      tag < reviews.jsonl | featurize --3d --without polarity | train-bilstm -o my.model | score
    """
    from vaglio.features.stage import FeatureStage

    if two_d == three_d:
        raise UsageError("give either --2d, for train-svm, or --3d, for train-bilstm")
    streams.prepare(output, [source.rejects, *featurizing.resources])
    with source.records() as stream:
        stage = FeatureStage.choose("2d" if two_d else "3d", featurizing.feature_options(), stream.first())
        work = partial(stage, readable=readable)
        streams.write(stream.map(work, stage.check_texts, slow=stage.encoder is not None), output)


def main() -> None:
    run("featurize", app)
