import json
import re
from collections import defaultdict
from types import SimpleNamespace

import cfnlint.api
import numpy as np
import pytest

from benchmarks import cost
from callscope.errors import CallscopeError
from callscope_infra.config import Config
from callscope_infra.layer import LAMBDA_LIMIT_BYTES, size_of
from tests.support import ROOT

# Only these have no resource of their own.
UNSCOPED = re.compile(
    "logs:.*(LogDeliver|ResourcePolic|DescribeLogGroups)|cloudwatch:PutMetricData|ecr:GetAuth|sagemaker:ListTags|dynamodb:ListStreams"
)


def template_in(assembly):
    (outermost,) = (path for path in assembly.glob("*.template.json") if ".nested." not in path.name)
    return outermost.read_text()


def resources(assembly, *kinds):
    found = [one for one in json.loads(template_in(assembly))["Resources"].values() if one["Type"].endswith(kinds)]
    assert found
    return found


def statements(assembly, kind):
    return [one for policy in resources(assembly, kind) for one in policy["Properties"]["PolicyDocument"]["Statement"]]


@pytest.mark.parametrize("which", ["assembly", "second_assembly", "with_every_option"])
def test_clean_under_cfn_lint_and_cdk_nag(request, which):
    assembly = request.getfixturevalue(which)
    # W3005 objects to the DependsOn that CDK itself adds.
    for template in assembly.glob("*.template.json"):
        assert [str(match) for match in cfnlint.api.lint(template.read_text()) if match.rule.id != "W3005"] == []
    reports = json.loads((assembly / "validation-report.json").read_text())["pluginReports"]
    assert [violation for report in reports for violation in report["violations"]] == []


def test_data_is_encrypted_private_and_outlives_the_stack(assembly):
    held = json.loads(template_in(assembly))["Resources"]
    kept = [
        one
        for name, one in held.items()
        if one["Type"].endswith(("::Bucket", "DB::Table", "::Secret"))
        and not name.startswith(("FeedRows", "StoreLive"))
    ]
    assert [one["DeletionPolicy"] for one in kept] == ["Retain"] * 9
    backups = (one["Properties"].get("PointInTimeRecoverySpecification") for one in kept)
    assert [one for one in backups if one] == [{"PointInTimeRecoveryEnabled": True}] * 3
    for bucket in resources(assembly, "::Bucket"):
        assert bucket["Properties"]["BucketEncryption"]
        assert all(bucket["Properties"]["PublicAccessBlockConfiguration"].values())
    assert all(queue["Properties"]["SqsManagedSseEnabled"] for queue in resources(assembly, "::Queue"))


def test_roles_name_their_actions_and_resources(assembly):
    for statement in statements(assembly, "IAM::Policy"):
        assert "*" not in json.dumps(statement["Action"])
        assert statement["Resource"] != "*" or all(map(UNSCOPED.match, np.ravel(statement["Action"])))
    assert not any("ManagedPolicyArns" in role["Properties"] for role in resources(assembly, "IAM::Role"))


def test_only_the_stacks_own_rule_may_send_to_its_queues(assembly):
    allowed = [one for one in statements(assembly, "::QueuePolicy") if one["Effect"] == "Allow"]
    assert len(allowed) >= 3
    for statement in allowed:
        assert statement["Principal"] == {"Service": "events.amazonaws.com"}
        assert "aws:SourceArn" in statement["Condition"]["ArnEquals"]


def test_the_function_that_callers_reach_can_read_no_call(assembly):
    template = json.loads(template_in(assembly))["Resources"]
    (policy,) = [one for name, one in template.items() if "NextQuestion" in name and one["Type"].endswith("::Policy")]
    assert not any(word in json.dumps(policy) for word in ("Transcripts", "Results", "Inbox", "s3:PutObject"))


def test_an_existing_bucket_is_watched_and_read_only_under_its_prefix(with_every_option):
    (rule,) = [one for one in resources(with_every_option, "Events::Rule") if "acme-connect" in json.dumps(one)]
    assert rule["Properties"]["EventPattern"]["detail"] == {
        "bucket": {"name": ["acme-connect"]},
        "object": {"key": [{"prefix": "Analysis/Voice/"}]},
    }
    on_it = [one for one in statements(with_every_option, "IAM::Policy") if "acme-connect" in json.dumps(one)]
    assert {one["Action"] for one in on_it} == {"s3:GetObject", "s3:ListBucket"}
    assert "acme-connect/Analysis/Voice/*" in json.dumps(on_it)
    assert "Europe/Dublin" in template_in(with_every_option)


def test_one_setting_adds_an_endpoint_that_sleeps_wakes_and_raises_an_alarm(assembly, with_every_option):
    assert "AWS::SageMaker" not in "".join(path.read_text() for path in assembly.glob("*.template.json"))
    assert "GPU_ENDPOINT" not in template_in(assembly)
    assert template_in(with_every_option).count("GPU_ENDPOINT") == 2
    (nested,) = with_every_option.glob("*Gpu*.template.json")
    found = defaultdict(list)
    for one in json.loads(nested.read_text())["Resources"].values():
        found[one["Type"].rpartition("::")[2]].append(one.get("Properties"))
    (config,), (target,) = found["EndpointConfig"], found["ScalableTarget"]
    assert config["ProductionVariants"][0]["InstanceType"] == "ml.g6.xlarge"
    assert config["AsyncInferenceConfig"]["OutputConfig"]["NotificationConfig"].keys() == {"SuccessTopic", "ErrorTopic"}
    assert target["MinCapacity"] == 0
    assert {one["PolicyType"] for one in found["ScalingPolicy"]} == {"StepScaling", "TargetTrackingScaling"}
    assert [one["MetricName"] for one in found["Alarm"] if one["AlarmActions"]] == ["HasBacklogWithoutCapacity"]
    assert "GpuFallbacks" in {one["Properties"]["MetricName"] for one in resources(with_every_option, "::Alarm")}
    (stream,) = (one for one in found["EventSourceMapping"] if "FilterCriteria" in one)
    sample = json.loads((ROOT / "events/gpu-requests.json").read_text())["Records"][0]["dynamodb"]["NewImage"]
    pattern = json.loads(stream["FilterCriteria"]["Filters"][0]["Pattern"])["dynamodb"]["NewImage"]
    assert pattern["unavailable"]["M"]["quality"]["S"] == [sample["unavailable"]["M"]["quality"]["S"]]
    (runner,) = (one for one in found["Policy"] if "ecr:" in json.dumps(one))
    assert not any(word in json.dumps(runner) for word in ("dynamodb", "transcripts/", "documents/"))


def test_an_upgrade_replaces_nothing_that_holds_data(assembly):
    """CloudFormation would make an empty one in place of any whose logical id had changed."""
    released = json.loads((ROOT / "tests/stored_formats/2/resources.json").read_text())
    assert set(released) <= json.loads(template_in(assembly))["Resources"].keys()


def test_every_bucket_queue_and_topic_refuses_plain_http_and_trusts_no_stranger(with_every_option):
    for kind in ("Bucket", "Queue", "Topic"):
        found = statements(with_every_option, f"::{kind}Policy")
        denials = [
            one for one in found if one["Effect"] == "Deny" and "aws:SecureTransport" in one["Condition"]["Bool"]
        ]
        assert len(denials) == len(resources(with_every_option, f"::{kind}"))
        for statement in (one for one in found if one["Effect"] == "Allow"):
            assert list(statement["Principal"]) == ["Service"]
            assert re.search("aws:Source(Arn|Account)", json.dumps(statement["Condition"]))
    assert all("SourceArn" in one["Properties"] for one in resources(with_every_option, "Lambda::Permission"))


def test_a_customer_managed_key_covers_all_that_holds_data_and_outlives_the_stack(second_assembly):
    held = json.loads(template_in(second_assembly))["Resources"]
    ((name, key),) = ((name, one) for name, one in held.items() if one["Type"].endswith("::Key"))
    kinds = ("::Bucket", "DB::Table", "::Queue", "::Topic", "::Secret", "::LogGroup", "::WorkGroup")
    without = [logical for logical, one in held.items() if one["Type"].endswith(kinds) and name not in json.dumps(one)]
    assert [logical[:10] for logical in without] == ["AccessLogs"]
    assert (key["DeletionPolicy"], key["Properties"]["EnableKeyRotation"]) == ("Retain", True)


def test_alarms_watch_every_function_and_queue_and_tell_the_topic(assembly):
    held, alarms = json.loads(template_in(assembly))["Resources"], resources(assembly, "::Alarm")
    watched = [name for name, one in held.items() if one["Type"].endswith(("::Function", "::Queue"))]
    assert [name for name in watched if name not in json.dumps(alarms)] == []
    assert {"ExportBacklog", "IteratorAge", "Retries"} <= {one["Properties"]["MetricName"] for one in alarms}
    assert all("AlertsTopic" in json.dumps(one["Properties"]["AlarmActions"]) for one in alarms)
    assert len(alarms) == cost.ALARMS


def test_it_fits_a_new_accounts_lambda_quotas(assembly):
    functions = [one["Properties"] for one in resources(assembly, "Lambda::Function")]
    assert max(one["MemorySize"] for one in functions) <= 3008
    assert not any("ReservedConcurrentExecutions" in one for one in functions)
    triggers = [one["Properties"].get("ScalingConfig", {}) for one in resources(assembly, "::EventSourceMapping")]
    assert sum(one.get("MaximumConcurrency", 0) for one in triggers) <= 10


def test_logs_are_kept_as_long_as_the_setting_says(assembly, with_every_option):
    for synthesized, days in ((assembly, 90), (with_every_option, 30)):
        assert {one["Properties"]["RetentionInDays"] for one in resources(synthesized, "::LogGroup")} == {days}


def test_a_function_with_its_layer_fits_in_lambda(assembly):
    assert 50 * 2**20 < sum(size_of(path) for path in assembly.glob("asset.*") if path.is_dir()) < LAMBDA_LIMIT_BYTES


@pytest.mark.parametrize(
    "context",
    [
        {"time_zone": "Paris"},
        {"inbox_bucket": "s3://acme"},
        {"max_concurrency": 1},
        {"log_days": 45},
        {"kms_key": "yes"},
        {"retention_days": 0},
    ],
)
def test_a_wrong_setting_stops_the_synthesis(context):
    with pytest.raises(CallscopeError, match=next(iter(context))):
        Config.from_context(SimpleNamespace(try_get_context=context.get))
