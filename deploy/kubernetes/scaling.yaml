# Scaling on lag, with KEDA. A stage can use as many workers as its topic has partitions.
# kustomization.yaml fills in the brokers. For TLS or SASL, add a TriggerAuthentication to each trigger.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: whisk-preprocessor
spec:
  scaleTargetRef: { kind: Deployment, name: whisk-preprocessor }
  minReplicaCount: 1
  maxReplicaCount: 8
  triggers:
    - type: kafka
      metadata:
        bootstrapServers: ""
        consumerGroup: whisk.preprocessor
        topic: whisk.texts
        lagThreshold: "500"
        offsetResetPolicy: earliest
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: whisk-clusterer
spec:
  scaleTargetRef: { kind: Deployment, name: whisk-clusterer }
  minReplicaCount: 1
  maxReplicaCount: 8
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown: { stabilizationWindowSeconds: 1800 } # moving a partition means restoring its state
  triggers:
    - type: kafka
      metadata:
        bootstrapServers: ""
        consumerGroup: whisk.clusterer
        topic: whisk.batches
        lagThreshold: "1000"
        offsetResetPolicy: earliest
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: whisk-traverser
spec:
  scaleTargetRef: { kind: Deployment, name: whisk-traverser }
  minReplicaCount: 1
  maxReplicaCount: 8
  triggers:
    - type: kafka
      metadata:
        bootstrapServers: ""
        consumerGroup: whisk.traverser
        topic: whisk.jobs
        lagThreshold: "300"
        offsetResetPolicy: earliest
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: whisk-extractor
spec:
  scaleTargetRef: { kind: Deployment, name: whisk-extractor }
  minReplicaCount: 1
  maxReplicaCount: 8
  triggers:
    - type: kafka
      metadata:
        bootstrapServers: ""
        consumerGroup: whisk.extractor
        topic: whisk.paths
        lagThreshold: "300"
        offsetResetPolicy: earliest
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: whisk-publisher
spec:
  scaleTargetRef: { kind: StatefulSet, name: whisk-publisher }
  minReplicaCount: 1
  maxReplicaCount: 8
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown: { stabilizationWindowSeconds: 1800 } # moving a partition means restoring its state
  triggers:
    - type: kafka
      metadata:
        bootstrapServers: ""
        consumerGroup: whisk.publisher
        topic: whisk.results
        lagThreshold: "3000"
        offsetResetPolicy: earliest
