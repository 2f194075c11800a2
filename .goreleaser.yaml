# .github/workflows/release.yml runs this for a tag. To try it without publishing:
#
#   goreleaser release --snapshot --clean
version: 2
project_name: tfoverlay

builds:
  - main: ./cmd/tfoverlay
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [README.md, CHANGELOG.md, docs/*.md, LICENSE*]

checksum:
  name_template: checksums.txt
  algorithm: sha256
