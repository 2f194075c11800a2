- id: tfoverlay-check
  name: tfoverlay check
  description: Reports Terraform overrides that are refused, ignored or cannot be merged.
  entry: tfoverlay check
  language: golang
  # An override can lose its base through a change to another file, or its deletion.
  always_run: true
  pass_filenames: false
