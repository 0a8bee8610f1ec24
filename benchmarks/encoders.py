"""The shipped networks: their speed beside the paper's sizes in eager torch, and their scores on filmed takes.

python -m benchmarks.encoders [speed] [unseen] [filmed]
"""

import argparse
import json
import time
from dataclasses import replace

import numpy as np
import torch

from benchmarks import DATA
from eightcount.demo.routine import count_grid, teacher_motion
from eightcount.fitting.agreement import agreement_of
from eightcount.scoring.counts import seen_mean
from eightcount.scoring.learned.networks import ENCODER, HEAD, MODELS, WEIGHTS, OnnxNetworks
from eightcount.scoring.learned.scorer import Scorer
from eightcount.scoring.take import Reference, assess
from eightcount_training.capture_error import film
from eightcount_training.dances import read_split
from eightcount_training.encoders import Autoencoder, ContrastiveEncoder, Encoder
from eightcount_training.presets import PRESETS
from eightcount_training.results import summary
from eightcount_training.run import RESULTS_FILE
from eightcount_training.takes import CRITERIA, Stage

ROUNDS = 5
TURN_S = 0.2


def per_cpu_second(runs, batch):
    """Segments a CPU-second for each run, taking turns so that a busy machine slows all alike."""
    rates = {name: [] for name in runs}
    for _ in range(ROUNDS):
        for name, run in runs.items():
            start_s, calls = time.process_time(), 0
            while (spent_s := time.process_time() - start_s) < TURN_S:
                run()
                calls += 1
            rates[name].append(calls * batch / spent_s)
    return {name: np.median(each) for name, each in rates.items()}


def eager(preset):
    """Untrained, since weights do not change the time."""
    return Encoder(ContrastiveEncoder(preset.contrastive), Autoencoder(preset.autoencoder)).eval()


@torch.inference_mode()
def print_speed():
    torch.set_num_threads(1)
    networks, paper, small = OnnxNetworks(), eager(PRESETS["paper"]), eager(PRESETS["small"])
    segments = Reference.of(teacher_motion(), count_grid()).segments.bones_m
    for batch in (1, 16):
        given = np.resize(segments, (batch, *segments.shape[1:]))
        head = {name: np.zeros((batch, *shape), np.float32) for name, shape in MODELS[HEAD].inputs.items()}
        runs = {
            "paper's sizes, torch": lambda given=given: paper(torch.from_numpy(given)),
            "ours, torch": lambda given=given: small(torch.from_numpy(given)),
            "ours, ONNX Runtime": lambda given=given: networks.run(ENCODER, {"segments": given}),
            "our head, ONNX Runtime": lambda head=head: networks.run(HEAD, head),
        }
        rates = per_cpu_second(runs, batch)
        ratio = rates["ours, ONNX Runtime"] / rates["paper's sizes, torch"]
        listed = "; ".join(f"{name} {rate:.0f}" for name, rate in rates.items())
        print(f"Segments a CPU-second, {batch} a call: {listed}. Ours are {ratio:.0f}x the paper's", flush=True)


def print_unseen():
    print("As recorded when the shipped weights were trained.")
    print(summary(json.loads((WEIGHTS / RESULTS_FILE).read_text())), flush=True)


def print_filmed():
    """Training reuses capture errors from other films. Here each take is itself drawn, filmed and tracked."""
    random, scorer = np.random.default_rng(0), Scorer(OnnxNetworks())
    takes = list(Stage(read_split(DATA / "motion").test, [], [], random).ladder_takes(styled=False))
    rows = []
    for criterion, take in takes[::3]:
        teacher, student = (film(motion, 1, random)[1] for motion in (take.teacher, take.student))
        if segments := assess(replace(take, teacher=teacher).reference, student, offset_s=0, scorer=scorer).segments:
            scores = [np.array([each[c] for c in CRITERIA]) for each in (segments.measured, segments.unfitted)]
            rows.append([take.labels[0], *map(seen_mean, scores), np.array(CRITERIA) == criterion])
    labels, measured, corrected, own = np.array(rows).transpose(1, 0, 2)
    print(f"{len(rows)} of {len(takes[::3])} synthetic films by one camera were scored; all faults pooled")
    for name, scores in (("measures", measured), ("with the head", corrected)):
        agreement = agreement_of(scores[own > 0], labels[own > 0])
        lost = np.nanmean(10 - scores[labels == 10])
        print(f"  {name}: kappa {agreement.qwk:.2f}, MAE {agreement.mae:.2f}, lost for no fault {lost:.2f}")


def main():
    parts = {"speed": print_speed, "unseen": print_unseen, "filmed": print_filmed}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    for part in parser.parse_args().parts:
        parts[part]()


if __name__ == "__main__":
    main()
