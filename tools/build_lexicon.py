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
    where: Annotated[
        list[str] | None,
        typer.Option(metavar="CONDITION", help="Take only records that meet it, as in 'stars>=4'; repeat it for more."),
    ] = None,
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
      build-lexicon embeddings --where 'stars<=2' reviews.jsonl -o complaints.lexicon
    """
    from vaglio.lexicons.embeddings import EmbeddingOptions, train_embeddings
    from vaglio.tagging.stage import TagStage

    streams.prepare_to_save(output, [*source.paths, source.rejects, tagging.tagger])
    options = EmbeddingOptions(width, window, min_count, max_words, epochs, seed, tuple(where or ()))
    with (
        source.records((tagging.text_field or "text") if lines else None) as stream,
        terminal.progress_bar("learning") as progress,
    ):
        tags = TagStage.choose(tagging.tag_options(), stream.first())
        lexicon = train_embeddings(stream, tags, options, source.cores.count, progress)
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
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="MPQA's .tff, Sentix, or a table of words and polarities."),
    ] = None,
    translate: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="A table of the files' words, their translations and perhaps parts of speech."
        ),
    ] = None,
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
    """Word polarities: read from files, or without any, grown from seed words over word vectors.

    Where entries or translations disagree about a word, the polarity with most votes wins, and a tie is neutral.

    \b
    Example:
      build-lexicon polarity mpqa.tff --translate en-it.tsv -o mpqa-it.lexicon
      build-lexicon polarity --lexicon reviews.lexicon --positive good.txt --negative bad.txt -o polarity.lexicon
    """
    from vaglio.lexicons import vectors
    from vaglio.lexicons.polarity import grow_polarity
    from vaglio.lexicons.polarity_files import import_polarity
    from vaglio.lexicons.seeds import choose_seeds

    if files and (lexicon or positive or negative):
        raise UsageError("a lexicon is either read from files or grown from seeds; drop the files or those options")
    if translate and not files:
        raise UsageError("--translate needs a lexicon to translate; name its file")
    streams.prepare_to_save(output, [positive, negative, translate, *(lexicon or ()), *(files or ())])
    if files:
        built = import_polarity(files, translate)
    elif lexicons := vectors.open_vectors(lexicon) if lexicon else vectors.bundled_vectors(lang):
        built = grow_polarity(lexicons, choose_seeds(lang, positive, negative), share)
    else:
        raise UsageError(f"no vectors are bundled for --lang {lang}; name some with --lexicon")
    streams.save_and_summarize(built.archive, output, "polarity")


@command(app)
def social(
    *,
    lines: Lines = False,
    positive: Positive = None,
    negative: Negative = None,
    positive_if: Annotated[
        list[str] | None,
        typer.Option(metavar="CONDITION", help="Pick positive texts by a field, as in 'stars>=4', and not by words."),
    ] = None,
    negative_if: Annotated[list[str] | None, typer.Option(metavar="CONDITION", help="Negative ones, likewise.")] = None,
    min_count: MinCount = 3,
    tagging: Tagging,
    source: Input,
    output: Saved = None,
) -> None:
    """Word frequencies in all, positive and negative texts (the paper's TW_GEN, TW_POS, TW_NEG), and their PMI.

    A text is positive or negative if it has a word or emoji of that side and none of the other.

    \b
    Example:
      build-lexicon social --lines tweets.txt.gz -o tweets.lexicon
      build-lexicon social --positive-if 'stars>=4' --negative-if 'stars<=2' reviews.jsonl -o reviews.lexicon
    """
    from vaglio.lexicons.seeds import Seeds, choose_seeds
    from vaglio.lexicons.social import Sides, count_words
    from vaglio.records.conditions import Condition
    from vaglio.tagging.stage import TagStage

    if (positive and positive_if) or (negative and negative_if):
        raise UsageError("a side is picked either by words or by a condition; keep one")
    conditions = list(map(Condition.parse, positive_if or ())), list(map(Condition.parse, negative_if or ()))
    streams.prepare_to_save(output, [*source.paths, source.rejects, tagging.tagger, positive, negative])
    with source.records((tagging.text_field or "text") if lines else None) as stream:
        tags = TagStage.choose(tagging.tag_options(), stream.first())
        seeds = Seeds((), ()) if all(conditions) else choose_seeds(tags.tagger.language, positive, negative)
        lexicon = count_words(stream, tags, Sides(conditions, seeds), min_count)
    streams.save_and_summarize(lexicon.archive, output, "social")


@command(app, "import")
def import_(
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="Word vectors, compressed or not. By default, stdin.")
    ] = None,
    max_words: Annotated[int | None, typer.Option(min=1, metavar="N", help="Read only the first so many.")] = None,
    output: Saved = None,
) -> None:
    """Word vectors from a word2vec file in text or binary, a fastText .vec file, or a GloVe file.

    \b
    Example:
      build-lexicon import cc.it.300.vec.gz --max-words 200000 -o crawl.lexicon
    """
    from vaglio.lexicons.vector_files import import_vectors

    (path,) = Input([file] if file else None).paths
    streams.prepare_to_save(output, [path])
    streams.save_and_summarize(import_vectors(path, max_words).archive, output, "vectors")


def main() -> None:
    run("build-lexicon", app)
