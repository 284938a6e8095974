import napari_edgeattnet as ea
from napari_edgeattnet.frames import Stages
from napari_edgeattnet.synthetic import sample_folder


def test_the_sample_opens_with_no_warning_and_has_filaments_to_correct():
    frames = [ea.read_frame(file) for file in sorted(sample_folder().iterdir())]
    warnings = [(one.caution, one.why_unplaced, Stages(one).quality.flaw) for one in frames]
    assert warnings == [(None, None, None)] * 3
    proposals = ea.propose(frames[0])
    assert 6 <= len(proposals) <= 12
    assert ea.suggest_barbs(frames[0], proposals[0])
