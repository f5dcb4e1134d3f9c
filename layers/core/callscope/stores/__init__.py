"""Where results are kept: SQLite on a laptop, DynamoDB and S3 in the cloud."""
