"""Our figures against the paper's, on the test sets: chart.py WORK FILE.svg"""

import sys
from pathlib import Path

from matplotlib import pyplot
from report import TABLES, measured

TASKS = {"ABSITA": ["4"], "GxG": ["7", "8"], "HaSpeeDe": ["10"], "IronITA": ["12"]}

pyplot.rcParams.update({"svg.fonttype": "none", "axes.spines.top": False, "axes.spines.right": False})
figure, axes = pyplot.subplots(figsize=(5.5, 5), layout="constrained")
axes.axline((0.5, 0.5), slope=1, color="#999", linewidth=1, label="the same as the paper")
for (task, names), marker in zip(TASKS.items(), "os^D", strict=True):
    points = [
        (published, *ours)
        for table in TABLES
        for row, figures in table["rows"].items()
        for column, published in zip(table["columns"], figures, strict=True)
        if table["name"] in names and row not in ("baseline", "random")
        if (ours := measured(Path(sys.argv[1]), table, row, column))
    ]
    if points:
        published, values = ([point[n] for point in points] for n in (0, 1))
        spread = [[value - low for _, value, low, _ in points], [high - value for _, value, _, high in points]]
        axes.errorbar(published, values, spread, fmt=marker, markersize=5, elinewidth=0.7, label=task)
axes.set(xlabel="the paper's score", ylabel="ours under --paper, with its 95% interval")
axes.legend(frameon=False)
figure.savefig(sys.argv[2], metadata={"Date": None})
