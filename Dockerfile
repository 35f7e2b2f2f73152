# docker build --tag firedrill .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X main.release=$VERSION" -o /out/firedrill ./cmd/firedrill

# It has root certificates, /tmp and a user other than root, and no shell.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/firedrill /usr/local/bin/firedrill
COPY LICENSE /usr/share/doc/firedrill/
COPY dashboards/report/third_party/echarts/LICENSE* dashboards/report/third_party/echarts/NOTICE /usr/share/doc/firedrill/echarts/
USER 65532:65532
WORKDIR /home/nonroot
ENTRYPOINT ["/usr/local/bin/firedrill"]
