"""Optuna's search for each network's settings, one after the other, judged on the validation dances."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar, get_args

import numpy as np
import optuna

from eightcount_training import checks, learning
from eightcount_training.encoders import Encoder
from eightcount_training.examples import Examples
from eightcount_training.presets import (
    AutoencoderSettings,
    ContrastiveSettings,
    Fusion,
    HeadSettings,
    LabelDistance,
    Loss,
    Preset,
)

Settings = TypeVar("Settings", bound=AutoencoderSettings | ContrastiveSettings | HeadSettings)
# Per setting, the values to choose from. The vectors' sizes stay, since the served models' shapes are fixed.
Space = dict[str, list[Any]]

_EVERY: Space = {"dropout": [0.0, 0.1, 0.2, 0.4], "learning_rate": [0.0005, 0.001, 0.002, 0.003, 0.005]}


def searched(preset: Preset, training: Examples, validation: Examples, trials: int, seed: int) -> Preset:
    """The first trial of each search is the preset itself, so nothing worse than that is chosen."""

    def best(settings: Settings, space: Space, error: Callable[[Settings], float]) -> Settings:
        return _best(settings, _EVERY | space, error, trials, seed)

    autoencoder = best(
        preset.autoencoder,
        {
            "graph_layers": [1, 2, 3],
            "graph_filters": _around(preset.autoencoder.graph_filters),
            "lstm_units": _around(preset.autoencoder.lstm_units),
            "dense_units": _around(preset.autoencoder.dense_units),
        },
        lambda each: checks.reconstruction_mae_m(learning.train_autoencoder(training, each), validation.teacher_m),
    )
    contrastive = best(
        preset.contrastive,
        {
            "lstm_layers": [1, 2, 3],
            "lstm_units": _around(preset.contrastive.lstm_units),
            "loss": list(get_args(Loss)),
            "label_distance": list(get_args(LabelDistance)),
            "threshold": [1.0, 2.0, 3.0, 4.0],
        },
        # Every trial is judged by the preset's idea of which labels are alike.
        lambda each: checks.mean_swap_error(learning.train_contrastive(training, each), validation, preset.contrastive),
    )
    encoder = Encoder(
        learning.train_contrastive(training, contrastive), learning.train_autoencoder(training, autoencoder)
    )
    seen, unseen = (learning.Embedded.of(each, encoder) for each in (training, validation))

    def head_error(settings: HeadSettings) -> float:
        scores = checks.head_scores(learning.train_head(seen, settings), unseen)
        return float(np.nanmean((scores - validation.labels) ** 2))

    space: Space = {"fusion": list(get_args(Fusion)), "dense_units": [(64,), (256, 64), (256, 128), (512, 256, 64)]}
    return replace(preset, autoencoder=autoencoder, contrastive=contrastive, head=best(preset.head, space, head_error))


def _by_text(values: list[Any]) -> dict[str, Any]:
    return {str(each): each for each in values}


def _around(size: int) -> list[int]:
    return [size // 2, size, 2 * size]


def _best(settings: Settings, space: Space, error: Callable[[Settings], float], trials: int, seed: int) -> Settings:
    # Optuna stores only plain values, so a choice goes by its text.
    named = {name: _by_text([getattr(settings, name), *values]) for name, values in space.items()}

    def with_choices(choices: dict[str, str]) -> Settings:
        return replace(settings, **{name: named[name][choice] for name, choice in choices.items()})

    def objective(trial: optuna.Trial) -> float:
        return error(with_choices({name: trial.suggest_categorical(name, list(each)) for name, each in named.items()}))

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    study.enqueue_trial({name: str(getattr(settings, name)) for name in space})
    study.optimize(objective, trials)
    return with_choices(study.best_params)
