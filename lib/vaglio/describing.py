"""What a model, lexicon or tagger holds and how it was made, for people and programs."""

from vaglio.archive import FORMAT_VERSION, Archive, Meta


def describe(archive: Archive) -> Meta:
    head = {
        "kind": archive.kind,
        "digest": archive.digest,
        "bytes": len(archive.content),
        "format": FORMAT_VERSION,
    }
    return head | {"model": _model, "tagger": _tagger}.get(archive.kind, _lexicon)(archive)


def _lexicon(archive: Archive) -> Meta:
    return archive.meta


def _tagger(archive: Archive) -> Meta:
    meta = archive.meta
    return {"language": meta["language"], "tags": len(meta["tags"]), "training": meta["training"]}


def _model(archive: Archive) -> Meta:
    meta, recipe, decision = archive.meta, archive.meta["recipe"], archive.meta["decision"]
    thresholds = iter(decision["thresholds"])
    labels = {
        label["name"]: {
            "type": "one-of-n",
            "thresholds": {name: next(thresholds) for name in label["classes"]},
        }
        if label["classes"]
        else {"type": "binary", "threshold": next(thresholds)}
        for label in decision["labels"]
    }
    return {
        "learner": meta["learner"],
        "members": meta["members"],
        "labels": labels,
        "implies": decision["implies"],
        "recipe": recipe
        | {
            "tagger": describe(archive.part("tagger")),
            "lexicons": {name: describe(archive.part(f"lexicon/{name}")) for name in recipe["lexicons"]},
        },
        "settings": meta["settings"],
        "training": meta["training"],
    }
