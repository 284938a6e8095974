"""What labelling tools do to the name of an uploaded file."""

import re
import unicodedata

ROBOFLOW_TAG = re.compile(r"_(jpe?g|png|tiff?)\.rf\.\w+", re.IGNORECASE)
_LABEL_STUDIO_TAGS = re.compile(r"^([0-9a-f]{8}(-|__))+(?=.)")


def earlier_names(stem: str) -> list[str]:
    """A file's stem, then what it may have been before each upload, the likeliest first.

    These are guesses: 20150803-sun may be sun after an upload, or just its own name.
    """
    names = [stem, ROBOFLOW_TAG.sub("", stem)]
    while _LABEL_STUDIO_TAGS.match(names[-1]):
        names.append(re.sub("^.{8}(-|__)", "", names[-1]))
    return list(dict.fromkeys(names))


def name_key(stem: str) -> str:
    """What stays of a stem when a tool replaces or drops its spaces, punctuation and accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", stem).casefold())) or stem
