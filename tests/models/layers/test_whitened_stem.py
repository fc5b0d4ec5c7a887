import cv2
import numpy as np
import torch

from uav_mmyolo.datasets.images import read_image
from uav_mmyolo.models.layers.whitened_stem import WhitenedPatchConv


def responses(rgb):
    """(48, patches): how much each patch holds of each row of the basis."""
    layer = WhitenedPatchConv(48)
    layer.weight.data = torch.eye(48)
    return layer(torch.from_numpy(rgb).float().permute(2, 0, 1)[None])[0].flatten(1).detach().numpy()


def test_brightness_rows_are_opencvs_cosine_transform_with_gains():
    grey = np.random.default_rng(0).random((4, 4))
    found = responses(np.dstack([grey] * 3)).reshape(3, 4, 4)
    gains = np.full((4, 4), 2.6)
    gains[:2, :2] = [[0.3, 1.3], [1.3, 1.3 * 2**0.5]]
    np.testing.assert_allclose(found[0], 3**0.5 * gains * cv2.dct(grey), atol=1e-5)
    np.testing.assert_allclose(found[1:], 0, atol=1e-5)


def test_no_row_dominates_on_real_photos(shared_data):
    paths = sorted((shared_data / "visdrone-mini/VisDrone2019-DET-train/images").iterdir())[::100]
    variances = np.hstack([responses(read_image(path, 1216)[0][..., ::-1].copy()) for path in paths]).var(1)
    assert variances.max() < 0.25 * variances.sum()
