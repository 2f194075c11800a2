- id: tfoverlay-check
  name: tfoverlay check
  description: Reports Terraform overrides that are refused, ignored or cannot be merged.
  entry: tfoverlay check
  language: golang
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  # An override can lose its base through a change to another file, or its deletion.
  always_run: true
  pass_filenames: false

# Each hook below needs its scanner on the PATH, and passes args to it. They too run
# for every commit: deleting an override can open a hole, and pre-commit lists no
# deleted file.

- id: tfoverlay-trivy
  name: trivy, with overrides merged
  description: Runs trivy config on the modules as Terraform sees them.
  entry: tfoverlay run -- trivy config --exit-code=1
  args: [--quiet, .]
  language: golang
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  always_run: true
  pass_filenames: false

- id: tfoverlay-tflint
  name: tflint, with overrides merged
  description: Runs tflint on the modules as Terraform sees them.
  entry: tfoverlay run -- tflint
  args: [--recursive]
  language: golang
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  always_run: true
  pass_filenames: false

- id: tfoverlay-checkov
  name: checkov, with overrides merged
  description: Runs Checkov on the modules as Terraform sees them.
  entry: tfoverlay run -- checkov
  args: [--quiet, --framework=terraform, --directory=.]
  language: golang
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  always_run: true
  pass_filenames: false
