"""The `train-tagger` command."""

from pathlib import Path
from typing import Annotated

import typer

from vaglio_tools.common import streams, terminal
from vaglio_tools.common.running import command, new_app, run
from vaglio_tools.common.streams import Input, Saved, Seed

app = new_app()


@command(app)
def train_tagger(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="CoNLL-U, compressed or not. By default, stdin."),
    ] = None,
    lang: Annotated[
        str | None,
        typer.Option(
            metavar="CODE",
            help="The language. By default that of a name like fr_gsd-ud-train.conllu, else it.",
        ),
    ] = None,
    lexicon: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            help="Word vectors to learn from too; repeat it. By default, the language's bundled ones.",
        ),
    ] = None,
    no_lexicon: Annotated[bool, typer.Option("--no-lexicon", help="Learn from the treebanks alone.")] = False,
    test: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            help="Report the accuracy on this treebank, and keep its sentences out of training; repeat it.",
        ),
    ] = None,
    epochs: Annotated[int, typer.Option(min=1, metavar="N", help="Passes over the treebanks.")] = 30,
    seed: Seed = 0,
    output: Saved = None,
) -> None:
    """Learn a tokenizer, tagger and lemmatizer for any language from CoNLL-U treebanks, for `tag --tagger`.

    \b
    Example:
      train-tagger fr_gsd-ud-train.conllu --test fr_gsd-ud-test.conllu -o fr.tagger
    """
    from vaglio import bundled
    from vaglio.lexicons import vectors
    from vaglio.tagging import training
    from vaglio.tagging.conllu import language_of, read_conllu

    paths = Input(files).paths
    streams.prepare_to_save(output, [*paths, *(test or ()), *(lexicon or ())])
    language = (lang or language_of(paths[0]) or bundled.DEFAULT_LANGUAGE).lower()
    lexicons = [] if no_lexicon else vectors.open_vectors(lexicon) if lexicon else vectors.bundled_vectors(language)
    tests = {path.name: list(read_conllu(path)) for path in test or ()}
    sentences = training.without([s for path in paths for s in read_conllu(path)], tests.values())
    provenance = {"treebanks": [path.name for path in paths], "vectors": [x.archive.digest for x in lexicons]}
    with terminal.progress_bar("training") as progress:
        options = training.TaggerOptions(language, epochs, seed)
        tagger = training.train_tagger(sentences, options, vectors.known_words(lexicons), provenance, progress)
    accuracies = {name: training.accuracy(tagger, treebank) for name, treebank in tests.items()}
    streams.save_and_summarize(tagger.archive, output, language, test=accuracies)


def main() -> None:
    run("train-tagger", app)
