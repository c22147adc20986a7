"""Accuracy on ABSITA's test set against the rate on 50,000 tweets: chart.py DATA FILE.svg"""

import json
import sys
from pathlib import Path

from against_peers import prepare_peers
from matplotlib import pyplot
from timing import FOLDER, TWEETS, in_turn, measure, prepare

SYSTEMS = {
    "vaglio SVM": "predict svm.model",
    "vaglio Bi-LSTM": "predict bilstm.model",
    "vaglio, both": "predict -m svm.model -m bilstm.model",
    "scikit-learn": "python $PEERS/tfidf.py predict tfidf.pickle",
    "fastText": "python $PEERS/subwords.py predict fasttext.bin",
}


def acp(command):
    measure(f"{command} < test | score --task absita")
    return next(x for x in map(json.loads, (FOLDER / "out").read_text().splitlines()) if x["metric"] == "acp")


def main():
    prepare(Path(sys.argv[1]).resolve())
    prepare_peers()
    pyplot.rcParams.update({"svg.fonttype": "none", "axes.spines.top": False, "axes.spines.right": False})
    figure, axes = pyplot.subplots(figsize=(7, 4), layout="constrained")
    costs = in_turn([f"{command} < tweets" for command in SYSTEMS.values()], 1)
    for (name, command), cost in zip(SYSTEMS.items(), costs, strict=True):
        rate, score = TWEETS / cost.seconds, acp(command)
        spread = [[score["value"] - score["low"]], [score["high"] - score["value"]]]
        axes.errorbar(rate, score["value"], spread, fmt="o", color="#1f5fa8" if "vaglio" in name else "#777")
        left = name.endswith("both")
        offset = {"xytext": (-7 if left else 7, -3), "textcoords": "offset points", "ha": "right" if left else "left"}
        axes.annotate(name, (rate, score["value"]), **offset)
        print(f"{name}: {rate:.0f} tweets a second, ACP {score['value']:.4f}")
    axes.set(xlabel="tweets a second, on two cores", ylabel="ABSITA polarity F1, with its 95% interval")
    axes.set_xlim(0, 1.15 * axes.get_xlim()[1])
    figure.savefig(sys.argv[2], metadata={"Date": None})


if __name__ == "__main__":
    main()
