dialect = "opentofu"
schemas = "schemas.json"
without = ["local_*"]
exclude = ["vendor", "build/out"]
ignore  = ["guessed-kind", "waiver-widened:modules/legacy/**"]
fail_on = "warning"
causes  = "repeat"
