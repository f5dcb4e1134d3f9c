"""A stack's tables and buckets. Everything here needs boto3."""
