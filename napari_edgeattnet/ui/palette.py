"""Every colour that means something. Most are Okabe and Ito's, made brighter for a grey Sun.

Colour is never the only sign: states differ by their dashes and marks, and bearings by a letter.
Lines are opaque and have a dark edge, so where two cross, one covers the other and none blend.
"""

from napari_edgeattnet.filaments import Chirality

PENDING = "#F0E442"
ACCEPTED = "#FFFFFF"
MUTED = "#B4B4B4"  # out of scope, uncertain, and guides
SUGGESTED = "#FF8FB0"
CURSOR = "#FFFFFF"
EDGING = "#14151A"
BEARINGS = {
    Chirality.LEFT: "#56B4E9",
    Chirality.RIGHT: "#FF7A1A",
    Chirality.UNIDENTIFIABLE: "#D8D8D8",
}
DISPUTED = "#00A868"
EDGE_MAP, PROBABILITY = "#00FFD0", "#5B5BFF"
POLARITIES = "#A23BF5 #00C878"  # negative and positive, which fade to clear between
INVERSION, AXIAL = "#E8FFFF", "#00FFD0"

# In the docks, in either theme.
ACCENT = "#0072B2"
WARNING = "#F0E442"
