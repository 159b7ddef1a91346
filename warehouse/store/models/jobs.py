"""What scheduled jobs keep: when each result arrived, and what each job has reported."""

from datetime import datetime

from sqlalchemy.orm import Mapped

from warehouse.store.models.base import Base, Long, column, described, key, mapper_key


class Arrival(Base):
    __tablename__ = "arrivals"
    __table_args__ = described("One row per run, cell and time at which a job found new trials.")

    arrival_id: Mapped[int] = key("The arrival, counting from 1.")
    seen_at: Mapped[datetime] = column("When the job started, in UTC.")


class ArrivedTrial(Base):
    __tablename__ = "arrived_trials"
    __table_args__ = described("One row per trial that any job has seen.")
    __mapper_args__ = mapper_key("trial_key")

    trial_key: Mapped[Long] = column("Digest of the trial, which stays when it is archived.")
    arrival_id: Mapped[int] = column("The arrival.", refers_to="arrivals.arrival_id")


class JobState(Base):
    __tablename__ = "job_states"
    __table_args__ = described("One row per job that has written a report.")

    job: Mapped[str] = key("The job file's path from the warehouse's folder.")
    memory: Mapped[str] = column("What it last reported, and its gates' verdicts, as JSON.")
