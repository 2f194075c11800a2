name: Set up tfoverlay
description: Builds tfoverlay from this action's own source, and puts it on the PATH of the steps that follow.

inputs:
  go-version:
    description: >-
      The Go to build with, as actions/setup-go takes it. That Go stays on the PATH.
      Give '' to use the one that the job has already, which must be 1.25 or later.
    default: stable

runs:
  using: composite
  steps:
    - if: inputs.go-version != ''
      uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0
      with:
        go-version: ${{ inputs.go-version }}
        cache: false # It would look for go.sum in the caller's repository.

    - name: Build tfoverlay
      shell: bash
      env:
        TFOVERLAY_SOURCE: ${{ github.action_path }}
        TFOVERLAY_REF: ${{ github.action_ref }}
      run: |
        # The job may have set these to build a Go program of its own.
        unset GOOS GOARCH GOFLAGS
        export GOWORK=off CGO_ENABLED=0

        bin=$RUNNER_TEMP/tfoverlay-bin
        go build -C "$TFOVERLAY_SOURCE" -trimpath -buildvcs=false -ldflags "-X main.release=$TFOVERLAY_REF" \
          -o "$bin/tfoverlay$(go env GOEXE)" ./cmd/tfoverlay
        echo "$bin" >>"$GITHUB_PATH"
