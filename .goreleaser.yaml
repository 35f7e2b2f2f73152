# To build the archives without publishing them: goreleaser release --snapshot --clean
version: 2
project_name: firedrill

builds:
  - main: ./cmd/firedrill
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - LICENSE
      - README.md
      - docs/*.md
      - docs/*.png
      - docs/workflow.yml
      - dashboards/grafana/firedrill.json
      - dashboards/prometheus/alerts.yml
      - dashboards/report/third_party/echarts/LICENSE*
      - dashboards/report/third_party/echarts/NOTICE

checksum:
  name_template: checksums.txt

release:
  draft: true
