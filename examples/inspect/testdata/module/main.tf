terraform {
  required_version = "~> 1.5.0"
}

variable "replicas" {
  description = "How many to run"
  type        = number
  default     = 1
}

module "network" {
  source  = "example/network/aws"
  version = "2.1.0"
  zones   = 1
}
