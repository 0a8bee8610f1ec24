"""The two encoders. Each turns (batch, 60, 12, 3) bones into one vector a segment."""

import numpy as np
import torch
from torch import Tensor, nn

from eightcount.scoring.body import LENGTHS_M, Bone
from eightcount.scoring.learned.segments import SEGMENT_FRAMES, SEGMENT_SHAPE
from eightcount_training.presets import AutoencoderSettings, ContrastiveSettings
from eightcount_training.tree import joints_from

_VALUES = int(np.prod(SEGMENT_SHAPE))
_MEETING = [
    *((upper, upper + 1) for upper in range(0, 8, 2)),
    *((Bone.SHOULDERS, bone) for bone in (Bone.L_UPPER_ARM, Bone.R_UPPER_ARM)),
    *((Bone.HIPS, bone) for bone in (Bone.L_THIGH, Bone.R_THIGH)),
    *((Bone.SPINE, bone) for bone in (Bone.SHOULDERS, Bone.HIPS, Bone.NECK)),
]
_LENGTHS_M = torch.tensor(LENGTHS_M[:, None], dtype=torch.float32)
# (13, 12): joints are sums of bones.
_TO_JOINTS = torch.tensor(joints_from(np.eye(len(Bone))[..., None])[..., 0].T, dtype=torch.float32)


def joints_m(bones_m: Tensor) -> Tensor:
    """(..., 13, 3) from the pelvis."""
    return (bones_m.transpose(-1, -2) @ _TO_JOINTS.T).transpose(-1, -2)


def _last_states(states: Tensor) -> Tensor:
    """Of the top layer, in both directions."""
    return torch.cat([states[-2], states[-1]], dim=1)


class GraphConvolution(nn.Module):
    """Each bone takes in the mean of the bones that it meets."""

    neighbours: Tensor

    def __init__(self, inputs: int, filters: int) -> None:
        super().__init__()
        meets = torch.zeros(len(Bone), len(Bone))
        for first, second in _MEETING:
            meets[first, second] = meets[second, first] = 1
        self.register_buffer("neighbours", meets / meets.sum(dim=1, keepdim=True))
        self.own, self.near = nn.Linear(inputs, filters), nn.Linear(inputs, filters, bias=False)

    def forward(self, nodes: Tensor) -> Tensor:
        return torch.relu(self.own(nodes) + self.neighbours @ self.near(nodes))


class Autoencoder(nn.Module):
    """GCN and BiLSTM to a code; then one vector a step, an LSTM and an MLP back to the bones.

    A linear path runs beside them, set from the principal components, and the recurrent layers learn what it misses.
    Without it they take hours on a CPU to become as exact.
    """

    mean: Tensor
    to_code: Tensor
    from_code: Tensor

    def __init__(self, settings: AutoencoderSettings) -> None:
        super().__init__()
        self.steps = SEGMENT_FRAMES // settings.frames_per_step
        per_step, units, filters = _VALUES // self.steps, settings.lstm_units, settings.graph_filters
        self.register_buffer("mean", torch.zeros(_VALUES))
        self.register_buffer("to_code", torch.zeros(_VALUES, settings.code_size))
        self.register_buffer("from_code", torch.zeros(settings.code_size, _VALUES))
        widths = [per_step // len(Bone), *[filters] * (settings.graph_layers - 1)]
        self.graph = nn.Sequential(
            *(GraphConvolution(width, filters) for width in widths), nn.Dropout(settings.dropout)
        )
        self.reader = nn.LSTM(len(Bone) * filters, units, batch_first=True, bidirectional=True)
        self.coder = nn.Linear(4 * units, settings.code_size)
        self.starter = nn.Linear(settings.code_size, 2 * units)
        self.writer = nn.LSTM(per_step, units, batch_first=True)
        self.poser = nn.Sequential(
            nn.Linear(units + per_step, settings.dense_units), nn.GELU(), nn.Linear(settings.dense_units, per_step)
        )
        for silent in (self.coder, self.poser[-1]):
            for parameter in silent.parameters():
                nn.init.zeros_(parameter)

    @torch.no_grad()
    def set_linear_path(self, bones_m: Tensor) -> None:
        """The linear code from which the joints are best recovered."""
        bones, joints = bones_m.flatten(1), joints_m(bones_m).flatten(1)
        self.mean = bones.mean(dim=0)
        joints = joints - joints.mean(dim=0)
        components = torch.linalg.eigh(joints.T @ joints).eigenvectors[:, -len(self.from_code) :].flip(1)
        components = components.T.reshape(-1, SEGMENT_FRAMES, len(_TO_JOINTS), 3)
        self.to_code = (_TO_JOINTS.T @ components).flatten(1).T.contiguous()
        self.from_code = (torch.linalg.pinv(_TO_JOINTS) @ components).flatten(1)

    def linear_only(self, bones_m: Tensor) -> Tensor:
        return ((bones_m.flatten(1) - self.mean) @ self.to_code @ self.from_code + self.mean).reshape(bones_m.shape)

    def encode(self, bones_m: Tensor) -> Tensor:
        nodes = torch.unflatten(bones_m / _LENGTHS_M, 1, (self.steps, -1)).transpose(2, 3).flatten(3)
        _, (hidden, cell) = self.reader(self.graph(nodes).flatten(2))
        learnt: Tensor = self.coder(torch.cat([_last_states(hidden), _last_states(cell)], dim=1))
        return (bones_m.flatten(1) - self.mean) @ self.to_code + 0.1 * learnt

    def forward(self, bones_m: Tensor) -> Tensor:
        code = self.encode(bones_m)
        rough_m = (code @ self.from_code + self.mean).reshape(bones_m.shape)
        steps = (rough_m / _LENGTHS_M).reshape(len(code), self.steps, -1)
        hidden, cell = torch.tanh(self.starter(code))[None].chunk(2, dim=2)
        written, _ = self.writer(steps, (hidden.contiguous(), cell.contiguous()))
        learnt: Tensor = self.poser(torch.cat([written, steps], dim=2))
        return rough_m + 0.1 * learnt.reshape(bones_m.shape)


class ContrastiveEncoder(nn.Module):
    """A BiLSTM and an MLP, trained so that takes with like scores lie close together."""

    def __init__(self, settings: ContrastiveSettings) -> None:
        super().__init__()
        self.steps = SEGMENT_FRAMES // settings.frames_per_step
        units, layers = settings.lstm_units, settings.lstm_layers
        # Effort shows in each bone's speed and acceleration, which an LSTM is slow to work out from positions.
        inputs = len(Bone) * (3 + 3 * settings.frames_per_step)
        dropout = settings.dropout if layers > 1 else 0
        self.reader = nn.LSTM(inputs, units, layers, batch_first=True, bidirectional=True, dropout=dropout)
        self.dense = nn.Sequential(
            nn.Linear(2 * units, 2 * units), nn.ReLU(), nn.Linear(2 * units, settings.vector_size)
        )
        self.projection = nn.Linear(settings.vector_size, settings.projection_size, bias=False)

    def forward(self, bones_m: Tensor) -> Tensor:
        directions = bones_m / _LENGTHS_M
        offset = directions - directions.mean(dim=1, keepdim=True)
        velocity = _changes(directions)
        sizes = torch.stack([offset, 5 * velocity, 20 * _changes(velocity)], dim=3).square().sum(dim=4)
        effort = 0.5 * torch.log(sizes + 0.003) + 1.5
        poses = torch.unflatten(directions, 1, (self.steps, -1)).mean(dim=2).flatten(2)
        read, _ = self.reader(torch.cat([poses, torch.unflatten(effort, 1, (self.steps, -1)).flatten(2)], dim=2))
        vector: Tensor = self.dense(read.mean(dim=1))
        return vector


def _changes(values: Tensor) -> Tensor:
    changes = values[:, 1:] - values[:, :-1]
    return torch.cat([changes[:, :1], changes], dim=1)


class Encoder(nn.Module):
    """What is served: the contrastive vector, then the autoencoder's code."""

    def __init__(self, contrastive: ContrastiveEncoder, autoencoder: Autoencoder) -> None:
        super().__init__()
        self.contrastive, self.autoencoder = contrastive, autoencoder

    def forward(self, segments: Tensor) -> Tensor:
        return torch.cat([self.contrastive(segments), self.autoencoder.encode(segments)], dim=1)
