"""Where a centre drops what is not a transcript: surveys, reviews, scorecards, topic rules and business tables."""

from aws_cdk import aws_events as events
from aws_cdk import aws_iam as iam
from constructs import Construct

from callscope_infra.function import allow
from callscope_infra.storage import Storage, announce_objects, arrivals_rule


class SetupBucket(Construct):
    """Apart from the inbox, so that whoever may drop transcripts cannot change how they are judged."""

    def __init__(self, scope: Construct, name: str, *, storage: Storage) -> None:
        super().__init__(scope, name)
        self.bucket = storage.bucket(self, "Bucket")
        announce_objects(self.bucket)

    def hand_over(self, name: str, prefixes: list[str], target: events.IRuleTarget) -> list[iam.PolicyStatement]:
        """Sends arrivals under the prefixes to the target, and returns what it needs to read them."""
        arrivals_rule(self, name, self.bucket, prefixes, target)
        objects = [self.bucket.arn_for_objects(f"{prefix}*") for prefix in prefixes]
        return [allow("s3:GetObject", *objects), allow("s3:ListBucket", self.bucket.bucket_arn)]
