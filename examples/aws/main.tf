resource "aws_security_group" "bastion" {
  name        = "bastion"
  description = "Operator access"

  ingress {
    description = "SSH for operators"
    protocol    = "tcp"
    from_port   = 22
    to_port     = 22
    cidr_blocks = var.operator_ranges
  }
}

resource "aws_kms_key" "ledger" {
  description         = "Encrypts the ledger volume"
  enable_key_rotation = true
}

resource "aws_ebs_volume" "ledger" {
  availability_zone = "eu-north-1a"
  encrypted         = true
  kms_key_id        = aws_kms_key.ledger.arn

  size = 20
}
