"""Where the network runs, and at what precision."""

from dataclasses import dataclass

import torch

from napari_edgeattnet.errors import InputError, cause_of


@dataclass(frozen=True)
class Device:
    torch_device: torch.device
    reason: str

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
        network.to(self.torch_device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        return network

    def autocast(self) -> torch.autocast:
        mixed = self.precision != torch.float32
        return torch.autocast(self.torch_device.type, torch.bfloat16, enabled=mixed)

    def release_memory(self) -> None:
        if self.torch_device.type != "cpu":
            torch.get_device_module(self.torch_device).empty_cache()

    def __str__(self) -> str:
        return f"{str(self.torch_device).upper()} ({self.reason})"


def choose_device(name: str | None = None) -> Device:
    """The named device; by default CUDA, then MPS, then the CPU."""
    if name not in (None, "auto"):
        try:
            device = torch.device(str(name).lower())
            torch.zeros(1, device=device).item()
        except (RuntimeError, AssertionError, ImportError) as error:
            cause = cause_of(error)[:80]
            raise InputError(f"device {name}: not usable ({cause}); try cpu or auto") from error
        return Device(device, "as asked")
    if torch.cuda.is_available():
        return Device(torch.device("cuda"), torch.cuda.get_device_name())
    if torch.backends.mps.is_available():
        return Device(torch.device("mps"), "Apple GPU")
    has_support = torch.backends.cuda.is_built() or torch.backends.mps.is_built()
    reason = "no GPU found" if has_support else "PyTorch is a CPU-only build"
    return Device(torch.device("cpu"), reason)
