"""The papers' Makefiles, on small made-up files in the published formats."""

import json
import subprocess
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

from llm_server import LABELS, LlmServer, by_name
from support import DATA, ENVIRONMENT, ROOT, USERS_PATH, keywords, needs_data, planted, written

RECORDS = [(record["text"], record["labels"]["wifi"]) for record in planted(60, keywords)]
TWO_FOLDS = "FOR_THE_REST=--lexicon bundled --folds 2"


def make(paper, folder, *arguments, status=0):
    command = ["make", "-s", "-C", ROOT / "examples" / paper, f"DATA={folder}/data", f"WORK={folder}/work", *arguments]
    done = subprocess.run(command, env=ENVIRONMENT | {"PATH": USERS_PATH}, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    written(path, content)


def overall(path, metric):
    return next(line["value"] for line in map(json.loads, path.read_text().splitlines()) if line["metric"] == metric)


def put_haspeede(folder):
    for name in ("TW-train", "TW-test", "FB-train", "FB-test"):
        rows = (f'{n}\t"{text} {name}\t{label}\n' for n, (text, label) in enumerate(RECORDS))
        put(folder / "data" / "haspeede" / f"{name}.tsv", "".join(rows))


def test_every_table_has_rules_for_all_its_cells(tmp_path):
    assert "given out by form" in make("evalita2018", tmp_path, "table9", status=2)
    put_haspeede(tmp_path)
    for name in ("reviews_hotels.tsv.gz", "reviews_opener_hotels.txt.gz", "tweets_a.txt"):
        put(tmp_path / "data" / "corpora" / name, "")
    tables = (f"table{n}" for n in range(2, 13))
    plan = make("evalita2018", tmp_path, "--dry-run", "defaults", "encoder", "best", "distilled", *tables)
    metrics = ("acd", "acp", "gxg", "haspeede", "irony", "sarcasm", "subjectivity", "polarity")
    for word in plan.split():
        if word.endswith(".score"):
            put(tmp_path / word, [{"metric": name, "value": 0.5, "low": 0.4, "high": 0.6} for name in metrics])
    report = make("evalita2018", tmp_path, "report")
    assert (report.count("###"), report.count("not run")) == (14, 0)


def test_haspeede(tmp_path):
    put_haspeede(tmp_path)
    cells = [tmp_path / "work" / "haspeede" / name for name in ("dev/svm.C_TW.score", "test/1l-mtl.FB.score")]
    make("evalita2018", tmp_path, "-j2", TWO_FOLDS, *cells)
    assert all(overall(cell, "haspeede") > 0.8 for cell in cells)
    make("evalita2018", tmp_path, "--question", *cells)


def test_gxg_across_genres_with_a_head_for_each(tmp_path):
    def documents(genre, known):
        template = '<doc id="1" genre="x" gender="{}">\r\n{} <3\n{}\n</doc>\n'
        return "".join(template.format("MF"[label] if known else "?", text, genre) for text, label in RECORDS)

    for genre in ("Diary", "Journalism", "Twitter", "YouTube"):
        put(tmp_path / f"data/gxg/Training/GxG_{genre}.txt", documents(genre, known=True))
    put(tmp_path / "data/gxg/Test/GxG_Children.txt", documents("Children", known=False))
    put(tmp_path / "data/gxg/Gold/test_CH.gold", "".join(f"9\t{'MF'[label]}\n" for _, label in RECORDS))
    make("evalita2018", tmp_path, TWO_FOLDS, cell := tmp_path / "work/gxg/test/cross/mtl.CH.score")
    assert overall(cell, "gxg") > 0.8


def test_the_best_system_is_chosen_on_the_records_that_every_voter_held_out(tmp_path):
    def voter(name, right):
        """The encoder holds out the first four records, and the others are right only on the rest."""
        records = [{"id": n, "labels": {"irony": n % 2, "sarcasm": n % 2 * (n % 3 == 0)}} for n in range(40)]
        for record in records:
            prob = {
                label: abs(value - (0.4 if right(record["id"]) else 0.99)) for label, value in record["labels"].items()
            }
            record |= {"in_training": True} if "tuned" in name and record["id"] >= 4 else {"prob": prob}
        put(tmp_path / "work" / f"{name}.folds.jsonl", records)
        return f"--old-file={tmp_path}/work/{name}.model"

    old = [voter(f"defaults/ironita.{name}", lambda n: n >= 4) for name in ("svm", "bilstm")]
    old.append(voter("best/ironita.tuned", lambda n: True))
    make("evalita2018", tmp_path, *old, choice := tmp_path / "work/best/ironita.weights")
    assert choice.read_text() == "1,0,0\n"


def test_a_student_borrows_no_labels_and_no_copies_of_its_own_texts(tmp_path):
    borrowed = [("7", "same id"), ("8", "Che bello! http://t.co/x"), ("9", "known"), ("10", "new")]
    sets = {"ironita/test/train": [("1", "Known")], "ironita/test/eval": [("7", "other"), ("2", "che bello")]}
    old = []
    for name, rows in (sets | {"sentipolc/test/train": borrowed}).items():
        put(path := tmp_path / f"work/{name}.jsonl", [{"id": n, "text": t, "labels": {"iro": 1}} for n, t in rows])
        old.append(f"--old-file={path}")
    make("evalita2018", tmp_path, *old, texts := tmp_path / "work/ironita/test/unlabelled.jsonl")
    assert json.loads(texts.read_text()) == {"text": "new"}


def download(folder, content, status):
    put(folder / "site/steb6/HLT/ffcfab57b21bfc1d50703f25d71d1dbdbb6ff5fb/data/raw/test.csv", content)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder / "site")) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        target = folder / "data/absita/absita_2018_test.csv"
        make("evalita2018", folder, f"GITHUB=http://127.0.0.1:{server.server_port}", target, status=status)
    return target


def test_a_download_with_another_checksum_is_not_used(tmp_path):
    assert not download(tmp_path, "something else", status=2).exists()


@needs_data
def test_a_download_with_the_right_checksum_is(tmp_path):
    content = (DATA / "absita" / "absita_2018_test.csv").read_bytes()
    assert download(tmp_path, content, status=0).read_bytes() == content


def test_the_fire_tables(tmp_path):
    source = tmp_path / "source"
    for label in LABELS:
        items = [
            {"article": "A {x}.", "correct_summary": "Fine.", "incorrect_summary": s} for s in (label, "Not generated")
        ]
        put(source / f"fakesumm_{label}.json", "".join(json.dumps(item, indent=1) for item in items))
    script = "git init -q; git add .; git -c user.name=t -c user.email=t@example.org commit -qm t; git rev-parse HEAD"
    commit = subprocess.check_output(script, shell=True, cwd=source, text=True).strip()
    with LlmServer(by_name) as server:
        options = (f"BASE_URL={server.url}", "MODEL=a/b:c", f"OPTIONS=--cache {tmp_path}/cache")
        make("fire2023", tmp_path, f"SOURCE={source}", f"COMMIT={commit}", *options, "estimate")
        assert not server.requests
        assert make("fire2023", tmp_path, *options).count('"value":1.0') == 12
