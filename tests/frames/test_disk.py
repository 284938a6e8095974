"""The disk under halos and soft limbs, and pictures of the Sun that are not H-alpha frames."""

from datetime import datetime

import cv2
import numpy as np
import pytest
from astropy.io import fits

import napari_edgeattnet as ea
from napari_edgeattnet.frames import Disk, Stages, find_frames
from napari_edgeattnet.solar import Viewpoint

NAME = "20141027224834Lh"
RADII = Disk(1024, 1024, 0).distances((2048, 2048))


@pytest.fixture
def read(tmp_path):
    def read(image, size=None, name=NAME):
        image = image.clip(0, 255).astype(np.uint8)
        image = cv2.resize(image, size or image.shape[::-1], interpolation=cv2.INTER_AREA)
        cv2.imwrite(str(tmp_path / f"{name}.tif"), image, [cv2.IMWRITE_TIFF_COMPRESSION, 1])
        return ea.read_frame(tmp_path / f"{name}.tif")

    return read


@pytest.fixture(scope="module")
def real(data):
    return ea.read_frame(data / "labelled" / "images" / f"{NAME}.jpeg")


@pytest.fixture(scope="module")
def rimless(sun):
    return sun.counts / 20


def circle(disk, zoom=1):
    return disk.x * zoom, disk.y * zoom, disk.radius * zoom


def with_halo(image, level, inner=903, outer=1035):
    halo = (inner < RADII) & (outer > RADII)
    return image + halo * np.float32(level - np.median(image[halo]))


@pytest.mark.parametrize("level", [0, 70, 80, 100, 160, 255])
def test_a_halo_is_not_taken_for_the_limb(frame, read, level):
    for side in (1024, 2048):
        disk = read(with_halo(frame.image, level), (side, side)).disk
        assert circle(disk, 2048 / side) == pytest.approx((1024, 1024, 900), abs=1.5)


def test_halos_on_real_frames(data, real, read):
    assert read(with_halo(real.image, 80)).disk.radius == pytest.approx(898, abs=1)
    files = find_frames([data / "unlabelled", data / "bbso"])[::9]
    for path, level in zip(files, (255, 70, 80, 90, 120, 80, 200), strict=True):
        frame = ea.read_frame(path)
        hazy = with_halo(frame.image, level, frame.disk.radius + 4)
        for side in (1024, 2048):
            found = circle(read(hazy, (side, side)).disk)
            assert found == pytest.approx(circle(frame.disk, side / 2048), abs=2)


SPOILERS = {
    "soft": lambda image: cv2.GaussianBlur(image, (0, 0), 8),
    "dim, with a caption": lambda image: cv2.rectangle(image / 8, (9, 1950), (700, 2030), 255, -1),
    "noisy": lambda image: image + np.random.default_rng(0).normal(0, 12, image.shape),
    "overexposed": lambda image: image * 2.5,
    "vignetted": lambda image: image * (1 - 0.5 * np.roll(RADII / 900, 60) ** 2).clip(0.1),
    "in a field stop": lambda image: (image + 60) * (np.roll(RADII, 35) < 1000),
    "on white": lambda image: np.where(RADII > 908, 255, image),
    "cut": lambda image: image[:1600],
}


@pytest.mark.parametrize("kind", SPOILERS)
def test_the_limb_of_other_telescopes(rimless, read, kind):
    disk = read(SPOILERS[kind](rimless)).disk
    assert circle(disk) == pytest.approx((1024, 1024, 901), abs=2)


def test_a_dim_limb_that_fades_out(frame, read):
    fading = np.interp(
        RADII / 880, [0.3, 0.8, 0.9, 0.95, 0.98, 1, 1.015], [76, 55, 45, 38, 32, 21, 1]
    )
    texture = np.where(RADII < 885, Stages(frame).flattened, 1)
    assert circle(read(fading * texture).disk) == pytest.approx((1024, 1024, 886), abs=2)


def test_an_oval_disk_opens_and_is_placed_as_if_round(frame, read):
    soft = cv2.GaussianBlur((RADII < 880).astype(np.float32), (0, 0), 3) * frame.image
    oval = read(soft, (800, 816))
    points = np.array([[1024.0, 300], [1700, 1024], [500, 1500]])
    places = Viewpoint(Disk(1024, 1024, 880), datetime(2014, 10, 27, 22, 48, 34)).places(points)
    viewpoint, points = Viewpoint.required(oval), points * (800, 816) / 2048
    assert viewpoint.places(points) == pytest.approx(places, abs=0.15)
    assert viewpoint.pixels(places) == pytest.approx(points, abs=0.6)
    stages = Stages(oval)
    assert np.percentile(stages.flattened[stages.on_disk], 0.1) > 0.6  # no black limb is left in


@pytest.mark.parametrize("level", [500, 3300])
def test_a_strongly_darkened_limb_in_fits(tmp_path, level):
    mu = np.sqrt((1 - (RADII[::2, ::2] / 900) ** 2).clip(0))
    fits.writeto(tmp_path / "dark.fits", level * (0.3 + 0.7 * mu) * (mu > 0))
    assert ea.read_frame(tmp_path / "dark.fits").disk.radius == pytest.approx(450, abs=1)


@pytest.mark.parametrize(("level", "shift"), [(120, 0), (255, 0), (80, 40), (160, 40)])
def test_a_halo_around_a_flattened_disk(data, read, level, shift):
    flat = ea.read_frame(data / "bbso" / "bbso_halph_fr_20150803_163243.jpg")
    disk, shape = flat.disk, flat.shape
    aside = Disk(disk.x + shift, disk.y - shift / 2, 0).distances(shape)
    halo = (disk.distances(shape) > disk.radius + 4) & (aside < 1.13 * disk.radius)
    for side in (1024, 2048):
        found = read(np.where(halo, level, flat.image), (side, side), "sun").disk
        assert circle(found) == pytest.approx(circle(disk, side / 2048), abs=2)


def test_a_negative_is_refused(frame, read):
    for image in (frame.image, 128 * Stages(frame).flattened):
        with pytest.raises(ea.InputError, match="negative"):
            read(255 - image)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("sky", [0, 255])
def test_a_picture_of_a_magnetogram_is_refused(random, read, sign, sky):
    specks = random.normal(0, 400, (800, 800)) * (random.random((800, 800)) < 0.004)
    field = cv2.GaussianBlur(specks, (0, 0), 1.2) + random.normal(0, 3, (800, 800))
    on_disk = Disk(400, 400, 0).distances((800, 800)) < 370
    with pytest.raises(ea.InputError, match="is a magnetogram"):
        read(np.where(on_disk, 128 + sign * field, sky))


def test_fits_of_both_signs_is_a_magnetogram(random, tmp_path):
    fits.writeto(
        tmp_path / "field.fits", random.laplace(0, 9, (512, 512)) * (RADII[::4, ::4] < 900)
    )
    with pytest.raises(ea.InputError, match="is a magnetogram"):
        ea.read_frame(tmp_path / "field.fits")


def test_real_magnetograms_are_refused(data, read):
    for path in find_frames([data / "magnetic"]):
        cause = {"ADAP": "cube", "bbiq": "intensity image"}.get(path.name[:4], "is a magnetogram")
        with pytest.raises(ea.InputError, match=cause):
            ea.read_frame(path)
    picture = cv2.imread(str(data / "magnetic" / "gong_magxx_fd_20150803_162103.jpg"), 0)
    field = fits.getdata(data / "magnetic" / "bbzqa100608t2004.fits.gz")
    scaled = [np.where(field == 0, 0, 128 + field * 127 / gauss) for gauss in (30, 250, 1000)]
    for image in (picture, 255 - picture, *scaled):
        with pytest.raises(ea.InputError, match="is a magnetogram"):
            read(image)


def test_flattened_h_alpha_is_no_magnetogram(data, real, read):
    assert ea.read_frame(data / "bbso" / "bbso_halph_fr_20150803_163243.jpg").disk.radius > 940
    assert read(128 * Stages(real).flattened).disk.radius > 890
    assert read(real.image, name="beside_magnetogram").disk.radius > 890
