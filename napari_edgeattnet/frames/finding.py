"""Finding frame files in folders as people keep them, by names and sizes alone."""

import filecmp
import glob
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from napari_edgeattnet.errors import InputError
from napari_edgeattnet.frames.names import (
    family_of,
    frame_name,
    is_frame_file,
    time_in_name,
)
from napari_edgeattnet.frames.upload_names import ROBOFLOW_TAG, earlier_names, name_key
from napari_edgeattnet.wording import counted

MASK_FOLDERS = ("classes", "filaments")  # side by side, they are a PNG export
MAGNETOGRAM_FOLDER = "magnetograms"  # where `fetch` keeps them, within the frames' folder
_SYSTEM_FOLDERS = {"__MACOSX", "@eaDir", "$RECYCLE.BIN", "__pycache__"}
MOST_READ = 32  # files for one purpose on opening a folder, however many it holds


class PassedOver(Counter[str]):
    """How many things of each kind were not taken as frames."""

    def __str__(self) -> str:
        kinds = ", ".join(counted(count, kind) for kind, count in self.items())
        return kinds and f"Passed over {kinds}."


def find_frames(paths: Iterable[Path | str], passed: PassedOver | None = None) -> list[Path]:
    """The frame files that some files, folders (with subfolders) or globs name, by frame name."""
    passed = PassedOver() if passed is None else passed
    found: set[Path] = set()
    for path in map(Path, paths):
        if path.is_file():
            found.add(path.absolute())
            continue
        matches = [path] if path.is_dir() else map(Path, glob.glob(str(path), recursive=True))
        frames = {file for match in matches for file in _walk(match.absolute(), passed)}
        if not frames:
            cause = "holds no FITS, JPEG, PNG or TIFF file" if path.is_dir() else "no such file"
            raise InputError(f"{path}: {cause}")
        found |= frames
    return sorted(found, key=lambda file: (frame_name(file), file))


def _walk(top: Path, passed: PassedOver) -> Iterator[Path]:
    if top.is_file() and is_frame_file(top):
        yield top
    seen = set()
    for folder, subfolders, names in top.walk(follow_symlinks=True):
        # A link may lead in a circle, or up to a folder that holds far more than was asked for.
        real = folder.resolve()
        if real in seen or real in top.resolve().parents:
            subfolders.clear()
            passed["repeated link"] += 1
            continue
        seen.add(real)
        hidden = {one for one in subfolders if one.startswith(".") or one in _SYSTEM_FOLDERS}
        masks = set(MASK_FOLDERS) if set(MASK_FOLDERS) <= set(subfolders) else set()
        passed += Counter({"hidden folder": len(hidden), "PNG export": bool(masks)})
        passed += Counter({"magnetogram folder": subfolders.count(MAGNETOGRAM_FOLDER)})
        wanted = set(subfolders) - hidden - masks - {MAGNETOGRAM_FOLDER}
        subfolders[:] = sorted(wanted, key=lambda one: ((folder / one).is_symlink(), one))
        files = (folder / name for name in names)
        yield from (file for file in files if is_frame_file(file) and file.is_file())


def families(files: Iterable[Path]) -> dict[str, list[Path]]:
    """Files that may show one picture, under the plainest of their names.

    Only their pixels can tell whether they do: see `frames.copies`.
    """
    groups = defaultdict(list)
    for file in sorted(set(files), key=_plainness):
        groups[family_of(frame_name(file))].append(file)
    for group in groups.values():
        tagged = {file.name: file for file in group if ROBOFLOW_TAG.search(file.name)}
        if len(tagged) > 1:  # they may be turned or mirrored, which their names do not say
            file = max(tagged.values())
            raise InputError(f"{file}: is one of several copies; export without augmentation")
    return dict(sorted((frame_name(group[0]), group) for group in groups.values()))


def without_repeats(files: Iterable[Path], passed: PassedOver) -> list[Path]:
    """Each file once, however many links and exact copies it has, under its plainest name."""
    kept, places, by_size = [], set(), defaultdict[int, list[Path]](list)
    comparisons = itertools.count()
    for file in sorted(set(files), key=_plainness):
        try:
            status = file.stat()
        except OSError:  # it is named when it fails to open
            kept.append(file)
            continue
        place = (status.st_dev, status.st_ino) if status.st_ino else file
        # Two times in two names are two frames, whatever the files hold.
        is_dated = time_in_name(file.name) is not None
        twins = by_size[status.st_size][:4]
        if not is_dated and place in places:
            passed["repeated link"] += 1
        elif not is_dated and any(
            next(comparisons) < MOST_READ and are_equal(file, twin) for twin in twins
        ):
            passed["duplicate"] += 1
        else:
            kept.append(file)
            places.add(place)
            by_size[status.st_size].append(file)
    return kept


def _plainness(file: Path) -> tuple[bool, bool, int, int, Path]:
    return (
        not time_in_name(file.name),
        file.is_symlink(),
        len(frame_name(file)),
        len(file.parts),
        file,
    )


def are_equal(one: Path, other: Path) -> bool:
    try:
        return filecmp.cmp(one, other, shallow=False)
    except OSError:
        return False


class NameIndex:
    """Finds the frame that a label file means, whatever uploads did to either's name."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = set(names)
        self._families, self._guesses = defaultdict[str, set[str]](set), defaultdict[str, set](set)
        for name in self._names:
            self._families[family_of(name)].add(name)
            for earlier in earlier_names(name):
                self._guesses[name_key(family_of(earlier))].add(family_of(name))

    def namesakes(self, name: str) -> list[str]:
        """The frames that `name` may stand for, the likeliest first."""
        stems = [family_of(earlier) for earlier in earlier_names(name)]
        guesses = (self._guesses.get(name_key(stem), set()) for stem in stems)
        # A date looks like an upload's prefix, so two guesses never meet each other half way.
        sure = (
            family
            for stem, guess in zip(stems, guesses, strict=True)
            if len(guess) == 1
            for family in guess
            if stem == stems[0] or name_key(family) == name_key(stem)
        )
        family = next((one for one in (*stems, *sure) if one in self._families), None)
        found = self._families[family] if family else ()
        return sorted(found, key=lambda one: (one != name, len(one), one))
