"""The table of docs/capacity.md. It is a projection: measured costs, times assumed use, with no run at these sizes."""

import math
from pathlib import Path

import yaml

STUDIOS = (100, 1_000, 10_000)

# Assumed of one studio. A take and a video each last a minute.
PEAK_DANCERS = 2
TAKES_A_WEEK, VIDEOS_A_WEEK = 1500, 150
PEAK_VIDEOS_AN_HOUR = 8
TAKES_KEPT_WEEKS, VIDEOS_KEPT_WEEKS = 730 / 7, 2
INDEXES_AND_SLACK = 2

# As `python -m benchmarks.load` printed them. docs/capacity.md has the command.
DANCER_MILLICORES = {
    "scoring": 20.3,
    "progress": 8.7,
    "gateway": 8.3,
    "nats": 4.1,
    "postgres": 3.9,
    "studio": 3.4,
    "triton": 2.4,
    "advice": 0.24,
    "calibration": 0.16,
}
TAKE_BLOBS_KB, TAKE_ROWS_KB = 986, 4.4
VIDEO_CPU_S_A_MINUTE = 9.8 * 60 / 38

# From the formats, at 30 frames a second.
POSE_KB_S, CHUNK_KB_S, SCREEN_KB_S = 29, 17, 26
VIDEO_MB = 19
CHUNKS_A_TAKE = 20

_CHART = Path(__file__).parents[1] / "deploy/helm"
# The autoscalers' target, as a share of a pod's request.
_BUSY = 0.8
_POSTGRES_CONNECTIONS = 15


def needs(studios: int) -> dict[str, str]:
    dancers = studios * PEAK_DANCERS
    cores = {name: dancers * millicores / 1000 for name, millicores in DANCER_MILLICORES.items()}
    cores["video"] = studios * PEAK_VIDEOS_AN_HOUR * VIDEO_CPU_S_A_MINUTE / 3600
    rows, connections = {"Dancers at the peak": f"{dancers:,}"}, 0
    production = _requests("values-production.yaml")
    for name, defaults in _requests("values.yaml").items():
        requests, used = defaults | production[name], cores[name]
        replicas = max(2, math.ceil(used / (_BUSY * _cores(requests["cpu"]))))
        memory_gb = replicas * int(requests["memory"].removesuffix("Mi")) * 2**20 / 1e9
        rows[f"`{name}`: cores, replicas, GB"] = f"{_round(used)}, {replicas:,}, {_round(memory_gb)}"
        connections += 0 if name in ("gateway", "triton") else replicas * _POSTGRES_CONNECTIONS
    takes, videos = studios * (TAKES_A_WEEK + VIDEOS_A_WEEK) * TAKES_KEPT_WEEKS, studios * VIDEOS_A_WEEK
    upload_kb_s = studios * PEAK_VIDEOS_AN_HOUR * VIDEO_MB * 1000 / 3600
    return rows | {
        "Postgres: cores": _round(cores["postgres"]),
        "Postgres: connections, at most": f"{connections:,}",
        "Postgres: GB": _round(takes * TAKE_ROWS_KB * INDEXES_AND_SLACK / 1e6),
        "Blobs: TB of takes": _round(takes * TAKE_BLOBS_KB / 1e9),
        "Blobs: TB of videos, if all are kept": _round(videos * VIDEOS_KEPT_WEEKS * VIDEO_MB / 1e6),
        "NATS: cores, before replication": _round(cores["nats"]),
        "NATS: chunks a second": _round(dancers * CHUNKS_A_TAKE / 60),
        "NATS: GB on each server after an hour with no `progress`": _round(dancers * CHUNK_KB_S * 3600 / 1e6),
        "Mbit/s in": _round((dancers * (POSE_KB_S + CHUNK_KB_S) + upload_kb_s) * 8 / 1000),
        "Mbit/s out": _round(dancers * SCREEN_KB_S * 8 / 1000),
    }


def _requests(file_name: str) -> dict[str, dict[str, str]]:
    values = yaml.safe_load((_CHART / file_name).read_text())
    parts = values["services"] | {"triton": values["triton"]}
    return {name: own.get("resources", {}).get("requests", {}) for name, own in parts.items()}


def _cores(quantity: str) -> float:
    return int(quantity.removesuffix("m")) / 1000 if quantity.endswith("m") else float(quantity)


def _round(amount: float) -> str:
    return f"{float(f'{amount:.2g}'):,g}"


def main() -> None:
    columns = [needs(studios) for studios in STUDIOS]
    print("| Studios |", " | ".join(f"{studios:,}" for studios in STUDIOS), "|")
    print("|---" * (1 + len(STUDIOS)) + "|")
    for name in columns[0]:
        print(f"| {name} |", " | ".join(column[name] for column in columns), "|")


if __name__ == "__main__":
    main()
