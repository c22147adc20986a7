"""Words whose polarity is beyond doubt, from which larger lexicons are grown."""

from dataclasses import dataclass
from pathlib import Path

import regex

from vaglio import files
from vaglio.errors import UsageError, VaglioError
from vaglio.tagging.spelling import normalize

_POLAR_WORDS = {
    "it": (
        """buono buona buoni bello bella belli bellissimo ottimo ottima ottimi eccellente fantastico meraviglioso
        splendido stupendo perfetto perfetta magnifico straordinario eccezionale piacevole gradevole delizioso
        gentile gentili cortese cordiale accogliente pulito pulita comodo comoda confortevole elegante efficiente
        affidabile utile onesto generoso intelligente simpatico divertente bravo brava bravi felice felici contento
        soddisfatto sereno allegro entusiasta orgoglioso grato gioia felicità amore amicizia speranza successo
        vittoria fortuna bellezza armonia benessere fiducia coraggio sorriso complimenti grazie auguri amare adoro
        apprezzare apprezzo migliorare consigliato benissimo ottimamente perfettamente migliore positivo""",
        """cattivo cattiva brutto brutta brutti pessimo pessima pessimi orribile terribile orrendo disgustoso
        schifoso scadente mediocre deludente spiacevole sgradevole fastidioso noioso scortese maleducato arrogante
        sporco sporca scomodo rumoroso rotto difettoso inutile inefficiente disonesto corrotto bugiardo stupido
        idiota ridicolo vergognoso incapace crudele violento pericoloso triste infelice deluso arrabbiato disperato
        insoddisfatto preoccupato odio rabbia paura dolore tristezza delusione vergogna schifo disastro fallimento
        tragedia truffa danno disagio problema difetto errore violenza odiare soffrire rovinare peggiorare
        lamentarsi sconsiglio purtroppo male malissimo peggio peggiore negativo""",
    ),
    "en": (
        """good great excellent fantastic wonderful amazing awesome superb perfect brilliant outstanding beautiful
        lovely nice pleasant delicious delightful kind friendly polite welcoming clean comfortable elegant efficient
        reliable useful helpful honest generous smart funny fun happy glad pleased satisfied cheerful excited proud
        grateful joy happiness love friendship hope success victory luck beauty harmony trust courage smile thanks
        congratulations enjoy enjoyed admire appreciate improve recommended perfectly beautifully best positive""",
        """bad awful terrible horrible dreadful disgusting nasty poor mediocre disappointing unpleasant annoying
        boring rude arrogant ugly dirty filthy uncomfortable noisy broken faulty useless inefficient dishonest
        corrupt liar stupid idiot ridiculous shameful incompetent cruel violent dangerous sad unhappy disappointed
        angry desperate worried hate anger fear pain sadness shame disaster failure tragedy scam damage problem
        flaw mistake violence suffer ruin complain sucks unfortunately badly worse worst negative""",
    ),
}
# The paper picks positive tweets by hearts and kisses, and negative ones by words, as emoji are rare there.
POSITIVE_EMOJI = (
    "❤ ♥ 💕 💖 💗 💘 💙 💚 💛 💜 💞 💓 🧡 😍 🥰 😘 😚 😙 💋 😊 ☺ 🙂 😀 😃 😄 😁 🤗 👍 👏 🎉 <3 :) :-) :d ;) ^_^"
)
NEGATIVE_EMOJI = "😡 😠 🤬 😢 😭 😞 😔 😟 😒 😤 😩 😫 ☹ 🙁 🤮 🤢 💔 👎 💩 :( :-( :'( -_- -.-"
_FIRST_WORD = regex.compile(r"\s|(?<=\p{L})[,;]").split


@dataclass(frozen=True)
class Seeds:
    positive: tuple[str, ...]
    negative: tuple[str, ...]


def choose_seeds(language: str, positive: Path | None, negative: Path | None) -> Seeds:
    """The built-in words and emoji of a language, or for either side the words of a file."""
    if not (positive and negative) and language not in _POLAR_WORDS:
        raise UsageError(f"no polar words are built in for --lang {language}; give --positive and --negative")
    sides = (
        read_words(path) if path else f"{_POLAR_WORDS[language][side]} {emoji}".split()
        for side, (path, emoji) in enumerate(((positive, POSITIVE_EMOJI), (negative, NEGATIVE_EMOJI)))
    )
    return Seeds(*(tuple(dict.fromkeys(normalize(word).lower() for word in side)) for side in sides))


def read_words(path: Path) -> list[str]:
    """The first word of each line, in a frequency list too. A line that starts with `# ` is a comment."""
    lines = (line.strip() for _, line in files.text_lines(path))
    words = [word for line in lines if not line.startswith("# ") and (word := _FIRST_WORD(line)[0])]
    if not words:
        raise VaglioError(f"{files.name_of(path)}: has no words; write one word a line")
    return words
