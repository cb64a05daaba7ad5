/**
 * The keys that Slurm's parsers take, by the kind of line and the type of value. After a name, +R is the release that
 * added it, ~R the release from which it is logged and ignored, and -R the release from which it is unknown.
 */
export const KEY_TABLE = {
  slurm: {
    string: `
      AccountingStorageBackupHost AccountingStorageEnforce AccountingStorageExternalHost AccountingStorageHost
      AccountingStorageLoc-25.11 AccountingStorageParameters AccountingStoragePass AccountingStorageTRES
      AccountingStorageType AccountingStorageUser~25.11 AccountingStoreFlags+21.08 AcctGatherEnergyType
      AcctGatherFilesystemType AcctGatherInfinibandType AcctGatherInterconnectType AcctGatherProfileType
      AuthAltParameters AuthAltTypes AuthInfo AuthType BackupAddr BackupController BcastExclude+21.08
      BcastParameters+21.08 BurstBufferParameters BurstBufferType CertgenParameters+25.05 CertgenType+25.05
      CertmgrParameters+24.11 CertmgrType+24.11 CheckpointType-21.08 CliFilterParameters+25.11 CliFilterPlugins
      ClusterName CommunicationParameters ControlAddr ControlMachine CoreSpecPlugin~24.05 CpuFreqDef CpuFreqGovernors
      CredType CryptoType DataParserParameters+24.11 DebugFlags DefaultStorageHost-21.08 DefaultStorageLoc-21.08
      DefaultStoragePass-21.08 DefaultStorageType-21.08 DefaultStorageUser-21.08 DependencyParameters
      EnforcePartLimits ExtSensorsType~23.11 FederationParameters GpuFreqDef GresTypes HashPlugin+24.05
      HealthCheckNodeState HealthCheckProgram HttpParserType+25.11 InteractiveStepOptions JobAcctGatherFrequency
      JobAcctGatherParams JobAcctGatherType JobCheckpointDir-21.08 JobCompHost JobCompLoc JobCompParams JobCompPass
      JobCompPassScript+25.11 JobCompType JobCompUser JobContainerType JobCredentialPrivateKey~23.11
      JobCredentialPublicCertificate~23.11 JobSubmitPlugins LaunchParameters LaunchType LicenseParameters+26.05
      Licenses LogTimeFormat MailDomain MailProg MCSParameters MCSPlugin MemLimitEnforce-21.08 MetricsAuthUsers+26.05
      MetricsParameters+26.05 MetricsType+25.11 MpiDefault MpiParams NamespaceType+25.11 NodeFeaturesPlugins PluginDir
      PlugStackConfig PowerParameters~24.05 PowerPlugin~24.05 PreemptExemptTime PreemptMode PreemptParameters+23.02
      PreemptType PrEpParameters PrEpPlugins PriorityCalcPeriod PriorityDecayHalfLife PriorityFlags PriorityMaxAge
      PriorityParameters PrioritySiteFactorParameters PrioritySiteFactorPlugin PriorityType PriorityUsageResetPeriod
      PriorityWeightTRES PrivateData ProctrackType PrologFlags PropagateResourceLimits PropagateResourceLimitsExcept
      RebootProgram ReconfigFlags RequeueExit RequeueExitHold ResumeFailProgram ResumeProgram ResvEpilog ResvProlog
      RoutePlugin SallocDefaultCommand SbcastParameters SchedulerAuth~20.11-24.05 SchedulerParameters SchedulerType
      ScronParameters SelectType SelectTypeParameters SlurmctldAddr SlurmctldDebug SlurmctldHttpAuthParameters+26.05
      SlurmctldLogFile SlurmctldParameters SlurmctldPidFile SlurmctldPlugstack-23.02 SlurmctldPort
      SlurmctldPrimaryOffProg SlurmctldPrimaryOnProg SlurmctldSyslogDebug SlurmdDebug SlurmdHttpAuthParameters+26.05
      SlurmdLogFile SlurmdParameters SlurmdPidFile SlurmdSpoolDir SlurmdSyslogDebug SlurmdUser SlurmSchedLogFile
      SlurmUser SrunEpilog SrunPortRange SrunProlog StateSaveLocation SuspendExcNodes SuspendExcParts
      SuspendExcStates+23.02 SuspendProgram SuspendTime SwitchParameters+21.08 SwitchType TaskEpilog TaskPlugin
      TaskPluginParam TaskProlog TLSParameters+24.05 TLSType+24.05 TmpFS TopologyParam TopologyPlugin
      UnkillableStepProgram UrlParserType+25.11 X11Parameters`,
    uint16: `
      AccountingStoragePort AcctGatherNodeFreq BatchStartTimeout CacheGroups-21.08 CompleteWait EioTimeout
      EpilogTimeout+25.05 ExtSensorsFreq~23.11 FairShareDampeningFactor FastSchedule GetEnvTimeout~25.05
      GroupUpdateForce GroupUpdateTime HealthCheckInterval HealthCheckTimeout+26.05 InactiveLimit JobFileAppend
      JobRequeue KillOnBadExit KillWait MaxTasksPerNode MessageTimeout OverTimeLimit PrologEpilogTimeout
      PrologTimeout+25.05 PropagatePrioProcess ResumeRate ResumeTimeout ResvOverRun ReturnToService
      SchedulerPort-21.08 SchedulerRootFilter-21.08 SchedulerTimeSlice SlurmctldTimeout SlurmdTimeout
      SlurmSchedLogLevel SuspendRate SuspendTimeout TCPTimeout TreeWidth UnkillableStepTimeout VSizeFactor WaitTime`,
    boolean: `
      AccountingStoreJobComment AllowSpecResourcesUsage DisableRootJobs PriorityFavorSmall TrackWCKey UsePAM`,
    uint32: `
      DefaultStoragePort-21.08 EpilogMsgTime FirstJobId JobCompPort KeepAliveTime MaxArraySize MaxBatchRequeue+23.02
      MaxDBDMsgs MaxJobCount MaxJobId MaxNodeCount+22.05 MaxStepCount MinJobAge PriorityWeightAge PriorityWeightAssoc
      PriorityWeightFairshare PriorityWeightJobSize PriorityWeightPartition PriorityWeightQOS SlurmdPort`,
    uint64: 'DefCPUPerGPU DefMemPerCPU DefMemPerGPU DefMemPerNode MaxMemPerCPU MaxMemPerNode',
    repeated: `
      DownNodes Epilog EpilogSlurmctld FrontendName-25.05 NodeName NodeSet PartitionName PowerAction+26.05 Prolog
      PrologSlurmctld SlurmctldHost`,
  },
  node: {
    string: `
      BcastAddr CpuBind CPUSpecList Feature Features Gres GresConf+25.11 NodeAddr NodeHostname Parameters+25.11 Port
      Reason State SuspendTime+26.05 Topology+25.05 TRESWeights`,
    uint16: `
      Boards CoreSpecCount CoresPerSocket CPUs Procs RestrictedCoresPerGPU+24.05 Sockets SocketsPerBoard
      ThreadsPerCore`,
    uint64: 'MemSpecLimit RealMemory',
    uint32: 'TmpDisk Weight',
  },
  partition: {
    string: `
      AllocNodes AllowAccounts AllowGroups AllowQos Alternate CpuBind DefaultTime DenyAccounts DenyQos Exclusive+26.05
      MaxTime Nodes OverSubscribe OverTimeLimit PreemptMode QOS SelectTypeParameters Shared State SuspendTime+21.08
      Topology+25.05 TRESBillingWeights`,
    boolean: `
      Default DisableRootJobs ExclusiveTopo+24.05 ExclusiveUser Hidden LLN PowerDownOnIdle+23.02 ReqResv RootOnly`,
    uint64: 'DefCPUPerGPU DefMemPerCPU DefMemPerGPU DefMemPerNode MaxMemPerCPU MaxMemPerNode',
    uint32: 'GraceTime MaxCPUsPerNode MaxCPUsPerSocket+23.02 MaxNodes MinNodes',
    uint16: 'Priority PriorityJobFactor PriorityTier ResumeTimeout+21.08 SuspendTimeout+21.08',
  },
  downNodes: {
    string: 'Reason State',
  },
  nodeSet: {
    string: 'Feature Nodes',
  },
  frontend: {
    string: `
      AllowGroups-25.05 AllowUsers-25.05 DenyGroups-25.05 DenyUsers-25.05 FrontendAddr-25.05 Reason-25.05 State-25.05`,
    uint16: 'Port-25.05',
  },
  powerAction: {
    string: 'Location+26.05 Program+26.05',
  },
  device: {
    string: 'AutoDetect Cores Count CPUs File Files Flags Link Links MultipleFiles Name Type',
  },
  cgroup: {
    string: `
      AllowedDevicesFile CgroupMountpoint CgroupPlugin+21.08 CgroupReleaseAgentDir-25.11 CgroupSlice+25.11
      EnableExtraControllers+25.05`,
    float: `
      AllowedKmemSpace-23.11 AllowedRAMSpace AllowedSwapSpace MaxKmemPercent-23.11 MaxRAMPercent MaxSwapPercent
      MemoryLimitThreshold`,
    boolean: `
      CgroupAutomount~23.11 CgroupJobIdPaths+26.05 ConstrainCores ConstrainDevices ConstrainKmemSpace-23.11
      ConstrainRAMSpace ConstrainSwapSpace EnableControllers+23.02 IgnoreSystemd+22.05 IgnoreSystemdOnFailure+22.05
      MemoryLimitEnforcement RootOwnedCgroups+23.02-23.11 SignalChildrenProcesses+23.11 TaskAffinity-22.05`,
    uint64: 'MemorySwappiness MinKmemSpace-23.11 MinRAMSpace SystemdTimeout+24.05',
  },
  gres: {
    string: 'AutoDetect',
    repeated: 'Name NodeName',
  },
};
