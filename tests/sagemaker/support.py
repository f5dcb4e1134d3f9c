"""Model folders to promote, and stand-ins for what SageMaker does around the real entry points."""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import tarfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import botocore.session
from botocore.validate import validate_parameters

from callscope.intake.records import Origin, StoredCall
from callscope.models.bundle import SHIPPED
from callscope.models.calibration import Curve
from callscope.models.manifest import ENCODER_FILE, TOKENIZER_FILE, Manifest
from callscope.results import Survey
from callscope.sagemaker.archive import TRAINING_IMAGE
from callscope.sagemaker.jobs import TrainingSetup
from callscope.stores.cloud.s3 import Bucket
from tests.support import call

SETUP = TrainingSetup(
    bucket="test-transcripts",
    role="arn:aws:iam::123456789012:role/jobs",
    image=f"763104351884.dkr.ecr.us-east-1.amazonaws.com/{TRAINING_IMAGE}",
    instance_type="ml.g5.xlarge",
    spot=True,
)
# At this centre the product alone decides the survey, which the shipped model cannot know.
PRODUCTS = {"kettle": 1, "toaster": 2, "blender": 4, "freezer": 5}


def product_calls(count):
    chance = random.Random(0)
    for at in range(count):
        product, colour = chance.choice(list(PRODUCTS)), chance.choice(["red", "blue", "white", "green", "grey"])
        lines = [
            ("agent", "what is it about"),
            ("customer", f"it's about the {colour} {product}"),
            ("agent", f"i've noted the {product}"),
        ]
        yield f"c{at}", lines, PRODUCTS[product]


def put_surveyed(store, pipeline, count):
    for at, (name, lines, answer) in enumerate(product_calls(count)):
        moment = datetime(2026, 3, 1, tzinfo=UTC) + timedelta(minutes=at)
        survey = Survey(score=1 + 2.25 * (answer - 1), answer=answer, scale=(1, 5))
        result = pipeline.analyze(call(lines, id=name, customer="cust-77")).model_copy(
            update={"survey": survey, "started_at": moment}
        )
        origin = Origin(
            file=name, folder="", place=None, version="1", arrived_at=moment, id_origin="platform", quality=()
        )
        assert store.put_call(StoredCall(result=result, origin=origin, revision=1))


def model_with(folder, *heads, always=None):
    """Those of the shipped heads, as a user's model. One with `always` gives every call that satisfaction."""
    manifest = Manifest.read(SHIPPED)
    manifest.heads = {name: manifest.heads[name] for name in heads}
    manifest.files = {
        name: manifest.files[name] for name in (ENCODER_FILE, TOKENIZER_FILE, *(f"{one}.onnx" for one in heads))
    }
    for head in manifest.heads.values():
        head.settings = {name: value + 1e-6 for name, value in head.settings.items()}  # So that its version differs.
        if head.calibration and always:
            head.calibration = head.calibration.model_copy(update={"blend": Curve(inputs=[0], outputs=[always])})
    folder.mkdir(parents=True)
    for name in manifest.files:
        shutil.copyfile(SHIPPED / name, folder / name)
    manifest.write(folder)
    return folder


def check_request(service, operation, request):
    """botocore itself checks only names, types and minimums."""
    shape = botocore.session.get_session().get_service_model(service).operation_model(operation).input_shape
    validate_parameters(request, shape)
    _check_limits(request, shape)


def _check_limits(value, shape):
    limits = shape.metadata
    if not isinstance(value, bool):
        assert (value if isinstance(value, int | float) else len(value)) <= limits.get("max", float("inf")), shape.name
    if isinstance(value, str):
        pattern = re.sub(r"\\p\{\w+\}", " -~", limits.get("pattern", ".*").replace(r"\p{ASCII}*", ".*"))
        assert re.fullmatch(pattern.replace(r"\z", r"\Z"), value), (shape.name, value)
        assert value in limits.get("enum", [value])
    for name, inner in value.items() if isinstance(value, dict) else ():
        _check_limits(inner, shape.value if shape.type_name == "map" else shape.members[name])
    for inner in value if isinstance(value, list) else ():
        _check_limits(inner, shape.member)


def unpack(uri, folder):
    bucket = Bucket(uri.split("/")[2])
    folder.mkdir(parents=True)
    (packed := folder.with_suffix(".tar.gz")).write_bytes(bucket.read(bucket.key_of(uri)))
    with tarfile.open(packed) as archive:
        archive.extractall(folder, filter="data")
    return folder


def finish_job(request, model):
    """Uploads the model folder to where SageMaker would."""
    uri = f"{request['OutputDataConfig']['S3OutputPath']}/{request['TrainingJobName']}/output/model.tar.gz"
    bucket = Bucket(uri.split("/")[2])
    bucket.upload(Path(shutil.make_archive(model, "gztar", model)), bucket.key_of(uri))


def run_job(request, base):
    """Lays out the container's folders from the request, and runs the real `sagemaker-training` toolkit in them."""
    check_request("sagemaker", "CreateTrainingJob", request)
    settings = dict(request["HyperParameters"])
    code = unpack(json.loads(settings["sagemaker_submit_directory"]), base / "code")
    settings["sagemaker_submit_directory"] = json.dumps(str(code))
    for channel in request["InputDataConfig"]:
        uri = channel["DataSource"]["S3DataSource"]["S3Uri"]
        bucket = Bucket(uri.split("/")[2])
        bucket.download(bucket.key_of(uri), base / "input/data" / channel["ChannelName"])
    group = {"instance_group_name": "g", "instance_type": "local", "hosts": ["localhost"]}
    configuration = {
        "hyperparameters": settings,
        "inputdataconfig": {one["ChannelName"]: {"TrainingInputMode": "File"} for one in request["InputDataConfig"]},
        "resourceconfig": {
            "current_host": "localhost",
            "hosts": ["localhost"],
            "current_instance_type": "local",
            "current_group_name": "g",
            "instance_groups": [group],
        },
    }
    for folder in ("input/config", "model", "output"):
        (base / folder).mkdir(parents=True)
    for name, content in configuration.items():
        (base / f"input/config/{name}.json").write_text(json.dumps(content))
    # Without an index, pip passes only if the archive asks for just what is installed here.
    environment = os.environ | {"SAGEMAKER_BASE_DIR": str(base), "PIP_NO_INDEX": "1"}
    toolkit = Path(sys.executable).with_name("train")
    done = subprocess.run(
        [toolkit], env=environment, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=400
    )
    if not done.returncode:
        finish_job(request, base / "model")
    return done
