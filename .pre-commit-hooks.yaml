- id: tfoverlay-check
  name: tfoverlay check
  description: Reports Terraform overrides that are refused, ignored or cannot be merged.
  entry: tfoverlay check
  language: golang
  files: \.(tf|tofu)(\.json)?$
  # An override in one file can lose its base through a change to another.
  pass_filenames: false
