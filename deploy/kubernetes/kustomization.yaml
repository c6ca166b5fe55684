# kubectl create secret generic whisk-secrets --from-literal=WHISK_TOKEN="$(openssl rand -hex 16)"
# kubectl apply -k deploy/kubernetes
#
# Needs a Kafka cluster and KEDA. Set the image and WHISK_KAFKA below. WHISK_SASL_PASSWORD goes in the secret.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [workers.yaml, publisher.yaml, scaling.yaml]

images:
  - { name: whisk, newName: whisk, newTag: 0.2.0 }

configMapGenerator:
  - name: whisk-settings
    literals:
      - WHISK_KAFKA=kafka:9092
      - WHISK_METRICS_HOST=0.0.0.0
      - WHISK_METRICS_PORT=9460
      - WHISK_THREADS=1

labels:
  - pairs: { app.kubernetes.io/name: whisk }
    includeSelectors: true

patches:
  - { path: pod.yaml, target: { kind: Deployment|StatefulSet } }

replacements:
  - source: { kind: ConfigMap, name: whisk-settings, fieldPath: data.WHISK_KAFKA }
    targets:
      - select: { kind: ScaledObject }
        fieldPaths: [spec.triggers.0.metadata.bootstrapServers]
