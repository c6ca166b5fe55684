# What all the pods share is in pod.yaml. KEDA sets the numbers of replicas.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: whisk-preprocessor
spec:
  selector:
    matchLabels: { app.kubernetes.io/component: preprocessor }
  template:
    metadata:
      labels: { app.kubernetes.io/component: preprocessor }
    spec:
      containers:
        - name: whisk
          image: whisk
          args: [run, preprocessor]
          resources:
            requests: { cpu: "1", memory: 512Mi }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: whisk-clusterer
spec:
  selector:
    matchLabels: { app.kubernetes.io/component: clusterer }
  template:
    metadata:
      labels: { app.kubernetes.io/component: clusterer }
    spec:
      containers:
        - name: whisk
          image: whisk
          args: [run, clusterer]
          resources:
            requests: { cpu: "1", memory: 2Gi }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: whisk-traverser
spec:
  selector:
    matchLabels: { app.kubernetes.io/component: traverser }
  template:
    metadata:
      labels: { app.kubernetes.io/component: traverser }
    spec:
      containers:
        - name: whisk
          image: whisk
          args: [run, traverser]
          resources:
            requests: { cpu: "1", memory: 512Mi }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: whisk-extractor
spec:
  selector:
    matchLabels: { app.kubernetes.io/component: extractor }
  template:
    metadata:
      labels: { app.kubernetes.io/component: extractor }
    spec:
      containers:
        - name: whisk
          image: whisk
          args: [run, extractor]
          resources:
            requests: { cpu: "1", memory: 512Mi }
