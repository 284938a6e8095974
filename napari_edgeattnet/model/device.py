"""Where the network runs, and at what precision."""

import textwrap
from contextlib import suppress
from dataclasses import dataclass

import torch

from napari_edgeattnet.errors import InputError, cause_of

# What a device raises when it fails; the last two if PyTorch was built without it.
FAILURES = RuntimeError, AssertionError, ImportError


@dataclass(frozen=True)
class Device:
    torch_device: torch.device
    reason: str

    @property
    def is_gpu(self) -> bool:
        return self.torch_device.type != "cpu"

    @property
    def precision(self) -> torch.dtype:
        """bfloat16 where the hardware has it; elsewhere it is slower than float32."""
        if self.torch_device.type == "cuda":
            native = torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            native = self.torch_device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
        return torch.bfloat16 if native else torch.float32

    @property
    def free_memory(self) -> int:
        """The bytes that further processes could use. Only CUDA cards are shared that way."""
        is_cuda = self.torch_device.type == "cuda"
        return torch.cuda.mem_get_info(self.torch_device)[0] if is_cuda else 0

    def place[Network: torch.nn.Module](self, network: Network) -> Network:
        network.to(self.torch_device, memory_format=layout_on(self.torch_device))  # type: ignore[call-overload]
        return network

    def autocast(self) -> torch.autocast:
        mixed = self.precision != torch.float32
        return torch.autocast(self.torch_device.type, torch.bfloat16, enabled=mixed)

    def release_memory(self) -> None:
        if self.is_gpu:
            with suppress(*FAILURES):  # a card that has failed may fail at this too
                torch.get_device_module(self.torch_device).empty_cache()

    def giving_way(self, error: Exception) -> Device:
        """The CPU, to go on with after a GPU's error. An error of the CPU's own is raised again."""
        if not self.is_gpu:
            raise error
        return _cpu_after(error)

    def __str__(self) -> str:
        return f"{str(self.torch_device).upper()} ({self.reason})"


def layout_on(device: torch.device) -> torch.memory_format:
    """Channels last is the faster, but on Apple GPUs it spoils batch norm's gradients.

    That is PyTorch's issue 175189.
    """
    return torch.contiguous_format if device.type == "mps" else torch.channels_last


def choose_device(name: str | None = None) -> Device:
    """The named device; by default CUDA, then MPS, then the CPU, whichever can run a network."""
    if name not in (None, "auto"):
        try:
            return _tried(Device(torch.device(str(name).lower()), "as asked"))
        except FAILURES as error:
            raise InputError(
                f"device {name}: not usable ({_briefly(error)}); try cpu or auto"
            ) from error
    try:
        if torch.cuda.is_available():
            return _tried(Device(torch.device("cuda"), torch.cuda.get_device_name()))
        if torch.backends.mps.is_available():
            return _tried(Device(torch.device("mps"), "Apple GPU"))
    except FAILURES as error:
        return _cpu_after(error)
    has_support = torch.backends.cuda.is_built() or torch.backends.mps.is_built()
    reason = "no GPU found" if has_support else "PyTorch is a CPU-only build"
    return Device(torch.device("cpu"), reason)


def _tried(device: Device) -> Device:
    """A card that is too old for this PyTorch is found, but runs nothing."""
    ones = torch.ones((1, 1, 3, 3), device=device.torch_device, dtype=device.precision)
    torch.nn.functional.conv2d(ones, ones).item()
    return device


def _cpu_after(error: Exception) -> Device:
    is_full = "out of memory" in str(error)  # MPS has no exception class for this
    reason = "ran out of memory" if is_full else f"failed: {_briefly(error)}"
    return Device(torch.device("cpu"), f"the GPU {reason}")


def _briefly(error: Exception) -> str:
    return textwrap.shorten(cause_of(error), 80, placeholder="…")
