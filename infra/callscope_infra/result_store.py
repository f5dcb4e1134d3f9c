"""What the deployment keeps: results, redacted transcripts, file outcomes and the hashing key."""

from typing import cast

from aws_cdk import Duration, RemovalPolicy
from aws_cdk import aws_dynamodb as dynamodb
from aws_cdk import aws_iam as iam
from aws_cdk import aws_secretsmanager as secretsmanager
from constructs import Construct

from callscope.intake.records import LiveSummary
from callscope.stores.cloud.live import OPEN_INDEX, OPEN_KEY
from callscope.stores.cloud.store import FILES, NAMES, TOMBSTONES
from callscope_infra.exemptions import exempt
from callscope_infra.function import allow
from callscope_infra.storage import Storage, text_key


class ResultStore(Construct):
    def __init__(self, scope: Construct, name: str, *, storage: Storage) -> None:
        super().__init__(scope, name)
        self.results = storage.table(self, "Results", "id", streams=True)
        self.intake = storage.table(self, "Intake", "pk", "sk", streams=True)
        self.live = storage.table(self, "Live", "id", expires_by="expires_at", is_record=False)
        self.live.add_global_secondary_index(
            index_name=OPEN_INDEX,
            partition_key=text_key(OPEN_KEY),
            projection_type=dynamodb.ProjectionType.INCLUDE,
            non_key_attributes=[*sorted(LiveSummary.model_fields.keys() - {"id"}), "format_version"],
        )
        self.transcripts = storage.bucket(self, "Transcripts")
        # Payloads and data sets are deleted after use; this is for those that a fault left behind.
        self.transcripts.add_lifecycle_rule(prefix="sagemaker/", expiration=Duration.days(7))
        self.customer_key = secretsmanager.Secret(
            self,
            "CustomerKey",
            description="Callscope hashes customer identifiers with this key.",
            generate_secret_string=secretsmanager.SecretStringGenerator(exclude_punctuation=True, password_length=64),
            removal_policy=RemovalPolicy.RETAIN,
        )
        secret = cast(secretsmanager.CfnSecret, self.customer_key.node.default_child)
        secret.kms_key_id = storage.key.key_arn if storage.key else None
        exempt(self.customer_key, "SMG4", "A new key would give returning customers new hashes.")
        # The same ARN as `Ref` on AWS; the emulator's `Ref` gives only the name.
        self.key_arn = secret.attr_id

    @property
    def environment(self) -> dict[str, str]:
        return {
            "RESULTS_TABLE": self.results.table_name,
            "INTAKE_TABLE": self.intake.table_name,
            "LIVE_TABLE": self.live.table_name,
            "TRANSCRIPTS_BUCKET": self.transcripts.bucket_name,
        }

    def read_calls(self) -> list[iam.PolicyStatement]:
        return [
            allow("dynamodb:GetItem", self.results.table_arn),
            self.on_objects("s3:GetObject", "transcripts/", "documents/", "models/"),
            self.list_objects(),
        ]

    def on_objects(self, actions: str, *prefixes: str) -> iam.PolicyStatement:
        return allow(actions, *(self.transcripts.arn_for_objects(f"{prefix}*") for prefix in prefixes))

    def list_objects(self) -> iam.PolicyStatement:
        return allow("s3:ListBucket", self.transcripts.bucket_arn)

    def write_calls(self) -> list[iam.PolicyStatement]:
        return [
            *self.read_calls(),
            allow("dynamodb:PutItem", self.results.table_arn),
            self.on_intake("dynamodb:PutItem", NAMES),
            self.on_objects("s3:PutObject s3:DeleteObject", "transcripts/"),
        ]

    def scan_calls(self) -> iam.PolicyStatement:
        return allow("dynamodb:Scan", self.results.table_arn)

    def record_intake(self) -> iam.PolicyStatement:
        return self.on_intake("dynamodb:Query dynamodb:PutItem", NAMES, FILES)

    def read_tombstones(self) -> iam.PolicyStatement:
        """No function can write or remove one."""
        return self.on_intake("dynamodb:Query", TOMBSTONES)

    def on_intake(self, actions: str, *kinds: str) -> iam.PolicyStatement:
        statement = allow(actions, self.intake.table_arn)
        statement.add_condition("ForAllValues:StringLike", {"dynamodb:LeadingKeys": [f"{kind}*" for kind in kinds]})
        return statement

    def read_customer_key(self) -> iam.PolicyStatement:
        return allow("secretsmanager:GetSecretValue", self.key_arn)

    def write_documents(self, *prefixes: str) -> iam.PolicyStatement:
        return self.on_objects("s3:PutObject", *(f"documents/{prefix}" for prefix in prefixes))
