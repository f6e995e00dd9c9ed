# A service that handles records over HTTP, with Lazaret beside it in the pod. First:
#   kubectl create secret generic billing-kafka --from-literal=password=...
apiVersion: v1
kind: ConfigMap
metadata:
  name: billing-lazaret
data:
  lazaret.toml: |
    bootstrap-server = "kafka.example.com:9093"
    topic = "orders"
    group = "billing"

    [run]
    to = "http://127.0.0.1:8080/orders"
    listen = ":9381"
    grace = "10s"

    [kafka]
    security.protocol = "SASL_SSL"
    sasl.mechanism = "SCRAM-SHA-512"
    sasl.username = "billing"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: billing
spec:
  replicas: 2
  selector:
    matchLabels: { app: billing }
  template:
    metadata:
      labels: { app: billing }
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "9381" }
    spec:
      # Lazaret needs up to `grace` plus 10 s. The rest is the handler's.
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      enableServiceLinks: false
      # As a sidecar (Kubernetes 1.29 or newer) the handler starts before Lazaret, and stops after its last call.
      initContainers:
        - name: handler
          image: registry.example.com/billing:1.0
          restartPolicy: Always
          startupProbe:
            tcpSocket: { port: 8080 }
            periodSeconds: 2
            failureThreshold: 60
      containers:
        - name: lazaret
          image: registry.example.com/lazaret:0.2.0
          args: [run, --config, /etc/lazaret/lazaret.toml]
          env:
            - name: LAZARET_X_SASL_PASSWORD
              valueFrom:
                secretKeyRef: { name: billing-kafka, key: password }
          ports:
            - { name: metrics, containerPort: 9381 }
          # /healthz stays 200 through an outage of the brokers or the handler, which a restart would not cure.
          startupProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 2
            failureThreshold: 30
          readinessProbe:
            httpGet: { path: /healthz, port: metrics }
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            timeoutSeconds: 5
          resources:
            requests: { cpu: 100m, memory: 128Mi }
            limits: { memory: 512Mi }
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
          volumeMounts:
            - { name: settings, mountPath: /etc/lazaret, readOnly: true }
      volumes:
        - name: settings
          configMap: { name: billing-lazaret }
