# The example shop's services. Those that speak gRPC are headless, so that the
# gateway finds every pod and spreads its calls over them.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: orders
spec:
  replicas: 1 # It keeps its orders in memory.
  selector:
    matchLabels: {app: orders}
  template:
    metadata:
      labels: {app: orders}
    spec:
      automountServiceAccountToken: false
      containers:
        - name: orders
          image: breakwater:dev
          args: [demo, service, orders, --listen, ":9001"]
          readinessProbe:
            httpGet: {path: /healthz, port: 9001}
            periodSeconds: 2
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
---
apiVersion: v1
kind: Service
metadata:
  name: orders
spec:
  selector: {app: orders}
  ports:
    - {port: 9001, targetPort: 9001}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: reviews
spec:
  replicas: 2
  selector:
    matchLabels: {app: reviews}
  template:
    metadata:
      labels: {app: reviews}
    spec:
      automountServiceAccountToken: false
      containers:
        - name: reviews
          image: breakwater:dev
          args: [demo, service, reviews, --listen, ":9002"]
          readinessProbe:
            httpGet: {path: /healthz, port: 9002}
            periodSeconds: 2
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
---
apiVersion: v1
kind: Service
metadata:
  name: reviews
spec:
  selector: {app: reviews}
  ports:
    - {port: 9002, targetPort: 9002}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: inventory
spec:
  replicas: 2
  selector:
    matchLabels: {app: inventory}
  template:
    metadata:
      labels: {app: inventory}
    spec:
      automountServiceAccountToken: false
      containers:
        - name: inventory
          image: breakwater:dev
          args: [demo, service, inventory, --listen, ":9003"]
          readinessProbe:
            grpc: {port: 9003}
            periodSeconds: 2
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
---
apiVersion: v1
kind: Service
metadata:
  name: inventory
spec:
  clusterIP: None
  selector: {app: inventory}
  ports:
    - {port: 9003, targetPort: 9003}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: customers
spec:
  replicas: 2
  selector:
    matchLabels: {app: customers}
  template:
    metadata:
      labels: {app: customers}
    spec:
      automountServiceAccountToken: false
      containers:
        - name: customers
          image: breakwater:dev
          args: [demo, service, customers, --listen, ":9004"]
          readinessProbe:
            grpc: {port: 9004}
            periodSeconds: 2
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
---
apiVersion: v1
kind: Service
metadata:
  name: customers
spec:
  clusterIP: None
  selector: {app: customers}
  ports:
    - {port: 9004, targetPort: 9004}
