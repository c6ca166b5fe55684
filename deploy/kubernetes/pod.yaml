# Merged into every service's pod.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    metadata:
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "9460" }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # its variables, such as WHISK_PUBLISHER_PORT, look like whisk's own
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: whisk
          envFrom:
            - configMapRef: { name: whisk-settings }
            - secretRef: { name: whisk-secrets }
          ports:
            - { name: metrics, containerPort: 9460 }
          readinessProbe:
            httpGet: { path: /healthz, port: metrics }
            timeoutSeconds: 5
          livenessProbe: # patient, since the check also fails while Kafka is away
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 30
            timeoutSeconds: 5
            failureThreshold: 20
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
