"""What labelling tools do to the name of an uploaded file."""

import re
import unicodedata

ROBOFLOW_TAG = re.compile(r"_(jpe?g|png|tiff?)\.rf\.\w+", re.IGNORECASE)

# Roboflow's last tag. A second upload turns the dots of the first into dashes.
_SUFFIX = re.compile(r"(?<=.)(_(jpe?g|png|tiff?|bmp|webp))?[.-]rf[.-][0-9a-z]{6,}$", re.IGNORECASE)
# Label Studio puts "xxxxxxxx-" before an upload, and "xxxxxxxx__" before a download. A date has
# that form too, but is far likelier to be part of the name.
_DATE = r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])[-_]"
_UUID = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_PREFIX = re.compile(rf"^(?!{_DATE})({_UUID}|[0-9a-f]{{32}}|[0-9a-f]{{8}})(-|__)(?=.)")
_PICTURE_SUFFIX = re.compile(r"(?<=.)\.(jpe?g|png|tiff?)$", re.IGNORECASE)


def earlier_names(stem: str) -> list[str]:
    """A file's stem, then what it may have been before each upload, the likeliest first.

    These are guesses: 00000012-sun may be sun after an upload, or just its own name.
    """
    names = [stem]
    for name in names:  # which grows, until nothing more can be undone
        earlier = _SUFFIX.sub("", name), _PREFIX.sub("", name), _decoded(name)
        names += [one for one in dict.fromkeys(earlier) if one and one not in names]
    return names


def name_key(stem: str) -> str:
    """What stays of a stem when a tool replaces or drops its spaces and punctuation.

    A break between two digits stays, since sun_1_12 is not sun_11_2.
    """
    broken = re.sub(r"[\W_]+", "-", unicodedata.normalize("NFC", stem))
    return re.sub(r"(?<!\d)-|-(?!\d)", "", broken) or stem


def path_in_url(file_name: str) -> str:
    """The file that a URL with a query stands for. Any other name stays as it is."""
    if local := re.search(r"[?&](?:d|filepath|fileuri)=([^&]+)", file_name):
        return _unquoted(local[1])
    signed = re.fullmatch(r"([^?]+\.\w{2,4})\?[\w-]+=.*", file_name)
    return _unquoted(signed[1]) if signed else file_name


def _decoded(name: str) -> str:
    plain = _unquoted(path_in_url(name))
    return name if plain == name else _PICTURE_SUFFIX.sub("", re.split(r"[/\\]", plain)[-1])


def _unquoted(text: str) -> str:
    """Without percent-encoding. (Only the archive package may import urllib.)"""
    return re.sub(
        "(%[0-9A-Fa-f]{2})+",
        lambda run: bytes.fromhex(run[0].replace("%", "")).decode(errors="replace"),
        text,
    )
