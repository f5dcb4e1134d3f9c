"""A training job: its request, its data and its output. The command line and the workflow share them."""

import json
import secrets
import tarfile
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path
from typing import Any, Self

from callscope.errors import ModelError
from callscope.feedback.topics import DISCOVERED
from callscope.intake.records import StoredCall
from callscope.models.manifest import MANIFEST_FILE
from callscope.results import Output
from callscope.sagemaker.archive import PROGRAM
from callscope.stores.cloud.s3 import Bucket
from callscope.stores.local.store import LocalStore
from callscope.stores.store import Store

JOBS, LAST_TRAINED, CHECKPOINTS = "sagemaker/jobs/", "last-trained/", "/opt/ml/checkpoints"
# Each of these channels is one folder. Any other is a list, with each file or folder under a number.
FOLDER_CHANNELS = ("store", "model", "encoder")

_HOURS = 3600
_METRICS = {"train:loss": r"Epoch \d+ of \d+: loss ([-0-9.]+)", "dev:loss": r"dev loss ([-0-9.]+)"}


class TrainingSetup(Output):
    """What a stack offers its jobs."""

    bucket: str
    role: str
    image: str
    instance_type: str
    spot: bool
    key: str | None = None
    """Without it, SageMaker would write its output under a key of AWS's."""


class Job(Output):
    name: str
    command: str

    @classmethod
    def new(cls, command: str) -> Self:
        name = f"callscope-{command}-{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"
        return cls(name=name, command=command)

    def key(self, part: str = "") -> str:
        return f"{JOBS}{self.name}/{part}"

    def request(
        self, setup: TrainingSetup, code: str, channels: Mapping[str, str], options: Mapping[str, object]
    ) -> dict[str, Any]:
        """For `CreateTrainingJob`. `channels` gives a prefix in the bucket for each option that takes files."""
        root = f"s3://{setup.bucket}/"
        settings = {
            **options,
            "command": self.command,
            "sagemaker_program": PROGRAM,
            "sagemaker_submit_directory": code,
        }
        return {
            "TrainingJobName": self.name,
            "RoleArn": setup.role,
            "AlgorithmSpecification": {
                "TrainingImage": setup.image,
                "TrainingInputMode": "File",
                "MetricDefinitions": [{"Name": name, "Regex": pattern} for name, pattern in _METRICS.items()],
            },
            "HyperParameters": {name: json.dumps(value) for name, value in settings.items()},
            "InputDataConfig": [
                {"ChannelName": name, "DataSource": {"S3DataSource": {"S3DataType": "S3Prefix", "S3Uri": root + key}}}
                for name, key in channels.items()
            ],
            # SageMaker adds the job's name.
            "OutputDataConfig": {"S3OutputPath": root + JOBS.rstrip("/")}
            | ({"KmsKeyId": setup.key} if setup.key else {}),
            "CheckpointConfig": {"S3Uri": root + self.key("checkpoints"), "LocalPath": CHECKPOINTS},
            "ResourceConfig": {"InstanceType": setup.instance_type, "InstanceCount": 1, "VolumeSizeInGB": 50},
            "EnableManagedSpotTraining": setup.spot,
            "StoppingCondition": {"MaxRuntimeInSeconds": 12 * _HOURS}
            | ({"MaxWaitTimeInSeconds": 24 * _HOURS} if setup.spot else {}),
        }

    def fetch_model(self, bucket: Bucket, folder: Path) -> bool:
        """False if the job wrote none, having found it no better."""
        if (packed := bucket.read(self.key("output/model.tar.gz"))) is None:
            return False
        try:
            with tarfile.open(fileobj=BytesIO(packed)) as archive:
                if MANIFEST_FILE not in (name.removeprefix("./") for name in archive.getnames()):
                    return False
                archive.extractall(folder, filter="data")
        except (tarfile.TarError, EOFError) as error:
            raise ModelError(f"the output of {self.name} is damaged: {error}") from None
        return True


def copy_for_training(store: Store, calls: Iterable[StoredCall], folder: Path) -> None:
    """A data set is a local store, so a job reads it just as a laptop does. It holds only redacted text."""
    with LocalStore(folder) as copy:
        for name, text in store.documents().items():
            # The model in use travels in a channel of its own, and topics' examples quote calls outside the set.
            if not name.startswith(("models/", DISCOVERED)):
                copy.put_document(name, text)
        for call in calls:
            result = call.result.model_copy(update={"customer": None, "agent": None, "source": None})
            copy.put_call(call.model_copy(update={"result": result, "revision": 1}))
