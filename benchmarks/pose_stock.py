"""Stock MediaPipe as its documentation uses it, unsmoothed. `benchmarks.pose` runs this in a venv of its own."""

import sys
import time

import cv2
import mediapipe as mp
import numpy as np


def main(video: str, output: str) -> None:
    # Idle OpenCV threads spin, which would count against stock.
    cv2.setNumThreads(1)
    started_s = time.process_time()
    capture = cv2.VideoCapture(video, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    rows = []
    with mp.solutions.pose.Pose(model_complexity=1, smooth_landmarks=False) as pose:
        while (bgr := capture.read()[1]) is not None:
            found = pose.process(cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)).pose_landmarks
            height, width = bgr.shape[:2]
            marks = [(mark.x * width, mark.y * height, mark.visibility) for mark in found.landmark] if found else None
            rows.append(marks or np.full((33, 3), np.nan))
    np.savez(output, cpu_s=time.process_time() - started_s, keypoints=np.array(rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
