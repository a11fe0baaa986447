"""Every choice that shapes a training run. Its defaults are the command's."""

from enum import StrEnum

from pydantic import Field

from rollcall.text import Draft


class Mining(StrEnum):
    BATCH_HARD = "batch-hard"
    SEMI_HARD = "semi-hard"


class Optimizer(StrEnum):
    ADAM = "adam"
    ADAGRAD = "adagrad"
    RMSPROP = "rmsprop"


class Schedule(StrEnum):
    LINEAR = "linear"
    COSINE = "cosine"
    CONSTANT = "constant"


class Stage(StrEnum):
    """Inception-ResNet-V1, from its input to its output."""

    STEM = "stem"
    REPEAT_1 = "repeat_1"
    MIXED_6A = "mixed_6a"
    REPEAT_2 = "repeat_2"
    MIXED_7A = "mixed_7a"
    REPEAT_3 = "repeat_3"
    HEAD = "head"


SLOW_CPU_STEPS = 360
"""The default where a step takes two or three times as long, so that a run takes no longer."""


class Recipe(Draft):
    steps: int = Field(default=1200, ge=1)
    people_per_batch: int = Field(default=10, ge=2)
    photos_per_person: int = Field(default=3, ge=2)
    mining: Mining = Mining.BATCH_HARD
    margin: float = Field(default=0.2, gt=0, lt=2)
    triplet_weight: float = Field(default=0.3, ge=0, allow_inf_nan=False)
    pull_weight: float = Field(default=1, ge=0, allow_inf_nan=False)
    identity_weight: float = Field(default=0.15, ge=0, allow_inf_nan=False)
    optimizer: Optimizer = Optimizer.ADAM
    learning_rate: float = Field(default=0.003, gt=0, le=1)
    schedule: Schedule = Schedule.LINEAR
    weight_decay: float = Field(default=0, ge=0, le=1)
    dropout: float = Field(default=0, ge=0, lt=1)
    blend: float = Field(default=0.5, gt=0, le=1)
    freeze: tuple[Stage, ...] = ()
    validate_every: int = Field(default=120, ge=1)
    patience: int = Field(default=5, ge=1)
    test_share: float = Field(default=0.3, ge=0.05, le=0.6)
    validation_share: float = Field(default=0.15, ge=0.05, le=0.3)
    later_days: bool = False
    seed: int = Field(default=0, ge=0, lt=2**32)
