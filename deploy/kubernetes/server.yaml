# The console, the API and alerts, on a PostgreSQL case store. First:
#   kubectl create secret generic lazaret --from-literal=kafka-password=... --from-literal=store=postgresql://...
#   kubectl create secret tls lazaret-tls --cert=... --key=...
# For a link that signs you in:
#   kubectl exec deploy/lazaret -- lazaret tokens --link --url https://lazaret.example.com
apiVersion: v1
kind: ConfigMap
metadata:
  name: lazaret
data:
  lazaret.toml: |
    bootstrap-server = "kafka.example.com:9093"

    [serve]
    group = ["billing"]
    listen = ":9380"
    public-url = "https://lazaret.example.com"
    tls-cert = "/etc/lazaret-tls/tls.crt"
    tls-key = "/etc/lazaret-tls/tls.key"

    [kafka]
    security.protocol = "SASL_SSL"
    sasl.mechanism = "SCRAM-SHA-512"
    sasl.username = "lazaret"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: lazaret
spec:
  replicas: 2
  selector:
    matchLabels: { app: lazaret }
  template:
    metadata:
      labels: { app: lazaret }
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "9380", prometheus.io/scheme: https }
    spec:
      # A redrive that is under way goes on in another pod.
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: { fsGroup: 10001 }
      containers:
        - name: lazaret
          image: registry.example.com/lazaret:0.2.0
          args: [serve, --config, /etc/lazaret/lazaret.toml]
          env:
            - name: LAZARET_X_SASL_PASSWORD
              valueFrom:
                secretKeyRef: { name: lazaret, key: kafka-password }
            - name: LAZARET_STORE
              valueFrom:
                secretKeyRef: { name: lazaret, key: store }
          ports:
            - { name: https, containerPort: 9380 }
          # A new version may first migrate the store.
          startupProbe:
            httpGet: { path: /healthz, port: https, scheme: HTTPS }
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: { path: /healthz, port: https, scheme: HTTPS }
          livenessProbe:
            httpGet: { path: /healthz, port: https, scheme: HTTPS }
            timeoutSeconds: 5
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { memory: 1Gi }
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
          volumeMounts:
            - { name: settings, mountPath: /etc/lazaret, readOnly: true }
            - { name: tls, mountPath: /etc/lazaret-tls, readOnly: true }
      volumes:
        - name: settings
          configMap: { name: lazaret }
        - name: tls
          secret: { secretName: lazaret-tls, defaultMode: 0440 }
---
apiVersion: v1
kind: Service
metadata:
  name: lazaret
spec:
  selector: { app: lazaret }
  ports:
    - { name: https, port: 443, targetPort: https }
