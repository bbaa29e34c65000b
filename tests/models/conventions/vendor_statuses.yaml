# Statuses of real custom kinds, written for this test in the shape of each vendor's API. The labels are model-labelled.
# A row is [label, status] or [label, status, spec]. A condition is "Type=Status(Reason)!Severity: message".
# "failed read as unknown" marks a status that the conventions get wrong.

# Databases
postgresql.acid.zalan.do:
  - [ready, {PostgresClusterStatus: Running}]
  - [progressing, {PostgresClusterStatus: Creating}]
  - [failed, {PostgresClusterStatus: SyncFailed}]
PerconaServerMongoDB.psmdb.percona.com:
  - [ready, {state: ready, ready: 3, size: 3, replsets: {rs0: {status: ready, ready: 3, size: 3}}, conditions: [initializing=True, "error=True(ErrorReconcile): dial timed out", initializing=True, ready=True]}]
  - [progressing, {state: initializing, ready: 1, size: 3, conditions: [initializing=True, ready=True, initializing=True]}]
  - [failed, {state: error, message: "Error: secret users not found", conditions: [initializing=True, "error=True(ErrorReconcile): secret users not found"]}]
  - [paused, {state: paused, conditions: [ready=True, stopping=True, paused=True]}, {pause: true}]
CassandraDatacenter.cassandra.datastax.com:
  - [ready, {cassandraOperatorProgress: Ready, conditions: [Healthy=True, Stopped=False, ReplacingNodes=False, Updating=False, Valid=True, Initialized=True, Ready=True]}]
  - [progressing, {cassandraOperatorProgress: Updating, conditions: [Healthy=True, Stopped=False, Updating=True, Valid=True, Ready=True]}]
  - [failed, {cassandraOperatorProgress: Updating, conditions: [Ready=True, "Valid=False(notEnoughSpaceToScaleDown): Not enough free space available to decommission"]}]
  - [paused, {cassandraOperatorProgress: Ready, conditions: [Stopped=True, Ready=False, Valid=True]}, {stopped: true}]
Cluster.apps.kubeblocks.io:
  - [ready, {phase: Running, components: {mysql: {phase: Running}}, conditions: ["ProvisioningStarted=True(PreCheckSucceed): The operator has started the provisioning of Cluster", ApplyResources=True(ApplyResourcesSucceed), Ready=True(ClusterReady)]}]
  - [progressing, {phase: Creating, conditions: ["ProvisioningStarted=True(PreCheckSucceed): The operator has started the provisioning of Cluster", ApplyResources=True(ApplyResourcesSucceed)]}]
  - [failed, {phase: Abnormal, components: {mysql: {phase: Abnormal}}, conditions: ["ProvisioningStarted=True(PreCheckSucceed): The operator has started the provisioning of Cluster", "Ready=False(ComponentsNotReady): pods are unavailable in Components: [mysql]"]}]
  - [paused, {phase: Stopped, conditions: [ProvisioningStarted=True(PreCheckSucceed), Ready=False(ComponentsNotReady)]}]
TidbCluster.pingcap.com:
  - [ready, {pd: {phase: Normal, synced: true}, tikv: {phase: Normal}, conditions: ["Ready=True(Ready): TiDB cluster is fully up and running"]}]
  - [progressing, {pd: {phase: Normal}, tikv: {phase: Upgrade}, conditions: ["Ready=False(StatefulSetNotUpToDate): Statefulset(s) are in progress"]}]
  - [failed, {pd: {phase: Normal}, tikv: {phase: Normal}, conditions: ["Ready=False(TiKVStoreNotUp): TiKV store(s) are not up"]}]
  - [paused, {conditions: [Ready=True(Ready)]}, {paused: true}]
VMCluster.operator.victoriametrics.com:
  - [ready, {updateStatus: operational}]
  - [progressing, {updateStatus: expanding}]
  - [failed, {updateStatus: failed, reason: "cannot create StatefulSet: forbidden"}]
  - [paused, {updateStatus: paused}, {paused: true}]
Milvus.milvus.io:
  - [ready, {status: Healthy, conditions: [EtcdReady=True(EtcdReady), MilvusReady=True(ReasonMilvusHealthy), MilvusUpdated=True(MilvusComponentsUpdated)]}]
  - [progressing read as failed, {status: Pending, conditions: ["EtcdReady=False(EtcdNotReady): All etcd endpoints are unhealthy", "MilvusReady=False(DependencyNotReady): Milvus Dependencies is not ready"]}]
  - [failed, {status: Unhealthy, conditions: [EtcdReady=True(EtcdReady), "MilvusReady=False(MilvusComponentNotHealthy): [querynode] not ready"]}]
  - [paused, {status: Stopped, conditions: ["MilvusReady=False(MilvusStopped): All Milvus components are stopped"]}]

# Meshes, gateways and networks
Istio.sailoperator.io:
  - [ready, {state: Healthy, revisions: {ready: 1, total: 1, inUse: 1}, conditions: [Reconciled=True, Ready=True]}]
  - [progressing, {state: IstiodNotReady, conditions: [Reconciled=True, "Ready=False(IstiodNotReady): not all istiod pods are ready"]}]
  - [failed, {state: ReconcileError, conditions: ["Reconciled=False(ReconcileError): validation error: namespace istio-system does not exist", Ready=Unknown(ReconcileError)]}]
GRPCRoute.gateway.networking.k8s.io:
  - [ready, {parents: [{controllerName: a.example/b, conditions: ["Accepted=True(Accepted): Route is accepted", ResolvedRefs=True(ResolvedRefs)]}]}]
  - [progressing, {parents: [{conditions: ["Accepted=Unknown(Pending): Waiting for controller"]}]}]
  - [failed, {parents: [{conditions: [Accepted=True(Accepted), "ResolvedRefs=False(BackendNotFound): Service shop/api not found"]}]}]
  - [failed, {parents: [{conditions: [Accepted=True(Accepted)]}, {conditions: ["Accepted=False(NoMatchingListenerHostname): no hostname intersects"]}]}]
Gateway.gateway.networking.k8s.io:
  - [ready, {conditions: [Accepted=True(Accepted), Programmed=True(Programmed)], listeners: [{conditions: [Conflicted=False(NoConflicts), Programmed=True(Programmed), ResolvedRefs=True(ResolvedRefs)]}]}]
  - [progressing, {conditions: ["Accepted=Unknown(Pending): Waiting for controller", "Programmed=Unknown(Pending): Waiting for controller"]}]
  - [failed, {conditions: [Accepted=True(Accepted), Programmed=True(Programmed)], listeners: [{conditions: ["ResolvedRefs=False(InvalidCertificateRef): Secret shop/tls does not exist", Programmed=False(Invalid)]}]}]
HTTPProxy.projectcontour.io:
  - [ready, {currentStatus: valid, description: Valid HTTPProxy, conditions: ["Valid=True(Valid): Valid HTTPProxy"]}]
  - [progressing, {currentStatus: NotReconciled, description: Waiting for controller}]
  - [failed, {currentStatus: invalid, conditions: ["Valid=False(ErrorPresent): At least one error present, see Errors for details"]}]
NodeNetworkConfigurationPolicy.nmstate.io:
  - [ready, {conditions: ["Available=True(SuccessfullyConfigured): 3/3 nodes successfully configured", Degraded=False(SuccessfullyConfigured), Progressing=False(ConfigurationProgressing)]}]
  - [progressing, {conditions: [Available=Unknown(ConfigurationProgressing), Degraded=Unknown(ConfigurationProgressing), "Progressing=True(ConfigurationProgressing): Policy is progressing 1/3 nodes finished"]}]
  - [failed, {conditions: [Available=False(FailedToConfigure), "Degraded=True(FailedToConfigure): 1/3 nodes failed to configure"]}]

# Storage and backup
Volume.longhorn.io:
  - [ready, {state: attached, robustness: healthy, conditions: [Restore=False, Scheduled=True, TooManySnapshots=False, WaitForBackingImage=False]}]
  - [progressing, {state: attaching, robustness: unknown, conditions: [Restore=False, Scheduled=True]}]
  - [failed, {state: detached, robustness: faulted, conditions: [Restore=False, Scheduled=True]}]
  - [failed, {state: attached, robustness: degraded, conditions: ["Scheduled=False(ReplicaSchedulingFailure): insufficient storage"]}]
  - [paused, {state: detached, robustness: unknown, conditions: [Restore=False, Scheduled=True]}]
CephCluster.ceph.rook.io:
  - [ready, {phase: Ready, state: Created, message: Cluster created successfully, ceph: {health: HEALTH_OK, previousHealth: HEALTH_WARN}, conditions: ["Ready=True(ClusterCreated): Cluster created successfully"]}]
  - [progressing, {phase: Progressing, state: Creating, message: Configuring Ceph OSDs, conditions: [Ready=True(ClusterCreated), "Progressing=True(ClusterProgressing): Configuring Ceph OSDs"]}]
  - [failed, {phase: Ready, state: Created, message: Cluster created successfully, ceph: {health: HEALTH_ERR}, conditions: ["Ready=True(ClusterCreated): Cluster created successfully"]}]
Backup.velero.io:
  - [ready, {phase: Completed, warnings: 2, progress: {itemsBackedUp: 40, totalItems: 40}}]
  - [progressing, {phase: WaitingForPluginOperations}]
  - [failed, {phase: PartiallyFailed, errors: 3}]
  - [failed, {phase: FailedValidation, validationErrors: [backup storage location default is unavailable]}]
BackupStorageLocation.velero.io:
  - [ready, {phase: Available}]
  - [failed, {phase: Unavailable, message: "BackupStorageLocation default is unavailable: NoSuchBucket"}]
Schedule.velero.io:
  - [ready, {phase: Enabled}]
  - [progressing, {phase: New}]
  - [failed, {phase: FailedValidation, validationErrors: ["invalid schedule: expected 5 fields"]}]
  - [paused, {phase: Enabled}, {paused: true}]
ReplicationSource.volsync.backube:
  - [ready, {latestMoverStatus: {result: Successful}, conditions: ["Synchronizing=False(WaitingForSchedule): Waiting for next scheduled synchronization"]}]
  - [progressing, {latestMoverStatus: {result: Successful}, conditions: ["Synchronizing=True(SyncInProgress): Synchronization in-progress"]}]
  - [failed, {conditions: ["Synchronizing=False(Error): Secret restic not found"]}]
  - [paused, {conditions: [Synchronizing=True(SyncInProgress)]}, {paused: true}]

# Builds and delivery
PipelineRun.tekton.dev:
  - [ready, {conditions: ["Succeeded=True(Completed): Tasks Completed: 3 (Failed: 0, Cancelled 0), Skipped: 1"]}]
  - [progressing, {conditions: ["Succeeded=Unknown(Running): Tasks Completed: 1 (Failed: 0, Cancelled 0), Incomplete: 2"]}]
  - [failed, {conditions: ["Succeeded=False(CouldntGetTask): Pipeline ci/build can't be Run; it contains Tasks that don't exist"]}]
  - [failed, {conditions: ["Succeeded=False(PipelineRunTimeout): PipelineRun build failed to finish within 1h"]}]
Build.build.openshift.io:
  - [ready, {phase: Complete, conditions: [New=False, Pending=False, Running=False, Complete=True]}]
  - [progressing, {phase: Pending, conditions: [New=False, Pending=True]}]
  - [failed, {phase: Failed, reason: DockerBuildFailed, message: Dockerfile build strategy has failed., conditions: [Running=False, Failed=True(DockerBuildFailed)]}]
EphemeralRunner.actions.github.com:
  - [ready, {phase: Running, ready: true}]
  - [ready, {phase: Succeeded, ready: false}]
  - [progressing, {phase: Pending, ready: false}]
  - [failed, {phase: Failed, ready: false, reason: TooManyPodFailures, message: Pod has failed to start more than 5 times}]
App.kappctrl.k14s.io:
  - [ready, {friendlyDescription: Reconcile succeeded, deploy: {exitCode: 0, finished: true}, conditions: [ReconcileSucceeded=True]}]
  - [progressing, {friendlyDescription: Reconciling, conditions: [Reconciling=True]}]
  - [failed, {usefulErrorMessage: "vendir: Error: image not found", fetch: {exitCode: 1, error: "Fetching resources: Error"}, conditions: ["ReconcileFailed=True: Fetching resources: Error"]}]
  - [paused, {friendlyDescription: Canceled/paused}, {paused: true}]
Bundle.fleet.cattle.io:
  - [ready, {display: {readyClusters: 2/2}, summary: {desiredReady: 2, ready: 2}, conditions: [Ready=True, Processed=True]}]
  - [progressing, {display: {state: WaitApplied}, conditions: ["Ready=False: WaitApplied(1) [Cluster fleet-default/edge]", Processed=True]}]
  - [failed, {display: {state: ErrApplied}, conditions: ["Ready=False: ErrApplied(1) [Cluster fleet-default/edge: chart not found]", Processed=True]}]
  - [paused, {conditions: ["Ready=False: OutOfSync(1)"]}, {paused: true}]
ClusterExtension.olm.operatorframework.io:
  - [ready, {conditions: [Deprecated=False(Deprecated), "Installed=True(Succeeded): Installed bundle successfully", "Progressing=True(Succeeded): desired state reached"]}]
  - [progressing, {conditions: ["Installed=False(Absent): No bundle installed", "Progressing=True(RollingOut): Revision 1 is rolling out."]}]
  - [failed, {conditions: [Installed=True(Succeeded), "Progressing=False(Blocked): error upgrading: the CRD change is not safe"]}]
  - [failed, {conditions: [Installed=True(Succeeded), "Progressing=True(Retrying): error upgrading from currently installed version 1.0.0: no bundles found"]}]
ClusterCatalog.olm.operatorframework.io:
  - [ready, {conditions: ["Progressing=True(Succeeded): Successfully unpacked and stored content", "Serving=True(Available): Serving desired content"]}]
  - [failed, {conditions: ["Progressing=True(Retrying): source catalog content: error creating image source: manifest unknown"]}]
  - [paused read as failed, {conditions: [Progressing=True(Succeeded), "Serving=False(UserSpecifiedUnavailable): Catalog's availability mode is set to Unavailable"]}, {availabilityMode: Unavailable}]

# Machine learning and batch
PyTorchJob.kubeflow.org:
  - [ready, {replicaStatuses: {Master: {succeeded: 1}}, conditions: [Created=True(PyTorchJobCreated), "Running=False(PyTorchJobRunning): PyTorchJob is running.", Succeeded=True(PyTorchJobSucceeded)]}]
  - [progressing, {conditions: [Created=True(PyTorchJobCreated), Running=False(PyTorchJobRunning), "Restarting=True(PyTorchJobRestarting): PyTorchJob is restarting because 1 Worker replica(s) failed."]}]
  - [failed, {conditions: [Created=True(PyTorchJobCreated), Running=False(PyTorchJobRunning), "Failed=True(PyTorchJobFailed): 1 Master replica(s) failed."]}]
  - [paused, {conditions: [Created=True(PyTorchJobCreated), Running=False(PyTorchJobSuspended), Suspended=True(PyTorchJobSuspended)]}, {runPolicy: {suspend: true}}]
RayJob.ray.io:
  - [ready, {jobStatus: SUCCEEDED, jobDeploymentStatus: Complete, succeeded: 1, failed: 0, rayClusterStatus: {state: ready}}]
  - [progressing, {jobDeploymentStatus: Initializing}]
  - [failed, {jobStatus: FAILED, jobDeploymentStatus: Failed, reason: AppFailed, message: Job entrypoint command failed with exit code 1}]
  - [paused, {jobDeploymentStatus: Suspended}, {suspend: true}]
Workload.kueue.x-k8s.io:
  - [ready, {conditions: [QuotaReserved=True(QuotaReserved), "Admitted=True(Admitted): The workload is admitted"]}]
  - [progressing, {conditions: ["QuotaReserved=False(Pending): couldn't assign flavors to pod set main: insufficient unused quota for cpu"]}]
  - [failed, {conditions: [QuotaReserved=True(QuotaReserved), Admitted=True(Admitted), "Finished=True(Failed): Job has reached the specified backoff limit"]}]
  - [paused read as failed, {conditions: ["QuotaReserved=False(Pending): The workload is deactivated", "Evicted=True(Deactivated): The workload is deactivated", "Admitted=False(NoReservation): The workload has no reservation"]}, {active: false}]
ClusterPolicy.nvidia.com:
  - [ready, {state: ready, conditions: ["Ready=True(Reconciled): ClusterPolicy is ready", Error=False(Ready)]}]
  - [progressing read as failed, {state: notReady, conditions: [Ready=False(Error), "Error=True(OperandNotReady): ClusterPolicy is not ready, states not ready: [state-driver]"]}]
  - [paused, {state: ignored}]

# Policy
Policy.policy.open-cluster-management.io:
  - [ready, {compliant: Compliant, status: [{clustername: edge, compliant: Compliant}]}]
  - [progressing read as unknown, {compliant: Pending}]
  - [failed read as progressing, {compliant: NonCompliant, status: [{clustername: edge, compliant: NonCompliant}]}]
  - [paused, {}, {disabled: true}]
ConstraintTemplate.templates.gatekeeper.sh:
  - [ready read as unknown, {created: true, byPod: [{id: audit-0, observedGeneration: 1}]}]
  - [failed read as unknown, {created: false, byPod: [{id: audit-0, errors: [{code: ingest_error, message: "rego_parse_error: unexpected } token"}]}]}]
ComplianceScan.compliance.openshift.io:
  - [ready, {phase: DONE, result: COMPLIANT, conditions: [Processing=False(NotRunning), Ready=True(Done)]}]
  - [progressing, {phase: AGGREGATING, result: NOT-AVAILABLE, conditions: ["Processing=True(Running): Compliance scan run is running the scans", "Ready=False(Processing): Compliance scan doesn't have results yet"]}]
  - [failed, {phase: DONE, result: ERROR, errormsg: the content image cannot be pulled, conditions: [Processing=False(NotRunning), Ready=True(Done)]}]

# Clouds, clusters and machines
DBInstance.rds.services.k8s.aws:
  - [ready, {dbInstanceStatus: available, conditions: ["ACK.ResourceSynced=True: Resource synced successfully"]}]
  - [ready, {dbInstanceStatus: backing-up, conditions: [ACK.ResourceSynced=True]}]
  - [progressing, {dbInstanceStatus: modifying, conditions: [ACK.ResourceSynced=False]}]
  - [failed, {conditions: ["ACK.Terminal=True: InvalidParameterCombination: Cannot find version 99 for postgres", "ACK.ResourceSynced=False: Resource not synced"]}]
  - [failed, {conditions: ["ACK.Recoverable=True: AccessDenied: not authorized to perform rds:CreateDBInstance", "ACK.ResourceSynced=Unknown: Unable to determine if desired resource state matches latest observed state"]}]
  - [paused, {dbInstanceStatus: stopped, conditions: [ACK.ResourceSynced=False]}]
AWSCluster.infrastructure.cluster.x-k8s.io:
  - [ready, {ready: true, conditions: [Ready=True, VpcReady=True, LoadBalancerReady=True]}]
  - [progressing, {ready: false, conditions: ["Ready=False(NatGatewaysCreationStarted)!Info: 3 of 8 completed", VpcReady=True, NatGatewaysReady=False(NatGatewaysCreationStarted)!Info]}]
  - [progressing, {ready: false, conditions: ["Ready=False(LoadBalancerFailed)!Info: 7 of 8 completed", "LoadBalancerReady=False(LoadBalancerFailed)!Info: the name does not resolve"]}]
  - [failed, {ready: false, conditions: ["Ready=False(VpcReconciliationFailed)!Error: 0 of 8 completed", "VpcReady=False(VpcReconciliationFailed)!Error: VpcLimitExceeded"]}]
  - [paused, {ready: true, conditions: [Ready=True, Paused=True(Paused)]}]
NodeClaim.karpenter.sh:
  - [ready, {conditions: [Launched=True(Launched), Registered=True(Registered), Initialized=True(Initialized), Consolidatable=True(Consolidatable), Drifted=True(AMIDrift), Ready=True(Ready)]}]
  - [progressing, {conditions: [Launched=True(Launched), "Registered=Unknown(NodeNotFound): Node not registered with cluster", "Initialized=Unknown(NodeNotFound): Node not registered with cluster", "Ready=Unknown(ReconcilingDependents): Initialized=Unknown, Registered=Unknown"]}]
  - [failed, {conditions: ["Launched=False(LaunchFailed): creating instance, UnauthorizedOperation", "Ready=False(UnhealthyDependents): Launched=False"]}]
Shoot.core.gardener.cloud:
  - [ready, {hibernated: false, lastOperation: {type: Reconcile, state: Succeeded, progress: 100}, conditions: [APIServerAvailable=True(HealthzRequestSucceeded), ControlPlaneHealthy=True(ControlPlaneRunning), EveryNodeReady=True(EveryNodeReady)]}]
  - [progressing, {lastOperation: {type: Create, state: Processing, progress: 40}, conditions: [APIServerAvailable=Progressing(HealthzRequestFailed), ControlPlaneHealthy=Progressing(DeploymentMissing)]}]
  - [failed, {lastOperation: {type: Reconcile, state: Failed, description: quota exceeded}, lastErrors: [{description: quota exceeded}], conditions: [APIServerAvailable=True(HealthzRequestSucceeded), EveryNodeReady=True(EveryNodeReady)]}]
  - [paused, {hibernated: true, lastOperation: {state: Succeeded}, conditions: ["APIServerAvailable=True(ConditionNotChecked): Shoot cluster has been hibernated."]}, {hibernation: {enabled: true}}]
ManagedCluster.cluster.open-cluster-management.io:
  - [ready, {conditions: [HubAcceptedManagedCluster=True(HubClusterAdminAccepted), ManagedClusterJoined=True(ManagedClusterJoined), ManagedClusterConditionAvailable=True(ManagedClusterAvailable)]}]
  - [progressing, {conditions: [HubAcceptedManagedCluster=True(HubClusterAdminAccepted), "ManagedClusterImportSucceeded=False(ManagedClusterImporting): Importing resources are applied, wait for resources be available"]}]
  - [failed read as progressing, {conditions: [ManagedClusterJoined=True(ManagedClusterJoined), "ManagedClusterConditionAvailable=Unknown(ManagedClusterLeaseUpdateStopped): Registration agent stopped updating its lease."]}]
BareMetalHost.metal3.io:
  - [ready, {operationalStatus: OK, errorMessage: "", errorCount: 0, poweredOn: true, provisioning: {state: provisioned}}]
  - [progressing read as ready, {operationalStatus: OK, errorMessage: "", provisioning: {state: inspecting}}]
  - [failed, {operationalStatus: error, errorType: registration error, errorMessage: Failed to get power state, provisioning: {state: registering}}]
  - [paused, {operationalStatus: detached, errorMessage: "", provisioning: {state: provisioned}}]

# Virtualization
VirtualMachine.kubevirt.io:
  - [ready, {printableStatus: Running, ready: true, created: true, conditions: [Ready=True, "LiveMigratable=False(DisksNotLiveMigratable): cannot migrate VMI: PVC root is not shared", AgentConnected=True]}]
  - [progressing, {printableStatus: Starting, created: true, conditions: ["Ready=False(GuestNotRunning): Guest VM is not reported as running"]}]
  - [failed, {printableStatus: ErrorUnschedulable, conditions: [Ready=False(GuestNotRunning), "PodScheduled=False(Unschedulable): 0/3 nodes are available"]}]
  - [paused, {printableStatus: Stopped, conditions: ["Ready=False(VMINotExists): VMI does not exist", "LiveMigratable=False(DisksNotLiveMigratable): cannot migrate VMI"]}]
DataVolume.cdi.kubevirt.io:
  - [ready, {phase: Succeeded, progress: 100.0%, conditions: [Bound=True(Bound), Ready=True, "Running=False(Completed): Import Complete"]}]
  - [progressing read as failed, {phase: ImportScheduled, conditions: ["Bound=True(Bound): PVC root Bound", Ready=False, Running=False]}]
  - [failed, {phase: ImportInProgress, restartCount: 6, conditions: [Bound=True(Bound), Ready=False, "Running=False(Error): Unable to connect to http data source: 404"]}]
  - [paused, {phase: Paused, conditions: [Bound=True(Bound), Ready=False, Running=False(Completed)]}]

# More of each
Jaeger.jaegertracing.io:
  - [ready, {phase: Running, version: 1.57.0}]
  - [failed, {phase: Failed}]
TempoStack.tempo.grafana.com:
  - [ready, {conditions: ["Pending=False(PendingComponents): Some TempoStack components pending on dependencies", "Ready=True(Ready): All components are operational"]}]
  - [progressing, {conditions: ["Ready=False(Ready): All components are operational", "Pending=True(PendingComponents): Some TempoStack components pending on dependencies"]}]
  - [failed, {conditions: ["ConfigurationError=True(InvalidStorageConfig): invalid storage secret"]}]
Grafana.grafana.integreatly.org:
  - [ready, {stage: complete, stageStatus: success}]
  - [progressing, {stage: deployment, stageStatus: in progress}]
  - [failed, {stage: ingress, stageStatus: failed, lastMessage: ingress is not ready yet}]
MongoDBCommunity.mongodbcommunity.mongodb.com:
  - [ready, {phase: Running, currentMongoDBMembers: 3, currentStatefulSetReplicas: 3}, {members: 3}]
  - [progressing, {phase: Pending, message: "ReplicaSet is not yet ready, retrying in 10 seconds"}]
  - [failed, {phase: Failed, message: "Error ensuring User config: secret not found"}]
InnoDBCluster.mysql.oracle.com:
  - [ready, {cluster: {status: ONLINE, onlineInstances: 3}}]
  - [progressing, {cluster: {status: INITIALIZING, onlineInstances: 0}}]
  - [failed, {cluster: {status: NO_QUORUM, onlineInstances: 1}}]
  - [failed, {cluster: {status: OFFLINE, onlineInstances: 0}}]
ScyllaCluster.scylla.scylladb.com:
  - [ready, {members: 3, readyMembers: 3, conditions: [Available=True(AsExpected), Progressing=False(AsExpected), Degraded=False(AsExpected)]}]
  - [progressing, {members: 3, readyMembers: 3, conditions: [Available=True(AsExpected), "Progressing=True(WaitingForStatefulSetRollout): Waiting for StatefulSet to roll out.", Degraded=False(AsExpected)]}]
  - [failed, {conditions: [Available=True(AsExpected), Progressing=False(AsExpected), "Degraded=True(Error): can't apply service"]}]
CrdbCluster.crdb.cockroachlabs.com:
  - [ready, {clusterStatus: Finished, conditions: [Initialized=True, CrdbVersionChecked=True]}]
  - [progressing, {clusterStatus: Starting, conditions: [Initialized=False, CrdbVersionChecked=False]}]
  - [failed, {clusterStatus: Failed, conditions: [Initialized=False]}]
Tenant.minio.min.io:
  - [ready, {currentState: Initialized, healthStatus: green, availableReplicas: 4}]
  - [progressing, {currentState: Provisioning MinIO Statefulset, availableReplicas: 0}]
  - [failed, {currentState: Initialized, healthStatus: red, healthMessage: Service Unavailable}]
StorageCluster.core.libopenstorage.org:
  - [ready, {phase: Running, conditions: [Install=Completed, RuntimeState=Online]}]
  - [progressing, {phase: Initializing, conditions: [Install=InProgress]}]
  - [failed, {phase: Running, conditions: [Install=Completed, RuntimeState=Offline]}]
TridentBackendConfig.trident.netapp.io:
  - [ready, {phase: Bound, lastOperationStatus: Success, message: Backend created}]
  - [failed, {phase: Bound, lastOperationStatus: Failed, message: "Failed to apply the backend update"}]
  - [failed, {phase: Lost, lastOperationStatus: Success}]
ActionSet.cr.kanister.io:
  - [ready, {state: complete}]
  - [progressing, {state: pending}]
  - [failed, {state: failed, error: {message: "pod exited with 1"}}]
Backup.k8up.io:
  - [ready, {finished: true, started: true, conditions: [Ready=True(Ready), PreBackupPodReady=True(NoPreBackupPodsFound), Progressing=False(Finished), Completed=True(Succeeded)]}]
  - [progressing, {started: true, conditions: [Ready=True(Ready), "Progressing=True(Started): the job has 1 active pods"]}]
  - [failed, {finished: true, conditions: [Ready=True(Ready), Progressing=False(Finished), "Completed=True(Failed): the job has 0 active, 0 succeeded and 1 failed pods"]}]
BuildRun.shipwright.io:
  - [ready, {conditions: ["Succeeded=True(Succeeded): All Steps have completed executing"]}]
  - [progressing, {conditions: ["Succeeded=Unknown(Pending): Pending"]}]
  - [failed, {conditions: ["Succeeded=False(BuildRegistrationFailed): the Build is not registered correctly"]}]
Build.shipwright.io:
  - [ready read as unknown, {registered: "True", reason: Succeeded, message: all validations succeeded}]
  - [failed read as unknown, {registered: "False", reason: SpecOutputSecretRefNotFound, message: referenced secret push not found}]
Job.batch.volcano.sh:
  - [ready, {state: {phase: Completed}, succeeded: 2}]
  - [progressing read as unknown, {state: {phase: Inqueue}, pending: 2}]
  - [failed, {state: {phase: Failed}, failed: 1}]
JobSet.jobset.x-k8s.io:
  - [ready, {terminalState: Completed, conditions: [Completed=True(AllJobsCompleted)]}]
  - [failed, {terminalState: Failed, conditions: ["Failed=True(ReachedMaxRestarts): jobset failed"]}]
  - [paused, {conditions: [Suspended=True(SuspendedJobs)]}, {suspend: true}]
LeaderWorkerSet.leaderworkerset.x-k8s.io:
  - [ready, {replicas: 2, readyReplicas: 2, updatedReplicas: 2, conditions: ["Progressing=False(GroupsProgressing): Replicas are progressing", Available=True(AllGroupsReady)]}, {replicas: 2}]
  - [progressing, {replicas: 2, readyReplicas: 1, conditions: ["Available=False(AllGroupsReady): All replicas are ready", "Progressing=True(GroupsProgressing): Replicas are progressing"]}, {replicas: 2}]
SQLInstance.sql.cnrm.cloud.google.com:
  - [ready, {conditions: ["Ready=True(UpToDate): The resource is up to date"]}]
  - [progressing, {conditions: ["Ready=False(Updating): Update in progress"]}]
  - [failed, {conditions: ["Ready=False(UpdateFailed): Update call failed: 403"]}]
FlexibleServer.dbforpostgresql.azure.com:
  - [ready, {state: Ready, conditions: [Ready=True(Succeeded)]}]
  - [progressing, {conditions: ["Ready=False(Reconciling)!Info: The resource is in the process of being reconciled by the operator"]}]
  - [progressing, {conditions: ["Ready=False(WaitingForOwner)!Warning: Owner rg cannot be found. Progress is blocked until the owner is created."]}]
  - [failed, {conditions: ["Ready=False(LocationIsOfferRestricted)!Error: Subscriptions are restricted from provisioning in this location"]}]
ManagedCertificate.networking.gke.io:
  - [ready, {certificateStatus: Active, domainStatus: [{domain: a.example, status: Active}]}]
  - [progressing, {certificateStatus: Provisioning, domainStatus: [{domain: a.example, status: Provisioning}]}]
  - [failed read as progressing, {certificateStatus: Provisioning, domainStatus: [{domain: a.example, status: FailedNotVisible}]}]
ClusterDeployment.hive.openshift.io:
  - [ready, {powerState: Running, conditions: [Hibernating=False(ResumingOrRunning), Ready=True(Running), Unreachable=False(ClusterReachable), ProvisionFailed=False(ProvisionSucceeded), Provisioned=True(Provisioned)]}]
  - [progressing, {conditions: [Provisioned=False(Provisioning), Ready=Unknown(Initialized), ProvisionFailed=Unknown(Initialized)]}]
  - [failed, {conditions: ["ProvisionFailed=True(AWSInsufficientCapacity): no capacity", Ready=Unknown(Initialized)]}]
  - [paused read as failed, {powerState: Hibernating, conditions: ["Hibernating=True(Hibernating): Cluster is stopped", Ready=False(StoppingOrHibernating), "Unreachable=True(ErrorConnectingToCluster): timeout"]}, {powerState: Hibernating}]
Plan.forklift.konveyor.io:
  - [ready, {conditions: ["Ready=True: The migration plan is ready.", "Succeeded=True: The plan execution has SUCCEEDED."]}]
  - [progressing read as ready, {conditions: ["Ready=True: The migration plan is ready.", "Executing=True: The plan is EXECUTING."]}]
  - [failed, {conditions: ["VMNotFound=True(NotFound): VM not found."]}]
VirtualServer.k8s.nginx.org:
  - [ready, {state: Valid, reason: AddedOrUpdated, message: Configuration was added or updated}]
  - [failed, {state: Invalid, reason: Rejected, message: host is taken}]
  - [failed read as unknown, {state: Warning, reason: AddedOrUpdatedWithWarning, message: TLS secret is invalid}]
TigeraStatus.operator.tigera.io:
  - [ready, {conditions: [Available=True(AllObjectsAvailable), Degraded=False(AllObjectsAvailable), Progressing=False(AllObjectsAvailable)]}]
  - [progressing, {conditions: [Available=False(Unknown), Degraded=False(Unknown), "Progressing=True(ResourceNotReady): DaemonSet calico-node update is rolling out"]}]
  - [failed, {conditions: [Available=False(Unknown), "Degraded=True(PodFailure): Pod has crash looping container", Progressing=True(ResourceNotReady)]}]
ServiceDefaults.consul.hashicorp.com:
  - [ready, {conditions: [Synced=True]}]
  - [failed, {conditions: ["Synced=False(ConsulAgentError): writing config entry: 500"]}]
SriovNetworkNodeState.sriovnetwork.openshift.io:
  - [ready, {syncStatus: Succeeded}]
  - [progressing, {syncStatus: InProgress}]
  - [failed, {syncStatus: Failed, lastSyncError: cannot allocate memory}]
VaultStaticSecret.secrets.hashicorp.com:
  - [ready, {conditions: [SecretSynced=True(Synced), Healthy=True(Healthy), Ready=True(Ready)]}]
  - [failed, {conditions: ["SecretSynced=False(Synced): Failed to sync the secret: 403", Healthy=False(Unhealthy), Ready=False(Ready)]}]
