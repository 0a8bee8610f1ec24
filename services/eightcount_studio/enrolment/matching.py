"""Decides who on a roster is a member already, so that importing it again adds nobody. It asks rather than guess."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from itertools import chain

from eightcount_api.ids import new_id
from eightcount_api.v1 import roster_pb2 as pb
from eightcount_api.v1.options_pb2 import Role
from eightcount_studio.enrolment.census import Person
from eightcount_studio.enrolment.entries import Entry, RowError
from eightcount_studio.enrolment.spelling import folded, name_key

_MAX_GUARDIANS = 4
_MAX_NAMESAKES = 50


class Matching:
    """The studio as it would be after each row. It adds people, ties and missing addresses, and changes nothing."""

    def __init__(self, members: Iterable[Person], classes: dict[str, set[str]]) -> None:
        """`classes` has each class's members' ids, by its name."""
        self.added: list[Person] = []
        self.addressed: list[Person] = []
        self.ties: list[tuple[Person, Person]] = []  # child, guardian
        self.joining: defaultdict[str, list[str]] = defaultdict(list)  # as `classes`
        self._classes = {folded(name): (name, set(ids)) for name, ids in classes.items()}
        self._by_email: dict[str, Person] = {}
        self._by_name: defaultdict[str, list[Person]] = defaultdict(list)
        self._children: defaultdict[Person, list[Person]] = defaultdict(list)
        self._births: dict[Person, date] = {}
        # Last, so that an address finds the member who has it now.
        for member in sorted(members, key=lambda each: not each.removed):
            self._know(member)
            for guardian in member.guardians:
                self._children[guardian].append(member)

    def place_all(self, entries: list[Entry]) -> None:
        # Adults first, so that a child's guardian is found among them wherever their own row stands.
        for entry in sorted(entries, key=lambda each: each.row.minor):
            if not entry.row.outcome:
                try:
                    self._place(entry)
                except RowError as error:
                    entry.refuse(error)

    def _place(self, entry: Entry) -> None:
        row, before = entry.row, self._changes()
        known = self._find(entry)
        if known and known.removed:
            row.outcome = pb.ROW_OUTCOME_SKIPPED
            row.notes.append("They were removed from the studio. To bring them back, restore them under Members.")
            return
        if known and (known.role != row.role or (entry.knows_age and known.minor != row.minor)):
            row.notes.append("An import does not change a member's role or age. Change it on their page.")
        if not known:
            _check_new(entry)
        person = known or self._add(row.name, row.email, row.role, row.minor)
        row.role, row.minor = Role.ValueType(person.role), person.minor
        if entry.birth:
            self._births[person] = entry.birth
        self._give_address(person, row.email)
        self._tie_guardians(entry, person)
        self._join_classes(row, person)
        is_updated = self._changes() != before
        row.outcome = (
            (pb.ROW_OUTCOME_UPDATED if is_updated else pb.ROW_OUTCOME_UNCHANGED) if known else pb.ROW_OUTCOME_ADDED
        )

    def _changes(self) -> int:
        return len(self.addressed) + len(self.ties) + sum(map(len, self.joining.values()))

    def _find(self, entry: Entry) -> Person | None:
        row = entry.row
        namesakes = self._by_name[name_key(row.name)]
        holder = self._by_email.get(row.email)
        if holder and holder not in namesakes and not holder.removed:
            remedy = "If the column holds parents' addresses, set it to Guardian's email. Otherwise correct the row"
            raise RowError(f"{row.email} is the address of {holder.name}. {remedy}.")
        # A child is often named after a parent.
        namesakes = [each for each in namesakes if each.minor or not row.minor or each.role == Role.ROLE_STUDENT]
        if holder and holder in namesakes:
            return holder
        if holder and not holder.removed:
            raise RowError(f"{row.email} is an adult's address. Give the birth date, or leave the child's address out.")
        if row.role != Role.ROLE_STUDENT:
            namesakes = [each for each in namesakes if not each.minor]
        contacts = _contacts(row.email, entry.guardians if row.minor else [])
        fitting = [each for each in namesakes if self._fits(each, entry, contacts, alone=len(namesakes) == 1)]
        if len(fitting) == 1:
            return fitting[0]
        if fitting or not (entry.confirmed or all(self._is_other(each, entry, contacts) for each in namesakes)):
            remedy = "If this is someone else, confirm it. If not, make their details agree, or leave the row out"
            raise RowError(f"There is another {row.name}, with other details. {remedy}.", confirmable=not fitting)
        return None

    def _fits(self, person: Person, entry: Entry, contacts: set[str], *, alone: bool) -> bool:
        if entry.birth and person in self._births:
            if entry.birth != self._births[person]:
                return False
            alone, contacts = True, set()
        if entry.row.email and person.email and entry.row.email != person.email:
            return False
        own = _contacts(person.email, person.guardians)
        return bool(own & contacts) or (alone and not (own and contacts))

    def _is_other(self, person: Person, entry: Entry, contacts: set[str]) -> bool:
        """With another birthday and another family, there is no need to ask."""
        own = _contacts(person.email, person.guardians)
        is_born_apart = entry.birth and self._births.get(person, entry.birth) != entry.birth
        return bool(is_born_apart and own and contacts and own.isdisjoint(contacts))

    def _tie_guardians(self, entry: Entry, child: Person) -> None:
        notes = entry.row.notes
        if not child.minor:
            notes.extend(["An adult needs no guardian, so none is added."] if entry.guardians else [])
            return
        for named in entry.guardians:
            guardian = self._guardian(named, child)
            if guardian.removed:
                notes.append(f"{guardian.name} was removed from the studio, and is not brought back.")
                continue
            if named.name and name_key(named.name) != name_key(guardian.name):
                notes.append(f"{named.email} is the address of {guardian.name}, who stands for {named.name}.")
            if guardian not in child.guardians:
                if len(child.guardians) >= _MAX_GUARDIANS:
                    raise RowError(f"A child can have {_MAX_GUARDIANS} guardians. Unlink one on their page first.")
                child.guardians.append(guardian)
                self._children[guardian].append(child)
                self.ties.append((child, guardian))
            entry.row.guardians.add(name=guardian.name, email=guardian.email)
        if not child.guardians:
            notes.append("Nobody can record them until a guardian is added, and agrees.")

    def _guardian(self, named: pb.Relative, child: Person) -> Person:
        if holder := self._by_email.get(named.email):
            if holder.minor:
                raise RowError(f"{named.email} is the address of {holder.name}, a minor. Give the guardian their own.")
            return holder
        key = name_key(named.name)
        own = [each for each in child.guardians if name_key(each.name) == key]
        if own and named.email and own[0].email:
            raise RowError(f"Their guardian {own[0].name} has the address {own[0].email}. Make the two agree.")
        # "Mum" is nobody in particular.
        namesakes = self._by_name[key][:_MAX_NAMESAKES] if " " in key else []
        shared = (each for each in namesakes if not (named.email and each.email) and self._has_sibling(each, child))
        if known := next(chain(own, shared), None):
            self._give_address(known, named.email)
            return known
        # A name such as "Parent of Ann" would outlive Ann's erasure.
        return self._add(named.name or named.email, named.email, Role.ROLE_GUARDIAN, minor=False)

    def _has_sibling(self, guardian: Person, child: Person) -> bool:
        """A name alone must not show one family's child to another, so it takes a shared surname or guardian too."""
        surname = _surname(child.name)
        return any(
            (surname and surname == _surname(other.name)) or set(other.guardians) & set(child.guardians)
            for other in self._children[guardian]
        )

    def _join_classes(self, row: pb.RosterRow, person: Person) -> None:
        if person.role != Role.ROLE_STUDENT:
            row.ClearField("classes")
        for at, typed in enumerate(row.classes):
            name, ids = self._classes.setdefault(folded(typed), (typed, set()))
            row.classes[at] = name
            if person.member_id not in ids:
                ids.add(person.member_id)
                self.joining[name].append(person.member_id)

    def _add(self, name: str, email: str, role: int, minor: bool) -> Person:
        self.added.append(person := Person(new_id(), name, email, role, minor))
        self._know(person)
        return person

    def _give_address(self, person: Person, email: str) -> None:
        if email and not person.email and not person.removed:
            person.email, self._by_email[email] = email, person
            self.addressed.append(person)

    def _know(self, person: Person) -> None:
        self._by_name[name_key(person.name)].append(person)
        if person.email:
            self._by_email[person.email] = person


def _check_new(entry: Entry) -> None:
    if entry.row.role == Role.ROLE_OWNER:
        raise RowError("An import adds no owners. Leave the row out, and add them under Members.")
    if entry.is_lone and not entry.confirmed:
        raise RowError("It has only one cell, like a heading. Leave it out, or confirm it.", confirmable=True)
    if entry.row.minor and not entry.knows_age:
        entry.row.notes.append("With no birth date or age, they count as a minor.")


def _contacts(email: str, guardians: Iterable[Person | pb.Relative]) -> set[str]:
    """What tells one family from another. "Mum" does not."""
    names = {name_key(each.name) for each in guardians if " " in each.name}
    return {email, *names, *(each.email for each in guardians)} - {""}


def _surname(name: str) -> str:
    last, comma, _ = folded(name).partition(",")
    return last if comma else "".join(last.split()[1:][-1:])
