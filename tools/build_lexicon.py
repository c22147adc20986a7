"""The `build-lexicon` command."""

from pathlib import Path
from typing import Annotated

import typer

from vaglio.errors import UsageError
from vaglio_tools.common import streams, terminal
from vaglio_tools.common.options import Tagging
from vaglio_tools.common.running import command, new_app, run
from vaglio_tools.common.streams import Input, Saved, Seed

app = new_app()

Lines = Annotated[bool, typer.Option("--lines", help="The input is plain text, one text a line, and not JSONL.")]
Width = Annotated[int, typer.Option(min=2, max=4096, metavar="N", help="Of each vector.")]
Language = Annotated[str, typer.Option(metavar="CODE", help="The language.")]
MinCount = Annotated[int, typer.Option(min=1, metavar="N", help="Leave out words that occur fewer times.")]
Positive = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Positive words, one a line, for the built-in ones.")
]
Negative = Annotated[Path | None, typer.Option(metavar="FILE", help="Negative words, likewise.")]


@app.callback()
def build_lexicon() -> None:
    """Build a lexicon for `featurize --lexicon`, and write one line that sums it up.

    \b
    Example:
      build-lexicon embeddings reviews.jsonl -o reviews.lexicon
      featurize --3d --lexicon bundled --lexicon reviews.lexicon < train.jsonl
    """


@command(app)
def embeddings(
    *,
    lines: Lines = False,
    width: Width = 128,
    window: Annotated[int, typer.Option(min=1, metavar="N", help="Words on either side.")] = 5,
    min_count: MinCount = 5,
    max_words: Annotated[int | None, typer.Option(min=2, metavar="N", help="Keep only the commonest.")] = None,
    epochs: Annotated[int, typer.Option(min=1, metavar="N", help="Passes over the corpus.")] = 10,
    seed: Seed = 0,
    tagging: Tagging,
    source: Input,
    output: Saved = None,
) -> None:
    """Word vectors from a corpus, by the paper's CBOW over words and parts of speech.

    The corpus may be larger than memory: it passes through a file in $TMPDIR. Only --jobs 1 repeats exactly.

    \b
    Example:
      build-lexicon embeddings --lines tweets.txt.gz -o tweets.lexicon
    """
    from vaglio.lexicons.embeddings import EmbeddingOptions, train_embeddings
    from vaglio.tagging.stage import TagStage

    streams.prepare_to_save(output, [*source.paths, source.rejects, tagging.tagger])
    options = EmbeddingOptions(width, window, min_count, max_words, epochs, seed)
    with (
        source.records((tagging.text_field or "text") if lines else None) as stream,
        terminal.progress_bar("learning") as progress,
    ):
        tags = TagStage.choose(tagging.tag_options(), stream.first())
        lexicon = train_embeddings(stream, tags, options, source.cores, progress)
    streams.save_and_summarize(lexicon.archive, output, "embeddings")


@command(app)
def distill(
    words: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help="One word a line, commonest first. By default, wordfreq's list."),
    ] = None,
    encoder: Annotated[
        str,
        typer.Option("--encoder", "--pretrained", metavar="NAME", help="A Hugging Face model or a folder."),
    ] = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2",
    lang: Language = "it",
    tagger: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Split wordfreq's entries as this does, and not as the bundled one."),
    ] = None,
    max_words: Annotated[int, typer.Option(min=2, metavar="N", help="How many words to take from the list.")] = 60_000,
    width: Width = 128,
    output: Saved = None,
) -> None:
    """Word vectors from a pretrained encoder, for a language without a corpus.

    Needs the [encoder] extra, and downloads the encoder unless it is a folder.

    \b
    Example:
      build-lexicon distill --lang fr -o fr.lexicon
    """
    from vaglio.lexicons import distill
    from vaglio.lexicons.seeds import read_words

    streams.prepare_to_save(output, [words, tagger])
    listed = read_words(words)[:max_words] if words else distill.frequent_words(lang, max_words, tagger)
    with terminal.progress_bar("encoding") as progress:
        lexicon = distill.distill(listed, encoder, width, lang, progress)
    streams.save_and_summarize(lexicon.archive, output, "distilled")


@command(app)
def polarity(
    lexicon: Annotated[
        list[Path] | None,
        typer.Option(
            "--lexicon",
            "--vectors",
            metavar="FILE",
            help="Word vectors; repeat it. By default, the bundled ones.",
        ),
    ] = None,
    lang: Language = "it",
    positive: Positive = None,
    negative: Negative = None,
    share: Annotated[
        float, typer.Option(min=0, max=0.5, metavar="SHARE", help="Of the vocabulary, for each side.")
    ] = 0.04,
    output: Saved = None,
) -> None:
    """Word polarities, grown from seed words over word vectors.

    \b
    Example:
      build-lexicon polarity --lexicon reviews.lexicon --positive good.txt --negative bad.txt -o polarity.lexicon
    """
    from vaglio.lexicons import vectors
    from vaglio.lexicons.polarity import grow_polarity
    from vaglio.lexicons.seeds import choose_seeds

    streams.prepare_to_save(output, [positive, negative, *(lexicon or ())])
    lexicons = vectors.open_vectors(lexicon) if lexicon else vectors.bundled_vectors(lang)
    if not lexicons:
        raise UsageError(f"no vectors are bundled for --lang {lang}; name some with --lexicon")
    grown = grow_polarity(lexicons, choose_seeds(lang, positive, negative), share)
    streams.save_and_summarize(grown.archive, output, "polarity")


def main() -> None:
    run("build-lexicon", app)
