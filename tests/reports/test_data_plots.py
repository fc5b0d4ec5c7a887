import numpy as np

from uav_mmyolo.datasets.statistics import SplitStatistics
from uav_mmyolo.reports.data_plots import plot_statistics


def test_the_plots_show_the_counts_and_sizes():
    found = SplitStatistics(np.array([1, 3]), np.array([0, 4]), np.array([0.01, 0.01, 0.01, 1.0]))
    classes, sizes, images = plot_statistics({"train": found}, ["bus", "car"], 640).axes
    names = [label.get_text() for label in classes.get_yticklabels()]
    assert list(zip(names, [bar.get_width() for bar in classes.patches])) == [("car", 3), ("bus", 1)]
    shares, edges, _ = sizes.patches[0].get_data()
    assert (shares[np.searchsorted(edges, 6.4) - 1], shares[-1]) == (0.75, 0.25)
    assert images.patches[0].get_data()[0].tolist() == [0.5, 0, 0, 0, 0.5]
