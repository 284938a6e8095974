import shutil

from napari_edgeattnet.model.library import known_models, model_path, models_folder, read_card
from napari_edgeattnet.model.weights import Weights
from napari_edgeattnet.ui.docks.tuning import FILE

PATIENCE = 180_000


def test_a_run_is_stopped_resumed_compared_and_switched_to(user, qtbot):
    person = user
    dock = person.host.show_dock("Fine-tune")
    person.push(dock.buttons["Fine-tune"])
    qtbot.waitUntil(lambda: dock.training.progress > 0, timeout=PATIENCE)
    person.press("1")
    assert person.editor.revision == 1
    person.push(dock.buttons["Stop"])
    qtbot.waitUntil(dock.buttons["Resume"].isEnabled, timeout=PATIENCE)
    assert "best model so far" in dock.status.text()
    (plan,) = models_folder().glob("*.plan")
    plan.write_text(plan.read_text().replace("--minutes=5.0", "--minutes=0.04"))  # to save time
    person.push(dock.buttons["Resume"])
    qtbot.waitUntil(lambda: not dock.training.is_running, timeout=PATIENCE)
    assert "Too few frames to tell" in dock.status.text()
    assert all(dock.curves.points.values())
    assert dock.models.model().rowCount() == 3
    person.push(dock.buttons["Pictures"])
    person.push(dock.buttons["Side by side"])
    qtbot.waitUntil(lambda: len(person.state.panes) == 2, timeout=PATIENCE)
    person.push(dock.buttons["Switch to it"])
    assert person.editor.analysis.model_name == dock.training.newest


def test_every_field_reaches_the_run(sit_down, project, qtbot, labels_file, files, tmp_path):
    weights = Weights.read(model_path(None))
    weights.card = weights.card.but(name="mine")
    weights.write(models_folder() / "mine.safetensors")
    person = sit_down(project)
    dock = person.host.show_dock("Fine-tune")
    form = dock.form

    def run():
        person.push(dock.buttons["Fine-tune"])
        qtbot.waitUntil(lambda: not dock.training.is_running, timeout=PATIENCE)
        return dock.status.text()

    assert "no frame is marked done" in run()
    form["source"].value = FILE
    assert "Choose a MAGFiLO file" in run()
    form["file"].value = shutil.copy(labels_file, tmp_path)
    form["images"].value, form["start"].value, form["minutes"].value = files[0].parent, "mine", 0.01
    form["device"].choices, form["device"].value = ["cpu", "cuda:99"], "cuda:99"
    assert "device cuda:99" in run()
    form["device"].value = "cpu"
    run()
    card = read_card(known_models()[dock.training.newest])
    assert (card.parent, card.recipes[-1]["minutes"]) == ("mine", 0.01)
    assert {file.stem for file in files} <= {*card.training_frames, *card.validation_frames}
