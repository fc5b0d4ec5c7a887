"""Draw docs/accuracy_and_cost.png from the tables in docs/, where each figure and its method stand."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

DOCS = Path(__file__).parents[1] / "docs"
COST = "GFLOPs for a frame"


def read_points(page: str, score: str) -> dict[str, tuple[float, float]]:
    """{model: (cost, score)} from the page's table that has both columns."""
    blocks = (DOCS / page).read_text("utf-8").split("\n\n")
    table = next(block for block in blocks if f"| {COST} |" in block and f"| {score} |" in block)
    header, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines())
    columns = header.index(COST), header.index(score)
    return {row[0]: tuple(float(row[i].split()[0]) for i in columns) for row in rows}


def plot(axes: Axes, points: dict[str, tuple[float, float]], **labels: str) -> None:
    for (name, point), marker in zip(points.items(), "o^s+xD"):
        axes.plot(*point, marker, label=name, markersize=9, markeredgewidth=1.8, fillstyle="none")
    axes.set(xlabel="GFLOPs for a 16:9 frame", **labels)
    costs, scores = zip(*points.values())
    axes.set(xlim=(0, 1.1 * max(costs)), ylim=(0, 1.15 * max(scores)))
    axes.grid(alpha=0.3)
    axes.legend(loc="lower left", fontsize=9)


figure = Figure((10, 4), dpi=100, layout="constrained")
by_time, by_steps = figure.subplots(1, 2)
timed = read_points("weights.md", "`coco` AP50") | read_points("aerial.md", "`coco` AP50")
plot(by_time, timed, title="The shipped weights, and 20 minutes on 2 cores", ylabel="coco AP50")
plot(by_steps, read_points("claims.md", "AP50"), title="Equal steps at 640 px", ylabel="yolo AP50")
figure.suptitle("Accuracy against cost, on visdrone-mini's val split")
figure.savefig(DOCS / "accuracy_and_cost.png")
