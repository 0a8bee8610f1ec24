"""`eightcount edge pair`, `unpair` and `connect`"""

import argparse
from pathlib import Path

from eightcount.errors import BadInputError


def declare_pair(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url", metavar="URL", help="where you open Eightcount")
    parser.add_argument("code", metavar="CODE", help="shown when a teacher adds a rig")
    parser.add_argument("--ca", type=Path, metavar="F", help="a private certificate to trust, for HTTPS and NATS")
    _declare_state(parser)
    parser.set_defaults(run=pair)


def declare_unpair(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--discard", action="store_true", help="even if takes have not been sent yet")
    _declare_state(parser)
    parser.set_defaults(run=unpair)


def declare_connect(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--lenses", type=Path, metavar="F", help="a camera file whose lenses calibration is to use")
    parser.add_argument("--simulated", action="store_true", help="no cameras: synthetic dancers, alone or as a group")
    _declare_state(parser)
    parser.set_defaults(run=connect)


def _declare_state(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--state", type=Path, metavar="DIR", help="for the credential and spool. Default: your own")


def pair(arguments: argparse.Namespace) -> None:
    from eightcount_edge.hosted import pairing
    from eightcount_edge.hosted.state import holding

    with holding(arguments.state) as folder:
        paired = pairing.pair(folder, arguments.url, arguments.code, arguments.ca)
    print(f"Paired with {paired.studio_name}. The credential is in {folder}. Now run `eightcount edge connect`.")


def unpair(arguments: argparse.Namespace) -> None:
    from eightcount_edge.hosted import pairing
    from eightcount_edge.hosted.spool import Spool
    from eightcount_edge.hosted.state import SPOOL_FOLDER, holding

    with holding(arguments.state) as folder:
        items = Spool(folder / SPOOL_FOLDER).items()
        for item in items:
            kind = item.opened.kind if item.opened else "take"
            print(f"Not sent: {kind} {item.id}, with {len(item.unsent)} pieces waiting.")
        if items and not arguments.discard:
            remedy = "Run `eightcount edge connect` until they are sent, or add --discard"
            raise BadInputError(folder, "it holds recordings that exist nowhere else", remedy)
        pairing.unpair(folder)
    print(f"{folder} now holds no credential and no takes. Remove the rig in Eightcount too.")


def connect(arguments: argparse.Namespace) -> None:
    from eightcount_edge.hosted.floor import Floor
    from eightcount_edge.hosted.pairing import read_pairing
    from eightcount_edge.hosted.serving import serve
    from eightcount_edge.hosted.state import holding

    floor: Floor
    with holding(arguments.state) as folder:
        pairing = read_pairing(folder)
        if not arguments.simulated:
            from eightcount_edge.cameras.choose import choose_cameras, lenses_of, require_several
            from eightcount_edge.hosted.camera_floor import CameraFloor

            sources = choose_cameras(arguments.cameras, size_px=arguments.size, loop=True)
            require_several(sources)
            floor = CameraFloor(sources, lenses_of(sources, arguments.lenses))
        elif arguments.cameras or arguments.size or arguments.lenses:
            raise BadInputError("--simulated", "a simulated rig has no cameras", "Leave out one or the other")
        else:
            from eightcount_edge.hosted.simulated import SimulatedFloor

            floor = SimulatedFloor()
        serve(pairing, folder, floor)
