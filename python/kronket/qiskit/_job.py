"""The job that every `run` returns."""

import uuid
from typing import Any

from qiskit.primitives import BasePrimitiveJob
from qiskit.providers import BackendV2, JobError, JobStatus, JobV1


def new_job_id() -> str:
    return str(uuid.uuid4())


class FinishedJob(JobV1, BasePrimitiveJob):
    """The work is done on the calling thread before this exists, because only that thread hears Ctrl-C."""

    def __init__(self, backend: BackendV2, job_id: str, result: Any) -> None:
        JobV1.__init__(self, backend, job_id)
        self._result = result

    def result(self, timeout: float | None = None) -> Any:
        return self._result

    def status(self) -> JobStatus:
        return JobStatus.DONE

    def cancel(self) -> bool:
        return False

    def submit(self) -> None:
        raise JobError("this job has run already")
