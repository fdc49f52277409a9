# The gateway, in front of the services of shop.yaml. See docs/deploying.md.
apiVersion: v1
kind: ConfigMap
metadata:
  name: gateway
data:
  gateway.yaml: |
    listen: ":4000"
    admin: ":4001"
    schema: /usr/share/breakwater/shop/schema.graphql
    shutdown:
      drain_delay: 5s
      timeout: 15s
    upstreams:
      orders:
        url: http://orders:9001
      reviews:
        url: http://reviews:9002
      inventory:
        url: grpc://inventory:9003
        protos: [/usr/share/breakwater/shop/inventory.proto]
      customers:
        url: grpc://customers:9004
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: gateway
spec:
  replicas: 3
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app: gateway}
  template:
    metadata:
      labels: {app: gateway}
    spec:
      # Above drain_delay + timeout + 3 seconds for the last spans.
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      containers:
        - name: gateway
          image: breakwater:dev
          args: [serve, -c, /etc/breakwater/gateway.yaml]
          ports:
            - {name: http, containerPort: 4000}
            - {name: admin, containerPort: 4001}
          # It fails within drain_delay, so a pod is out of service before its port closes.
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            failureThreshold: 2
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 3
          resources:
            requests: {cpu: 250m, memory: 128Mi}
            limits: {memory: 512Mi}
          volumeMounts:
            - {name: config, mountPath: /etc/breakwater, readOnly: true}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: config
          configMap: {name: gateway}
---
# The admin port is left out, since it has no authentication.
apiVersion: v1
kind: Service
metadata:
  name: gateway
spec:
  selector: {app: gateway}
  ports:
    - {name: http, port: 4000, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: gateway
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: gateway}
