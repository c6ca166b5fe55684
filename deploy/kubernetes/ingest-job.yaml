# An example, applied on its own: sends the invented consultation in the image. Mount your own files in its place.
apiVersion: batch/v1
kind: Job
metadata:
  name: whisk-ingest
spec:
  template:
    spec:
      restartPolicy: OnFailure
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: { runAsNonRoot: true }
      containers:
        - name: whisk
          image: whisk:0.2.0
          args: [ingest, /examples/town-plan.csv, --stream, town-plan, --kafka, "kafka:9092"]
          envFrom:
            - secretRef: { name: whisk-secrets }
