import openpyxl

from support import keywords, planted, run


def test_from_a_spreadsheet_of_labels_to_a_spreadsheet_of_predictions(tmp_path):
    book = openpyxl.Workbook()
    rows = [["Recensioni di marzo"], [], ["ID", "Recensione", "Wifi"]]
    rows += (
        [f"{n:020}", r["text"], "Sì" if r["labels"]["wifi"] else None] for n, r in enumerate(planted(60, keywords))
    )
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "in.xlsx")
    options = ("--text", "recensione", "--labels", "wifi", "--recode", "Sì=1", "--blank", 0)
    records = run("to-jsonl", tmp_path / "in.xlsx", *options).stdout
    run("train-svm", "--folds", 2, "-o", tmp_path / "m", stdin=records)
    predicted = run("predict", tmp_path / "m", stdin=records).stdout
    run("from-jsonl", "--columns", "id,text,pred", "-o", tmp_path / "out.xlsx", stdin=predicted)

    header, *found = openpyxl.load_workbook(tmp_path / "out.xlsx").active.values
    assert header == ("id", "text", "pred.wifi")
    assert found == [(key, text, int(wifi == "Sì")) for key, text, wifi in rows[3:]]
