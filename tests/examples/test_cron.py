"""The crontab's own lines, in cron's empty environment."""

import fcntl
import os
import shutil
import subprocess

import openpyxl
import pytest

from support import DEMO, ROOT, USERS_PATH, written


@pytest.fixture
def folder(tmp_path):
    folder = shutil.copytree(ROOT / "examples" / "cron", tmp_path / "reviews")
    for name in ("labelled", "inbox"):
        (folder / name).mkdir()
    shutil.copy(DEMO / "reviews.csv", folder / "labelled")
    return folder


def cron(folder, job):
    (line,) = (line for line in (folder / "crontab").read_text().splitlines() if f"/{job} " in line)
    command = line.split(None, 5)[5].replace("/srv/reviews", str(folder))
    done = subprocess.run(
        ["/bin/bash", "-c", command], env={"PATH": USERS_PATH}, cwd="/", capture_output=True, text=True
    )
    return done.returncode, done.stdout + done.stderr


def arrived(path, content):
    os.utime(written(path, content), (0, 0))


def test_a_month_of_jobs(folder):
    assert cron(folder, "retrain") == (0, "")
    arrived(folder / "inbox" / "a night.csv", "Codice;Recensione\n007;Personale gentile.\n")
    written(folder / "inbox" / "arriving.csv", "Codice;Recensione\n008;Perso")
    assert cron(folder, "score-new") == (0, "")
    (workbook,) = (folder / "scored").iterdir()
    row = dict(zip(*openpyxl.load_workbook(workbook).active.values, strict=True))
    assert (row["id"], row["pred.Personale"]) == ("007", 1)

    arrived(folder / "inbox" / "arriving.csv", "Other;Columns\n1;2\n")
    arrived(folder / "inbox" / "later.csv", "Codice;Recensione\n009;Sporco.\n")
    status, mail = cron(folder, "score-new")
    assert (status, "arriving.csv" in mail) == (1, True)
    assert [path.name for path in (folder / "inbox").iterdir()] == ["arriving.csv"]
    assert len(list((folder / "scored").iterdir())) == len(list((folder / "done").iterdir())) == 2


def test_a_poor_model_does_not_replace_the_old_one(folder):
    written(folder / "current.model", "old")
    written(folder / "settings", (folder / "settings").read_text() + "floor=macro_f1=1\n")
    status, mail = cron(folder, "retrain")
    assert (status, "under 1" in mail) == (1, True)
    assert [path.read_text() for path in folder.glob("**/*.model")] == ["old"]


def test_a_job_does_not_run_twice(folder):
    with (folder / ".score-new.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert cron(folder, "score-new") == (1, "score-new: the last run is still going\n")
