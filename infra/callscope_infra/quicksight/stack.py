"""The QuickSight stack. Like the GPU's it is nested, so one setting adds it."""

from typing import Any

from aws_cdk import CfnResource, NestedStack
from aws_cdk import aws_iam as iam
from constructs import Construct

from callscope.reports.datasets import DATA_SETS
from callscope.reports.dialects import for_athena
from callscope_infra.catalog import Catalog
from callscope_infra.config import Config
from callscope_infra.exemptions import exempt, exempt_object_wildcards
from callscope_infra.function import allow
from callscope_infra.quicksight.sheets import definition
from callscope_infra.quicksight.visuals import column_types
from callscope_infra.storage import Storage

# QuickSight takes only certain whole sets of actions. These are each kind's set for reading.
_READING = {
    "DataSource": "DescribeDataSource DescribeDataSourcePermissions PassDataSource",
    "DataSet": "DescribeDataSet DescribeDataSetPermissions PassDataSet DescribeIngestion ListIngestions",
    "Dashboard": "DescribeDashboard ListDashboardVersions QueryDashboard",
}


class QuickSightStack(NestedStack):
    def __init__(self, scope: Construct, name: str, *, config: Config, catalog: Catalog, storage: Storage) -> None:
        super().__init__(scope, name)
        self._config = config
        # Its own role, since the account-wide one cannot read the bucket.
        role = iam.Role(self, "Role", assumed_by=iam.ServicePrincipal("quicksight.amazonaws.com"))
        for statement in (
            *(scoped := catalog.query_statements()),
            allow("athena:ListDataCatalogs athena:ListWorkGroups", "*"),
        ):
            role.add_to_policy(statement)
        storage.share_key(role)
        exempt_object_wildcards(role, scoped)
        exempt(role, "IAM5[Resource::*]", "Athena's listings cannot be limited to a resource.")
        athena = {"AthenaParameters": {"WorkGroup": catalog.workgroup, "RoleArn": role.role_arn}}
        source = self._resource("DataSource", "athena", Type="ATHENA", DataSourceParameters=athena)
        source.node.add_dependency(role, catalog)  # QuickSight tries the connection as it makes the source.

        arns = {name: self._data_set(name, source, catalog.database) for name in DATA_SETS}
        self._resource("Dashboard", "dashboard", Definition=definition(arns))
        self.url = f"https://{self.region}.quicksight.aws.amazon.com/sn/dashboards/{config.stack_name}-dashboard"

    def _data_set(self, name: str, source: CfnResource, database: str) -> str:
        query = {
            "DataSourceArn": source.get_att("Arn").to_string(),
            "Name": name,
            "SqlQuery": for_athena(DATA_SETS[name], database),
            "Columns": [{"Name": column, "Type": kind} for column, kind in column_types(name).items()],
        }
        interval, key = self._config.quicksight_refresh, name.replace("_", "-")
        mode = "SPICE" if interval else "DIRECT_QUERY"
        data_set = self._resource("DataSet", key, ImportMode=mode, PhysicalTableMap={key: {"CustomSql": query}})
        if interval:
            when = {"Interval": interval.upper(), "TimeZone": self._config.analysis.time_zone.key}
            when |= {"TimeOfTheDay": "05:00"} if interval == "daily" else {}
            # Only a full refresh drops what was erased or scored again.
            schedule = {"ScheduleId": "full", "RefreshType": "FULL_REFRESH", "ScheduleFrequency": when}
            properties = {"AwsAccountId": self.account, "DataSetId": self._id(key), "Schedule": schedule}
            refresh = CfnResource(
                self, f"{key}-refresh", type="AWS::QuickSight::RefreshSchedule", properties=properties
            )
            refresh.node.add_dependency(data_set)
        return data_set.get_att("Arn").to_string()

    def _resource(self, kind: str, key: str, **properties: Any) -> CfnResource:
        actions = [f"quicksight:{action}" for action in _READING[kind].split()]
        properties |= {
            "AwsAccountId": self.account,
            f"{kind}Id": self._id(key),
            "Name": f"{self._config.stack_name} {key.replace('-', ' ')}",
            "Permissions": [{"Principal": self._config.quicksight_principal, "Actions": actions}],
        }
        return CfnResource(self, key, type=f"AWS::QuickSight::{kind}", properties=properties)

    def _id(self, key: str) -> str:
        return f"{self._config.stack_name}-{key}"
