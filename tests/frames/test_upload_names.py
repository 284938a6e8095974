import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from napari_edgeattnet.frames.upload_names import earlier_names, name_key

TAG = "0f" * 16
UPLOADS = [
    lambda stem: "91fa03c6-" + re.sub(r"[^-\w.]", "", stem.replace(" ", "_")),  # Label Studio
    lambda stem: "7b20c4de__" + stem.replace(" ", "%20"),  # and its download
    lambda stem: re.sub(r"[ .()]", "-", stem) + f"_jpg.rf.{TAG}",  # Roboflow
]


@pytest.mark.parametrize(
    ("stem", "earlier"),
    [
        ("sun", []),
        ("20150803-sun", []),
        ("7b20c4de__91fa03c6-sun", ["91fa03c6-sun", "sun"]),
        ("12345678-20150803-sun", ["20150803-sun"]),
        (f"{TAG}-sun", ["sun"]),
        (f"sun_png.rf.{TAG}", ["sun"]),
        ("?d=frames%2Fsoleil%20d%C3%A9but.png", ["soleil début"]),
    ],
)
def test_earlier_names(stem, earlier):
    assert earlier_names(stem) == [stem, *earlier]


@given(
    st.sampled_from(["20141027224834Lh", "20150803-sun", "sun v1.2 (3)", "Sonne_früh"]),
    st.lists(st.sampled_from(UPLOADS), max_size=3),
)
def test_a_name_is_found_after_any_uploads(name, uploads):
    stem = name
    for upload in uploads:
        stem = upload(stem)
        if "%" in stem:  # a second upload would drop the sign and keep its digits
            break
    assert name_key(name) in map(name_key, earlier_names(stem))


def test_different_names_keep_different_keys():
    names = ["sun_1_12", "sun_11_2", "sun_112", "Sun_112", "太陽", "日", "-", "_"]
    assert len(set(map(name_key, names))) == len(names)
