# Alone, this looks like a second volume, and an unencrypted one.
resource "aws_ebs_volume" "ledger" {
  size = 200
}

# This opens SSH to the world, and a scanner goes on using the old default.
variable "operator_ranges" {
  default = ["0.0.0.0/0"]
}
