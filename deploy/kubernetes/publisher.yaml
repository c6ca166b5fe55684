# Each publisher keeps its own copy of every stream's texts, so any of them can answer any request.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: whisk-publisher
spec:
  serviceName: whisk-publisher
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app.kubernetes.io/component: publisher }
  template:
    metadata:
      labels: { app.kubernetes.io/component: publisher }
    spec:
      containers:
        - name: whisk
          image: whisk
          args: [run, publisher, --host, 0.0.0.0]
          ports:
            - { name: http, containerPort: 8080 }
          resources:
            requests: { cpu: "1", memory: 1Gi }
          volumeMounts:
            - { name: data, mountPath: /data }
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 20Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: whisk-publisher
spec:
  selector: { app.kubernetes.io/component: publisher }
  sessionAffinity: ClientIP # one copy may be a little ahead of another
  ports:
    - { name: http, port: 80, targetPort: http }
