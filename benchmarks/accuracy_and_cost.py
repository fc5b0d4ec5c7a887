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
    return {row[0].partition(",")[0]: tuple(float(row[i].split()[0]) for i in columns) for row in rows}


def plot(axes: Axes, points: dict[str, tuple[float, float]], colour: str, label: str) -> None:
    axes.scatter(*zip(*points.values()), color=colour, label=label, zorder=2)
    for name, point in points.items():
        axes.annotate(name, point, xytext=(6, -3), textcoords="offset points", fontsize=9)


figure = Figure((10, 4), dpi=100, layout="constrained")
by_time, by_steps = figure.subplots(1, 2)
plot(by_time, read_points("weights.md", "`coco` AP50"), "tab:red", "The shipped weights")
plot(by_time, read_points("aerial.md", "`coco` AP50"), "tab:blue", "20 minutes on 2 cores")
plot(by_steps, read_points("claims.md", "AP50"), "tab:green", "507 steps at 640 px")
by_time.set(xlim=(0, 32), ylim=(0, None), ylabel="coco AP50")
by_steps.set(xlim=(4, 10), ylabel="yolo AP50")
for axes in (by_time, by_steps):
    axes.set_xlabel("GFLOPs for a 16:9 frame")
    axes.grid(alpha=0.3)
    axes.legend()
figure.suptitle("Accuracy against cost, on visdrone-mini's val split")
figure.savefig(DOCS / "accuracy_and_cost.png")
