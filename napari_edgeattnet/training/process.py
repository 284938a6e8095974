"""Fine-tuning as `edgeattnet train` in a child process, so that it cannot hurt the editor."""

import os
import subprocess
import sys
import threading
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import psutil
from pydantic import BaseModel, ValidationError

from napari_edgeattnet.errors import InputError, blaming
from napari_edgeattnet.files import write_atomically
from napari_edgeattnet.model.library import DEFAULT, SUFFIX, models_folder
from napari_edgeattnet.training.events import EVENT, Event
from napari_edgeattnet.training.job import checkpoint_of


@dataclass(frozen=True)
class Request:
    """What the form asks for."""

    labels: Path | None = None  # None: the project's done frames
    images: Path | None = None  # None: beside the labels
    start: str = DEFAULT
    device: str = "auto"
    minutes: float = 5


class Plan(BaseModel):
    """Kept beside the model while it is unfinished, so that a later window can resume it."""

    format: int = 1
    output: Path
    arguments: list[str]

    @classmethod
    def of(cls, request: Request, snapshot: Callable[[Path], list[Path]] | None) -> Plan:
        """`snapshot` writes a project's finished labels to a file, and gives their frames."""
        name = f"tuned-{datetime.now():%Y%m%d-%H%M}-{uuid.uuid4().hex[:3]}"
        output, labels = models_folder() / (name + SUFFIX), request.labels
        if labels:
            images = [request.images or labels.parent]
        elif snapshot:
            labels = output.with_suffix(".labels")
            images = snapshot(labels)
        else:
            raise InputError("Open frames and mark some done, or choose a MAGFiLO file.")
        arguments = [
            str(labels.absolute()),
            *(f"--images={folder.absolute()}" for folder in images),
        ]
        arguments += [
            f"--from={request.start}",
            f"--device={request.device}",
            f"--minutes={request.minutes}",
        ]
        plan = cls(output=output, arguments=arguments)
        write_atomically(output.with_suffix(".plan"), plan.model_dump_json().encode())
        return plan

    @classmethod
    def unfinished(cls) -> Plan | None:
        """The latest run that can be resumed."""
        for path in sorted(models_folder().glob("*.plan"), key=os.path.getmtime, reverse=True):
            with suppress(OSError, ValidationError):
                plan = cls.model_validate_json(path.read_bytes())
                if checkpoint_of(plan.output).exists() and not plan.output.exists():
                    return plan
        return None

    def tidy(self) -> None:
        if not checkpoint_of(self.output).exists():
            for suffix in (".plan", ".labels"):
                self.output.with_suffix(suffix).unlink(missing_ok=True)


class TrainingProcess:
    """One run. `report` is called on a worker thread, last with `Ended` or an error."""

    def __init__(
        self, plan: Callable[[], Plan], report: Callable[[Event | InputError], None]
    ) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self._is_stopped = False
        self._thread = threading.Thread(target=self._run, args=[plan, report], daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """The child stops when its input closes, which also happens if this process dies."""
        self._is_stopped = True
        if self.process and self.process.stdin:
            self.process.stdin.close()

    def wait(self) -> None:
        self._thread.join()

    def _run(
        self, make_plan: Callable[[], Plan], report: Callable[[Event | InputError], None]
    ) -> None:
        try:
            plan = make_plan()
            with blaming("Fine-tuning"):
                ended = self._follow(plan, report)
        except InputError as error:
            report(error)
        else:
            report(ended)

    def _follow(self, plan: Plan, report: Callable[[Event], None]) -> Event:
        command = [sys.executable, "-m", "napari_edgeattnet", "train", *plan.arguments]
        command += [f"--output={plan.output}", "--events"]
        command += ["--resume"] * checkpoint_of(plan.output).exists()
        # Idle training threads would otherwise spin on the cores that the window needs.
        environment = os.environ | {"OMP_WAIT_POLICY": "PASSIVE", "PYTHONIOENCODING": "utf-8"}
        pipe, ended, last_line = subprocess.PIPE, None, ""
        with subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, env=environment
        ) as child:
            self.process = child
            with suppress(psutil.Error):
                psutil.Process(child.pid).nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
            if self._is_stopped:
                self.stop()
            for line in child.stdout or ():
                try:
                    event = EVENT.validate_json(line)
                except ValidationError:
                    last_line = line.decode(errors="replace").strip() or last_line
                    continue
                if event.kind == "ended":
                    ended = event
                else:
                    report(event)
        plan.tidy()
        if ended is None:
            if child.returncode in (1, 2) and last_line:
                raise InputError(last_line.removeprefix("error: "))
            raise InputError("it was killed, perhaps for lack of memory. Resume goes on with it.")
        return ended
