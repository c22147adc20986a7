"""The `tag` command."""

from vaglio_tools.common import streams
from vaglio_tools.common.options import Tagging
from vaglio_tools.common.running import command, new_app, run
from vaglio_tools.common.streams import HeavyInput, Output

app = new_app()


@command(app)
def tag(tagging: Tagging, source: HeavyInput, output: Output = None) -> None:
    """Split each record's text into sentences and tokens, and give each token its lemma and parts of speech.

    Adds `tokens`, with the parallel lists form, lemma, pos (UD), xpos (fine), start and sent.
    Contractions such as "della" and "don't" stay one token.

    \b
    Example:
      echo '{"text": "Camera pulita, wifi lento."}' | tag
    """
    from vaglio.tagging.stage import TagStage

    streams.prepare(output, [source.rejects, tagging.tagger])
    with source.records() as stream:
        stage = TagStage.choose(tagging.tag_options(), stream.first())
        streams.write(stream.map(stage, stage.check), output)


def main() -> None:
    run("tag", app)
