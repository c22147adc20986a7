"""spaCy's it_core_news_md without its parser and NER, on two processes if the input is large."""

import json
import os

import plain
import spacy


def main():
    pipeline = spacy.load("it_core_news_md", exclude=["parser", "ner"])
    records = [record for batch in plain.batches() for record in batch]
    texts = [record["text"] for record in records]
    size = sum(map(len, texts))
    processes = len(os.sched_getaffinity(0)) if size > 1_000_000 else 1
    documents = pipeline.pipe(texts, batch_size=max(1, 30_000 * len(texts) // size), n_process=processes)
    for record, document in zip(records, documents, strict=True):
        record["tokens"] = [(token.text, token.lemma_, token.pos_, token.tag_, token.idx) for token in document]
        print(json.dumps(record))


if __name__ == "__main__":
    main()
