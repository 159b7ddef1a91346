"""The notes that users put on trials."""

from sqlalchemy.orm import Mapped

from warehouse.store.models.base import Base, Long, column, described, mapper_key


class NoteOnTrial(Base):
    __tablename__ = "notes_on_trials"
    __table_args__ = described(
        "One row per trial and note that the user gave it, archived trials included."
    )
    __mapper_args__ = mapper_key("source", "trial_id", "key")

    source: Mapped[str] = column("The trial's source, as in trials.")
    trial_id: Mapped[Long] = column("The trial, as in trials.")
    key: Mapped[str] = column("The note's name, such as cause.")
    value: Mapped[str] = column("The note's text, never empty.")
