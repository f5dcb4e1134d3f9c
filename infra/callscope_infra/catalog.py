"""The report files as Athena's tables, and the workgroup that queries them."""

from aws_cdk import Duration, Stack
from aws_cdk import aws_athena as athena
from aws_cdk import aws_glue as glue
from aws_cdk import aws_iam as iam
from aws_cdk import aws_s3 as s3
from constructs import Construct

from callscope.reports.export import FOLDER, QUERY_RESULTS
from callscope.reports.tables import TABLES, Row
from callscope_infra.function import allow


class Catalog(Construct):
    def __init__(self, scope: Construct, name: str, *, bucket: s3.Bucket) -> None:
        super().__init__(scope, name)
        stack, self._bucket = Stack.of(self), bucket
        self.database, self.workgroup = stack.stack_name.lower().replace("-", "_"), stack.stack_name
        database = glue.CfnDatabase(
            self,
            "Database",
            catalog_id=stack.account,
            database_input=glue.CfnDatabase.DatabaseInputProperty(name=self.database),
        )
        for row in TABLES.values():
            glue.CfnTable(
                self, row.table, catalog_id=stack.account, database_name=database.ref, table_input=self._table(row)
            )
        bucket.add_lifecycle_rule(prefix=QUERY_RESULTS, expiration=Duration.days(1))
        kind, key = athena.CfnWorkGroup, bucket.encryption_key
        results = kind.ResultConfigurationProperty(
            output_location=bucket.s3_url_for_object(QUERY_RESULTS),
            encryption_configuration=kind.EncryptionConfigurationProperty(
                encryption_option="SSE_KMS" if key else "SSE_S3", kms_key=key.key_arn if key else None
            ),
        )
        kind(
            self,
            "Workgroup",
            name=self.workgroup,
            recursive_delete_option=True,
            work_group_configuration=kind.WorkGroupConfigurationProperty(
                enforce_work_group_configuration=True, result_configuration=results
            ),
        )

    def query_statements(self) -> list[iam.PolicyStatement]:
        arn, bucket = Stack.of(self).format_arn, self._bucket
        queries = "GetWorkGroup StartQueryExecution StopQueryExecution GetQueryExecution"
        queries += " GetQueryResults GetQueryResultsStream"
        browsing = "GetDataCatalog GetDatabase GetTableMetadata ListDatabases ListTableMetadata"
        in_glue = ("catalog", f"database/{self.database}", f"table/{self.database}/*")
        return [
            allow(_of("athena", queries), arn(service="athena", resource=f"workgroup/{self.workgroup}")),
            allow(_of("athena", browsing), arn(service="athena", resource="datacatalog/AwsDataCatalog")),
            allow(
                _of("glue", "GetDatabase GetDatabases GetTable GetTables GetPartitions"),
                *(arn(service="glue", resource=one) for one in in_glue),
            ),
            allow("s3:GetBucketLocation s3:ListBucket s3:ListBucketMultipartUploads", bucket.bucket_arn),
            allow("s3:GetObject", bucket.arn_for_objects(f"{FOLDER}*")),
            allow(
                _of("s3", "GetObject PutObject AbortMultipartUpload ListMultipartUploadParts"),
                bucket.arn_for_objects(f"{QUERY_RESULTS}*"),
            ),
        ]

    def _table(self, row: type[Row]) -> glue.CfnTable.TableInputProperty:
        kind = glue.CfnTable
        columns = [
            kind.ColumnProperty(name=name, type="string" if sql_type == "VARCHAR" else sql_type.lower())
            for name, sql_type in row.columns().items()
        ]
        files = kind.StorageDescriptorProperty(
            columns=columns,
            location=self._bucket.s3_url_for_object(f"{FOLDER}{row.table}/"),
            input_format="org.apache.hadoop.mapred.TextInputFormat",
            output_format="org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat",
            serde_info=kind.SerdeInfoProperty(serialization_library="org.openx.data.jsonserde.JsonSerDe"),
        )
        return kind.TableInputProperty(
            name=row.table, table_type="EXTERNAL_TABLE", parameters={"classification": "json"}, storage_descriptor=files
        )


def _of(service: str, actions: str) -> str:
    return " ".join(f"{service}:{action}" for action in actions.split())
