"""The serving encoder in a form that can be trained, and the way back to a checkpoint."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from facenet_pytorch.models.inception_resnet_v1 import BasicConv2d
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from rollcall.arrays import Floats, Pixels
from rollcall.training.recipe import Stage
from rollcall.vision import graphs

# Places in the encoder's trunk.
_LAYERS = {
    Stage.STEM: slice(0, 7),
    Stage.REPEAT_1: slice(7, 8),
    Stage.MIXED_6A: slice(8, 9),
    Stage.REPEAT_2: slice(9, 10),
    Stage.MIXED_7A: slice(10, 11),
    Stage.REPEAT_3: slice(11, 13),
}


class Trainable:
    """Batch norms are folded into their convolutions, so small batches cannot disturb them, and
    a checkpoint trains alike whether or not it came folded.
    """

    def __init__(
        self, checkpoint: Path, projection: Floats, frozen: tuple[Stage, ...], dropout: float
    ) -> None:
        self._network, self._projection = graphs.load_checkpoint(checkpoint), projection
        for block in self._network.modules():
            if isinstance(block, BasicConv2d):
                block.conv, block.bn = fuse_conv_bn_eval(block.conv, block.bn), nn.Identity()
        self.encoder = graphs.Encoder(self._network, projection).requires_grad_(True)
        self.encoder.trunk.append(nn.Dropout(dropout))
        for stage in frozen:
            part = self.encoder.head if stage is Stage.HEAD else self.encoder.trunk[_LAYERS[stage]]
            part.requires_grad_(False)
        self.device = _device()
        self.encoder.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.bfloat16 = _has_bfloat16(self.device)

    def forward(self, batch: Pixels) -> Tensor:
        """(count, 128) float32, not yet of unit length."""
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bfloat16):
            vectors: Tensor = self.encoder(torch.tensor(batch, device=self.device))
        return vectors.float()

    def __call__(self, batch: Pixels, /) -> Floats:
        """As a `Network`, for validation."""
        self.encoder.eval()
        with torch.no_grad():
            return np.asarray(self.forward(batch).cpu())

    def weights(self) -> dict[str, Tensor]:
        return {name: each.clone() for name, each in self.encoder.state_dict().items()}

    @contextmanager
    def blended(self, start: dict[str, Tensor], share: float) -> Iterator[dict[str, Tensor]]:
        """Hold, for a while, the weights that lie this share of the way from `start` to these.

        What training forgot of near faces comes back sooner than what it learned is lost.
        """
        trained = self.weights()
        blend = {name: start[name].lerp(each, share) for name, each in trained.items()}
        self.encoder.load_state_dict(blend)
        try:
            yield blend
        finally:
            self.encoder.load_state_dict(trained)

    def subtract(self, vector: Floats) -> None:
        self.encoder.head.bias.data -= torch.tensor(vector, device=self.device)

    def export(self, path: Path) -> None:
        """Save in facenet-pytorch's layout, with batch norms that only add a bias."""
        state = {k: v for k, v in self._network.state_dict().items() if not k.startswith("last_")}
        for name, block in self._network.named_modules():
            if isinstance(block, BasicConv2d):
                state |= _adding(f"{name}.bn", state.pop(f"{name}.conv.bias"))
        back, head = torch.tensor(self._projection).T, self.encoder.head
        state["last_linear.weight"] = back @ head.weight.detach().cpu()
        state |= _adding("last_bn", back @ head.bias.detach().cpu())
        # Matrices in float16 halve the model's row, and int8 serving loses far more than they do.
        stored = {k: (v.half() if v.dim() > 1 else v).cpu().contiguous() for k, v in state.items()}
        torch.save(stored, path)


def is_quick() -> bool:
    """Whether a step here takes about a second or less on two cores."""
    return _device().type == "cuda" or _has_bfloat16(_device())


def _device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def _adding(name: str, bias: Tensor) -> dict[str, Tensor]:
    norm = nn.BatchNorm1d(len(bias), eps=0.001)  # as in facenet-pytorch
    state = norm.state_dict() | {"bias": bias, "running_var": torch.full_like(bias, 1 - norm.eps)}
    return {f"{name}.{key}": value for key, value in state.items()}


def _has_bfloat16(device: torch.device) -> bool:
    """In hardware, where it nearly halves a step's time. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(getattr(torch.cpu, "_is_avx512_bf16_supported", bool)())
