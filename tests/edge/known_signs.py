"""A film cannot read a notice, so its sign is drawn when the test says. As a program, this is the command line."""

import sys

from eightcount_cli.main import main
from eightcount_edge.hosted import signs
from tests.edge.studio import SOLO_SIGN


def deal_first(set_attribute, *wanted):
    """These signs go out before any other, in order. None rests, so a screen that starts afresh gets its own again."""
    set_attribute(signs, "draw", lambda free: next(sign for sign in (*wanted, *free) if sign in free))
    set_attribute(signs, "REST_S", 0)


if __name__ == "__main__":
    deal_first(setattr, SOLO_SIGN)
    sys.exit(main(sys.argv[1:]))
