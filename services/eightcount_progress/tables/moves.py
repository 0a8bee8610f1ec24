"""What is kept for finding moves."""

from eightcount_progress.tables.takes import OfTake, Row


class DescribedRow(OfTake, Row):
    """The take's folder holds its video's descriptors."""

    __tablename__ = "progress_described_takes"
