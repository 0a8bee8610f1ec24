import cv2
import numpy as np

from eightcount.demo.figure import LOOKS
from eightcount.demo.render import camera_facing_dancer, render
from eightcount.demo.routine import routine_at


def jpeg_of(rgb, side_px=480):
    scale = side_px / max(rgb.shape)
    small = cv2.resize(rgb[..., ::-1], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 60])[1].tobytes()


def synthetic_dancer():
    return next(iter(render(camera_facing_dancer(), [(routine_at(np.array([2.0, 2.1])).joints_m, LOOKS[0])])))
