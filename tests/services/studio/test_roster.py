"""Importing a roster, finding members, and handing out links and cards. Every name here is a placeholder."""

from base64 import b64decode
from datetime import date

import cv2
import numpy as np
import pytest
import pytest_asyncio
from hypothesis import given
from hypothesis import strategies as st

from eightcount.spreadsheet import xlsx_bytes
from eightcount_api.errors import InvalidError, NotFoundError, NotNowError, NotSignedInError, UnavailableError
from eightcount_api.v1 import roster_pb2 as pb
from eightcount_api.v1.options_pb2 import Role
from eightcount_service.tables import now
from eightcount_studio.enrolment.births import DateColumn, readings, years_old
from eightcount_studio.enrolment.columns import recognise
from tests.services.cast import OPERATOR, new_studio
from tests.services.stack import Stack, files_holding
from tests.services.studio.people import Desk, token_in

YEAR = now().year
TODAY = date(2027, 1, 15)
HEADER = ["Name", "Date of birth", "Email", "Parent", "Parent email", "Class"]
ROWS = [
    ["Zoë Älder", date(YEAR - 9, 3, 24), None, "Parent Älder", "alder@example.org", "Jazz"],
    ["=1+1", date(YEAR - 12, 11, 30), None, "Parent Älder", "ALDER@example.org ", "jazz | <b>Tap"],
    ["Adult Birch", date(1990, 7, 14), "birch@example.org", None, None, "<b>Tap"],
]
FAMILY = [("Parent Älder", "alder@example.org")]
EXPECTED = [
    ("Zoë Älder", True, "", FAMILY, ["Jazz"]),
    ("=1+1", True, "", FAMILY, ["Jazz", "<b>Tap"]),
    ("Adult Birch", False, "birch@example.org", [], ["<b>Tap"]),
]
shared_loop = pytest.mark.asyncio(loop_scope="module")


def csv(separator=",", dates="%Y-%m-%d", header=HEADER):
    text = [[f"{cell:{dates}}" if isinstance(cell, date) else cell or "" for cell in row] for row in [header, *ROWS]]
    return "".join(f"{separator.join(row)}\n" for row in text)


def told(plan):
    return [(r.name, r.minor, r.email, [(g.name, g.email) for g in r.guardians], list(r.classes)) for r in plan.rows]


def outcomes(plan):
    return [pb.RowOutcome.Name(row.outcome).removeprefix("ROW_OUTCOME_").lower() for row in plan.rows]


def scanned(qr_code):
    picture = cv2.imdecode(np.frombuffer(b64decode(qr_code.partition(",")[2]), np.uint8), cv2.IMREAD_GRAYSCALE)
    return cv2.QRCodeDetectorAruco().detectAndDecode(picture)[0]


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def desk(tmp_path_factory):
    async with Stack(tmp_path_factory.mktemp("roster") / "stack") as stack:
        await stack.start("studio", "progress")
        yield Desk(stack)


@pytest_asyncio.fixture(loop_scope="module")
async def cast(desk):
    return await new_studio(desk.stack)


@pytest.fixture
def send(desk, cast):
    def send(content, method="PreviewRoster", **answers):
        return desk(cast.owner, method, content=content if isinstance(content, bytes) else content.encode(), **answers)

    return send


@shared_loop
async def test_a_roster_as_people_save_it_plans_the_same_as_a_clean_one(send):
    german = ["SCHÜLER", "Geburtsdatum", "E-Mail", "Eltern", "E-Mail (Eltern)", "Kurs"]
    spellings = ("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m/%d/%y", "%d-%b-%y", "%dth %B %Y", "%Y%m%d", "%Y/%m/%d 00:00")
    for content in (
        csv(),
        csv(";", header=german),
        csv("\t", "%a, %b %d, %Y"),
        *(csv(dates=each) for each in spellings),
        "\ufeffStudents;;\r\n\r\n" + csv(";").replace("\n", "\r\n;;;;;\r\n"),
        "sep=;\n" + csv(" ; ").replace("ë", "e\N{COMBINING DIAERESIS}"),
        csv().replace(",,", ",n/a,") + csv().splitlines()[0],
        xlsx_bytes({"Fees": [["Class", "Fee"], ["Jazz", 9]], "Dancers": [["Spring"], [], HEADER, *ROWS]}),
    ):
        plan = await send(content)
        assert (told(plan), plan.problems) == (EXPECTED, []), content
        assert (plan.new_students, plan.new_guardians, plan.new_classes) == (3, 1, ["<b>Tap", "Jazz"])


@shared_loop
async def test_an_import_keeps_no_birth_date_and_a_second_one_adds_nothing(desk, cast, send):
    assert outcomes(await send(csv(), "ImportRoster")) == ["added"] * 3
    assert outcomes(await send(csv(";").replace("Zoë Älder", "ALDER, Zoe"), "ImportRoster")) == ["unchanged"] * 3

    page = await desk(cast.teacher, "SearchRoster", text="alder PARENT")
    assert [child.name for child in page.members[0].children] == ["=1+1", "Zoë Älder"]
    assert (await desk(cast.teacher, "SearchRoster")).found == 5 + 4
    classes = (await desk(cast.teacher, "ListClasses")).classes
    assert {each.name: len(each.dancer_ids) for each in classes} == {"Jazz": 2, "<b>Tap": 2}
    assert not files_holding(desk.stack.settings.folder, "1990-07-14")

    await desk(cast.owner, "RemoveMember", member_id=page.members[0].children[0].member_id)
    assert outcomes(await send(csv().replace("Jazz", "Ballet"))) == ["updated", "skipped", "unchanged"]


@shared_loop
async def test_an_ambiguous_date_is_asked_about_and_nothing_is_imported_meanwhile(desk, cast, send):
    roster = f"Name,Born\nOne,03/04/{YEAR - 9}\nTwo,{YEAR - 9}-01-02"
    plan = await send(roster)
    assert [each.date for each in plan.date_question.readings] == [f"{YEAR - 9}-04-03", f"{YEAR - 9}-03-04"]
    with pytest.raises(NotNowError, match=r"Nothing was imported.*line 2.*more than one way"):
        await send(roster, "ImportRoster")
    assert (await desk(cast.owner, "SearchRoster")).found == 5
    assert (await send(roster, "ImportRoster", date_order=pb.DATE_ORDER_MONTH_FIRST)).new_students == 2


@shared_loop
async def test_each_fault_is_named_with_its_line(send):
    for row, cause in {
        "One,31/02/2015,,,,": "not a birth date",
        f"One,{YEAR + 2}-01-01,,,,": "not a birth date",
        "One,42067,,,,": "Format the column as dates",
        f"One,{YEAR - 18},,,,": "minor or an adult",
        "One,,,Parent,a@example.org; b@example.org,": "not one email address",
        ",2015-01-01,,,,": "no name",
        "One,Two,,,,,Jazz": "more cells",
        "Mondays": "like a heading",
        "One,,birch@example.org,,,": "address of Adult Birch",
        "Zoë Älder,,,Parent Cedar,cedar@example.org,": "another Zoë Älder",
        '"One,,,,,\nTwo,,,,,': "quotes",
    }.items():
        (problem,) = (await send(csv() + row)).problems
        assert cause in problem, row
        assert f"line {5 + row.count(chr(10))}" in problem
    for content, cause in {csv().encode("cp1252"): "not UTF-8", b"\n": "is empty"}.items():
        with pytest.raises(InvalidError, match=cause):
            await send(content)


@shared_loop
async def test_the_owner_corrects_columns_leaves_rows_out_and_confirms_a_namesake(send):
    roster = "One Cedar,12,a@example.org\nOne Cedar,9,b@example.org\nNot wanted,x,"
    assert "No column of names" in (await send(roster)).problems[0]
    columns = [pb.ROSTER_COLUMN_NAME, pb.ROSTER_COLUMN_AGE, pb.ROSTER_COLUMN_GUARDIAN_EMAIL]
    answers = {"no_header": True, "columns": columns, "skipped_lines": [3]}
    assert outcomes(await send(roster, **answers)) == ["added", "problem", "skipped"]
    assert (await send(roster, "ImportRoster", confirmed_lines=[2], **answers)).new_students == 2
    assert outcomes(await send(roster, **answers)) == ["unchanged", "unchanged", "skipped"]


@shared_loop
async def test_guardians_with_no_address_are_shared_only_within_a_family(send):
    roster = "Name,Parent\nOne Elm,Parent Elm\nTwo Elm,Parent Elm\nThree Fir,Parent Elm\nFour Elm,Mum\nFive Elm,Mum"
    assert (await send(roster, "ImportRoster")).new_guardians == 4
    assert outcomes(await send(roster)) == ["unchanged"] * 5


@shared_loop
async def test_a_roster_that_needs_too_many_seats_adds_nobody(desk, cast, send):
    await desk(OPERATOR, "SetPlan", studio_id=cast.studio_id, plan={"seats": 4, "storage_mb": 9})
    with pytest.raises(NotNowError, match="need 3 seats, and the plan has 2 free"):
        await send(csv(), "ImportRoster")
    assert (await send(csv(), "ImportRoster", skipped_lines=[4])).new_students == 2


async def test_nobody_is_imported_while_the_classes_cannot_be_reached_and_search_pages_by_name(either_stack):
    desk, cast = await Desk.open(either_stack)
    with pytest.raises(UnavailableError):
        await desk(cast.owner, "ImportRoster", content=csv().encode())
    await desk(cast.owner, "ImportRoster", content="Name\nzed\nÉmile\nEve".encode())
    found = await desk.every(cast.teacher, "SearchRoster", "members", standing=pb.STANDING_NO_GUARDIAN)
    assert [each.member.name for each in found] == ["Émile", "Eve", "zed"]


@shared_loop
async def test_links_go_once_to_everyone_who_lacks_one_and_their_codes_scan(desk, cast, send):
    await send(csv(), "ImportRoster")
    first = (await desk(cast.teacher, "RequestEveryConsent")).slips
    assert [(slip.child_name, slip.mailed) for slip in first] == [("=1+1", False), ("Zoë Älder", False)]
    assert not (await desk(cast.teacher, "RequestEveryConsent")).slips
    await desk(None, "AnswerConsent", token=token_in(scanned(first[0].qr_code)), consent={"recording": False})
    assert [slip.child_name for slip in (await desk(cast.teacher, "RequestEveryConsent", again=True)).slips] == [
        "Zoë Älder"
    ]
    with pytest.raises(NotFoundError):
        await desk(None, "DescribeLink", token=token_in(first[1].url))
    counts = {each.standing: each.members for each in (await desk(cast.owner, "SearchRoster")).counts}
    assert [counts[each] for each in (pb.STANDING_AGREED, pb.STANDING_REFUSED, pb.STANDING_ASKED)] == [1, 1, 1]

    # A teacher must not get hold of a link to a teacher's or an owner's account.
    invited = [slip.name.split()[0] for slip in (await desk(cast.teacher, "InviteEveryone")).slips]
    assert invited == ["Adult", "Guardian", "Parent"]
    assert [slip.name.split()[0] for slip in (await desk(cast.owner, "InviteEveryone")).slips] == ["Teacher"]


@shared_loop
async def test_a_cards_pin_works_on_a_shared_screen_and_its_code_holds_only_the_address(desk, cast):
    made = await desk(cast.teacher, "MakeSignInCards")
    assert (len(made.cards), scanned(made.qr_code)) == (2, desk.stack.settings.public_url)
    assert not (await desk(cast.teacher, "MakeSignInCards")).cards
    (card,) = (await desk(cast.teacher, "MakeSignInCards", member_ids=[cast.child.member_id], renew=True)).cards
    with pytest.raises(NotSignedInError):
        await desk(None, "SwitchToDancer", member_id=cast.child.member_id, pin=card.pin)
    screen = await desk.holder(await desk.device(cast.teacher, shared=True))
    assert (
        await desk(screen, "SwitchToDancer", member_id=cast.child.member_id, pin=card.pin)
    ).role == Role.ROLE_STUDENT


@pytest.mark.parametrize(
    ("headings", "columns"),
    [
        ("First Name,Surname,D.O.B.,Contact name", "first_name last_name birth_date ignored"),
        ("Nom,Prénom,Date de naissance,Cours", "last_name first_name birth_date class"),
        ("Dancer,Age,Parent,Email,Parent,Email", "name age G_name G_email second_G_name second_G_email"),
        ("Parent email,Parent name,Email,Name", "G_email G_name email name"),
        ("Child's name,Mother,Father,Mother's e-mail", "name G_name second_G_name G_email"),
        ("Name,Parent/Guardian 2 Email,Class 1,Class 2", "name G_email class class"),
        ("Name,Emergency contact email,Parent address,Parent phone,Student year", "name" + " ignored" * 4),
    ],
)
def test_columns_are_known_by_their_usual_names(headings, columns):
    assert recognise(headings.split(",")) == columns.replace("G", "guardian").split()


@given(
    st.dates(date(1935, 1, 1), date(2025, 12, 31)), st.sampled_from(["%d/%m/%y", "%m-%d-%Y", "%y.%m.%d", "%d %b %y"])
)
def test_a_date_is_read_rightly_or_asked_about(born, spelling):
    text = f"{born:{spelling}}"
    assert born in readings(text, TODAY).values()
    column = DateColumn({1: text}, pb.DATE_ORDER_UNSPECIFIED, TODAY)
    assert column.birth(1) == (None if column.question else born)


def test_other_rows_settle_a_dates_order_unless_it_decides_who_is_a_minor():
    column = DateColumn({1: "24/03/2015", 2: "03/04/2015", 3: "01/02/2009"}, pb.DATE_ORDER_UNSPECIFIED, TODAY)
    assert (column.birth(2), column.birth(3), column.question.line) == (date(2015, 4, 3), None, 3)
    assert [years_old(date(2009, 1, day), TODAY) for day in (15, 16)] == [18, 17]
