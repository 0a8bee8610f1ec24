"""`eightcount edge`"""

import argparse
import math
import re
import sys
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from eightcount_cli import edge_hosted
from eightcount_cli.arguments import Commands, check_output, number_between
from eightcount_cli.main import OneLineParser

PROBLEM_FOUND = 1
_CAMERAS = "a name from `eightcount edge cameras`, an rtsp:// address, a video, or a folder of videos"


class _StepParser(OneLineParser):
    """Takes cameras anywhere among the options."""

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> tuple[Any, list[str]]:
        known, rest = super().parse_known_args(args, namespace)
        if unknown := [word for word in rest if word.startswith("-") or "cameras" not in known]:
            self.error(f"unrecognized arguments: {' '.join(unknown)}")
        if rest:
            known.cameras = [*known.cameras, *rest]
        return known, []

    def error(self, message: str) -> NoReturn:
        _fail_without_password(self, message)


def _fail_without_password(parser: OneLineParser, message: str) -> NoReturn:
    OneLineParser.error(parser, re.sub(r"://\S*", "://...", message))


def register(commands: Commands) -> None:
    edge = commands.add_parser("edge", help="capture dancers live, from this computer's cameras")
    edge.error = partial(_fail_without_password, edge)
    steps = edge.add_subparsers(title="commands", metavar="COMMAND", required=True, parser_class=_StepParser)
    steps.add_parser("cameras", help="list the USB cameras").set_defaults(run=list_cameras)
    _declare_doctor(steps.add_parser("doctor", help="check the cameras, the light and the processor"))
    _declare_calibrate(steps.add_parser("calibrate", help="find where the cameras are, while one person walks about"))
    _declare_run(steps.add_parser("run", help="follow the dancers in 3D"))
    edge_hosted.declare_pair(steps.add_parser("pair", help="join a studio, by the code that its teacher was given"))
    edge_hosted.declare_unpair(steps.add_parser("unpair", help="leave the studio, and delete all that is kept here"))
    connect = steps.add_parser("connect", help="serve the studio's screens, until stopped")
    _declare_usb_cameras(connect)
    edge_hosted.declare_connect(connect)


def _declare_doctor(parser: argparse.ArgumentParser) -> None:
    _declare_usb_cameras(parser)
    parser.set_defaults(run=doctor)


def _declare_calibrate(parser: argparse.ArgumentParser) -> None:
    _declare_usb_cameras(parser)
    parser.add_argument("--height", type=float, required=True, metavar="M", help="the walker's height, with shoes")
    parser.add_argument("--lenses", type=Path, metavar="F", help="a camera file whose lenses to use; else estimated")
    parser.add_argument("-o", "--output", type=Path, default="cameras.json", metavar="F", help="default: %(default)s")
    parser.set_defaults(run=calibrate)


def _declare_usb_cameras(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("cameras", nargs="*", metavar="CAMERA", help=f"{_CAMERAS}. Default: every USB camera")
    parser.add_argument("--size", type=picture_size, metavar="WxH", help="of USB cameras' pictures. Default: 1280x720")


def _declare_run(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("cameras", nargs="*", metavar="CAMERA", help=f"{_CAMERAS}. Default: the rig's USB cameras")
    parser.add_argument("--rig", type=Path, metavar="F", help="default: cameras.json, beside the videos or here")
    parser.add_argument("--record", type=Path, metavar="F.npz", help="save each dancer who holds up a hand")
    parser.add_argument("--seconds", type=number_between(0, 1e9), default=math.inf, metavar="S", help="then stop")
    parser.add_argument("--loop", action="store_true", help="play videos again and again")
    parser.add_argument("--pose", choices=("litert", "mediapipe"), default="litert", help="default: %(default)s")
    unity = parser.add_argument_group("the Unity client, whose protocol has no sign-in")
    unity.add_argument("--unity", action="store_true", help="answer it, and send it poses")
    unity.add_argument("--unity-host", default="127.0.0.1", metavar="ADDRESS", help="to listen on: %(default)s")
    unity.add_argument("--unity-port", type=port, default=50001, metavar="N", help="our WebSocket: %(default)s")
    unity.add_argument("--unity-pose-port", type=port, default=50000, metavar="N", help="its UDP port: %(default)s")
    parser.set_defaults(run=run)


def picture_size(text: str) -> tuple[int, int]:
    width, height = (int(number_between(120, 4096)(side)) for side in text.lower().split("x"))
    return width, height


def port(text: str) -> int:
    return int(number_between(0, 65535)(text))


def list_cameras(_: argparse.Namespace) -> None:
    from eightcount_edge.cameras.devices import list_devices

    lines = [f"{device.name}  {device.model}, at {device.address}" for device in list_devices()]
    print("\n".join(lines) or "No USB camera is plugged in.")


def doctor(arguments: argparse.Namespace) -> int:
    from eightcount_edge.cameras.choose import choose_cameras
    from eightcount_edge.doctor import examine

    checks = examine(choose_cameras(arguments.cameras, size_px=arguments.size, loop=True))
    for check in checks:
        verdict, remedy = ("FIX", f" {check.remedy}.") if check.remedy else ("ok", "")
        print(f"{verdict:4}{check.subject}: {check.finding}.{remedy}")
    return PROBLEM_FOUND if any(check.remedy for check in checks) else 0


def calibrate(arguments: argparse.Namespace) -> None:
    from eightcount.rig.calibration.screening import check_height
    from eightcount.rig.camera_files import write_rig
    from eightcount_cli.commands.calibrate import summary
    from eightcount_edge.cameras.choose import choose_cameras, lenses_of, require_several
    from eightcount_edge.cameras.files import FileCamera
    from eightcount_edge.runs import calibrate_live

    check_height(arguments.height)
    sources = choose_cameras(arguments.cameras, size_px=arguments.size)
    require_several(sources)
    check_output(
        arguments.output, (".json", ".toml"), *(source.path for source in sources if isinstance(source, FileCamera))
    )
    calibration = calibrate_live(sources, arguments.height, lenses_of(sources, arguments.lenses))
    write_rig(calibration.rig, arguments.output)
    print("\n".join([*summary(calibration), f"Wrote {arguments.output}. See yourself with `eightcount edge run`."]))


def run(arguments: argparse.Namespace) -> int:
    from contextlib import ExitStack

    from eightcount.limits import MAX_DURATION_S
    from eightcount_edge.agent import Agent
    from eightcount_edge.cameras.bank import CameraBank
    from eightcount_edge.cameras.choose import cameras_of_rig
    from eightcount_edge.recording import recording
    from eightcount_edge.runs import capture_live, require_pictures
    from eightcount_edge.signals import stop_signals
    from eightcount_edge.unity.server import serve_unity

    rig, sources = cameras_of_rig(arguments.rig, arguments.cameras, loop=arguments.loop)
    bank, records = CameraBank(sources), arguments.record is not None
    with ExitStack() as stack:
        agent = stack.enter_context(Agent(bank, rig, pose=arguments.pose))
        if arguments.unity:
            host, ports = arguments.unity_host, (arguments.unity_port, arguments.unity_pose_port)
            listening = stack.enter_context(serve_unity(agent, host, *ports, may_calibrate=not records))
            print(f"Whoever reaches ws://{host}:{listening} can watch the dancer and calibrate.", file=sys.stderr)
        stopping = stack.enter_context(stop_signals())
        saved = stack.enter_context(recording(agent.capture, arguments.record)) if records else {}
        require_pictures(stack.enter_context(bank))
        duration_s = min(arguments.seconds, MAX_DURATION_S if records else math.inf)
        summary = capture_live(agent, bank, stopping, duration_s, recording=records)
    print("\n".join([*summary, *(f"Wrote {path}: {motion.duration_s:.1f} s." for path, motion in saved.items())]))
    if records and not saved:
        print("Nothing was recorded: nobody held one hand above their head to join.", file=sys.stderr)
        return PROBLEM_FOUND
    return 0
