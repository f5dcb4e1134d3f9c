"""The CDK app. Needs the `infra` extra."""
