import asyncio
from ipaddress import IPv6Address

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import event

from eightcount_api.errors import (
    ForbiddenError,
    InvalidError,
    NotFoundError,
    NotNowError,
    NotSignedInError,
    TooOftenError,
)
from eightcount_api.v1.options_pb2 import Role
from eightcount_service.identity import Caller
from eightcount_studio.people import passwords
from eightcount_studio.people.attempts import guessing, limit_guessing, network_of
from eightcount_studio.people.sweeping import sweep
from eightcount_studio.tables.people import AttemptRow, LinkRow, SignInRow
from tests.services.cast import OPERATOR, new_studio
from tests.services.studio.people import PASSWORD, Desk

SHARED = "shared@example.org"


async def test_an_invitation_works_once_and_the_address_is_read_as_people_type_it(either_stack):
    desk, cast = await Desk.open(either_stack)
    email = (await desk.get(cast.teacher)).email
    link = await desk(cast.owner, "InviteMember", member_id=cast.teacher.member_id)
    assert (await desk(None, "DescribeLink", token=link.token)).email == email
    for weak in ("too short", email):
        with pytest.raises(InvalidError, match="10 characters"):
            await desk(None, "ChoosePassword", token=link.token, password=weak)

    await desk(None, "ChoosePassword", token=link.token, password="caf\u00e9 con leche")

    with pytest.raises(NotFoundError):
        await desk(None, "ChoosePassword", token=link.token, password=PASSWORD)
    signed_in = await desk(None, "SignInWithPassword", email=f" {email.upper()} ", password="cafe\u0301 con leche")
    assert (await desk.holder(signed_in.token)).member_id == cast.teacher.member_id
    for member in (cast.teacher, cast.child):
        with pytest.raises(NotNowError):
            await desk(cast.owner, "InviteMember", member_id=member.member_id)


async def test_one_address_in_two_studios_has_two_separate_accounts(stack, monkeypatch):
    desk, first = await Desk.open(stack)
    second = await new_studio(stack)
    members = [await desk.add(cast.owner, Role.ROLE_GUARDIAN, email=SHARED) for cast in (first, second)]
    await desk.join(first.owner, members[0])
    await desk.join(second.owner, members[1], "chosen by the second's staff")

    theirs = await desk(None, "SignInWithPassword", email=SHARED, password="chosen by the second's staff")
    assert (theirs.identity.studio_id, theirs.other_studios) == (second.studio_id, [])
    with pytest.raises(NotSignedInError):
        await desk(
            None, "SignInWithPassword", email=SHARED, password="chosen by the second's staff", studio_id=first.studio_id
        )

    reset = await desk(second.owner, "CreatePasswordReset", member_id=members[1].member_id)
    await desk(None, "ChoosePassword", token=reset.token, password=PASSWORD)
    with pytest.raises(NotSignedInError):
        await desk.holder(theirs.token)
    both = await desk(None, "SignInWithPassword", email=SHARED, password=PASSWORD, studio_id=second.studio_id)
    assert (both.identity.studio_id, both.other_studios[0].studio_id) == (second.studio_id, first.studio_id)

    hashes, refusals, hashed = [], set(), passwords._hashed
    monkeypatch.setattr(passwords, "_hashed", lambda *given: hashes.append(1) or hashed(*given))
    for tries, email in enumerate((SHARED, "unknown@example.org", (await desk.get(first.teacher)).email), 1):
        with pytest.raises(NotSignedInError) as refusal:
            await desk(None, "SignInWithPassword", email=email, password="a wrong password")
        refusals.add(str(refusal.value))
        assert len(hashes) == tries, "one hash, whoever has the address"
    assert len(refusals) == 1


async def test_sign_ins_are_listed_revoked_and_expire(either_stack):
    desk, cast = await Desk.open(either_stack)
    tokens = [await desk.token(cast.classmate) for _ in range(3)]
    me, lost, _ = [await desk.holder(token) for token in tokens]
    listed = await desk.every(me, "ListSignIns", "sign_ins")
    assert [each.current for each in listed] == [False, False, True]
    for stranger in (cast.child, cast.teacher, OPERATOR):
        with pytest.raises(NotFoundError):
            await desk(stranger, "RevokeSignIn", sign_in_id=lost.sign_in_id)

    await desk(me, "RevokeSignIn", sign_in_id=lost.sign_in_id)
    await desk(me, "SignOut")
    for token in (*tokens[:2], ""):
        with pytest.raises(NotSignedInError):
            await desk.holder(token)

    operator = await desk.token(OPERATOR)
    assert (await desk(await desk.holder(operator), "GetMe")).identity.role == Role.ROLE_OPERATOR
    for token, span in ((operator, {"hours": 12}), (tokens[2], {"days": 30})):
        await desk.holder(token)
        await desk.age(SignInRow.expires_at, **span)
        with pytest.raises(NotSignedInError):
            await desk.holder(token)


async def test_changing_a_password_takes_the_old_one_and_ends_other_sign_ins(stack):
    desk, cast = await Desk.open(stack)
    here, there = await desk.join(cast.owner, cast.teacher), await desk.token(cast.teacher)
    reset = await desk(cast.owner, "CreatePasswordReset", member_id=cast.teacher.member_id)
    me = await desk.holder(here)
    with pytest.raises(ForbiddenError):
        await desk(me, "ChangePassword", password="another long one")

    await desk(me, "ChangePassword", current_password=PASSWORD, password="another long one")

    await desk.holder(here)
    with pytest.raises(NotSignedInError):
        await desk.holder(there)
    with pytest.raises(NotFoundError):
        await desk(None, "DescribeLink", token=reset.token)
    email = (await desk.get(cast.teacher)).email
    assert (await desk(None, "SignInWithPassword", email=email, password="another long one")).token


async def test_authenticating_is_one_indexed_read_and_writes_hourly(stack):
    desk, cast = await Desk.open(stack)
    token, statements = await desk.token(cast.guardian), []

    @event.listens_for(desk.runtime.database.engine.sync_engine, "before_cursor_execute")
    def note(_, __, statement, parameters, *___):
        if "studio_sign_ins" in statement and not statement.startswith(("DELETE", "EXPLAIN")):
            statements.append((statement, parameters))

    await desk.holder(token)
    [(statement, parameters)] = statements
    async with desk.runtime.database.engine.connect() as connection:
        steps = [row[-1] for row in await connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {statement}", parameters)]
    assert all(step.startswith("SEARCH") and "AUTOMATIC" not in step for step in steps), steps

    await desk.age(SignInRow.used_at, hours=2)
    statements.clear()
    await desk.holder(token)
    await desk.holder(token)
    assert [each[0].split()[0] for each in statements] == ["SELECT", "UPDATE", "SELECT"]


async def test_a_stranger_who_guesses_locks_out_only_themselves_even_after_a_restart(stack):
    desk, cast = await Desk.open(stack)
    await desk.join(cast.owner, cast.owner)
    email, stranger = (await desk.get(cast.owner)).email, Caller.public("192.0.2.7")
    for _ in range(10):
        with pytest.raises(NotSignedInError):
            await desk(stranger, "SignInWithPassword", email=email, password="a wrong password")
    await stack.stop("studio")
    await stack.start("studio")

    for _ in range(101):
        with pytest.raises(TooOftenError, match="minutes"):
            await desk(stranger, "SignInWithPassword", email=email, password=PASSWORD)
    assert (await desk(None, "SignInWithPassword", email=email, password=PASSWORD)).token
    await desk.age(AttemptRow.expires_at, minutes=15)
    assert (await desk(stranger, "SignInWithPassword", email=email, password=PASSWORD)).token


async def test_guesses_sent_at_once_gain_nothing_and_right_ones_are_not_counted(either_stack):
    desk, _ = await Desk.open(either_stack)
    for _ in range(5):
        async with guessing(desk.runtime, "kind", "key", most=3):
            pass
    tries = [limit_guessing(desk.runtime, "kind", "key", most=3) for _ in range(8)]
    assert (await asyncio.gather(*tries, return_exceptions=True)).count(None) == 3


async def test_guessing_links_is_limited_and_what_has_expired_is_swept(stack):
    desk, cast = await Desk.open(stack)
    stranger = Caller.public("192.0.2.7")
    results = [desk(stranger, "SignInWithLink", token="wrong") for _ in range(52)]
    assert sum(isinstance(each, TooOftenError) for each in await asyncio.gather(*results, return_exceptions=True)) == 2
    await desk.token(cast.child)

    for table in (AttemptRow, LinkRow, SignInRow):
        await sweep(desk.runtime)
        assert await desk.rows(table)
        await desk.age(table.expires_at, days=31)
        await sweep(desk.runtime)
        assert not await desk.rows(table)


@given(st.integers(1, 2**64 - 2), st.integers(0, 2**64 - 1), st.ip_addresses(v=4))
def test_a_client_is_an_ipv4_address_or_an_ipv6_network(prefix, host, old):
    first, sibling, neighbour = (str(IPv6Address(n)) for n in (prefix << 64, prefix << 64 | host, prefix + 1 << 64))
    assert network_of(first) == network_of(sibling) != network_of(neighbour)
    assert network_of(f"::ffff:{old}") == network_of(str(old)) == str(old)
