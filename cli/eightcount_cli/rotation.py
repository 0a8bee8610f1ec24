"""Replacing the secret in steps, between any two of which old and new replicas still accept each other's calls."""

from secrets import token_hex

from eightcount_cli.local.home import Home
from eightcount_service.settings import Settings

_AFTERWARDS = {
    "nats": "NATS needs an empty store, and every rig has to be paired again.",
    "hash": "Every PIN has to be given out again. Take a backup.",
}


def next_step(settings: Settings, replace: str | None) -> tuple[dict[str, str], str]:
    """The settings to change, and what to do then."""
    if replace:
        return {f"{replace}_secret": token_hex(32)}, f"Set this, and restart everything. {_AFTERWARDS[replace]}"
    secret, again = settings.secret.get_secret_value(), "Set these, restart every service, then run this again."
    if settings.next_secret:
        changes = {"secret": settings.next_secret.get_secret_value(), "next_secret": "", "previous_secret": secret}
        return changes, f"Step 2 of 3: sign with the new secret. {again}"
    if settings.previous_secret:
        return {"previous_secret": ""}, "Step 3 of 3: refuse the old secret. Set this, and restart every service."
    lasting = {name: secret for name in ("nats_secret", "hash_secret") if not getattr(settings, name)}
    return {"next_secret": token_hex(32), **lasting}, f"Step 1 of 3: accept a new secret. {again}"


def rotate_at_home(home: Home, replace: str | None) -> str:
    """In one step, since `up` restarts its services together."""
    lasting = home.lasting()
    lasting.format = 2
    lasting.nats_secret, lasting.hash_secret = (
        it or lasting.secret for it in (lasting.nats_secret, lasting.hash_secret)
    )
    setattr(lasting, f"{replace}_secret" if replace else "secret", token_hex(32))
    home.keep(lasting)
    return (
        f"Restart `eightcount up`, and keep a copy of {home.secret_file}. {_AFTERWARDS.get(replace or '', '')}".strip()
    )
