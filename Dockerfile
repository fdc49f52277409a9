FROM --platform=$BUILDPLATFORM node:22-bookworm AS graphiql
WORKDIR /src
COPY Makefile package.json package-lock.json ./
COPY internal/console/pins.txt internal/console/
COPY packaging packaging
RUN make internal/console/assets/npm bin/npm-licenses.txt

FROM --platform=$BUILDPLATFORM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
COPY --from=graphiql /src/internal/console/assets/npm internal/console/assets/npm
COPY --from=graphiql /src/bin/npm-licenses.txt bin/
ARG TARGETOS TARGETARCH
ENV CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH
RUN go build -trimpath -ldflags='-s -w' -o /image/usr/bin/gateway ./cmd/gateway
RUN packaging/go-licenses.sh > THIRD_PARTY_LICENSES.txt && cat bin/npm-licenses.txt >> THIRD_PARTY_LICENSES.txt
# `gateway demo` writes its config to /tmp. The example must be readable whatever the checkout's umask.
RUN install -d -m 1777 /image/tmp \
 && install -D -m 644 -t /image/etc/ssl/certs /etc/ssl/certs/ca-certificates.crt \
 && install -D -m 644 -t /image/usr/share/breakwater LICENSE THIRD_PARTY_LICENSES.txt \
 && install -D -m 644 -t /image/usr/share/breakwater/shop examples/shop/*.yaml examples/shop/*.graphql examples/shop/*.proto

FROM scratch
COPY --from=build /image /
ENV PATH=/usr/bin
WORKDIR /etc/breakwater
USER 65532:65532
EXPOSE 4000
ENTRYPOINT ["gateway"]
CMD ["serve", "--listen", ":4000"]
